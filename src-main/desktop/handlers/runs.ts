import type { Context } from '../context.ts'
import type { Handlers } from '../ipc.ts'

export function runHandlers({ engine }: Context): Handlers<'runs'> {
  return {
    'runs.stop': ({ runId }) => engine.runs.stop(runId),
    'runs.list': () => engine.runs.list(),
    'runs.read': ({ runId }) => engine.runs.read(runId),
  }
}
