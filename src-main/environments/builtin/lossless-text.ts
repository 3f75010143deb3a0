import { isUtf8 } from 'node:buffer'

// The shell holds data as text, which would damage bytes that are not UTF-8. So each such byte travels as a lone
// surrogate, as in Python's "surrogateescape", and is a byte again when it is written.
const ESCAPE_BASE = 0xdc00
export const ESCAPED_RANGE = String.raw`\u{dc80}-\u{dcff}`
export const ESCAPED_BYTE = new RegExp(`[${ESCAPED_RANGE}]`, 'u')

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
