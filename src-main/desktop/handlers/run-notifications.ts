import { BrowserWindow, Notification } from 'electron'
import type { RunEvent } from '../../contract/run-events.ts'
import type { Engine } from '../../engine.ts'
import { push } from '../ipc.ts'
import { showWindow } from '../window.ts'

/** Tells of a run that ends or needs an answer while the user is looking at something else. */
export class RunNotifications {
  viewing?: string
  /** One for each run. A notification that nothing holds on to loses its click. */
  private readonly shown = new Map<string, Notification>()
  private readonly changeCounts = new Map<string, number>()

  constructor(private readonly runs: Engine['runs']) {
    runs.subscribe((update) => update.kind === 'event' && this.take(update.runId, update.event))
  }

  private take(runId: string, event: RunEvent): void {
    if (event.type === 'work.saved') this.changeCounts.set(runId, event.changes)
    if (event.type === 'approval.resolved' || event.type === 'run.finished') this.withdraw(runId)
    const body = bodyFor(event, this.changeCounts.get(runId))
    if (event.type === 'run.finished') this.changeCounts.delete(runId)
    if (!body || (this.viewing === runId && BrowserWindow.getFocusedWindow())) return

    const run = this.runs.history.summary(runId)
    // A batch tells of its own end.
    if (run?.batch && event.type === 'run.finished') return
    // The task goes in the title, because Linux desktops read markup in the body.
    const title = run?.task.trim().replace(/\s+/g, ' ').slice(0, 80)
    const notification = new Notification({ title, body })
    notification.on('click', () => onceShown(() => push('runs.show', { runId })))
    this.shown.set(runId, notification)
    notification.show()
  }

  private withdraw(runId: string): void {
    this.shown.get(runId)?.close()
    this.shown.delete(runId)
  }
}

function bodyFor(event: RunEvent, changes = 0): string | undefined {
  if (event.type === 'approval.requested') return 'The bot is waiting for you to allow a command.'
  // A stop is the user's own doing, and an interruption is found long after it happened.
  if (event.type !== 'run.finished' || event.outcome === 'stopped' || event.outcome === 'interrupted') return undefined
  const ending = event.outcome === 'done' ? 'The run is done.' : 'The run failed.'
  return changes === 0 ? ending : `${ending} ${changes} ${changes === 1 ? 'change waits' : 'changes wait'} for review.`
}

export function onceShown(send: () => void): void {
  const { webContents } = showWindow()
  if (webContents.isLoading()) webContents.once('did-finish-load', send)
  else send()
}
