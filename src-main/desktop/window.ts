import { join } from 'node:path'
import { app, BrowserWindow, nativeTheme } from 'electron'
import { APP_URL } from './app-protocol.ts'

export function openWindow(): void {
  const window = new BrowserWindow({
    title: 'Botyard',
    width: 1360,
    height: 840,
    minWidth: 960,
    minHeight: 600,
    autoHideMenuBar: true,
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
  void window.loadURL(APP_URL)
}
