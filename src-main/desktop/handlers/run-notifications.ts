import { BrowserWindow } from 'electron'
import type { RunEvent } from '../../contract/run-events.ts'
import type { Engine } from '../../engine.ts'
import { push } from '../ipc.ts'
import { Notifications } from '../notifications.ts'

/** Tells of a run that ends or needs an answer while the user is looking at something else. */
export class RunNotifications {
  viewing?: string
  private readonly notifications = new Notifications()
  private readonly changeCounts = new Map<string, number>()

  constructor(private readonly runs: Engine['runs']) {
    runs.subscribe((update) => update.kind === 'event' && this.take(update.runId, update.event))
  }

  private take(runId: string, event: RunEvent): void {
    if (event.type === 'work.saved') this.changeCounts.set(runId, event.changes)
    if (event.type === 'approval.resolved' || event.type === 'run.finished') this.notifications.withdraw(runId)
    const body = bodyFor(event, this.changeCounts.get(runId))
    if (event.type === 'run.finished') this.changeCounts.delete(runId)
    if (!body || (this.viewing === runId && BrowserWindow.getFocusedWindow())) return

    const run = this.runs.history.summary(runId)
    // A batch tells of its own end.
    if (run?.batch && event.type === 'run.finished') return
    this.notifications.show(runId, run?.task ?? '', body, () => push('runs.show', { runId }))
  }
}

function bodyFor(event: RunEvent, changes = 0): string | undefined {
  if (event.type === 'approval.requested') return 'The bot is waiting for you to allow a command.'
  // A stop is the user's own doing, and an interruption is found long after it happened.
  if (event.type !== 'run.finished' || event.outcome === 'stopped' || event.outcome === 'interrupted') return undefined
  const ending = event.outcome === 'done' ? 'The run is done.' : 'The run failed.'
  return changes === 0 ? ending : `${ending} ${changes} ${changes === 1 ? 'change waits' : 'changes wait'} for review.`
}
