import { existsSync, lstatSync, readdirSync, type Stats } from 'node:fs'
import { lstat } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { orUndefined } from '../contract/errors.ts'
import { ifExists } from './files.ts'

/** The same for names that the disks of Windows and macOS take for one. */
export const folded = (name: string) => name.normalize().toUpperCase()

/** The spellings of each folded name. */
type Listing = Map<string, string[]>

/** As far as the names at the top of the folder can show. */
export function ignoresCase(folder: string): boolean {
  const names = orUndefined(() => readdirSync(folder)) ?? []
  const swap = (name: string) => (name === name.toUpperCase() ? name.toLowerCase() : name.toUpperCase())
  const other = names.findLast((name) => /[a-z]/i.test(name))?.replace(/[a-z]/gi, swap)
  return other !== undefined && !names.includes(other) && existsSync(join(folder, other))
}

/**
 * Tells a name from its twin: `lstat` finds `readme` when asked for `README`, on a disk that ignores case. Listings
 * are asked first, since Linux goes on finding such a name for a while after the file has gone.
 */
export class Spellings {
  private readonly folders = new Map<string, Listing>()

  async find(path: string): Promise<Stats | undefined> {
    return this.rivalOf(path) ? undefined : this.ifListed(path, await ifExists(lstat(path)))
  }

  findSync(path: string): Stats | undefined {
    return this.rivalOf(path) ? undefined : this.ifListed(path, lstatSync(path, { throwIfNoEntry: false }))
  }

  /** Another spelling that the folder lists in place of this one. The disk may well tell the two apart. */
  rivalOf(path: string): string | undefined {
    const rivalIn = (listing: Listing) => {
      const spellings = listing.get(folded(basename(path)))
      return spellings?.includes(basename(path)) ? undefined : spellings?.[0]
    }
    return rivalIn(this.folders.get(dirname(path)) ?? this.read(path)) && rivalIn(this.read(path))
  }

  /** What would be written over under this name, though it has another. */
  twinOf(path: string): string | undefined {
    if (!lstatSync(path, { throwIfNoEntry: false }) || this.findSync(path)) return undefined
    // A short name of Windows, such as PROGRA~1, is like none that is listed.
    return this.rivalOf(path) ?? 'another file'
  }

  /** For whatever is made or moved. A folder brings its own names along. */
  arrives(path: string, isFullFolder = false): void {
    if (isFullFolder) this.folders.clear()
    const [listing, name] = [this.folders.get(dirname(path)), basename(path)]
    if (!listing?.get(folded(name))?.includes(name)) listing?.set(folded(name), [name])
  }

  private ifListed(path: string, stats?: Stats): Stats | undefined {
    const name = basename(path)
    const isIn = (listing?: Listing) => listing?.get(folded(name))?.includes(name)
    return stats && (isIn(this.folders.get(dirname(path))) || isIn(this.read(path))) ? stats : undefined
  }

  /** Of the folder that `path` is in. */
  private read(path: string): Listing {
    const listing: Listing = new Map()
    for (const name of orUndefined(() => readdirSync(dirname(path))) ?? [basename(path)])
      listing.set(folded(name), [...(listing.get(folded(name)) ?? []), name])
    this.folders.set(dirname(path), listing)
    return listing
  }
}
