import { constants } from 'node:fs'
import { open } from 'node:fs/promises'
import type { Preview } from '../contract/run-history.ts'

export const MAX_TEXT_BYTES = 200_000
export const MAX_IMAGE_BYTES = 10_000_000

/** Told by content, so that no name can make markup pass for a picture. */
const IMAGE_SIGNATURES = Object.entries({
  png: /^\x89PNG\r\n/,
  jpeg: /^\xff\xd8\xff/,
  gif: /^GIF8[79]a/,
  webp: /^RIFF.{4}WEBP/s,
})

export async function previewOf(file: string): Promise<Preview> {
  const handle = await open(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK)
  try {
    const { size } = await handle.stat()
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(MAX_TEXT_BYTES), 0, MAX_TEXT_BYTES, 0)
    const start = buffer.subarray(0, bytesRead)
    const [type] = IMAGE_SIGNATURES.find(([, signature]) => signature.test(start.toString('latin1', 0, 12))) ?? []
    if (type && size > MAX_IMAGE_BYTES) return { kind: 'none', why: 'too-large' }
    if (type) return { kind: 'image', dataUrl: `data:image/${type};base64,${await handle.readFile('base64')}` }

    const cut = size > bytesRead
    const text = new TextDecoder().decode(start, { stream: cut })
    if (text.includes('\0') || text.startsWith('%PDF-')) return { kind: 'none', why: 'binary' }
    return { kind: 'text', text, cut }
  } finally {
    await handle.close()
  }
}
