// All that is exported here is promised to keep working, so it stays small.
import type { Field, FormResult } from './contract/forms.ts'
import type { RunEvent } from './contract/run-events.ts'
import type { RunRequest, RunResult } from './contract/run-request.ts'
import { openEngine } from './engine.ts'

export { BotyardError } from './contract/errors.ts'
export type { Field, FormResult, RunEvent, RunRequest, RunResult }

export interface RunOptions {
  /** The workspace folder. Default: `BOTYARD_HOME`, or the platform's usual place. */
  home?: string
  signal?: AbortSignal
  onEvent?: (event: RunEvent) => void
  /** Answers when the bot asks before each command. Without it, the answer is no. */
  approve?: (command: string) => boolean | Promise<boolean>
}

/** Runs a bot as `botyard run` does. Rejects only when the request is wrong: a run that fails resolves with its error. */
export async function runBot(request: RunRequest, options: RunOptions = {}): Promise<RunResult> {
  const { home, signal, onEvent, approve } = options
  const engine = openEngine(home)
  await engine.recover()
  let command = ''
  engine.runs.subscribe((update) => {
    if (update.kind !== 'event') return
    const { runId, event } = update
    if (event.type === 'call.started') command = event.summary
    if (event.type === 'approval.requested') {
      const answer = (allowed?: boolean) => engine.runs.answer(runId, event.callId, allowed === true)
      Promise.resolve()
        .then(() => approve?.(command))
        .then(answer, () => answer(false))
    }
    onEvent?.(event)
  })
  const run = await engine.startRun(request).catch(async (error: unknown) => {
    await engine.close()
    throw error
  })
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

export interface ExtractOptions {
  /** The workspace folder. Default: `BOTYARD_HOME`, or the platform's usual place. */
  home?: string
  /** Another copy of the form: its result, the path of that as JSON, or the name of a saved template. */
  template?: FormResult | string
  /** `provider/name` of a model that refines the result. Without one, nothing leaves this computer. */
  model?: string
  signal?: AbortSignal
}

/** Reads one file as `botyard forms extract` does. Rejects with a `BotyardError` when it cannot be read. */
export async function extractForm(file: string, options: ExtractOptions = {}): Promise<FormResult> {
  const { home, model, signal } = options
  const engine = openEngine(home)
  try {
    const desk = await engine.forms()
    const template = options.template === undefined ? undefined : await desk.templates.find(options.template)
    return await desk.read(file, { template, model, signal })
  } finally {
    await engine.close()
  }
}
