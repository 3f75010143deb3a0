import { readFileSync } from 'node:fs'
import { orUndefined } from '../contract/errors.ts'
import { errorCode } from './files.ts'

/** Linux tells when a process began, which sets it apart from a later one with the same id. */
function birthOf(pid: number): string | undefined {
  if (process.platform !== 'linux') return '0'
  const stat = orUndefined(() => readFileSync(`/proc/${pid}/stat`, 'utf8'))
  const fields = stat?.slice(stat.lastIndexOf(')') + 2).split(' ')
  return fields?.[0] === 'Z' ? undefined : fields?.[19]
}

/** Marks the runs, containers and volumes of this process, so that another can tell when they are abandoned. */
export const thisOwner = `${process.pid}-${birthOf(process.pid)}`

export function isAlive(owner: string): boolean {
  const [pid, birth] = owner.split('-')
  try {
    process.kill(Number(pid), 0)
  } catch (error) {
    if (errorCode(error) !== 'EPERM') return false
  }
  return birthOf(Number(pid)) === birth
}
