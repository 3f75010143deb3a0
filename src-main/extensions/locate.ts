import { existsSync, statSync } from 'node:fs'
import { basename, isAbsolute, join } from 'node:path'
import { InputError } from '../contract/errors.ts'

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
