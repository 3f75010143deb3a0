import type { Stats } from 'node:fs'
import { lstat, readdir } from 'node:fs/promises'
import { join, posix } from 'node:path'
import { setTimeout } from 'node:timers/promises'

const MAX_ENTRIES = 200_000
const COARSEST_TICK_MS = 2000
/** A file's time comes from a clock that lags by some milliseconds. */
const LAG_MS = 20

interface Seen {
  /** Set for a folder. */
  folderId?: number
  print: string
}

const seenIn = (stats: Stats): Seen =>
  stats.isDirectory()
    ? { folderId: stats.ino, print: `${stats.ino} ${stats.mode}` }
    : { print: `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` }

/**
 * Which files the folder held when a run began. It is taken beside the run, one file at a time, so nothing waits for
 * it. It answers `undefined` about what it has not reached, and about a folder that changed before it got there.
 */
export class FolderSnapshot {
  /** The size of the files seen so far. */
  bytes = 0
  /** Never rejects. */
  readonly taken: Promise<void>
  private readonly listings = new Map<string, Map<string, Seen>>()
  private root?: Seen
  private entriesLeft = MAX_ENTRIES

  constructor(
    private readonly folder: string,
    private readonly since: number,
    onlyFile?: string,
  ) {
    this.taken = this.take(onlyFile).catch(() => {})
  }

  stop(): void {
    this.entriesLeft = 0
  }

  /** Whether the path holds what it did. */
  matches(path: string, now: Stats): boolean | undefined {
    const seen = this.at(path)
    return seen === undefined ? undefined : seen?.print === seenIn(now).print
  }

  /** For a path that holds nothing now. */
  lostFile(path: string): boolean {
    const seen = this.at(path)
    return Boolean(seen) && seen?.folderId === undefined
  }

  wasFree(path: string): boolean {
    return this.at(path) === null
  }

  isSameFolder(path: string, now: Stats): boolean | undefined {
    const seen = this.at(path)
    return seen === undefined ? undefined : seen?.folderId === now.ino
  }

  /** `null` where there was nothing. */
  private at(path: string): Seen | null | undefined {
    if (path === '.') return this.root
    const listing = this.listings.get(posix.dirname(path))
    if (listing) return listing.get(posix.basename(path)) ?? null
    const parent = this.at(posix.dirname(path))
    return parent === undefined || parent?.folderId !== undefined ? undefined : null
  }

  private async take(onlyFile?: string): Promise<void> {
    this.root = seenIn(await lstat(this.folder))
    if (onlyFile !== undefined) return void this.listings.set('.', await this.look('.', [onlyFile]))
    const queue = ['.']
    for (const path of queue) {
      if (this.entriesLeft <= 0) return
      const listing = await this.list(path).catch(() => undefined)
      if (!listing) continue
      this.listings.set(path, listing)
      for (const [name, { folderId }] of listing) if (folderId !== undefined) queue.push(posix.join(path, name))
    }
  }

  private async list(path: string): Promise<Map<string, Seen> | undefined> {
    const listing = await this.look(path, await readdir(join(this.folder, path)))
    const stats = await lstat(join(this.folder, path))
    return this.entriesLeft > 0 && !isLate(stats.ctimeMs, this.since) && this.isSameFolder(path, stats)
      ? listing
      : undefined
  }

  private async look(path: string, names: string[]): Promise<Map<string, Seen>> {
    const listing = new Map<string, Seen>()
    for (const name of names) {
      if (this.entriesLeft-- <= 0) break
      const stats = await lstat(join(this.folder, path, name))
      const wasChanged = !stats.isDirectory() && isLate(stats.ctimeMs, this.since)
      listing.set(name, wasChanged ? { print: 'changed' } : seenIn(stats))
      this.bytes += stats.size
    }
    return listing
  }
}

export const isLate = (time: number, since: number) => Math.floor(time) > since

/**
 * Disks such as exFAT round times down by up to two seconds, so an edit soon after `since` would not look late. There
 * the bot gets the folder only once every new edit will.
 */
export async function untilEditsLookLate(folder: string, since: number, signal?: AbortSignal): Promise<void> {
  const stats = await lstat(folder).catch(() => undefined)
  if (!stats || stats.ctimeMs % 1000 !== 0) return
  const nextTick = since - (since % COARSEST_TICK_MS) + COARSEST_TICK_MS
  await setTimeout(Math.max(0, nextTick + LAG_MS - Date.now()))
  signal?.throwIfAborted()
}
