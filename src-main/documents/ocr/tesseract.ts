import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { basename } from 'node:path'
import { gunzipSync } from 'node:zlib'
import { BotyardError } from '../../contract/errors.ts'
import type { Gray } from '../image/gray.ts'
import type { Glyph, Ocr } from './ocr.ts'

const packages = createRequire(import.meta.url)
const LSTM_ONLY = 1
const [SINGLE_LINE, RAW_LINE] = ['7', '13']

/** The part of tesseract.js-core that is used. Called directly, it needs no worker of its own and answers at once. */
interface TesseractModule {
  FS: { writeFile(path: string, data: Uint8Array): void }
  TessBaseAPI: new () => {
    Init(folder: null, languages: string, mode: number): number
    SetVariable(name: string, value: string): void
    SetImageFile(exifOrientation: number, angle: number): number
    Recognize(monitor: null): number
    GetTSVText(): string
  }
}

type ReadLine = (line: Gray, only?: string) => Glyph[]

/** `languageFiles` are Tesseract's `NAME.traineddata`, or the same with `.gz`. English is always there. */
export function tesseractOcr(languageFiles: readonly string[] = []): Ocr {
  const english = packages.resolve('@tesseract.js-data/eng/4.0.0_best_int/eng.traineddata.gz')
  const dataIn = (file: string) => (file.endsWith('.gz') ? gunzipSync(readFileSync(file)) : readFileSync(file))
  const languages = () =>
    [...languageFiles, english].map((file) => [basename(file).split('.')[0] ?? '', dataIn(file)] as const)
  // A PDF with its own text may never need it.
  let started: Promise<ReadLine> | undefined
  const start = () => (started ??= loadTesseract().then((tesseract) => startOcr(tesseract, new Map(languages()))))
  return {
    sureFrom: 85,
    detect: () => Promise.resolve([]),
    recognise: async (line, hints) => (await start())(line, hints?.only),
  }
}

export function loadTesseract(): Promise<TesseractModule> {
  const start = packages('tesseract.js-core/tesseract-core-simd-lstm.js') as (
    options: object,
  ) => Promise<TesseractModule>
  return start({ print() {}, printErr() {} })
}

export function startOcr(tesseract: TesseractModule, languages: Map<string, Uint8Array>): ReadLine {
  const names = [...languages.keys()]
  for (const [name, data] of languages) tesseract.FS.writeFile(`${name}.traineddata`, data)
  const api = new tesseract.TessBaseAPI()
  if (api.Init(null, names.join('+'), LSTM_ONLY) !== 0) {
    throw new BotyardError('ocr-language', `The OCR languages ${names.join(', ')} cannot be loaded.`, 'Add them again.')
  }
  api.SetVariable('tessedit_do_invert', '0')
  api.SetVariable('user_defined_dpi', '200')

  function recognise({ width, height, pixels }: Gray, mode: string): Glyph[] {
    api.SetVariable('tessedit_pageseg_mode', mode)
    tesseract.FS.writeFile('/input', Buffer.concat([Buffer.from(`P5\n${width} ${height}\n255\n`), pixels]))
    api.SetImageFile(1, 0)
    api.Recognize(null)
    return api
      .GetTSVText()
      .split('\n')
      .flatMap((row) => {
        const [left, , wordWidth, , confidence, text] = row.split('\t').slice(6)
        if (!text?.trim()) return []
        // It tells only of words, so their characters are spread evenly, with a space before.
        const letters = [...text.trim()]
        const pitch = Number(wordWidth) / letters.length
        return [' ', ...letters].map((letter, index) => ({
          text: letter,
          confidence: Number(confidence),
          left: Number(left) + Math.max(0, index - 1) * pitch,
          right: Number(left) + index * pitch,
        }))
      })
      .slice(1)
  }
  return (line, only = '') => {
    api.SetVariable('tessedit_char_whitelist', only)
    const words = recognise(line, SINGLE_LINE)
    // Finding the line fails on a character or two.
    return words.length > 0 ? words : recognise(line, RAW_LINE)
  }
}
