import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { hasDisplay } from '../../scripts/setup/display.js'

/** A virtual display has no GPU, and Chromium takes longer to imitate one than to draw without it. */
export const displayFlags = hasDisplay() ? [] : ['--disable-gpu']

/** Where there is no display, starts a virtual one for this process and its children. Resolves to the way to stop it. */
export async function ensureDisplay() {
  if (hasDisplay()) return async () => {}
  // It would otherwise reset when an app closes, and refuse the next one meanwhile.
  const flags = ['-displayfd', '1', '-screen', '0', '1440x900x24', '-nolisten', 'tcp', '-noreset']
  const server = spawn('Xvfb', flags, { stdio: ['ignore', 'pipe', 'pipe'] })
  const number = await new Promise<string>((resolve, reject) => {
    let [said, log] = ['', '']
    server.stdout.on('data', (text) => (said += text).endsWith('\n') && resolve(said.trim()))
    server.stderr.on('data', (text) => (log += text))
    server.on('error', reject).on('close', () => reject(new Error(`Xvfb did not start: ${log}`)))
  })
  process.env.DISPLAY = `:${number}`
  return async () => {
    delete process.env.DISPLAY
    if (server.kill()) await once(server, 'exit')
  }
}
