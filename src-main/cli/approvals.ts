import type { Engine } from '../engine.ts'
import { Lines } from './lines.ts'
import { report } from './output.ts'

/** Puts each question of a run to standard input. When that has ended, the answer is no. */
export function askOnTerminal({ runs }: Engine, shared?: Lines): void {
  let lines = shared
  runs.subscribe((update) => {
    if (update.kind !== 'event') return
    const { runId, event } = update
    if (event.type === 'approval.resolved' && event.timedOut) report('\nNo answer came in time.\n')
    if (event.type === 'approval.resolved' || event.type === 'run.finished') lines?.withdraw()
    if (event.type === 'run.finished' && !shared) lines?.reader.close()
    if (event.type !== 'approval.requested') return
    lines ??= new Lines()
    void lines.allowsCall().then((allowed) => runs.answer(runId, event.callId, allowed))
  })
}
