import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'

// The package resolves its own name, so this holds in the sources, in the build and once installed.
const root = dirname(createRequire(import.meta.url).resolve('botyard/package.json'))

/** In the packaged app, code is in an archive that only Electron reads. These folders lie beside it, as real files. */
const UNPACKED = ['resources', 'tools']

export function packagePath(folder: string, ...parts: string[]): string {
  const isUnpacked = root.endsWith('.asar') && UNPACKED.includes(folder)
  return join(isUnpacked ? `${root}.unpacked` : root, folder, ...parts)
}
