import { createReadStream, type Stats } from 'node:fs'
import { lstat, readdir, readlink } from 'node:fs/promises'
import { join, posix } from 'node:path'
import { OUTPUTS_FOLDER, type Entry, type Remains } from '../../agent/environment.ts'
import { holdsChanges } from '../../contract/settings.ts'
import { Spellings } from '../../platform/spellings.ts'
import { identityOf, type Layout } from './layout.ts'
import { Removals } from './volume.ts'

/** Reads the files of a sandbox whose worker is idle or has ended. */
export function remainsOf({ root, mount, hasNoModes }: Layout): Remains {
  return {
    hasNoModes,
    async *folder() {
      if (!mount?.volume.lower || !holdsChanges(mount.access)) return
      const { top, lower } = mount.volume
      const removed = new Removals(lower.removals).paths
      const hasLower = identityOf(lower.folder.path) !== undefined
      const layers = { upper: top.path, lower: lower.folder.path, removed, hasNoModes, spellings: new Spellings() }
      yield* changesIn('', layers, { hasLower, isHidden: false })
      for (const path of removed) {
        // Below a folder that is gone or replaced, the walk above has already told all.
        const isCovered = ancestorsOf(path).some((ancestor) => removed.has(ancestor))
        if (!isCovered && !(await layers.spellings.find(join(top.path, path)))) yield { path, kind: 'absent' }
      }
    },
    async *outputs() {
      const upper = join(root.top.path, OUTPUTS_FOLDER)
      // The bot may have removed either folder, or put a link in its place.
      if (identityOf(root.top.path) !== root.top.identity || !identityOf(upper)) return
      const layers = { upper, lower: '', removed: new Set<string>(), hasNoModes, spellings: new Spellings() }
      yield* changesIn('', layers, { hasLower: false, isHidden: false })
    },
  }
}

function ancestorsOf(path: string): string[] {
  const parent = posix.dirname(path)
  return parent === '.' ? [] : [parent, ...ancestorsOf(parent)]
}

interface Layers {
  upper: string
  lower: string
  removed: Set<string>
  hasNoModes?: boolean
  spellings: Spellings
}

async function* changesIn(
  folder: string,
  layers: Layers,
  { hasLower, isHidden }: { hasLower: boolean; isHidden: boolean },
): AsyncGenerator<Entry> {
  const names = new Set((await readdir(join(layers.upper, folder))).sort())
  // A folder that was removed and made again has lost whatever the bot did not put back.
  for (const name of hasLower && isHidden ? await readdir(join(layers.lower, folder)) : []) {
    if (!names.has(name)) yield { path: posix.join(folder, name), kind: 'absent' }
  }
  for (const name of names) {
    const path = posix.join(folder, name)
    const file = join(layers.upper, path)
    const stats = await lstat(file)
    const { mtimeMs, size } = stats
    if (stats.isSymbolicLink()) yield { path, kind: 'symlink', target: await readlink(file) }
    if (stats.isFile()) {
      const content = createReadStream(file)
      try {
        yield { path, kind: 'file', mode: layers.hasNoModes ? 0o644 : stats.mode & 0o777, mtimeMs, size, content }
      } finally {
        content.on('error', () => {}).destroy()
      }
    }
    if (stats.isDirectory()) {
      const lower = hasLower ? await layers.spellings.find(join(layers.lower, path)) : undefined
      yield { path, kind: 'directory', mode: layers.hasNoModes ? 0o755 : folderMode(stats, lower), mtimeMs }
      const below = { hasLower: lower?.isDirectory() ?? false, isHidden: isHidden || layers.removed.has(path) }
      yield* changesIn(path, layers, below)
    }
  }
}

/** Our copy of a folder is always open to its owner, and that is no change of the bot's. */
function folderMode(upper: Stats, lower?: Stats): number {
  const isSame = lower?.isDirectory() && ((lower.mode | 0o700) & 0o777) === (upper.mode & 0o777)
  return (lower && isSame ? lower : upper).mode & 0o777
}
