import { lstat, mkdir, readFile, rm, rmdir } from 'node:fs/promises'
import { dirname, join, posix } from 'node:path'
import { writeFileAtomic } from '../platform/atomic-write.ts'
import { ifExists } from '../platform/files.ts'
import { rename } from '../platform/rename.ts'
import { notesIn } from '../workspace/notes.ts'

export const MEMORIES = '/memories'
export const memoryLimits = { noteBytes: 32_000, totalBytes: 1_000_000, notes: 200, depth: 5 }

/** Fit for a file on every system. */
const NAME = /^(?!(con|prn|aux|nul|com\d|lpt\d)(\.|$))[^\p{C}\\:*?"<>|]{1,80}(?<![. ])$/iu

/** Something that the model can mend. */
export class MemoryFault extends Error {}

interface Place {
  /** On the host. */
  file: string
  kind: 'note' | 'folder' | 'nothing'
}

/** One bot's notes. They are on the host, so every path is checked here and no link is followed. */
export class MemoryStore {
  constructor(private readonly folder: string) {}

  /** A note's text, or what a folder holds. */
  async view(path: string): Promise<string | { path: string; size: number }[]> {
    const { file, kind } = await this.locate(path)
    return kind === 'folder' ? notesIn(file, posix.join(posix.resolve(MEMORIES, path), '/')) : this.read(path)
  }

  async read(path: string): Promise<string> {
    const { file, kind } = await this.existing(path)
    if (kind === 'folder') throw new MemoryFault(`${path} is a folder. Name a note in it.`)
    return readFile(file, 'utf8')
  }

  async write(path: string, text: string): Promise<void> {
    const { file, kind } = await this.locate(path)
    if (kind === 'folder') throw new MemoryFault(`${path} is a folder. Name a note in it, such as notes.md.`)
    const { noteBytes, totalBytes, notes } = memoryLimits
    const size = Buffer.byteLength(text)
    if (size > noteBytes) throw new MemoryFault(`A note holds at most ${noteBytes} bytes. Shorten or split it.`)
    const others = (await notesIn(this.folder)).filter((note) => join(this.folder, note.path) !== file)
    if (others.length >= notes || others.reduce((sum, note) => sum + note.size, size) > totalBytes) {
      throw new MemoryFault(`The memory holds at most ${notes} notes and ${totalBytes} bytes. Delete what is stale.`)
    }
    await mkdir(dirname(file), { recursive: true, mode: 0o700 })
    await writeFileAtomic(file, text)
  }

  async delete(path: string): Promise<void> {
    const { file } = await this.existing(path)
    if (file === this.folder) throw new MemoryFault('Use "clear" to delete every note.')
    await rm(file, { recursive: true })
    await this.dropEmptyFolders(file)
  }

  async rename(oldPath: string, newPath: string): Promise<void> {
    const [from, to] = [await this.existing(oldPath), await this.locate(newPath)]
    if (to.kind !== 'nothing') throw new MemoryFault(`${newPath} exists. Delete it first, or choose another name.`)
    if (to.file.startsWith(join(from.file, '/'))) throw new MemoryFault('A folder cannot move into itself.')
    for (const note of from.kind === 'folder' ? await notesIn(from.file) : []) namesIn(`${newPath}/${note.path}`)
    await mkdir(dirname(to.file), { recursive: true })
    await rename(from.file, to.file)
    await this.dropEmptyFolders(from.file)
  }

  clear(): Promise<void> {
    return rm(this.folder, { recursive: true, force: true })
  }

  /** They count against no limit, so they must not pile up. */
  private async dropEmptyFolders(below: string): Promise<void> {
    const folder = dirname(below)
    if (folder === this.folder) return
    await rmdir(folder).then(
      () => this.dropEmptyFolders(folder),
      () => {},
    )
  }

  private async existing(path: string): Promise<Place> {
    const place = await this.locate(path)
    if (place.kind === 'nothing') throw new MemoryFault(`There is no ${path}. View ${MEMORIES} to see what there is.`)
    return place
  }

  private async locate(path: string): Promise<Place> {
    let place: Place = { file: this.folder, kind: 'folder' }
    for (const name of namesIn(path)) {
      if (place.kind === 'note') throw new MemoryFault(`${path} goes through a note, which cannot hold others.`)
      const file = join(place.file, name)
      const info = await ifExists(lstat(file))
      if (info && !info.isFile() && !info.isDirectory()) throw new MemoryFault(`${path} is not a note or a folder.`)
      place = { file, kind: !info ? 'nothing' : info.isFile() ? 'note' : 'folder' }
    }
    return place
  }
}

function namesIn(path: string): string[] {
  const [top, ...names] = posix.resolve(MEMORIES, path).split('/').slice(1)
  if (`/${top}` !== MEMORIES) throw new MemoryFault(`A path must stay in ${MEMORIES}, as ${MEMORIES}/notes.md does.`)
  if (names.length <= memoryLimits.depth && names.every((name) => NAME.test(name))) return names
  throw new MemoryFault(`Use plain names of up to 80 characters, at most ${memoryLimits.depth} deep.`)
}
