import type { z } from 'zod'
import type { Problem } from './errors.ts'
import type { ModelDownload } from './forms.ts'
import { automationMethods } from './ipc/automations.ts'
import { batchMethods } from './ipc/batches.ts'
import { botMethods } from './ipc/bots.ts'
import { contentMethods } from './ipc/content.ts'
import { extensionMethods } from './ipc/extensions.ts'
import { formMethods, type DocumentSummary } from './ipc/forms.ts'
import { mcpMethods } from './ipc/mcp.ts'
import { modelMethods, type PullProgress } from './ipc/models.ts'
import { runMethods } from './ipc/runs.ts'
import { settingsMethods } from './ipc/settings.ts'
import { systemMethods, type MenuCommand, type ScreenName } from './ipc/system.ts'
import { toolMethods } from './ipc/tools.ts'
import type { RunUpdate } from './run-events.ts'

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
export interface IpcPushes {
  'automations.changed': undefined
  /** The user clicked a notification. */
  'batches.show': { batchId: string }
  'extensions.changed': Record<string, never>
  'forms.changed': { changed: DocumentSummary[]; removed: string[] }
  /** With no download, it has ended. */
  'formLanguages.downloading': { download?: { code: string; completed: number; total: number } }
  'ocrModels.downloading': { download?: ModelDownload }
  /** A server has started, failed or stopped. */
  'mcp.changed': Record<never, never>
  /** With no progress, the download has ended. */
  'models.pulling': { progress?: PullProgress }
  'runs.update': RunUpdate
  /** The history is no longer as it was listed, whichever process changed it. */
  'runs.changed': undefined
  /** The user clicked a notification. */
  'runs.show': { runId: string }
  /** The screen comes first, and then gets the command. */
  'system.menu': { screen?: ScreenName; command?: MenuCommand }
  /** Whoever changed the file: the app or another program. */
  'workspace.changed': { area: 'bots' | 'tools' | 'config' | 'content' }
}

export type IpcMethod = keyof typeof ipcTable
export type IpcInput<Method extends IpcMethod> = z.infer<(typeof ipcTable)[Method]['input']>
export type IpcOutput<Method extends IpcMethod> = NonNullable<(typeof ipcTable)[Method]['output']>['type']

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
