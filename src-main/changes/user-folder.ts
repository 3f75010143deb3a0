import type { Stats } from 'node:fs'
import {
  chmod,
  lchown,
  lstat,
  lutimes,
  mkdir,
  readlink,
  rmdir,
  symlink,
  unlink,
  type FileHandle,
} from 'node:fs/promises'
import { join } from 'node:path'
import { errorCode, ifExists, isBeyondDisk } from '../platform/files.ts'
import { rename, whenFree } from '../platform/rename.ts'
import { Spellings } from '../platform/spellings.ts'
import { chunksOf, digest, withNewFile, type Chunks, type ContentStore, type Digest } from './content-store.ts'
import type { Journal } from './journal.ts'
import { ANY_MODE, OWNER_BITS, PERMISSION_BITS, SPECIAL_BITS, type Version } from './manifest.ts'
import { Obstacle, parentsOf } from './paths.ts'

type Owner = Version['owner']

export interface Found {
  stats?: Stats
  version: Version | null
}

/** The only code that writes to the user's folder. Call `blocker` for a path before anything else is done with it. */
export class UserFolder {
  private readonly spellings = new Spellings()

  constructor(
    private readonly root: string,
    private readonly rootStats: Stats,
    private readonly content: ContentStore,
    private readonly journal: Journal,
    /** Folders that the bot made, removed or gave a new mode. Any other that is read-only stays so. */
    private readonly unlockable: Set<string>,
  ) {}

  fileAt(path: string): string {
    return join(this.root, path)
  }

  /** Finds nothing under a name that the disk only takes for the same. */
  lstat(path: string): Promise<Stats | undefined> {
    return path === '.' ? ifExists(lstat(this.root)) : this.spellings.find(this.fileAt(path))
  }

  /** A folder that is writable only for now is told with its real mode. */
  async look(path: string): Promise<Found> {
    const stats = await this.lstat(path)
    const version = await inspect(this.fileAt(path), stats)
    if (version?.kind === 'directory') version.mode = this.journal.unlocked.get(path) ?? version.mode
    return { stats, version: this.journal.hasNoModes ? modeless(version) : version }
  }

  /** The first parent of `path` that is not a real folder. Never cached, since a link may appear at any time. */
  async blocker(path: string): Promise<{ path: string; stats?: Stats } | undefined> {
    for (const parent of parentsOf(path)) {
      const stats = await this.lstat(parent)
      if (!stats?.isDirectory()) return { path: parent, stats }
      if ((stats.mode & OWNER_BITS) !== OWNER_BITS && this.unlockable.has(parent) && process.platform !== 'win32') {
        const mode = stats.mode & (PERMISSION_BITS | SPECIAL_BITS)
        this.journal.append({ type: 'unlock', path: parent, mode })
        await chmod(this.fileAt(parent), mode | OWNER_BITS)
      }
    }
    return undefined
  }

  /** Gives a folder that `blocker` made writable its mode back. */
  async relock(path: string): Promise<void> {
    const mode = this.journal.unlocked.get(path)
    if (mode === undefined) return
    const stats = (await this.blocker(path)) ? undefined : await this.lstat(path)
    const isStillUnlocked = stats?.isDirectory() && ((stats.mode ^ (mode | OWNER_BITS)) & PERMISSION_BITS) === 0
    if (isStillUnlocked) await chmod(this.fileAt(path), mode)
    this.journal.append({ type: 'relock', path })
  }

  /** Special bits that the folder has are the user's, and stay. */
  async setFolderMode(path: string, mode: number, current: Stats): Promise<void> {
    await this.setMode(path, mode | (current.mode & SPECIAL_BITS))
  }

  /** Not worth failing for: only its owner may set it. */
  async setFolderDate(path: string, mtimeMs: number): Promise<void> {
    if (await this.blocker(path).catch(() => true)) return
    const stats = await this.lstat(path).catch(() => undefined)
    if (stats?.isDirectory()) await lutimes(this.fileAt(path), new Date(), mtimeMs / 1000).catch(() => {})
  }

  /**
   * Builds `version` in full at `path`, which is free. It will take the place of `replaced`. A file's content comes
   * from the store, or from the path `origin` in the folder.
   */
  async create(path: string, version: Version, replaced?: Stats, origin?: string): Promise<void> {
    const file = this.fileAt(path)
    const date = version.mtimeMs === undefined ? undefined : version.mtimeMs / 1000
    const owner = version.owner ?? replaced ?? (process.getuid?.() === 0 ? this.rootStats : undefined)
    if (version.kind === 'symlink') {
      await symlink(version.target, file).catch((error: unknown) => {
        throw isBeyondDisk(error) ? new Obstacle('It is a link, and links cannot be made there.') : error
      })
      await this.giveTo(path, owner)
      if (date !== undefined) await lutimes(file, new Date(), date)
    } else if (version.kind === 'directory') {
      await mkdir(file, OWNER_BITS)
      const inherited = (await this.giveTo(path, owner)).mode & SPECIAL_BITS
      await this.setMode(path, version.owner ? version.mode : version.mode | inherited)
    } else {
      await withNewFile(file, async (handle) => {
        const source = origin === undefined ? this.content.fileOf(version) : this.fileAt(origin)
        const written = await ifExists(digest(chunksOf(source), handle))
        if (written?.sha256 !== version.sha256) throw new Obstacle('Its stored copy is missing or damaged.')
        // In this order, because a new owner clears the special bits that undoing restores.
        await this.giveTo(path, owner)
        await this.setMode(path, version.mode, handle)
        if (date !== undefined) await handle.utimes(new Date(), date)
        await handle.sync()
      })
    }
  }

  async move(from: string, to: string): Promise<void> {
    const file = this.fileAt(to)
    const twin = this.spellings.twinOf(file)
    if (twin) throw new Obstacle(`This disk takes its name for that of ${twin}, which is in the way.`)
    await rename(this.fileAt(from), file)
    this.spellings.arrives(file)
  }

  /** Never recursive: a folder that holds anything is refused. */
  async remove(path: string, stats: Stats | undefined): Promise<void> {
    if (stats) await whenFree(() => (stats.isDirectory() ? rmdir : unlink)(this.fileAt(path)))
  }

  /** A disk with no modes, such as exFAT, refuses them or shows others, and that must not pass for a later change. */
  private async setMode(path: string, mode: number, handle?: FileHandle): Promise<void> {
    const file = this.fileAt(path)
    await (handle?.chmod(mode) ?? chmod(file, mode)).catch(async (error: unknown) => {
      const isAnothers = !handle && (await lstat(file)).uid !== (process.geteuid?.() ?? 0)
      if (!isBeyondDisk(error) || isAnothers) throw error
    })
    if (!this.journal.hasNoModes && ((await lstat(file)).mode ^ mode) & PERMISSION_BITS)
      this.journal.append({ type: 'no-modes' })
  }

  /** Resolves to what the path was like before. */
  private async giveTo(path: string, owner: Owner): Promise<Stats> {
    const stats = await lstat(this.fileAt(path))
    if (!owner || (owner.uid === stats.uid && owner.gid === stats.gid)) return stats
    try {
      await lchown(this.fileAt(path), owner.uid, owner.gid)
    } catch (error) {
      if (errorCode(error) !== 'EPERM') throw error
      if (owner.uid !== stats.uid) throw new Obstacle('It belongs to another user, who would lose it.')
    }
    return stats
  }
}

export const modeless = (version: Version | null) =>
  version && version.kind !== 'symlink' ? { ...version, mode: ANY_MODE } : version

/** What the host has at `file`, given its `lstat`. `read` may keep the content as it goes by. */
export async function inspect(
  file: string,
  stats: Stats | undefined,
  read: (chunks: Chunks) => Promise<Digest> = digest,
): Promise<Version | null> {
  if (!stats) return null
  const facts = { owner: { uid: stats.uid, gid: stats.gid }, mtimeMs: stats.mtimeMs }
  const mode = stats.mode & (PERMISSION_BITS | SPECIAL_BITS)
  if (stats.isDirectory()) return { kind: 'directory', mode, ...facts }
  if (stats.isSymbolicLink()) return { kind: 'symlink', target: await readlink(file), ...facts }
  if (stats.isFile()) return { kind: 'file', mode, ...facts, ...(await read(chunksOf(file))) }
  throw new Obstacle('In the folder it is a pipe, a socket or a device.')
}
