import { app, utilityProcess } from 'electron'
import { orUndefined } from '../contract/errors.ts'
import type { Helper } from '../platform/helper-process.ts'

export async function startUtilityProcess(script: string): Promise<Helper> {
  await app.whenReady()
  const child = utilityProcess.fork(script, [], { stdio: 'ignore', serviceName: 'Botyard helper' })
  function kill(): void {
    if (child.pid === undefined) return void child.once('spawn', kill)
    // Its own `kill` only asks, which a process that is stuck in a native call may not hear. It may just have ended.
    const { pid } = child
    orUndefined(() => process.kill(pid, 'SIGKILL'))
  }
  return { events: child, send: (request) => child.postMessage(request), kill }
}
