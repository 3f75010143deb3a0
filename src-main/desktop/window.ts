import { join } from 'node:path'
import { app, BrowserWindow, dialog, nativeTheme } from 'electron'
import { packagePath } from '../platform/package-path.ts'
import { APP_URL } from './app-protocol.ts'
import { showContextMenu } from './context-menu.ts'
import { reloadAfterCrash } from './page-crash.ts'
import { asOptions } from './questions.ts'
import { lastPlace, rememberPlace } from './window-place.ts'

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
