import { Notification } from 'electron'
import { headline } from '../contract/words.ts'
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
    this.shown.set(id, notification)
    notification.show()
  }

  withdraw(id: string): void {
    this.shown.get(id)?.close()
    this.shown.delete(id)
  }
}
