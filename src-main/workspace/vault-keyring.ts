import { execFile } from 'node:child_process'
import { packagePath } from '../platform/package-path.ts'

/** Long enough to answer the system's own question about unlocking. */
const PATIENCE_MS = 60_000
/** Looking for something that is not there asks the user nothing. */
const PROBE_PATIENCE_MS = 5000

/** The system's store of passwords. Each call rejects with the reason when it cannot be used. */
export const keyring = {
  probe: () => ask({ account: 'probe' }, PROBE_PATIENCE_MS),
  get: (account: string) => ask({ account }, PATIENCE_MS),
  set: (account: string, password: string) => ask({ account, password }, PATIENCE_MS),
}

/** A native call that hangs would block a thread for good, and quitting with it. A process can be ended. */
function ask(request: { account: string; password?: string }, timeout: number): Promise<string | undefined> {
  return new Promise((resolve, reject) => {
    const env = { ...process.env, ELECTRON_RUN_AS_NODE: '1' }
    const options = { env, timeout, killSignal: 'SIGKILL', windowsHide: true } as const
    const child = execFile(process.execPath, [packagePath('resources', 'keyring.js')], options, (error, output) => {
      process.off('exit', stop)
      if (!error) resolve(output || undefined)
      else reject(new Error(error.killed ? 'it did not answer' : output || 'it could not be started'))
    })
    const stop = () => child.kill('SIGKILL')
    process.once('exit', stop)
    child.stdin?.on('error', () => {}).end(JSON.stringify(request))
  })
}
