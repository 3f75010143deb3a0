import { existsSync } from 'node:fs'
import { cp, mkdir, readFile, stat } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { InputError } from '../contract/errors.ts'
import { firstFree } from '../common/names.ts'
import { writeFileAtomic } from '../platform/atomic-write.ts'
import { ifExists, MAX_TEXT_BYTES, readUserText } from '../platform/files.ts'
import { rename } from '../platform/rename.ts'

/** Writes to the workspace in ways that lose nothing. */
export class UserFiles {
  constructor(private readonly trash: string) {}

  /** `folder/name.ext`, or the first of `name-2.ext` and so on that does not exist. */
  freePath(folder: string, name: string, extension: string): string {
    const pathOf = (stem: string) => join(folder, stem + extension)
    return pathOf(firstFree(fileNameFor(name), (stem) => existsSync(pathOf(stem))))
  }

  /** With `basedOn`, refuses when the file no longer holds that text. */
  async save(file: string, text: string, basedOn?: string): Promise<void> {
    if (Buffer.byteLength(text) > MAX_TEXT_BYTES) {
      throw new InputError('file-too-large', `${basename(file)} would be larger than 1 MB.`, 'Shorten it.')
    }
    if (basedOn !== undefined && existsSync(file) && (await readUserText(file)) !== basedOn) {
      const message = `${basename(file)} was changed by another program.`
      throw new InputError('changed-outside', message, 'Choose which version to keep.')
    }
    await mkdir(dirname(file), { recursive: true })
    await writeFileAtomic(file, text)
  }

  /** Moves a file or folder to the workspace's trash, and resolves to its place there. */
  async discard(path: string): Promise<string> {
    const place = await this.placeFor(path)
    await rename(path, place)
    return place
  }

  /** Writes a file anywhere. One that held something else is first copied to the trash, and this resolves to its place. */
  async replace(file: string, content: Uint8Array | string): Promise<string | undefined> {
    const old = await ifExists(stat(file))
    const bytes = Buffer.from(content)
    const isSame = old?.isFile() && old.size === bytes.length && bytes.equals(await readFile(file))
    const place = old?.isFile() && !isSame ? await this.placeFor(file) : undefined
    if (place) await cp(file, place, { dereference: true, preserveTimestamps: true })
    await writeFileAtomic(file, content, { fsync: old !== undefined })
    return place
  }

  private async placeFor(path: string): Promise<string> {
    await mkdir(this.trash, { recursive: true })
    return join(this.trash, `${new Date().toISOString().replace(/\D/g, '')}-${basename(path).slice(-100)}`)
  }
}

/** A name that every system takes for a file, and that is easy to type in a command. */
export function fileNameFor(name: string): string {
  const stem = name
    .normalize()
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}_]+/gu, '-')
    .slice(0, 60)
    .replace(/^-|-$/g, '')
  return /^(con|prn|aux|nul|com\d|lpt\d)$/.test(stem) ? `${stem}-1` : stem || 'untitled'
}
