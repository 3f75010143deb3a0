import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { InputError } from '../contract/errors.ts'
import type { ExtensionContext } from '../extension-api.ts'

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
