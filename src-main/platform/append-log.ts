import { closeSync, existsSync, fstatSync, fsyncSync, openSync, readFileSync, readSync, writeSync } from 'node:fs'

/**
 * A file of lines that only grows, and that a crash may cut anywhere. Writes are synchronous, so what has been
 * appended survives the process. Only one may write at a time, and must close it.
 */
export class AppendLog {
  private descriptor?: number
  /** Tried again with the next line, so that a disk that was full for a moment leaves no gap. */
  private unwritten = Buffer.alloc(0)
  private bytesRead = 0

  constructor(readonly file: string) {}

  get isAllStored(): boolean {
    return this.unwritten.length === 0
  }

  /** The last may be half a line. A crash can also leave zeros in place of the log's end. */
  lines(): string[] {
    return existsSync(this.file) ? linesIn(readFileSync(this.file)) : []
  }

  /** Gives `take` the whole lines that any process has added since it last returned. */
  readNew(take: (lines: string[]) => void): void {
    const added = bytesFrom(this.file, this.bytesRead)
    const whole = added.subarray(0, added.lastIndexOf('\n') + 1)
    take(linesIn(whole))
    this.bytesRead += whole.length
  }

  append(line: string): void {
    this.unwritten = Buffer.concat([this.unwritten, Buffer.from(`${line}\n`)])
    if (this.descriptor === undefined) {
      this.descriptor = openSync(this.file, 'a', 0o600)
      const { size } = fstatSync(this.descriptor)
      const isCutShort = size > 0 && bytesFrom(this.file, size - 1).toString() !== '\n'
      if (isCutShort) this.unwritten = Buffer.concat([Buffer.from('\n'), this.unwritten])
    }
    while (!this.isAllStored) this.unwritten = this.unwritten.subarray(writeSync(this.descriptor, this.unwritten))
  }

  /** For a log that is seldom written, or by several in turn. */
  appendAndClose(line: string): void {
    try {
      this.append(line)
    } finally {
      this.close()
    }
  }

  /** Waits for the disk, so that it also survives a loss of power. */
  sync(): void {
    if (this.descriptor !== undefined) fsyncSync(this.descriptor)
  }

  /** Drops what could not be written. It opens again with the next line. */
  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor)
    this.descriptor = undefined
    this.unwritten = Buffer.alloc(0)
  }
}

const linesIn = (bytes: Buffer) =>
  bytes
    .toString()
    .split(/[\n\0]/)
    .filter(Boolean)

function bytesFrom(file: string, offset: number): Buffer {
  const descriptor = openSync(file, 'r')
  try {
    const bytes = Buffer.alloc(Math.max(0, fstatSync(descriptor).size - offset))
    return bytes.subarray(0, readSync(descriptor, bytes, 0, bytes.length, offset))
  } finally {
    closeSync(descriptor)
  }
}
