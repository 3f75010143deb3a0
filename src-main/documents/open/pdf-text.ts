import { heightOf, near, TEXT, widthOf } from '../geometry.ts'
import type { Character } from '../text.ts'
import type { PdfPage } from './pdf-page.ts'
import type { Pdfium } from './pdfium.ts'

const [INVISIBLE, ONLY_CLIPS] = [3, 7]
const BOLD_WEIGHT = 600
const LONGEST_FONT_NAME = 256
/** Fonts that do not say what more than this share of their letters are give nonsense, and OCR does better. */
const UNMAPPED = 0.3
/** A letter printed again to look bold is moved by less than this share of its longer side. */
const OVERPRINT = 0.22

/** The text that can be seen. An OCR layer over a scan is invisible, and is no better than reading the scan. */
export function charactersOn(page: PdfPage): Character[] {
  const { pdfium } = page
  const { api, scratch } = pdfium
  const textPage = api.FPDFText_LoadPage(page.handle)
  const characters: Character[] = []
  const styles = new Map<number, string | undefined>()
  let [followsSpace, unmapped] = [false, 0]
  for (let index = 0, count = api.FPDFText_CountChars(textPage); index < count; index++) {
    const text = String.fromCodePoint(api.FPDFText_GetUnicode(textPage, index))
    if (api.FPDFText_HasUnicodeMapError(textPage, index) === 1) unmapped++
    if (/[^\s\p{C}_]/u.test(text)) {
      const object = api.FPDFText_GetTextObject(textPage, index)
      if (!styles.has(object)) styles.set(object, styleOf(pdfium, textPage, index, object))
      const style = styles.get(object)
      api.FPDFText_GetCharBox(textPage, index, scratch, scratch + 8, scratch + 16, scratch + 24)
      const [left = 0, right = 0, bottom = 0, top = 0] = pdfium.numbers(Float64Array, 4)
      if (style) characters.push(Object.assign(page.toPixels(left, top, right, bottom), { text, followsSpace, style }))
    }
    followsSpace = /\s/.test(text)
  }
  api.FPDFText_ClosePage(textPage)
  return unmapped > UNMAPPED * characters.length ? [] : withoutOverprints(characters)
}

/** Nothing if the text is not drawn. */
function styleOf(pdfium: Pdfium, textPage: number, index: number, object: number): string | undefined {
  const { api, scratch } = pdfium
  const mode = api.FPDFTextObj_GetTextRenderMode(object)
  const hasFill = api.FPDFText_GetFillColor(textPage, index, scratch, scratch + 4, scratch + 8, scratch + 12)
  const isClear = mode === 0 && hasFill && pdfium.numbers(Int32Array, 4)[3] === 0
  if (mode === INVISIBLE || mode === ONLY_CLIPS || isClear) return undefined

  api.FPDFText_GetMatrix(textPage, index, scratch)
  const [, , slant = 0, tall = 1] = pdfium.numbers(Float32Array, 4)
  const size = Math.round(2 * api.FPDFText_GetFontSize(textPage, index) * Math.hypot(slant, tall)) / 2
  const buffer = pdfium.allocate(LONGEST_FONT_NAME)
  const length = api.FPDFText_GetFontInfo(textPage, index, buffer, LONGEST_FONT_NAME, scratch)
  const bytes = pdfium.bytes.subarray(buffer, buffer + (length <= LONGEST_FONT_NAME ? Math.max(0, length - 1) : 0))
  // The prefix names one subset of a font.
  const font = Buffer.from(bytes)
    .toString()
    .replace(/^[A-Z]{6}\+/, '')
  pdfium.free(buffer)
  const isBold =
    /bold|black|heavy|demi|-bd|-blk/i.test(font) || api.FPDFText_GetFontWeight(textPage, index) > BOLD_WEIGHT
  return `${font} ${size}${isBold ? ' bold' : ''}`
}

function withoutOverprints(characters: Character[]): Character[] {
  const kept = new Map<string, Character[]>()
  return characters.filter((character) => {
    const { text, left, top } = character
    const row = Math.round(top / TEXT)
    const reach = Math.max(0.08 * TEXT, OVERPRINT * Math.max(widthOf(character), heightOf(character)))
    // Narrow letters such as "ll" stand close together, but do not overlap much.
    const [across, down] = [widthOf(character), heightOf(character)].map((side) => Math.min(reach, 1.2 * side))
    const isSame = (other: Character) => near(other.left, left, across ?? 0) && near(other.top, top, down ?? 0)
    if ([row - 1, row, row + 1].some((other) => kept.get(`${text}${other}`)?.some(isSame))) return false
    kept.set(`${text}${row}`, [...(kept.get(`${text}${row}`) ?? []), character])
    return true
  })
}
