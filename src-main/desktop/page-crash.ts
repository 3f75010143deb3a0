import type { BrowserWindow } from 'electron'
import { confirm } from './questions.ts'

const MAX_RELOADS = 2
const WITHIN_MS = 60_000

/** Runs live in the main process, so a new page finds them as they are. One that keeps crashing waits for the user. */
export function reloadAfterCrash(window: BrowserWindow): void {
  let crashes: number[] = []

  async function recover(reason: string): Promise<void> {
    crashes = [...crashes.filter((at) => Date.now() - at < WITHIN_MS), Date.now()]
    const question = {
      message: `Botyard's window keeps crashing (${reason}).`,
      detail: 'Runs go on, and what was saved is kept. If reloading does not help, quit Botyard and start it again.',
      yes: 'Reload',
    }
    if (crashes.length > MAX_RELOADS && !(await confirm(window, question))) return
    if (!window.isDestroyed()) window.webContents.reload()
  }

  window.webContents.on('render-process-gone', (_event, { reason }) => {
    // Chromium is still clearing the old page away while it tells of the crash.
    if (reason !== 'clean-exit') setImmediate(() => void recover(reason))
  })
}
