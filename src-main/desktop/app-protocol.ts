import { readFile } from 'node:fs/promises'
import { extname, join } from 'node:path'
import { app, protocol, session, type ProtocolResponse } from 'electron'

/** The page has an origin of its own. Under file://, "self" would be every file on the computer. */
const SCHEME = 'app'
export const APP_URL = `${SCHEME}://botyard/`

const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  // xterm and Radix write style elements as they run.
  "style-src 'self' 'unsafe-inline'",
  // Monaco draws its squiggles, and a preview shows a produced image, from data.
  "img-src 'self' data:",
  "font-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ')

const CONTENT_TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.ttf': 'font/ttf',
  '.svg': 'image/svg+xml',
}

export function registerAppScheme(): void {
  protocol.registerSchemesAsPrivileged([
    { scheme: SCHEME, privileges: { standard: true, secure: true, codeCache: true } },
  ])
}

export function serveApp(): void {
  // `protocol.handle` is newer, but it loads Node's fetch, which delays the start by a tenth, and streams each file.
  protocol.registerBufferProtocol(SCHEME, ({ url }, answer) => void responseTo(url).then(answer))
}

async function responseTo(url: string): Promise<ProtocolResponse> {
  // Parsing resolves every "..", and the path is never decoded, so it cannot leave the folder.
  const { pathname } = new URL(url)
  const file = join(app.getAppPath(), 'out', 'renderer', pathname === '/' ? 'index.html' : pathname)
  const data = await readFile(file).catch(() => undefined)
  if (!data) return { statusCode: 404, data: Buffer.alloc(0) }
  return {
    data,
    headers: {
      'Content-Type': CONTENT_TYPES[extname(file)] ?? 'application/octet-stream',
      'Content-Security-Policy': CONTENT_SECURITY_POLICY,
      'X-Content-Type-Options': 'nosniff',
    },
  }
}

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
