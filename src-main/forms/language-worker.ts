import { createRequire } from 'node:module'

const LSTM_ONLY = 1
const RAW_LINE = '13'
const SIDE = 48

interface TesseractModule {
  FS: { writeFile(path: string, data: Uint8Array): void }
  TessBaseAPI: new () => {
    Init(folder: null, languages: string, mode: number): number
    SetVariable(name: string, value: string): void
    SetImageFile(exifOrientation: number, angle: number): number
    Recognize(monitor: null): number
  }
}

/** Whether Tesseract can read with this data alone. Beside English, it would skip bad data without a word. */
export default async function works(data: Uint8Array): Promise<boolean> {
  const start = createRequire(import.meta.url)('tesseract.js-core/tesseract-core-simd-lstm.js') as (
    options: object,
  ) => Promise<TesseractModule>
  const tesseract = await start({ print() {}, printErr() {} })
  const stripes = Buffer.alloc(SIDE * SIDE, Buffer.from([255, 255, 255, 255, 255, 255, 0, 0]))
  tesseract.FS.writeFile('new.traineddata', data)
  tesseract.FS.writeFile('/input', Buffer.concat([Buffer.from(`P5\n${SIDE} ${SIDE}\n255\n`), stripes]))
  try {
    const api = new tesseract.TessBaseAPI()
    if (api.Init(null, 'new', LSTM_ONLY) !== 0) return false
    // Some data loads, and only then turns out to need what this build lacks.
    api.SetVariable('tessedit_pageseg_mode', RAW_LINE)
    api.SetImageFile(1, 0)
    return api.Recognize(null) === 0
  } catch {
    return false
  }
}
