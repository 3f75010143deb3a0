// What a file descriptor in the sandbox can stand for.
import { randomBytes } from 'node:crypto'
import { closeSync, fstatSync, readSync, writeFileSync, writeSync } from 'node:fs'
import { Jump, Refusal } from './failures.ts'
import type { FileTree } from './file-tree.ts'
import { fsError } from './fs-error.ts'
import type { OpenMode } from './volume.ts'

/** The most that a pipe or a substitution holds, and the longest line. */
export const MAX_DATA_MB = 64
export const MAX_DATA_BYTES = MAX_DATA_MB * 1024 * 1024
const BROKEN_PIPE = 141
const NOTHING = Buffer.alloc(0)

/** V8 ends the whole process when it is asked to take apart a text of hundreds of megabytes. */
export function limited(text: string): string {
  if (text.length > MAX_DATA_BYTES)
    throw new Refusal(`A text of more than ${MAX_DATA_MB} MB is not held here. Use python3.`)
  return text
}

export interface Stream {
  /** Set for a real file, with the host's descriptor. */
  file?: { path: string; descriptor: number }
  /** Set for a pipe: how much was written to it. */
  size?: number
  position: number
  /** Returns nothing at the end. */
  read(length: number): Buffer
  /** The bytes are the stream's to keep. */
  write(bytes: Uint8Array): void
  close(): void
}

export const device = (read: Stream['read'] = () => NOTHING, write: Stream['write'] = () => {}): Stream => ({
  ...{ position: 0, read, write },
  close() {},
})

export const DEVICES = new Map([
  ['/dev/null', device()],
  ['/dev/zero', device((length) => Buffer.alloc(length))],
  ['/dev/random', device(randomBytes)],
  ['/dev/urandom', device(randomBytes)],
])

/** Its writer has ended before its reader starts. One that writes too much is ended, which only matters if all is read. */
export class Pipe implements Stream {
  position = 0
  private pieces: Uint8Array[] = []
  size = 0

  constructor(content?: Uint8Array) {
    if (content) this.write(content)
  }

  write(bytes: Uint8Array): void {
    this.pieces.push(bytes)
    if ((this.size += bytes.length) > MAX_DATA_BYTES) throw new Jump('exit', BROKEN_PIPE)
  }

  read(length: number): Buffer {
    if (this.pieces.length !== 1) this.pieces = [Buffer.concat(this.pieces)]
    if (this.size > MAX_DATA_BYTES && (this.position === this.size || length === Infinity)) {
      throw new Refusal(
        `More than ${MAX_DATA_MB} MB cannot pass through a pipe here. Go through a file, which may be of any size.`,
      )
    }
    const { buffer, byteOffset } = this.pieces[0] ?? NOTHING
    const count = Math.min(length, this.size - this.position)
    return Buffer.from(buffer, byteOffset + (this.position += count) - count, count)
  }

  close(): void {}
}

export function openFile(tree: FileTree, path: string, how: OpenMode): Stream {
  const place = how === 'read' ? tree.find(path, 'follow') : tree.locate(path, 'follow')
  if (path.endsWith('/'))
    throw fsError(how === 'read' && !tree.find(path, 'follow').stats.isDirectory() ? 'ENOTDIR' : 'EISDIR', path)
  const descriptor = place.volume.open(place, how)
  let isOpen = true
  // The host gives the number to the next file that anything in this process opens.
  const own = () => {
    if (!isOpen) throw fsError('EBADF', path)
    return descriptor
  }
  const stream: Stream = {
    file: {
      path: place.path,
      get descriptor() {
        return own()
      },
    },
    position: 0,
    read(length) {
      const bytes = Buffer.allocUnsafe(length)
      const count = readSync(own(), bytes, 0, length, stream.position)
      stream.position += count
      return bytes.subarray(0, count)
    },
    write(bytes) {
      if (how === 'append') {
        writeFileSync(own(), bytes)
        stream.position = fstatSync(descriptor).size
      } else {
        for (let done = 0; done < bytes.length;)
          done += writeSync(own(), bytes, done, undefined, stream.position + done)
        stream.position += bytes.length
      }
    },
    close() {
      if (isOpen) closeSync(descriptor)
      isOpen = false
    },
  }
  return stream
}
