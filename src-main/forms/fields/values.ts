import {
  around,
  chains,
  grown,
  heightOf,
  holdsMiddle,
  middleX,
  sharedHeight,
  sharedWidth,
  widthOf,
} from '../../documents/geometry.ts'
import type { Blob } from '../../documents/image/blobs.ts'
import { rowsOf } from '../../documents/layout/phrases.ts'
import { inkInside } from '../../documents/layout/tick-boxes.ts'
import type { Reading } from '../../documents/text.ts'
import type { Blank, Sheet } from './blank.ts'

const TICKED = 0.08
const DIGITS = '0123456789'
const LOOKS_LIKE_DIGIT = /[\dOoQDIl|iSsBZzgqT]/g
const DIGIT_IN_WORD = /\b[01](?!st\b)\p{Ll}{2}|\p{Ll}[01]\p{Ll}/u

export interface Value {
  value: string | boolean
  /** From 0 to 100. */
  confidence: number
}

export function valueOf(sheet: Sheet, blank: Blank): Value {
  if (blank.kind === 'tick') {
    const share = inkInside(sheet.layout.ink, blank)
    return { value: share > TICKED, confidence: share < 0.01 || share > 2.5 * TICKED ? 99 : 55 }
  }
  if (blank.kind === 'placeholder') return { value: '', confidence: 99 }
  const spaced = blank.cells && readComb(sheet, blank, blank.cells)
  if (spaced) return spaced

  const rows = rowsOf(blank.written.filter(({ size, marks }) => size >= 12 || marks.length > 1)).map((row) =>
    row.map((phrase) =>
      amended(sheet.reader.read(phrase), phrase.marks.length, (only) => sheet.reader.recognise(phrase.marks, { only })),
    ),
  )
  const own = new Set(blank.written.flatMap(({ marks }) => marks))
  const others = sheet.layout.marks.filter((mark) => !own.has(mark) && heightOf(mark) >= 12 && widthOf(mark) >= 5)
  const hasStrayInk = others.some((mark) => holdsMiddle(grown(blank, -4), mark))
  // Letters just past either end may belong to the answer.
  const mayBeCut = blank.written.some((phrase) =>
    others.some((mark) => sharedHeight(mark, phrase) > 10 && sharedWidth(mark, phrase) > -6),
  )
  const ceiling = hasStrayInk ? 50 : mayBeCut ? 70 : 99
  if (rows.length === 0) return { value: '', confidence: ceiling }
  const value = rows
    .map((row) =>
      row
        .map(({ text }) => text)
        .join(' ')
        .trim(),
    )
    .join('\n')
  // Something is there that is no text: a signature, a stamp or a smudge.
  if (!/[\p{L}\p{N}]/u.test(value)) return { value: '', confidence: 40 }
  const doubt = DIGIT_IN_WORD.test(value) ? 70 : ceiling
  return { value, confidence: Math.min(ceiling, doubt, ...rows.flat().map(({ confidence }) => confidence)) }
}

/** OCR takes a digit for a letter when it has no word to go by. Among digits, it is asked again for digits alone. */
function amended(reading: Reading, marks: number, again: (only: string) => Reading): Reading {
  const characters = reading.text.replace(/[\s/.,-]/g, '')
  const digits = characters.replace(/\D/g, '').length
  const isMostlyDigits = digits >= 0.5 * characters.length || marks <= 2
  if (
    reading.confidence >= 90 ||
    digits === characters.length ||
    !isMostlyDigits ||
    characters.replace(LOOKS_LIKE_DIGIT, '').length > 1
  )
    return reading
  const second = again(`${DIGITS}/.,- `)
  const isWhole = second.text.replace(/\D/g, '').length >= characters.length - 1 && second.text !== ''
  return isWhole ? { ...second, confidence: Math.min(70, reading.confidence) } : reading
}

/** `undefined` when the answer was written straight across the cells. */
function readComb({ layout, reader }: Sheet, blank: Blank, cells: number): Value | undefined {
  const isDivider = (mark: Blob) =>
    widthOf(mark) <= 4 && (mark.bottom > blank.bottom - 4 || mark.top < blank.top + 4 || heightOf(mark) < 12)
  const marks = layout.marks.filter(
    (mark) => holdsMiddle(grown(blank, 0, -2), mark) && !isDivider(mark) && mark.area >= 8,
  )
  const groups = chains(
    marks.sort((a, b) => a.left - b.left),
    (mark, _last, group) => mark.left <= around(group).right + 1,
  )
  if (!groups.some((group) => heightOf(around(group)) >= 11)) return { value: '', confidence: 99 }
  const pitch = widthOf(blank) / cells
  const places = groups.map((group) => middleX(around(group)))
  const isCrowded =
    places.filter((x, index) => x - (places[index - 1] ?? -Infinity) < 0.62 * pitch).length > groups.length / 3
  if (isCrowded && blank.written.length > 0) return undefined

  const words = isCrowded
    ? [groups]
    : chains(groups, (group, last) => middleX(around(group)) - middleX(around(last)) < 1.7 * pitch)
  const readings = words.map((word) =>
    amended(reader.readSpaced(word), word.length, (only) => reader.readSpaced(word, only)),
  )
  const texts = readings.map(({ text }) => text.replace(/\s/g, ''))
  const confidence = Math.min(...readings.map((reading) => reading.confidence))
  // One character for each filled cell is a strong check.
  const addsUp = [...texts.join('')].length === groups.length
  return { value: texts.join(' '), confidence: addsUp ? confidence : Math.min(confidence, 45) }
}
