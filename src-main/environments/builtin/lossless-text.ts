import { isUtf8 } from 'node:buffer'

// just-bash holds data as text wherever it can, which would damage bytes that are not UTF-8. Here each such byte
// travels as a lone surrogate, as in Python's "surrogateescape", and is a byte again when it is written.
const ESCAPE_BASE = 0xdc00
const ESCAPED_BYTE = /[\udc80-\udcff]/u

export function toText(data: Uint8Array): string {
  const bytes = Buffer.from(data.buffer, data.byteOffset, data.byteLength)
  if (isUtf8(bytes)) return bytes.toString()
  const units = Buffer.alloc(bytes.length * 2)
  let written = 0
  for (let at = 0; at < bytes.length;) {
    const lead = bytes.readUInt8(at)
    const length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2
    if (lead >= 0xc2 && ((bytes[at + 1] ?? 0) & 0xc0) === 0x80 && isUtf8(bytes.subarray(at, at + length))) {
      written += units.write(bytes.toString('utf8', at, at + length), written, 'utf16le')
      at += length
    } else {
      written = units.writeUInt16LE(lead < 0x80 ? lead : ESCAPE_BASE + lead, written)
      at += 1
    }
  }
  return units.toString('utf16le', 0, written)
}

export function toBytes(text: string): Buffer {
  if (!ESCAPED_BYTE.test(text)) return Buffer.from(text)
  const bytes = Buffer.alloc(Buffer.byteLength(text))
  let written = 0
  for (const character of text) {
    const code = character.charCodeAt(0)
    const isOneByte = code < 0x80 || (code >= 0xdc80 && code <= 0xdcff)
    written = isOneByte ? bytes.writeUInt8(code & 0xff, written) : written + bytes.write(character, written)
  }
  return bytes.subarray(0, written)
}

/** just-bash converts with these two at every pipe. Call it only in the worker, whose globals are its own. */
export function makeConversionsLossless(): void {
  // eslint-disable-next-line @typescript-eslint/unbound-method
  const { decode } = TextDecoder.prototype
  TextDecoder.prototype.decode = function (this: TextDecoder, input, options) {
    const isWhole = this.encoding === 'utf-8' && input instanceof Uint8Array && !options
    return isWhole ? toText(input) : decode.call(this, input, options)
  }
  TextEncoder.prototype.encode = (text = '') => new Uint8Array(toBytes(text))
}
