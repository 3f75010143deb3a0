import { createHash, randomUUID } from 'node:crypto'
import { constants, existsSync } from 'node:fs'
import { mkdir, open, readdir, unlink, type FileHandle } from 'node:fs/promises'
import { join } from 'node:path'
import { inParallel } from '../platform/async.ts'
import { rename } from '../platform/rename.ts'

const CHUNK_BYTES = 256 * 1024

export type Chunks = AsyncIterable<Uint8Array | string>
export interface Digest {
  sha256: string
  size: number
}

/** Follows no link, and does not hang on a pipe that took the file's place. Cheaper than a stream for small files. */
export async function* chunksOf(file: string): AsyncGenerator<Buffer> {
  const handle = await open(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK)
  try {
    for (let length = 4096; ;) {
      const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafe(length), 0, length)
      if (bytesRead === 0) return
      yield buffer.subarray(0, bytesRead)
      if (bytesRead === length) length = CHUNK_BYTES
    }
  } finally {
    await handle.close()
  }
}

/** Reads `chunks` to their end, writing them to `copy` on the way. */
export async function digest(chunks: Chunks, copy?: FileHandle): Promise<Digest> {
  const hash = createHash('sha256')
  let size = 0
  for await (const chunk of chunks) {
    hash.update(chunk)
    size += Buffer.byteLength(chunk)
    await copy?.writeFile(chunk)
  }
  return { sha256: hash.digest('hex'), size }
}

/** `file` must not exist, which also rules out a link. */
export async function withNewFile<Value>(file: string, fill: (handle: FileHandle) => Promise<Value>): Promise<Value> {
  const handle = await open(file, 'wx', 0o600)
  return fill(handle).finally(() => handle.close())
}

export async function flush(file: string): Promise<void> {
  const handle = await open(file, 'r+')
  await handle.sync().finally(() => handle.close())
}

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
