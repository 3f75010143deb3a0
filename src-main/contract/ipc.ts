import type { z } from 'zod'
import type { Problem } from './errors.ts'
import { automationMethods, type AutomationPushes } from './ipc/automations.ts'
import { batchMethods, type BatchPushes } from './ipc/batches.ts'
import { botMethods } from './ipc/bots.ts'
import { contentMethods } from './ipc/content.ts'
import { extensionMethods, type ExtensionPushes } from './ipc/extensions.ts'
import { formMethods, type FormPushes } from './ipc/forms.ts'
import { mcpMethods, type McpPushes } from './ipc/mcp.ts'
import { modelMethods, type ModelPushes } from './ipc/models.ts'
import { runMethods, type RunPushes } from './ipc/runs.ts'
import { settingsMethods } from './ipc/settings.ts'
import { systemMethods, type SystemPushes } from './ipc/system.ts'
import { toolMethods } from './ipc/tools.ts'

/** All that the window can ask of the main process. */
export const ipcTable = {
  ...automationMethods,
  ...batchMethods,
  ...botMethods,
  ...contentMethods,
  ...extensionMethods,
  ...formMethods,
  ...mcpMethods,
  ...modelMethods,
  ...runMethods,
  ...settingsMethods,
  ...systemMethods,
  ...toolMethods,
}

/** All that the main process tells the window unasked. */
export type IpcPushes = AutomationPushes &
  BatchPushes &
  ExtensionPushes &
  FormPushes &
  McpPushes &
  ModelPushes &
  RunPushes &
  SystemPushes

export type IpcMethod = keyof typeof ipcTable
export type IpcInput<Method extends IpcMethod> = z.infer<(typeof ipcTable)[Method]['input']>
export type IpcOutput<Method extends IpcMethod> = z.infer<(typeof ipcTable)[Method]['output']>

/** A failure is a value, because Electron would drop the code and hint of a thrown error. */
type IpcAnswer<Method extends IpcMethod> = { value: IpcOutput<Method> } | { problem: Problem }

/** What the preload script puts at `window.botyard`. */
export interface Bridge {
  call<Method extends IpcMethod>(method: Method, input: IpcInput<Method> | undefined): Promise<IpcAnswer<Method>>
  /** The paths of dropped files, which the window may name from then on. */
  admitDropped(files: File[]): Promise<IpcAnswer<'system.admitDropped'>>
  /** Returns the way to stop listening. */
  listen<Topic extends keyof IpcPushes>(topic: Topic, listener: (message: IpcPushes[Topic]) => void): () => void
}
