import { createHash } from 'node:crypto'
import { constants } from 'node:fs'
import { open, type FileHandle } from 'node:fs/promises'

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
  try {
    return await fill(handle)
  } finally {
    await handle.close()
  }
}

export async function flush(file: string): Promise<void> {
  const handle = await open(file, 'r+')
  await handle.sync().finally(() => handle.close())
}
