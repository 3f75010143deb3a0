import { posix } from 'node:path'
import { messageOf } from '../contract/errors.ts'
import { errorCode } from '../platform/files.ts'

const WINDOWS_DEVICE = /^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(\.|$)/i
const MAX_NAME_BYTES = 255
const MAX_PATH_BYTES = 4096

/** Why a path from a sandbox may not be joined to a folder of the host, if it may not. */
export function pathProblem(path: string, platform = process.platform): string | undefined {
  const names = path.split('/')
  if (path.includes('\0') || names.some((name) => name === '' || name === '.' || name === '..')) {
    return 'Its path does not name something inside the folder.'
  }
  // Decoding has already replaced the bytes, so the real name is lost.
  if (path.includes('\uFFFD')) return 'Its name is not valid UTF-8.'
  const nameLength = (name: string) => (platform === 'linux' ? Buffer.byteLength(name) : name.length)
  if (Buffer.byteLength(path) > MAX_PATH_BYTES || names.some((name) => nameLength(name) > MAX_NAME_BYTES)) {
    return 'Its name is too long.'
  }
  const isRefused = (name: string) => /[\\:*?"<>|\p{Cc}]|[. ]$/u.test(name) || WINDOWS_DEVICE.test(name)
  return platform === 'win32' && names.some(isRefused) ? 'Windows does not allow its name.' : undefined
}

/** `a/b/c` gives `a` and `a/b`. */
export function parentsOf(path: string): string[] {
  const parents: string[] = []
  for (let end = path.indexOf('/'); end !== -1; end = path.indexOf('/', end + 1)) parents.push(path.slice(0, end))
  return parents
}

export function allParentsOf(items: { path: string }[]): Set<string> {
  return new Set(items.flatMap(({ path }) => parentsOf(path)))
}

/** A parent sorts before all that is below it. */
export function byPath(left: { path: string }, right: { path: string }): number {
  return left.path < right.path ? -1 : Number(left.path > right.path)
}

/** Errs towards yes: a `..` that follows a name goes wherever that name leads, and the name may be a link too. */
export function linkMayLeave(path: string, target: string, platform = process.platform): boolean {
  if (posix.isAbsolute(target) || (platform === 'win32' && /[\\:]/.test(target))) return true
  const steps = target.split('/').filter((step) => step !== '' && step !== '.')
  const climb = steps.lastIndexOf('..') + 1
  return climb > parentsOf(path).length || steps.slice(0, climb).some((step) => step !== '..')
}

/** Why one path is left alone while the others go on. */
export class Obstacle extends Error {}

const REASONS = new Map([
  ['EACCES', 'You lack the permission to read or change it.'],
  ['EPERM', 'You lack the permission to read or change it.'],
  ['ENAMETOOLONG', 'Its name is too long.'],
  ['EILSEQ', 'This disk does not allow its name.'],
  ['ENOTEMPTY', 'The folder holds files that are not part of this change.'],
  ['ENOSPC', 'The disk is full.'],
  ['EROFS', 'The disk is read-only.'],
])

export function reasonFor(error: unknown): string {
  return REASONS.get(errorCode(error) ?? '') ?? messageOf(error)
}

/** As against a failure that would strike every path, such as a full disk. */
export function concernsOnePath(error: unknown): boolean {
  return (
    error instanceof Obstacle || ['EACCES', 'EPERM', 'EBUSY', 'EILSEQ', 'ENAMETOOLONG'].includes(errorCode(error) ?? '')
  )
}
