import { readlinkSync, realpathSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import type { RunSettings } from '../contract/bot.ts'
import { orUndefined } from '../contract/errors.ts'
import { isWithin } from '../platform/files.ts'

const MAX_LINKS = 40

export type FolderAccess = Pick<RunSettings, 'folder' | 'access'>

/** Whether a bot could decide what is at `path`. Review counts too: one click applies all changes. */
export function couldChange({ folder, access }: FolderAccess, path: string): boolean {
  if (!folder || access === 'read-only') return false
  const route = routeTo(path)
  return isWithin(route.end, folder) || route.steps.some((step) => isWithin(folder, dirname(step)))
}

/** Each entry that the system passes on its way to `path`, links too. Whoever can replace one decides where it ends. */
function routeTo(path: string, steps: string[] = [], links = { left: MAX_LINKS }): { end: string; steps: string[] } {
  if (dirname(path) === path) return { end: path, steps }
  const folder = routeTo(dirname(path), steps, links).end
  const step = join(folder, basename(path))
  steps.push(step)
  const target = orUndefined(() => readlinkSync(step))
  if (target !== undefined && links.left-- > 0) return routeTo(resolve(folder, target), steps, links)
  // The real path also has the disk's own spelling, where case does not count.
  return { end: orUndefined(() => realpathSync.native(step)) ?? step, steps }
}
