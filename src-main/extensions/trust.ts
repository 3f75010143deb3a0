import { InputError } from '../contract/errors.ts'
import { couldChange, type Reach } from '../platform/could-change.ts'
import { placesOf, type BesideConfig } from './locate.ts'

export interface Named {
  modules: string[]
  configFile: string
  beside: BesideConfig
}

/** What a bot writes there would run outside its sandbox. */
export function refuseWritable(reach: Reach, named: Named): void {
  const overlaps = (path: string) => couldChange(reach, path)
  const refuse = (what: string) => {
    const message = `A bot that works on ${reach.folder} could change ${what}, and extensions run outside the sandbox.`
    const hint = 'Give the bot read-only access or another folder, or move that out of its folder.'
    throw new InputError('extension-in-folder', message, hint)
  }
  if (overlaps(named.configFile)) refuse(`${named.configFile}, which names the extensions`)
  for (const module of named.modules) {
    if (placesOf(module, named.beside).some(overlaps)) refuse(`the extension ${module}`)
  }
  if (overlaps(named.beside('node_modules'))) refuse(`the packages in ${named.beside('node_modules')}`)
}
