import type { RunUpdate } from '../contract/run-events.ts'
import { report, reportProblem } from './output.ts'

/** Shows a run on standard error as it goes. */
export function showProgress(update: RunUpdate): void {
  if (update.kind === 'terminal') return report(update.text)
  const { event } = update
  if (event.type === 'notice') reportNotice(event.level, event.text)
  // The last reply is the result, and goes to standard output.
  if (event.type === 'reply.finished' && event.calls.length > 0 && event.text.trim()) report(`\n${event.text.trim()}\n`)
  if (event.type === 'run.finished' && event.problem) reportProblem(event.problem)
}

export function reportNotice(level: 'info' | 'warning', text: string): void {
  report(`${level === 'warning' ? 'Warning' : 'Note'}: ${text}\n`)
}

/** Ctrl+C stops the work and lets it clean up. A second one ends the process at once. */
export function onInterrupt(stop: () => void): void {
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const
  let firstAt: number | undefined
  for (const signal of signals) {
    process.on(signal, () => {
      firstAt ??= Date.now()
      // npm passes on a signal that the terminal has sent to us too.
      if (Date.now() - firstAt > 500) process.exit(1)
      stop()
    })
  }
}
