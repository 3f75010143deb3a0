import { app, utilityProcess } from 'electron'
import type { Helper } from '../platform/helper-process.ts'

export async function startUtilityProcess(script: string): Promise<Helper> {
  await app.whenReady()
  const child = utilityProcess.fork(script, [], { stdio: 'ignore', serviceName: 'Botyard helper' })
  function kill(): void {
    if (child.pid === undefined) return void child.once('spawn', kill)
    try {
      // Its own `kill` only asks, which a process that is stuck in a native call may not hear.
      process.kill(child.pid, 'SIGKILL')
    } catch {
      // It has just ended.
    }
  }
  return { events: child, send: (request) => child.postMessage(request), kill }
}
