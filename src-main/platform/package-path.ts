import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'

// The package resolves its own name, so this holds in the sources, in the build and once installed.
const root = dirname(createRequire(import.meta.url).resolve('botyard/package.json'))

export function packagePath(...parts: string[]): string {
  return join(root, ...parts)
}
