import { loadTesseract, startOcr } from './tesseract.ts'

const SIDE = 48

/** Whether Tesseract can read with this data alone. Beside English, it would skip bad data without a word. */
export default async function works(data: Uint8Array): Promise<boolean> {
  const tesseract = await loadTesseract()
  const stripes = Buffer.alloc(SIDE * SIDE, Buffer.from([255, 255, 255, 255, 255, 255, 0, 0]))
  try {
    // Some data loads, and only then turns out to need what this build lacks.
    startOcr(tesseract, new Map([['new', data]]))({ width: SIDE, height: SIDE, pixels: stripes })
    return true
  } catch {
    return false
  }
}
