import type { Glyph, Ocr } from './ocr.ts'
import { loadPpOcr, type ModelFiles } from './pp-ocr.ts'
import { tesseractOcr } from './tesseract.ts'

/** Tesseract must be this sure of a script that the models lack, or it is only guessing at Latin letters. */
const SURE_OF_SCRIPT = 60
const LATIN = /[\p{sc=Latin}\p{sc=Common}]/u

const meanOf = (glyphs: Glyph[]) => glyphs.reduce((sum, { confidence }) => sum + confidence, 0) / (glyphs.length || 1)

/** PP-OCR when its models are given, and otherwise Tesseract. With both, each line goes to the one that knows it. */
export async function loadOcr(models: ModelFiles | undefined, languageFiles: readonly string[] = []): Promise<Ocr> {
  const tesseract = tesseractOcr(languageFiles)
  if (!models) return tesseract
  const main = await loadPpOcr(models)
  if (languageFiles.length === 0) return main
  return {
    ...main,
    async recognise(line, hints) {
      const usual = await main.recognise(line, hints)
      if (hints?.only) return usual
      const added = await tesseract.recognise(line)
      const isOtherScript = added.filter(({ text }) => !LATIN.test(text)).length > 0.3 * added.length
      const isBetter = isOtherScript ? meanOf(added) >= SURE_OF_SCRIPT : meanOf(added) > meanOf(usual)
      return isBetter ? added : usual
    },
  }
}

export interface OcrFiles {
  models?: ModelFiles
  languageFiles: string[]
}

let loaded: { key: string; engine: Ocr } | undefined

/** A worker keeps the one that it last used. */
export async function ocrFor({ models, languageFiles }: OcrFiles): Promise<Ocr> {
  const key = JSON.stringify([models, languageFiles])
  if (loaded?.key !== key) loaded = { key, engine: await loadOcr(models, languageFiles) }
  return loaded.engine
}
