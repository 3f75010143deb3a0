import { randomUUID } from 'node:crypto'
import { existsSync } from 'node:fs'
import { mkdir, readdir, rename, unlink } from 'node:fs/promises'
import { join } from 'node:path'
import { digest, flush, withNewFile, type Chunks, type Digest } from './bytes.ts'
import { inParallel } from './in-parallel.ts'

/** Both versions of every changed file, each named by its hash. A file that is only renamed is not here. */
export class ContentStore {
  private readonly root: string

  constructor(store: string) {
    this.root = join(store, 'content')
  }

  async create(): Promise<void> {
    await mkdir(this.root, { recursive: true, mode: 0o700 })
  }

  fileOf({ sha256 }: Digest): string {
    return join(this.root, sha256)
  }

  has(file: Digest): boolean {
    return existsSync(this.fileOf(file))
  }

  async add(chunks: Chunks): Promise<Digest> {
    const partial = join(this.root, `partial-${randomUUID()}`)
    const added = await withNewFile(partial, (handle) => digest(chunks, handle))
    await rename(partial, this.fileOf(added))
    return added
  }

  /** Puts `needed` safely on disk, and removes the rest: untouched files, and what a crash left. */
  async keepOnly(needed: Digest[]): Promise<void> {
    const names = new Set(needed.map(({ sha256 }) => sha256))
    await inParallel(await readdir(this.root), (name) => (names.has(name) ? flush : unlink)(join(this.root, name)))
  }
}
