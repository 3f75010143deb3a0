import * as fs from 'node:fs'
import { join, posix, sep } from 'node:path'
import { orUndefined } from '../../contract/errors.ts'
import { AppendLog } from '../../platform/append-log.ts'
import { isBeyondDisk } from '../../platform/files.ts'
import { renameSync } from '../../platform/rename.ts'
import { Spellings } from '../../platform/spellings.ts'
import { Refusal, unsupported } from './failures.ts'
import { fsError } from './fs-error.ts'
import { identityOf, type Anchor, type VolumeLayout } from './layout.ts'
import { ESCAPED_BYTE } from './lossless-text.ts'

const { O_APPEND, O_CREAT, O_EXCL, O_NOFOLLOW = 0, O_RDONLY, O_RDWR, COPYFILE_FICLONE } = fs.constants
const SET_ID_BITS = 0o6000
/** Windows reads these as separators, streams or devices, or drops their last character. */
const NOT_A_WINDOWS_NAME = /[\\:]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d|con(in|out)\$) *(\.|$)/i

/** A path with no link above it, and what is there now. It is good until the next change. */
export interface Place {
  volume: Volume
  /** In the sandbox. */
  path: string
  /** From the top of the volume. */
  relative: string
  parent?: Place
  /** In the layer that takes the writes. */
  own?: fs.Stats
  /** In the user's folder under an overlay, unless the bot has removed it. */
  lower?: fs.Stats
}

/** `update` writes anywhere in what is there. */
export type OpenMode = 'read' | 'replace' | 'append' | 'update'

export const statsOf = (place: Place) => place.own ?? place.lower

/** For a file of our own, which only a disk with no modes refuses. */
function setOwnMode(file: string, mode: number): void {
  try {
    fs.chmodSync(file, mode)
  } catch (error) {
    if (!isBeyondDisk(error)) throw error
  }
}

/**
 * One folder of the host, or an overlay on one. Places are reached a name at a time and only through real folders, so
 * the host never follows a link for the bot. It is synchronous, so no other command can come between a look and an act.
 */
export class Volume {
  readonly removals?: Removals
  private readonly spellings = new Spellings()

  constructor(readonly layout: VolumeLayout) {
    this.removals = layout.lower && new Removals(layout.lower.removals)
  }

  top(path: string, parent?: Place): Place {
    // A bot whose folder holds our own could otherwise swap ours for a link.
    const open = (anchor: Anchor) => {
      if (identityOf(anchor.path) !== anchor.identity) throw fsError('ESTALE', path)
      return fs.lstatSync(anchor.path)
    }
    const { top, lower } = this.layout
    return { volume: this, path, relative: '', parent, own: open(top), lower: lower && open(lower.folder) }
  }

  child(parent: Place, name: string): Place {
    const path = posix.join(parent.path, name)
    if (sep === '\\' && NOT_A_WINDOWS_NAME.test(name)) throw fsError('EINVAL', path)
    // Node would put one sign in place of each such byte, and so take two names for the same.
    if (ESCAPED_BYTE.test(name)) throw unsupported('A file name that is not UTF-8')
    const relative = parent.relative ? `${parent.relative}/${name}` : name
    const place: Place = { volume: this, path, relative, parent }
    if (parent.own?.isDirectory()) place.own = this.spellings.findSync(this.ownFile(place))
    if (parent.lower?.isDirectory() && !this.removals?.paths.has(relative))
      place.lower = this.spellings.findSync(this.lowerFile(place))
    if (statsOf(place) || name.normalize('NFC') === name.normalize('NFD')) return place
    // No one can see in which Unicode form a name is, so where the disk takes either, both lead to the file.
    const twin = this.twinOf(place)
    return twin?.normalize() === name.normalize() ? this.child(parent, twin) : place
  }

  list(folder: Place): fs.Dirent[] {
    const entries = new Map<string, fs.Dirent>()
    if (folder.lower?.isDirectory()) {
      for (const entry of fs.readdirSync(this.lowerFile(folder), { withFileTypes: true })) {
        if (!this.removals?.paths.has(posix.join(folder.relative, entry.name))) entries.set(entry.name, entry)
      }
    }
    if (folder.own) {
      for (const entry of fs.readdirSync(this.ownFile(folder), { withFileTypes: true })) entries.set(entry.name, entry)
    }
    return [...entries.values()].sort((a, b) => (a.name < b.name ? -1 : 1))
  }

  /** Where on the host its content is. */
  fileOf(place: Place): string {
    return place.own ? this.ownFile(place) : this.lowerFile(place)
  }

  read(file: Place, start: number, length: number): Buffer {
    const descriptor = this.open(file, 'read')
    try {
      const bytes = Buffer.alloc(length)
      return bytes.subarray(0, fs.readSync(descriptor, bytes, 0, length, start))
    } finally {
      fs.closeSync(descriptor)
    }
  }

  write(file: Place, bytes: Uint8Array, how: 'replace' | 'append'): void {
    const descriptor = this.open(file, how)
    try {
      fs.writeFileSync(descriptor, bytes)
    } finally {
      fs.closeSync(descriptor)
    }
  }

  /** Returns a descriptor of the host's, for the caller to close. */
  open(file: Place, how: OpenMode): number {
    const stats = statsOf(file)
    // A pipe or a device in the user's folder would block the worker, or reach past the sandbox.
    if (stats && !stats.isFile()) throw fsError(stats.isDirectory() ? 'EISDIR' : 'EPERM', file.path)
    if (how === 'read') return fs.openSync(this.fileOf(file), O_RDONLY | O_NOFOLLOW)
    const name = stats ? this.makeOwn(file, how !== 'replace') : this.makeRoom(file)
    const flags = (how === 'append' ? O_APPEND : 0) | (stats ? 0 : O_CREAT | O_EXCL)
    const descriptor = fs.openSync(name, O_RDWR | O_NOFOLLOW | flags, 0o666)
    try {
      // Windows refuses O_TRUNC without O_CREAT.
      if (stats && how === 'replace') fs.ftruncateSync(descriptor)
      if (!stats) this.handOver(name)
      // The system drops these on a write, but not for root.
      else if (file.own && file.own.mode & SET_ID_BITS) fs.fchmodSync(descriptor, file.own.mode & 0o777)
      return descriptor
    } catch (error) {
      fs.closeSync(descriptor)
      throw error
    }
  }

  /** Puts a copy of a host file at a place, in one step and without reading it into memory. */
  receive(file: Place, source: string, mode: number): void {
    this.replace(this.makeRoom(file), this.layout.owner, (draft) => {
      fs.copyFileSync(source, draft, COPYFILE_FICLONE)
      setOwnMode(draft, this.storedMode(mode, false))
    })
  }

  makeFolder(place: Place): void {
    fs.mkdirSync(this.makeRoom(place))
    this.handOver(this.ownFile(place))
  }

  makeLink(place: Place, target: string): void {
    const refusal = new Refusal(
      `${place.path}: links cannot be made on this disk, so the command ends here. Copy instead.`,
    )
    // Even where Windows allows one, it rewrites the target as a path of its own.
    if (process.platform === 'win32') throw refusal
    try {
      fs.symlinkSync(target, this.makeRoom(place))
    } catch (error) {
      throw isBeyondDisk(error) ? refusal : error
    }
    this.handOver(this.ownFile(place))
  }

  setMode(place: Place, mode: number): void {
    const set = this.layout.isUsers && statsOf(place)?.uid !== process.geteuid?.() ? fs.chmodSync : setOwnMode
    set(this.makeOwn(place, true), this.storedMode(mode, statsOf(place)?.isDirectory()))
  }

  setTimes(place: Place, accessedMs: number, modifiedMs: number): void {
    fs.lutimesSync(this.makeOwn(place, true), accessedMs / 1000, modifiedMs / 1000)
  }

  /** With all that is below it. */
  remove(place: Place): void {
    if (place.lower) this.removals?.add(place.relative)
    if (!place.own) return
    if (place.own.isDirectory()) fs.rmSync(this.ownFile(place), { recursive: true })
    else fs.unlinkSync(this.ownFile(place))
  }

  /** Not for a folder that has another under it in the user's folder. */
  rename(from: Place, to: Place): void {
    renameSync(this.ownFile(from), this.makeRoom(to))
    this.spellings.arrives(this.ownFile(to), from.own?.isDirectory())
    if (from.lower) this.removals?.add(from.relative)
  }

  /** What is in our own folders stays open to us, or it could be neither handed over nor cleaned up. */
  storedMode(mode: number, isFolder = false): number {
    return (mode & 0o777) | (this.layout.isUsers ? 0 : isFolder ? 0o700 : 0o400)
  }

  private ownFile({ relative }: Place): string {
    return join(this.layout.top.path, relative)
  }

  private lowerFile({ relative, path }: Place): string {
    if (!this.layout.lower) throw fsError('ENOENT', path)
    return join(this.layout.lower.folder.path, relative)
  }

  /** Another name beside it that a disk takes for the same. */
  private twinOf(place: Place): string | undefined {
    const { parent, relative } = place
    if (!parent || !relative || place.own) return undefined
    const own = parent.own?.isDirectory() ? this.spellings.twinOf(this.ownFile(place)) : undefined
    if (own !== undefined || !parent.lower?.isDirectory()) return own
    const rival = this.spellings.rivalOf(this.lowerFile(place))
    if (rival && this.removals?.paths.has(posix.join(parent.relative, rival))) return undefined
    return this.spellings.twinOf(this.lowerFile(place))
  }

  private makeRoom(place: Place): string {
    const twin = this.twinOf(place)
    if (twin) {
      const clash = `this disk takes the name for that of ${twin}, so the command ends here`
      throw new Refusal(`${place.path}: ${clash}. Use that spelling, or another name.`)
    }
    if (place.parent && place.relative) this.makeOwn(place.parent, true)
    this.spellings.arrives(this.ownFile(place))
    return this.ownFile(place)
  }

  /** Returns a host path at which a change reaches nothing else: not the folder under an overlay, nor a hard link. */
  private makeOwn(place: Place, keepContent: boolean): string {
    const stats = statsOf(place)
    if (!stats) throw fsError('ENOENT', place.path)
    if (!stats.isFile() && !stats.isDirectory()) throw fsError('EPERM', place.path)
    if (place.own && (stats.isDirectory() || stats.nlink <= 1)) return this.ownFile(place)

    const [source, name] = [this.fileOf(place), this.makeRoom(place)]
    this.replace(name, this.layout.owner && stats, (draft) => {
      if (stats.isDirectory()) fs.mkdirSync(draft)
      else if (keepContent) fs.copyFileSync(source, draft, COPYFILE_FICLONE)
      else fs.writeFileSync(draft, '')
      setOwnMode(draft, this.storedMode(stats.mode, stats.isDirectory()))
      fs.utimesSync(draft, stats.atimeMs / 1000, stats.mtimeMs / 1000)
    })
    place.own = fs.lstatSync(name)
    return name
  }

  /** A worker can be ended between any two calls, and half a copy must not pass for the bot's change. */
  private replace(name: string, owner: VolumeLayout['owner'], make: (draft: string) => void): void {
    const beside = this.layout.isUsers ? name : this.layout.top.path
    const draft = join(beside, '..', `.botyard-${Math.random().toString(36).slice(2)}`)
    try {
      make(draft)
      if (owner) fs.lchownSync(draft, owner.uid, owner.gid)
      renameSync(draft, name)
    } catch (error) {
      fs.rmSync(draft, { recursive: true, force: true })
      throw error
    }
  }

  private handOver(name: string): void {
    const { owner } = this.layout
    if (owner) fs.lchownSync(name, owner.uid, owner.gid)
  }
}

/** The paths at which an overlay no longer shows the user's folder. Each is on disk before it takes effect. */
export class Removals {
  readonly paths = new Set<string>()
  private readonly log: AppendLog

  constructor(file: string) {
    this.log = new AppendLog(file)
    // A line that a crash cut short is of a removal that had not begun.
    for (const line of this.log.lines()) orUndefined(() => this.paths.add(JSON.parse(line) as string))
  }

  add(path: string): void {
    this.log.appendAndClose(JSON.stringify(path))
    this.paths.add(path)
  }
}
