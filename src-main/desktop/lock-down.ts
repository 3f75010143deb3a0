import { app, session } from 'electron'
import { APP_URL } from './app-protocol.ts'

/** The window shows text that models and files wrote, so it gets no network, no other page and no device. */
export function lockDown(): void {
  const { defaultSession } = session
  defaultSession.setPermissionRequestHandler((_contents, _permission, answer) => answer(false))
  defaultSession.setPermissionCheckHandler(() => false)
  defaultSession.webRequest.onBeforeRequest(({ url }, answer) => {
    answer({ cancel: !url.startsWith(APP_URL) && !url.startsWith('devtools://') })
  })
  defaultSession.on('will-download', (event) => event.preventDefault())

  // Chromium downloads a dictionary for each of these languages, even with the checker off.
  defaultSession.setSpellCheckerLanguages([])
  defaultSession.setSpellCheckerEnabled(false)

  app.on('web-contents-created', (_event, contents) => {
    contents.setWindowOpenHandler(() => ({ action: 'deny' }))
    contents.on('will-attach-webview', (event) => event.preventDefault())
    contents.on('will-frame-navigate', (event) => {
      const isReload = event.isMainFrame && event.url === APP_URL
      if (!isReload) event.preventDefault()
    })
  })
}
