import { readlinkSync, realpathSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { InputError } from '../contract/errors.ts'
import type { RunSetup } from '../contract/run-events.ts'
import { isWithin } from '../platform/files.ts'
import { placesOf, type BesideConfig } from './locate.ts'

const MAX_LINKS = 40

export interface Named {
  modules: string[]
  configFile: string
  beside: BesideConfig
}

/** What a bot writes there would run outside its sandbox. Review counts too: one click applies all changes. */
export function refuseWritable({ folder, access }: Pick<RunSetup, 'folder' | 'access'>, named: Named): void {
  if (!folder || access === 'read-only') return
  const overlaps = (path: string) => {
    const route = routeTo(path)
    return isWithin(route.end, folder) || route.steps.some((step) => isWithin(folder, dirname(step)))
  }
  const refuse = (what: string) => {
    const message = `A bot that works on ${folder} could change ${what}, and extensions run outside the sandbox.`
    const hint = 'Give the bot read-only access or another folder, or move that out of its folder.'
    throw new InputError('extension-in-folder', message, hint)
  }
  if (overlaps(named.configFile)) refuse(`${named.configFile}, which names the extensions`)
  for (const module of named.modules) {
    if (placesOf(module, named.beside).some(overlaps)) refuse(`the extension ${module}`)
  }
  if (overlaps(named.beside('node_modules'))) refuse(`the packages in ${named.beside('node_modules')}`)
}

/** Each entry that the system passes on its way to `path`, links too. Whoever can replace one decides where it ends. */
function routeTo(path: string, steps: string[] = [], links = { left: MAX_LINKS }): { end: string; steps: string[] } {
  if (dirname(path) === path) return { end: path, steps }
  const folder = routeTo(dirname(path), steps, links).end
  const step = join(folder, basename(path))
  steps.push(step)
  const target = attempt(() => readlinkSync(step))
  if (target !== undefined && links.left-- > 0) return routeTo(resolve(folder, target), steps, links)
  // The real path also has the disk's own spelling, where case does not count.
  return { end: attempt(() => realpathSync.native(step)) ?? step, steps }
}

function attempt(read: () => string): string | undefined {
  try {
    return read()
  } catch {
    return undefined
  }
}
