import type { Dirent, Stats } from 'node:fs'
import { lstat, readdir } from 'node:fs/promises'
import { join, posix } from 'node:path'
import type { Remains } from '../agent/environment.ts'
import { ifExists } from '../platform/files.ts'
import { chunksOf } from './bytes.ts'
import type { ContentStore } from './content-store.ts'
import { inspect } from './inspect.ts'
import { isDirectory, sameVersion, type StoredChange, type Version } from './manifest.ts'
import { parentsOf } from './paths.ts'

/** The changes of an earlier run that a sandbox started from. */
export interface Seed {
  changes: Map<string, StoredChange>
  /** Those that the user has applied since. */
  applied: Set<string>
  content: ContentStore
}

export interface Original {
  before: Version | null
  conflict: boolean
  unseen?: boolean
}

/** What the bot's work is measured against: the user's folder, read without following a link. */
export class Baseline {
  private readonly listings = new Map<string, Promise<Map<string, Dirent>>>()
  private readonly moves = new Map<string, Promise<boolean>>()

  constructor(
    private readonly folder: string,
    private readonly since: number,
    private readonly content: ContentStore,
    private readonly seed?: Seed,
    private readonly onlyFile?: string,
    private readonly wasGiven?: Remains['wasGiven'],
  ) {}

  /** A file's content is stored on the way, for comparing and undoing. */
  async at(path: string): Promise<Original> {
    const seeded = this.seed?.changes.get(path)
    if (this.seed && seeded && !this.seed.applied.has(path)) {
      if (seeded.before?.kind === 'file') await this.content.add(chunksOf(this.seed.content.fileOf(seeded.before)))
      return { before: seeded.before, conflict: seeded.conflict ?? false }
    }

    const file = join(this.folder, path)
    const stats = (await this.entryAt(path)) && (await ifExists(lstat(file)))
    const before = await inspect(file, stats, (chunks) => this.content.add(chunks))
    if (seeded) return { before, conflict: !sameVersion(before, seeded.after) }
    const differs = this.wasGiven?.(path, before) === false
    if (!stats) return { before, conflict: differs }
    if (this.onlyFile !== undefined && this.isUnseen(path)) return { before, conflict: true, unseen: true }
    // A copy's fingerprints tell this exactly.
    const movedIn = !this.wasGiven && (await this.cameByMove(posix.dirname(path)))
    // Looked at again, in case it was written while it was read.
    return { before, conflict: differs || movedIn || this.isUnseen(path) || this.changedMeanwhile(await lstat(file)) }
  }

  /** The bot never saw this path of the user's: it was given one other file, or the seed removed a folder above. */
  isUnseen(path: string): boolean {
    const changes = this.seed?.changes
    if (this.onlyFile !== undefined) return path !== this.onlyFile && !changes?.has(path)
    if (!changes || changes.has(path)) return false
    return parentsOf(path).some((parent) => changes.has(parent) && !isDirectory(changes.get(parent)?.after))
  }

  async entryAt(path: string): Promise<Dirent | undefined> {
    return (await this.listing(posix.dirname(path))).get(posix.basename(path))
  }

  /** Names are matched against listings, or `Readme` would pass for `README` on a disk that ignores case. */
  listing(path: string): Promise<Map<string, Dirent>> {
    const listing = this.listings.get(path) ?? this.readListing(path)
    this.listings.set(path, listing)
    return listing
  }

  private async readListing(path: string): Promise<Map<string, Dirent>> {
    if (path !== '.' && !(await this.entryAt(path))?.isDirectory()) return new Map()
    const entries = await ifExists(readdir(join(this.folder, path), { withFileTypes: true }))
    return new Map(entries?.map((entry) => [entry.name, entry]))
  }

  /** Moving a folder leaves the times of all in it as they were, so each folder on the way is asked. */
  private cameByMove(folder: string): Promise<boolean> {
    const moved = this.moves.get(folder) ?? this.findMove(folder)
    this.moves.set(folder, moved)
    return moved
  }

  private async findMove(folder: string): Promise<boolean> {
    if (folder === '.') return false
    const parent = posix.dirname(folder)
    if (await this.cameByMove(parent)) return true
    const stats = await lstat(join(this.folder, folder))
    return this.wasMovedOrGivenMode(stats) && this.isLate((await lstat(join(this.folder, parent))).mtimeMs)
  }

  private changedMeanwhile(stats: Stats): boolean {
    if (!stats.isDirectory()) return this.isLate(stats.ctimeMs)
    return this.isLate(stats.birthtimeMs) || this.wasMovedOrGivenMode(stats)
  }

  /** A file that comes or goes moves both of its folder's times. A new place or mode moves only the one. */
  private wasMovedOrGivenMode({ ctimeMs, mtimeMs }: Stats): boolean {
    return this.isLate(ctimeMs) && ctimeMs > mtimeMs
  }

  private isLate(time: number): boolean {
    return Math.floor(time) > this.since
  }
}
