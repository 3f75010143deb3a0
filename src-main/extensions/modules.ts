import { existsSync, readFileSync, statSync } from 'node:fs'
import { basename, isAbsolute, join } from 'node:path'
import { InputError } from '../contract/errors.ts'
import type { ExtensionContext } from '../extension-api.ts'
import { couldChange, type FolderAccess } from '../runs/could-change.ts'

const SCRIPT_TYPES = ['ts', 'mts', 'cts', 'js', 'mjs', 'cjs']
const ENDING = new RegExp(`\\.(${SCRIPT_TYPES.join('|')}|py)$`)

export type BesideConfig = (path: string) => string

const isPath = (module: string) => isAbsolute(module) || /^[.~]/.test(module) || ENDING.test(module)
const isFile = (path: string) => existsSync(path) && statSync(path).isFile()

/** As logs show it, and as `[extensions.config]` may name it. */
export function nameOf(module: string): string {
  return isPath(module) ? basename(module).replace(ENDING, '') : module
}

/** All the places where `module` is looked for, in order. None depends on the current directory. */
export function placesOf(module: string, beside: BesideConfig): string[] {
  // MiniBot names a module as Python does, with dots between folders.
  const stem = beside(isPath(module) ? module : module.replaceAll('.', '/'))
  const files = SCRIPT_TYPES.map((type) => `${stem}.${type}`)
  return isPath(module) ? [stem, ...files] : [...files, stem, beside(join('node_modules', module))]
}

/** A script, or the folder of a package. */
export function locate(module: string, beside: BesideConfig): string {
  const places = placesOf(module, beside)
  const entries = ['package.json', ...SCRIPT_TYPES.map((type) => `index.${type}`)]
  const found = places.find(
    (place) => (ENDING.test(place) && isFile(place)) || entries.some((entry) => isFile(join(place, entry))),
  )
  if (found && !found.endsWith('.py')) return found

  const python = places.some((place) => isFile(`${place}.py`) || isFile(join(place, '__init__.py')))
  if (python || module.endsWith('.py')) {
    const hint = 'Write its register(mb) in JavaScript or TypeScript, or serve its tools from an MCP server.'
    throw new InputError('python-extension', `${module} is a Python module, which Botyard cannot load.`, hint)
  }
  if (isPath(module)) {
    const hint = 'Correct its path under [extensions] in config.toml, or remove it.'
    throw new InputError('missing-extension', `There is no script or package at ${beside(module)}.`, hint)
  }
  const hint = `Put ${basename(places[0] ?? '')} there, install the package there with npm, or give the file's path.`
  throw new InputError('missing-extension', `There is no script or package "${module}" in ${beside('.')}.`, hint)
}

export type Register = (mb: ExtensionContext) => unknown

/** `place` is a script, or the folder of a package. */
export async function importRegister(place: string): Promise<Register> {
  const { createJiti } = await import('jiti')
  // The cache on disk would be code in a temporary folder, which a bot may be given.
  const jiti = createJiti(join(place, 'package.json'), { fsCache: false, moduleCache: false })
  const exported = await jiti.import<{ register?: unknown; default?: { register?: unknown } }>(specifierOf(place))
  const register = [exported?.register, exported?.default?.register].find((value) => typeof value === 'function')
  if (register) return register as Register
  const hint = 'Write "export function register(mb) { … }" in it.'
  throw new InputError('no-register', `${place} exports no function named register.`, hint)
}

/** A package's `exports` count only when it is imported by name, which it may do itself. */
function specifierOf(place: string): string {
  const manifest = join(place, 'package.json')
  if (!existsSync(manifest)) return place
  const { name, exports } = JSON.parse(readFileSync(manifest, 'utf8')) as { name?: string; exports?: unknown }
  return name && exports ? name : place
}

export interface Named {
  modules: string[]
  configFile: string
  beside: BesideConfig
}

/** What a bot writes there would run outside its sandbox. */
export function refuseWritable(bot: FolderAccess, named: Named): void {
  const overlaps = (path: string) => couldChange(bot, path)
  const refuse = (what: string) => {
    const message = `A bot that works on ${bot.folder} could change ${what}, and extensions run outside the sandbox.`
    const hint = 'Give the bot read-only access or another folder, or move that out of its folder.'
    throw new InputError('extension-in-folder', message, hint)
  }
  if (overlaps(named.configFile)) refuse(`${named.configFile}, which names the extensions`)
  for (const module of named.modules) {
    if (placesOf(module, named.beside).some(overlaps)) refuse(`the extension ${module}`)
  }
  if (overlaps(named.beside('node_modules'))) refuse(`the packages in ${named.beside('node_modules')}`)
}
