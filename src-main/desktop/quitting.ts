import { app, BrowserWindow } from 'electron'
import type { Engine } from '../engine.ts'
import type { Background } from './background.ts'
import { confirm } from './questions.ts'

/** Quitting asks first when runs are going, then waits until their work is saved and their sandboxes are gone. */
export function manageQuitting(engine: Engine, background: Background, onFailure: (error: unknown) => void): void {
  let agreed = false
  let asking = false
  const mustAsk = () => !agreed && engine.runs.goingIds.length > 0

  async function ask(): Promise<void> {
    const count = engine.runs.goingIds.length
    asking = true
    agreed = await confirm(BrowserWindow.getAllWindows()[0], {
      message: count === 1 ? 'A bot is still working.' : `${count} bots are still working.`,
      detail: 'Quitting stops them. What they have done so far is kept.',
      yes: 'Stop and quit',
    })
    asking = false
    if (agreed) app.quit()
  }

  app.on('before-quit', (event) => {
    if (!mustAsk()) return
    event.preventDefault()
    if (!asking) void ask()
  })

  // These replace the handlers that Electron sets before it is ready. Those would ask a question that no one answers,
  // and last only until an atomic write takes the signals over.
  app.once('ready', () => {
    for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) {
      process.on(signal, () => {
        agreed = true
        app.quit()
      })
    }
  })

  app.on('browser-window-created', (_event, window) => {
    // On macOS the app, and its runs, outlive the window.
    if (process.platform !== 'darwin') {
      window.on('close', (event) => {
        if (!mustAsk() || background.isNeeded) return
        event.preventDefault()
        app.quit()
      })
    }
    // The user may still choose to stay for unsaved edits, and the next try must ask again.
    window.webContents.on('will-prevent-unload', (event) => queueMicrotask(() => (agreed &&= event.defaultPrevented)))
  })

  app.on('window-all-closed', () => {
    if (background.isNeeded) background.showTray()
    else if (process.platform !== 'darwin') app.quit()
  })

  let closing: Promise<void> | undefined
  app.on('will-quit', (event) => {
    event.preventDefault()
    background.stop()
    closing ??= engine.close().then(() => app.exit(), onFailure)
  })
}
