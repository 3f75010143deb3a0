import { app, BrowserWindow, Notification } from 'electron'
import { headline } from '../common/words.ts'
import type { RunEvent } from '../contract/run-events.ts'
import type { Shortfall } from '../contract/run-summary.ts'
import type { Runs } from '../runs/runs.ts'
import { push } from './ipc.ts'
import { showWindow } from './window.ts'

/** At most one for each id. A notification that nothing holds on to loses its click. */
export class Notifications {
  private readonly shown = new Map<string, Notification>()

  /** A click brings up the window, and then calls `open`. */
  show(id: string, task: string, body: string, open: () => void): void {
    this.withdraw(id)
    // The task goes in the title, because Linux desktops read markup in the body.
    const notification = new Notification({ title: headline(task, 80), body })
    notification.on('click', () => {
      const { webContents } = showWindow()
      if (webContents.isLoading()) webContents.once('did-finish-load', open)
      else open()
    })
    // macOS shows none for an app that is not signed.
    notification.on('failed', () => {
      app.dock?.bounce('critical')
      for (const window of BrowserWindow.getAllWindows()) window.flashFrame(true)
    })
    this.shown.set(id, notification)
    notification.show()
  }

  withdraw(id: string): void {
    this.shown.get(id)?.close()
    this.shown.delete(id)
  }
}

/** Tells of a run that ends or needs an answer while the user is looking at something else. */
export class RunNotifications {
  viewing?: string
  private readonly notifications = new Notifications()
  private readonly changeCounts = new Map<string, number>()

  constructor(private readonly runs: Runs) {
    runs.on('update', (update) => update.kind === 'event' && this.take(update.runId, update.event))
  }

  private take(runId: string, event: RunEvent): void {
    if (event.type === 'work.saved') this.changeCounts.set(runId, event.changes)
    if (['approval.resolved', 'question.answered', 'run.finished'].includes(event.type))
      this.notifications.withdraw(runId)
    const shortfall = event.type === 'run.finished' ? this.runs.history.summary(runId)?.shortfall : undefined
    const body = bodyFor(event, shortfall, this.changeCounts.get(runId))
    if (event.type === 'run.finished') this.changeCounts.delete(runId)
    if (!body || (this.viewing === runId && BrowserWindow.getFocusedWindow())) return

    const run = this.runs.history.summary(runId)
    // A batch tells of its own end.
    if (run?.batch && event.type === 'run.finished') return
    // With no one there, it is over as soon as it is asked.
    if (event.type === 'question.asked' && !this.runs.isAttended(runId)) return
    this.notifications.show(runId, run?.task ?? '', body, () => push('runs.show', { runId }))
  }
}

const SHORTFALLS: Record<Shortfall, string> = {
  'at-limit': 'The bot reached a limit, and can continue.',
  'gave-up': 'The bot could not finish.',
  'needs-answer': 'The bot needs an answer from you.',
}

function bodyFor(event: RunEvent, shortfall?: Shortfall, changes = 0): string | undefined {
  if (event.type === 'approval.requested') return 'The bot is waiting for you to allow a command.'
  if (event.type === 'question.asked')
    return event.question.host ? 'The bot is waiting for you to allow a host.' : 'The bot has a question for you.'
  // A stop is the user's own doing, and an interruption is found long after it happened.
  if (event.type !== 'run.finished' || event.outcome === 'stopped' || event.outcome === 'interrupted') return undefined
  const ending = shortfall ? SHORTFALLS[shortfall] : event.outcome === 'done' ? 'The run is done.' : 'The run failed.'
  return changes === 0 ? ending : `${ending} ${changes} ${changes === 1 ? 'change waits' : 'changes wait'} for review.`
}
