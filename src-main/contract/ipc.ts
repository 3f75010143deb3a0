import { z } from 'zod'
import { botSchema } from './bot.ts'
import { problemSchema, type Problem } from './errors.ts'
import { runEventSchema, type RunUpdate } from './run-events.ts'
import { runRequestSchema } from './run-request.ts'
import type { RunSummary } from './run-state.ts'
import { toolFileSchema } from './tool-definition.ts'

const method = <Input extends z.ZodType, Output extends z.ZodType>(input: Input, output: Output) => ({ input, output })
const brokenFiles = z.array(z.object({ file: z.string(), problem: problemSchema }))
const run = z.strictObject({ runId: z.string() })

/** All that the window can ask of the main process. */
export const ipcTable = {
  'bots.list': method(z.void(), z.object({ items: z.array(botSchema), broken: brokenFiles })),
  'tools.list': method(z.void(), z.object({ items: z.array(toolFileSchema), broken: brokenFiles })),
  'runs.start': method(runRequestSchema, run),
  'runs.stop': method(run, z.void()),
  'runs.list': method(z.void(), z.array(z.custom<RunSummary>())),
  'runs.read': method(run, z.object({ events: z.array(runEventSchema), terminal: z.string() })),
}

export type IpcMethod = keyof typeof ipcTable
export type IpcInput<Method extends IpcMethod> = z.infer<(typeof ipcTable)[Method]['input']>
export type IpcOutput<Method extends IpcMethod> = z.infer<(typeof ipcTable)[Method]['output']>
export type IpcAnswer<Method extends IpcMethod> = { value: IpcOutput<Method> } | { problem: Problem }

/** All that the main process tells the window unasked. */
export interface IpcPushes {
  'runs.update': RunUpdate
}
