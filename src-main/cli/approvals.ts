import { createInterface } from 'node:readline'
import type { Engine } from '../engine.ts'
import { report } from './output.ts'

/** Puts each question of a run to standard input. When that has ended, the answer is no. */
export function askOnTerminal({ runs }: Engine): void {
  let input: ReturnType<typeof createInterface> | undefined
  let lines: AsyncIterator<string, undefined> | undefined
  runs.subscribe((update) => {
    if (update.kind !== 'event') return
    const { runId, event } = update
    if (event.type === 'run.finished') input?.close()
    if (event.type !== 'approval.requested') return
    input ??= createInterface({ input: process.stdin })
    lines ??= input[Symbol.asyncIterator]()
    report('Run this? [y/N] ')
    void lines.next().then(({ value = '' }) => runs.answer(runId, event.callId, /^\s*y(es)?\s*$/i.test(value)))
  })
}
