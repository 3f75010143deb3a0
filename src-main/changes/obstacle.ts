import { messageOf } from '../contract/errors.ts'
import { errorCode } from '../platform/files.ts'

/** Why one path is left alone while the others go on. */
export class Obstacle extends Error {}

const REASONS = new Map([
  ['EACCES', 'You lack the permission to read or change it.'],
  ['EPERM', 'You lack the permission to read or change it.'],
  ['ENAMETOOLONG', 'Its name is too long.'],
  ['ENOTEMPTY', 'The folder holds files that are not part of this change.'],
  ['ENOSPC', 'The disk is full.'],
  ['EROFS', 'The disk is read-only.'],
])

export function reasonFor(error: unknown): string {
  return REASONS.get(errorCode(error) ?? '') ?? messageOf(error)
}

/** As against a failure that would strike every path, such as a full disk. */
export function concernsOnePath(error: unknown): boolean {
  return error instanceof Obstacle || ['EACCES', 'EPERM', 'ENAMETOOLONG'].includes(errorCode(error) ?? '')
}
