// A PDF page's own text, without drawing the page. This runs for every letter, so it calls PDFium directly.
import { heightOf, widthOf, type Box } from '../geometry.ts'
import type { PageText } from './document.ts'
import { annotationsOn, widgetsOn } from './pdf-annotations.ts'
import type { PdfPage } from './pdf-page.ts'

/** In heights of the line: a wider gap parts two phrases, and a letter that is moved less is printed twice. */
const [WIDEST_SPACE, OVERPRINT] = [0.9, 0.06]
/** A page is read with OCR when pictures cover more of it than this, or its fonts do not name so many of its words. */
const [PICTURED, UNMAPPED] = [0.1, 0.1]
const [HYPHEN_AT_END, SPACE, LETTER_F, LETTER_T] = [2, 32, 102, 116]

type Run = Box & { text: string }

/** In the PDF's own points, which count upwards. Only the first and the last letter of a word are measured. */
function wordsOn({ pdfium, handle }: PdfPage): { words: Run[]; unmapped: number } {
  const { api, direct, scratch } = pdfium
  const textPage = api.FPDFText_LoadPage(handle)
  const numbers = new Float32Array(pdfium.bytes.buffer, scratch, 4)
  function boxOf(index: number): Run {
    direct.FPDFText_GetLooseCharBox(textPage, index, scratch)
    return { left: numbers[0] ?? 0, top: numbers[1] ?? 0, right: numbers[2] ?? 0, bottom: numbers[3] ?? 0, text: '' }
  }
  function isOverprint(index: number): boolean {
    const [a, b] = [boxOf(index - 1), boxOf(index)]
    return Math.hypot(a.left - b.left, a.top - b.top) < OVERPRINT * (a.top - a.bottom)
  }
  const words: Run[] = []
  let [text, start, before, unmapped] = ['', 0, 0, 0]
  for (let index = 0, count = api.FPDFText_CountChars(textPage); index <= count; index++) {
    const code = index < count ? direct.FPDFText_GetUnicode(textPage, index) : SPACE
    if (text === '') start = index
    // The letters of a ligature share one place too.
    const isTwice = code === before && code > SPACE && code !== LETTER_F && code !== LETTER_T && isOverprint(index)
    if (code === HYPHEN_AT_END || (code > SPACE && !isTwice))
      text += code === HYPHEN_AT_END ? '-' : String.fromCodePoint(code)
    if (code <= SPACE && text !== '') {
      words.push(extended(boxOf(start), boxOf(code === HYPHEN_AT_END ? index : index - 1), text))
      unmapped += direct.FPDFText_HasUnicodeMapError(textPage, start)
      text = ''
    }
    before = code
  }
  api.FPDFText_ClosePage(textPage)
  return { words, unmapped }
}

function extended(run: Run, other: Box, text: string): Run {
  run.left = Math.min(run.left, other.left)
  run.right = Math.max(run.right, other.right)
  run.top = Math.max(run.top, other.top)
  run.bottom = Math.min(run.bottom, other.bottom)
  run.text = text
  return run
}

export function phrasesOn(page: PdfPage): PageText {
  const { words, unmapped } = wordsOn(page)
  const isSideways = page.pdfium.api.FPDFPage_GetRotation(page.handle) % 2 === 1
  const runs: Run[] = []
  for (const word of words) {
    const run = runs.at(-1) ?? word
    const across = Math.max(word.left - run.right, run.left - word.right)
    const down = Math.max(word.bottom - run.top, run.bottom - word.top)
    const size = isSideways ? word.right - word.left : word.top - word.bottom
    const goesOn = (isSideways ? down : across) < WIDEST_SPACE * size && (isSideways ? across : down) < -0.4 * size
    if (run !== word && goesOn) extended(run, word, `${run.text} ${word.text}`)
    else runs.push(word)
  }

  // Text is printed twice to look bold.
  const seen = new Map<string, Run[]>()
  const single = runs.filter((run) => {
    const twins = seen.get(run.text) ?? []
    seen.set(run.text, [run, ...twins.slice(0, 20)])
    return !twins.some(
      (twin) =>
        Math.hypot(twin.left - run.left, twin.top - run.top) <
        0.2 * Math.min(run.top - run.bottom, run.right - run.left),
    )
  })
  const all = single.map(({ left, top, right, bottom, text }) => ({ ...page.toPixels(left, top, right, bottom), text }))
  const isTurned = ({ text, ...box }: (typeof all)[number]) => text.length > 3 && heightOf(box) > 1.5 * widthOf(box)
  const filled = widgetsOn(page).flatMap(({ value, left, top, right, bottom }) =>
    value === '' ? [] : { left, top, right, bottom, text: typeof value === 'string' ? value : value ? '☑' : '☐' },
  )
  return {
    phrases: [...all.filter((one) => !isTurned(one)), ...filled, ...annotationsOn(page)],
    turned: all.filter(isTurned).map(({ text }) => text),
    isPartial:
      runs.length === 0
        ? page.objects().length > 0
        : unmapped > UNMAPPED * words.length || isGarbled(words) || page.pictured() > PICTURED,
  }
}

/** A font may name its letters wrongly, and then its digits too. In every European language, these eight make most of the text. */
function isGarbled(words: Run[]): boolean {
  const letters = words
    .slice(0, 200)
    .map(({ text }) => text)
    .join('')
    .replace(/[^a-z]/gi, '')
  return letters.length >= 40 && letters.replace(/[^aeinorst]/gi, '').length < 0.42 * letters.length
}
