import { readlinkSync, type Stats } from 'node:fs'
import { posix } from 'node:path'
import { orUndefined } from '../../contract/errors.ts'
import { folded } from '../../platform/spellings.ts'
import { fsError } from './fs-error.ts'
import type { Layout } from './layout.ts'
import { statsOf, Volume, type Place } from './volume.ts'

const MAX_LINKS = 40

export type Found = Place & { stats: Stats }

interface CopyOptions {
  /** Replaces that of each file. */
  mode?: number
  keepTimes?: boolean
  /** Told of each thing that is made or replaced, before it is. */
  onCopy?: (from: Place, to: Place) => void
  mayReplace?: (from: Pick<Found, 'stats'>, old: Pick<Found, 'stats'>) => boolean
}

const isInside = (folder: string, path: string) => `${path}/`.startsWith(folder === '/' ? '/' : `${folder}/`)

export const targetOf = (link: Place) => readlinkSync(link.volume.fileOf(link))

/** The sandbox's files as one tree. Links are followed here, in the sandbox's own paths, so none leads to the host. */
export class FileTree {
  private readonly root: Volume
  private readonly mount?: { path: string; volume: Volume }

  constructor({ root, mount }: Layout) {
    this.root = new Volume(root)
    this.mount = mount && { path: mount.sandboxPath, volume: new Volume(mount.volume) }
  }

  /** Everything but the last name must exist. */
  locate(path: string, lastLink: 'follow' | 'keep'): Place {
    const top = this.root.top('/')
    const names = path.split('/').filter(Boolean)
    let place = top
    let links = 0
    for (let name = names.shift(); name !== undefined; name = names.shift()) {
      if (!statsOf(place)?.isDirectory()) throw fsError(statsOf(place) ? 'ENOTDIR' : 'ENOENT', path)
      const next = name === '.' ? place : name === '..' ? (place.parent ?? top) : this.child(place, name)
      if (statsOf(next)?.isSymbolicLink() && (names.length > 0 || lastLink === 'follow')) {
        if (++links > MAX_LINKS) throw fsError('ELOOP', path)
        const target = targetOf(next)
        names.unshift(...target.split('/').filter(Boolean))
        if (target.startsWith('/')) place = top
      } else {
        place = next
      }
    }
    return place
  }

  find(path: string, lastLink: 'follow' | 'keep'): Found {
    const place = this.locate(path, lastLink)
    const stats = statsOf(place)
    if (!stats) throw fsError('ENOENT', path)
    return Object.assign(place, { stats })
  }

  has(path: string, lastLink: 'follow' | 'keep'): boolean {
    return orUndefined(() => this.find(path, lastLink)) !== undefined
  }

  vacancy(path: string): Place {
    const place = this.locate(path, 'keep')
    if (statsOf(place)) throw fsError('EEXIST', path)
    return place
  }

  makeFolders(path: string): void {
    if (path !== '/') this.makeFolders(posix.dirname(path))
    const stats = statsOf(this.locate(path, 'follow'))
    if (stats?.isDirectory()) return
    const place = this.vacancy(path)
    place.volume.makeFolder(place)
  }

  remove(place: Place): void {
    this.refuseMountPoint(place)
    place.volume.remove(place)
  }

  /** As `cp -R` does: folders merge, and links stay links. */
  copy(from: Place, path: string, options: CopyOptions = {}): void {
    const { mode, keepTimes, mayReplace, onCopy } = options
    const stats = statsOf(from)
    const to = this.locate(path, stats?.isSymbolicLink() ? 'keep' : 'follow')
    const replaced = statsOf(to)
    if (stats?.isDirectory()) {
      if (to.volume === from.volume && isInside(from.path, to.path)) throw fsError('EINVAL', path)
      if (replaced && !replaced.isDirectory()) throw fsError('ENOTDIR', path)
      const entries = from.volume.list(from)
      if (!replaced) {
        onCopy?.(from, to)
        to.volume.makeFolder(to)
      }
      for (const { name } of entries) this.copy(this.child(from, name), `${to.path}/${name}`, options)
      if (!replaced) to.volume.setMode(this.locate(to.path, 'keep'), stats.mode)
    } else if (replaced?.isDirectory()) {
      throw fsError('EISDIR', path)
    } else if (stats && replaced && mayReplace?.({ stats }, { stats: replaced }) === false) {
      return
    } else if (stats?.isSymbolicLink()) {
      onCopy?.(from, to)
      const target = targetOf(from)
      if (replaced) this.remove(to)
      return to.volume.makeLink(to, target)
    } else if (stats?.isFile()) {
      onCopy?.(from, to)
      to.volume.receive(to, from.volume.fileOf(from), mode ?? (replaced && !keepTimes ? replaced : stats).mode)
    } else {
      throw fsError('EPERM', from.path)
    }
    if (keepTimes) to.volume.setTimes(this.locate(to.path, 'keep'), stats.atimeMs, stats.mtimeMs)
  }

  move(from: Found, path: string): void {
    const to = this.locate(path, 'keep')
    if (from.path === to.path) return
    this.refuseMountPoint(from)
    this.refuseMountPoint(to)
    if (isInside(from.path, to.path)) throw fsError('EINVAL', path)
    if (!statsOf(to) && folded(to.path) === folded(from.path)) {
      // On a disk that ignores case, the new name is not free until the old one is.
      const aside = posix.join(from.path, '..', `botyard-${Math.random().toString(36).slice(2)}`)
      this.move(from, aside)
      return this.move(this.find(aside, 'keep'), to.path)
    }
    const replaced = statsOf(to)
    if (replaced && replaced.isDirectory() !== from.stats.isDirectory()) {
      throw fsError(replaced.isDirectory() ? 'EISDIR' : 'ENOTDIR', path)
    }
    if (replaced?.isDirectory() && to.volume.list(to).length > 0) throw fsError('ENOTEMPTY', path)
    // Whoever has the file open goes on writing to it.
    if (from.volume === to.volume && (!from.lower || from.own?.isFile())) return to.volume.rename(from, to)

    if (replaced && !replaced.isFile()) this.remove(to)
    this.copy(from, to.path, { keepTimes: true })
    this.remove(from)
  }

  private child(parent: Place, name: string): Place {
    const { mount } = this
    const isMountPoint = parent.volume === this.root && posix.join(parent.path, name) === mount?.path
    return mount && isMountPoint ? mount.volume.top(mount.path, parent) : parent.volume.child(parent, name)
  }

  private refuseMountPoint({ path }: Place): void {
    if (isInside(path, this.mount?.path ?? '/')) throw fsError('EBUSY', path)
  }
}
