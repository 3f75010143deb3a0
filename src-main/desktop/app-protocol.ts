import { readFile } from 'node:fs/promises'
import { extname, join } from 'node:path'
import { app, protocol, type ProtocolResponse } from 'electron'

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
