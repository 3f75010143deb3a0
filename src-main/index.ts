// All that is exported here is promised to keep working, so it stays small.
import type { RunEvent } from './contract/run-events.ts'
import type { RunRequest, RunResult } from './contract/run-request.ts'
import { openEngine } from './engine.ts'

export { BotyardError } from './contract/errors.ts'
export type { RunEvent, RunRequest, RunResult }

export interface RunOptions {
  /** The workspace folder. Default: `BOTYARD_HOME`, or the platform's usual place. */
  home?: string
  signal?: AbortSignal
  onEvent?: (event: RunEvent) => void
}

/** Runs a bot as `botyard run` does. Rejects only when the request is wrong: a run that fails resolves with its error. */
export async function runBot(request: RunRequest, { home, signal, onEvent }: RunOptions = {}): Promise<RunResult> {
  const engine = openEngine(home)
  engine.runs.subscribe((update) => update.kind === 'event' && onEvent?.(update.event))
  const run = await engine.startRun(request)
  const stop = () => run.stop()
  if (signal?.aborted) stop()
  signal?.addEventListener('abort', stop)
  try {
    return await run.finished
  } finally {
    signal?.removeEventListener('abort', stop)
    await engine.close()
  }
}
