import { StringDecoder } from 'node:string_decoder'

/** Splits a byte stream at a marker, wherever the chunks happen to break. */
export class MarkedOutput {
  private held: Buffer = Buffer.alloc(0)
  private readonly decoder = new StringDecoder('utf8')

  constructor(
    private readonly marker: Buffer,
    private readonly onText: (text: string) => void,
    private readonly onMarker: () => void,
  ) {}

  write(chunk: Buffer): void {
    let bytes = this.held.length > 0 ? Buffer.concat([this.held, chunk]) : chunk
    for (let at = bytes.indexOf(this.marker); at >= 0; at = bytes.indexOf(this.marker)) {
      this.emit(this.decoder.end(bytes.subarray(0, at)))
      bytes = bytes.subarray(at + this.marker.length)
      this.onMarker()
    }
    const safe = this.safeLength(bytes)
    this.held = Buffer.from(bytes.subarray(safe))
    this.emit(this.decoder.write(bytes.subarray(0, safe)))
  }

  private safeLength(bytes: Buffer): number {
    for (let start = Math.max(0, bytes.length - this.marker.length + 1); start < bytes.length; start++) {
      if (this.marker.compare(bytes, start, bytes.length, 0, bytes.length - start) === 0) return start
    }
    return bytes.length
  }

  private emit(text: string): void {
    if (text) this.onText(text)
  }
}

/** Well past what Linux lets a process have as its environment. */
const MAX_RECORD_BYTES = 4 * 1024 * 1024

/** Splits a byte stream into NUL-terminated records. An oversized record is dropped. */
export class Records {
  private parts: Buffer[] = []
  private length = 0

  constructor(private readonly onRecord: (letter: string, body: Buffer) => void) {}

  write(chunk: Buffer): void {
    let start = 0
    for (let end = chunk.indexOf(0); end >= 0; start = end + 1, end = chunk.indexOf(0, start)) {
      this.keep(chunk.subarray(start, end))
      const record = this.length <= MAX_RECORD_BYTES ? Buffer.concat(this.parts) : undefined
      this.parts = []
      this.length = 0
      if (record?.length) this.onRecord(record.toString('latin1', 0, 1), record.subarray(1))
    }
    this.keep(chunk.subarray(start))
  }

  private keep(part: Buffer): void {
    this.length += part.length
    if (this.length <= MAX_RECORD_BYTES) this.parts.push(part)
  }
}
