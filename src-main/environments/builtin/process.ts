import { fstatSync } from 'node:fs'
import { orUndefined } from '../../contract/errors.ts'
import type { Shell } from './bash/shell.ts'
import { Failure, unsupported } from './failures.ts'
import type { FileTree } from './file-tree.ts'
import { toBytes, toText } from './lossless-text.ts'
import { MAX_DATA_BYTES, MAX_DATA_MB, type Stream } from './streams.ts'
import type { OpenMode } from './volume.ts'

const PIECE_BYTES = 256 * 1024
const BUFFERED = 32 * 1024

/** Returns its exit status. */
export type Program = (process: Process) => number

/** One run of a command: its arguments, its output and the files that it has open. */
export class Process {
  readonly tree: FileTree
  private readonly opened = new Set<Stream>()
  private readonly inputs = new WeakSet<Stream>()
  private pending = ''

  constructor(
    readonly shell: Shell,
    readonly name: string,
    readonly args: string[],
  ) {
    this.tree = shell.tree
  }

  print(text: string): void {
    if ((this.pending += text).length > BUFFERED) this.flush()
  }

  write(bytes: Uint8Array): void {
    this.flush()
    this.shell.stream(1).write(bytes)
  }

  flush(): void {
    const text = this.pending
    this.pending = ''
    if (text) this.shell.stream(1).write(toBytes(text))
  }

  warn(message: string): void {
    this.flush()
    this.shell.warn(message, this.name)
  }

  /** Runs another program, with these in place of its standard input and output. */
  spawn(words: string[], streams: { input?: Stream; output?: Stream } = {}): number {
    this.flush()
    return this.shell.inChild((child) => {
      if (streams.input) child.streams.set(0, streams.input)
      if (streams.output) child.streams.set(1, streams.output)
      return child.launcher.launch(child, words)
    })
  }

  pathOf(name: string): string {
    return this.shell.pathOf(name)
  }

  open(name: string, how: OpenMode = 'read'): Stream {
    if (how === 'replace') this.refuseOwnInput(name)
    const stream = this.shell.open(name, how, this.opened)
    if (how === 'read') this.inputs.add(stream)
    if (how === 'read') this.refuseOwnOutput(stream)
    return stream
  }

  /** A program that read what it writes would fill the disk. */
  refuseOwnOutput({ file }: Stream): void {
    const isOwn = file && file.path === this.shell.streams.get(1)?.file?.path
    if (isOwn && fstatSync(file.descriptor).size > 0)
      throw unsupported(`Reading ${file.path} while the output goes to it`)
  }

  /** How much of the file survived would depend on the size of the program's buffer. */
  private refuseOwnInput(name: string): void {
    const reading = [...this.opened].flatMap((stream) => (this.inputs.has(stream) && stream.file?.path) || [])
    const path = reading.length > 0 && orUndefined(() => this.tree.find(this.pathOf(name), 'follow').path)
    if (path && reading.includes(path)) throw unsupported(`Replacing ${name} while it is being read`)
  }

  close(stream: Stream): void {
    if (this.opened.delete(stream)) stream.close()
  }

  closeAll(): void {
    for (const stream of this.opened) this.close(stream)
  }

  /** `-` is standard input. The file is opened at once, and closed at its end. */
  pieces(name: string): Generator<Buffer, void> {
    return this.piecesOf(name === '-' ? this.shell.stream(0) : this.open(name))
  }

  readAll(name: string): Buffer {
    return this.whole(this.pieces(name))
  }

  whole(pieces: Iterable<Buffer>): Buffer {
    const [all, limit] = [[] as Buffer[], MAX_DATA_BYTES / PIECE_BYTES]
    for (const piece of pieces)
      if (all.push(piece) > limit) throw unsupported(`Reading more than ${MAX_DATA_MB} MB at once`)
    return Buffer.concat(all)
  }

  /** Each with its separator, which only the last may lack. */
  *lines(pieces: Iterable<Buffer>, separator = '\n'): Generator<string, void> {
    let held: Buffer[] = []
    for (const piece of pieces) {
      const end = piece.lastIndexOf(separator) + 1
      if (end > 0) {
        const text = this.decode(Buffer.concat([...held, piece.subarray(0, end)]))
        for (let start = 0; start < text.length;) yield text.slice(start, (start = text.indexOf(separator, start) + 1))
      }
      held = [...(end > 0 ? [] : held), piece.subarray(end)]
      if (held.length * PIECE_BYTES > MAX_DATA_BYTES) throw new Failure(`a line is longer than ${MAX_DATA_MB} MB`)
    }
    const last = Buffer.concat(held)
    if (last.length > 0) yield this.decode(last)
  }

  private decode(bytes: Buffer): string {
    const text = toText(bytes)
    if (!this.shell.isUtf8 && /[^\0-\x7f]/.test(text))
      throw unsupported('Text beyond ASCII, in a locale other than C.UTF-8,')
    return text
  }

  private *piecesOf(stream: Stream): Generator<Buffer, void> {
    try {
      for (let piece; (piece = stream.read(PIECE_BYTES)).length > 0;) yield piece
    } finally {
      this.close(stream)
    }
  }
}
