import { spawn, type ChildProcess } from 'node:child_process'
import { orUndefined } from '../contract/errors.ts'

const isWindows = process.platform === 'win32'

/** Options for `spawn`, so that all that a program starts can be ended with it. */
export const AS_GROUP = { detached: !isWindows, windowsHide: true }

/** Windows has neither groups nor signals, so there the program is killed with all that is below it. */
export function signalAll(child: ChildProcess, signal: NodeJS.Signals): void {
  const { pid, exitCode, signalCode } = child
  if (pid === undefined) return
  // No one may be left in the group.
  if (!isWindows) orUndefined(() => process.kill(-pid, signal))
  // The id of one that has ended may be another's by now.
  else if ((exitCode ?? signalCode) === null)
    spawn('taskkill', ['/pid', String(pid), '/t', '/f'], { windowsHide: true, stdio: 'ignore' })
      .on('error', () => {})
      .on('close', () => child.kill())
}
