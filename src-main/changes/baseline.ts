import type { Dirent, Stats } from 'node:fs'
import { lstat, readdir } from 'node:fs/promises'
import { join, posix } from 'node:path'
import { text } from 'node:stream/consumers'
import type { Remains } from '../agent/environment.ts'
import { ifExists } from '../platform/files.ts'
import { chunksOf, type ContentStore } from './content-store.ts'
import { isDirectory, sameVersion, type StoredChange, type Version } from './manifest.ts'
import { parentsOf } from './paths.ts'
import { isLate, type FolderSnapshot } from './snapshot.ts'
import { inspect, modeless } from './user-folder.ts'

/** The changes of an earlier run that a sandbox started from. */
export interface Seed {
  changes: Map<string, StoredChange>
  /** Those that the user has applied since. */
  applied: Set<string>
  content: ContentStore
  hasNoModes: boolean
}

/** What is known of the folder as the bot got it. */
export interface Beginning {
  folder: string
  /** When the sandbox was given the folder, in milliseconds. */
  since: number
  /** The sandbox held this file, and nothing else of the folder. */
  onlyFile?: string
  wasGiven?: Remains['wasGiven']
  hasNoModes?: Remains['hasNoModes']
  /** Lost in a crash. Where it cannot tell, any doubt counts as a conflict. */
  snapshot?: FolderSnapshot
}

export interface Original {
  before: Version | null
  conflict: boolean
  unseen?: boolean
  cameLate?: boolean
}

/** What the bot's work is measured against: the user's folder, read without following a link. */
export class Baseline {
  private readonly listings = new Map<string, Promise<Map<string, Dirent>>>()
  private readonly moves = new Map<string, Promise<boolean>>()
  private readonly folder: string

  constructor(
    private readonly beginning: Beginning,
    private readonly content: ContentStore,
    private readonly seed?: Seed,
  ) {
    this.folder = beginning.folder
  }

  /** A file's content is stored on the way, for comparing and undoing. */
  async at(path: string): Promise<Original> {
    const { seed, content } = this
    const { onlyFile, wasGiven, snapshot } = this.beginning
    const seeded = seed?.changes.get(path)
    const pending = seed?.applied.has(path) ? undefined : seeded
    if (seed && pending && (pending.before?.kind !== 'file' || seed.content.has(pending.before))) {
      if (pending.before?.kind === 'file') await content.add(chunksOf(seed.content.fileOf(pending.before)))
      return { before: pending.before, conflict: pending.conflict ?? false }
    }

    const file = join(this.folder, path)
    const stats = (await this.entryAt(path)) && (await ifExists(lstat(file)))
    const before = await inspect(file, stats, (chunks) => content.add(chunks))
    if (pending) return { before, conflict: pending.conflict === true || !sameVersion(before, pending.before) }
    if (seeded) return { before, conflict: !sameVersion(seed?.hasNoModes ? modeless(before) : before, seeded.after) }
    const differs = wasGiven?.(path, before) === false
    if (!stats) return { before, conflict: differs || (!this.isUnseen(path) && snapshot?.lostFile(path) === true) }
    if (onlyFile !== undefined && this.isUnseen(path)) return { before, conflict: true, unseen: true }
    if (snapshot?.wasFree(path)) return { before, conflict: true, cameLate: true }
    // Looked at again, in case it was written while it was read.
    return { before, conflict: differs || this.isUnseen(path) || (await this.wasChanged(path, await lstat(file))) }
  }

  async text(path: string): Promise<string | undefined> {
    if (!(await this.entryAt(path).catch(() => undefined))?.isFile()) return undefined
    return text(chunksOf(join(this.folder, path))).catch(() => undefined)
  }

  async folderDate(path: string): Promise<number | undefined> {
    if (path !== '.' && !(await this.entryAt(path))?.isDirectory()) return undefined
    return (await ifExists(lstat(join(this.folder, path))))?.mtimeMs
  }

  /** The bot never saw this path of the user's: it was given one other file, or the seed removed a folder above. */
  isUnseen(path: string): boolean {
    const changes = this.seed?.changes
    const { onlyFile } = this.beginning
    if (onlyFile !== undefined) return path !== onlyFile && !changes?.has(path)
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

  private async wasChanged(path: string, stats: Stats): Promise<boolean> {
    const { snapshot, wasGiven, since } = this.beginning
    const matches = snapshot?.matches(path, stats)
    if (matches !== undefined) return !matches
    // A copy's fingerprints tell this exactly.
    if (!wasGiven && (await this.cameByMove(posix.dirname(path)))) return true
    if (!stats.isDirectory()) return isLate(stats.ctimeMs, since)
    // A file that comes or goes moves both of its folder's times. A new place or mode moves only the one.
    return isLate(stats.birthtimeMs, since) || (isLate(stats.ctimeMs, since) && stats.ctimeMs > stats.mtimeMs)
  }

  /** Moving a folder leaves the times of all in it as they were, so each folder on the way is asked. */
  private cameByMove(folder: string): Promise<boolean> {
    const moved = this.moves.get(folder) ?? this.findMove(folder)
    this.moves.set(folder, moved)
    return moved
  }

  private async findMove(folder: string): Promise<boolean> {
    const { snapshot, since } = this.beginning
    const stats = await lstat(join(this.folder, folder))
    const isSame = snapshot?.isSameFolder(folder, stats)
    if (isSame !== undefined) return !isSame
    if (folder !== '.' && (await this.cameByMove(posix.dirname(folder)))) return true
    return isLate(stats.ctimeMs, since) && isLate((await lstat(join(this.folder, folder, '..'))).ctimeMs, since)
  }
}
