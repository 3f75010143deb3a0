import { join } from 'node:path'
import { app, BrowserWindow, dialog, Menu, nativeTheme, screen, type ContextMenuParams } from 'electron'
import { z } from 'zod'
import { packagePath } from '../platform/package-path.ts'
import { recall, remember } from '../platform/stored-format.ts'
import { APP_URL } from './app-protocol.ts'
import { asOptions, confirm } from './questions.ts'

/** Brings the one window to the front, opening it if need be. */
export function showWindow(): BrowserWindow {
  const [window] = BrowserWindow.getAllWindows()
  if (!window) return openWindow()
  if (window.isMinimized()) window.restore()
  window.focus()
  return window
}

function openWindow(): BrowserWindow {
  const place = lastPlace()
  const window = new BrowserWindow({
    title: 'Botyard',
    icon: packagePath('resources', 'icon.png'),
    width: 1360,
    height: 840,
    ...place?.bounds,
    minWidth: 960,
    minHeight: 600,
    // The page's own background, so that nothing flashes while it loads.
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#111113' : '#ffffff',
    webPreferences: {
      preload: join(app.getAppPath(), 'out', 'preload', 'bridge.cjs'),
      contextIsolation: true,
      sandbox: true,
      nodeIntegration: false,
      spellcheck: false,
    },
  })
  if (place?.maximized) window.maximize()
  rememberPlace(window)
  window.webContents.on('context-menu', (_event, where) => showContextMenu(window, where))
  window.webContents.on('will-prevent-unload', (event) => {
    const question = {
      message: 'You have edits that are not saved.',
      detail: 'They will be lost.',
      yes: 'Discard them',
    }
    if (dialog.showMessageBoxSync(window, asOptions(question)) === 0) event.preventDefault()
  })
  reloadAfterCrash(window)
  void window.loadURL(APP_URL)
  return window
}

const placeSchema = z.object({
  bounds: z.object({ x: z.int(), y: z.int(), width: z.int(), height: z.int() }),
  maximized: z.boolean(),
})
type Place = z.infer<typeof placeSchema>

const placeFile = () => join(app.getPath('userData'), 'place.json')

/** Where the window was last, moved onto a screen that is still there. */
export function lastPlace(): Place | undefined {
  const place = recall('windowPlace', placeFile(), placeSchema)
  if (!place) return undefined
  const { bounds } = place
  const area = screen.getDisplayMatching(bounds).workArea
  bounds.width = Math.min(bounds.width, area.width)
  bounds.height = Math.min(bounds.height, area.height)
  bounds.x = Math.max(area.x, Math.min(bounds.x, area.x + area.width - bounds.width))
  bounds.y = Math.max(area.y, Math.min(bounds.y, area.y + area.height - bounds.height))
  return place
}

export function rememberPlace(window: BrowserWindow): void {
  window.on('close', () => {
    remember('windowPlace', placeFile(), { bounds: window.getNormalBounds(), maximized: window.isMaximized() })
  })
}

export function showContextMenu(
  window: BrowserWindow,
  { isEditable, selectionText, editFlags }: ContextMenuParams,
): void {
  if (!isEditable && !selectionText) return
  Menu.buildFromTemplate([
    { role: 'cut', visible: isEditable, enabled: editFlags.canCut },
    { role: 'copy', enabled: editFlags.canCopy },
    { role: 'paste', visible: isEditable, enabled: editFlags.canPaste },
    { role: 'selectAll', visible: isEditable },
  ]).popup({ window })
}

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
