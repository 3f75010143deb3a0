import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { orUndefined } from '../contract/errors.ts'
import { errorCode } from './files.ts'

// When a process began sets it apart from a later one with the same id.

const isLinux = process.platform === 'linux'
/** Asking starts a program, and a lock asks many times a second. */
const ASK_AGAIN_MS = 30_000
const confirmed = new Map<string, number>()

function ticksAtBirth(pid: number): string | undefined {
  const stat = orUndefined(() => readFileSync(`/proc/${pid}/stat`, 'utf8'))
  const fields = stat?.slice(stat.lastIndexOf(')') + 2).split(' ')
  return fields?.[0] === 'Z' ? undefined : fields?.[19]
}

/** In milliseconds, and never later than the truth. NaN when the system does not say. */
export function timeOfBirth(pid: number): number {
  const started = `(Get-CimInstance Win32_Process -Filter ProcessId=${pid}).CreationDate.ToUniversalTime().ToString('s')`
  const [program, ...args] =
    process.platform === 'win32'
      ? (['powershell.exe', '-NoProfile', '-Command', started] as const)
      : (['ps', '-o', 'lstart=', '-p', String(pid)] as const)
  const env = { ...process.env, TZ: 'UTC', LC_ALL: 'C' }
  const options = { env, stdio: 'pipe', windowsHide: true, timeout: 5000 } as const
  return Date.parse(`${orUndefined(() => String(execFileSync(program, args, options)).trim())}Z`)
}

/** Marks the runs, containers and volumes of this process, so that another can tell when they are abandoned. */
export const thisOwner = `${process.pid}-${isLinux ? ticksAtBirth(process.pid) : Math.ceil(performance.timeOrigin)}`

export function isAlive(owner: string): boolean {
  const [pid, birth] = owner.split('-')
  try {
    process.kill(Number(pid), 0)
  } catch (error) {
    if (errorCode(error) !== 'EPERM') return false
  }
  if (isLinux) return ticksAtBirth(Number(pid)) === birth
  if (owner === thisOwner || Date.now() - (confirmed.get(owner) ?? 0) < ASK_AGAIN_MS) return true
  if (timeOfBirth(Number(pid)) > Number(birth) + 1000) return false
  confirmed.set(owner, Date.now())
  return true
}
