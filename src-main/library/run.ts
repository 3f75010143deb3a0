import type { RunEvent } from '../contract/run-events.ts'
import type { RunRequest, RunResult } from '../contract/run-request.ts'
import { tokensOf } from '../contract/spending.ts'
import { openEngine, type Brought, type Engine } from '../engine.ts'

export interface Watching {
  /** Stops the run, and all its children. */
  signal?: AbortSignal
  onEvent?: (event: RunEvent) => void
  /** Answers when the bot asks before each command. Without it, the answer is no. */
  approve?: (command: string) => boolean | Promise<boolean>
}

export interface BotResult extends RunResult {
  /** By the bot and all its children. `cost` is in US dollars, and `null` when some price is unknown. */
  spent: { iterations: number; tokens: number; cost: number | null }
}

/** One run on an engine of its own, which is closed afterwards so that the program can end. */
export async function runOnce(
  home: string | undefined,
  prepare: (engine: Engine) => Promise<[RunRequest, Brought]>,
  { signal, onEvent, approve }: Watching,
): Promise<BotResult> {
  const engine = openEngine(home)
  let stop = () => {}
  const onAbort = () => stop()
  let command = ''
  try {
    await engine.recover()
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
    const [request, brought] = await prepare(engine)
    const run = await engine.startRun(request, undefined, brought)
    stop = () => run.stop()
    if (signal?.aborted) stop()
    signal?.addEventListener('abort', onAbort)
    const result = await run.finished
    const state = engine.runs.state(run.id)
    const cost = state.unpriced ? null : (state.cost ?? null)
    return { ...result, spent: { iterations: state.iterations, tokens: tokensOf(state), cost } }
  } finally {
    signal?.removeEventListener('abort', onAbort)
    await engine.close()
  }
}
