// Where a form's own print is. A result keeps this for each page, so that it can serve as a template.
import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib'
import { InputError } from '../../contract/errors.ts'
import { flatSize } from '../../documents/common/flat-page.ts'
import type { FormPage } from '../../contract/forms.ts'
import type { FlatPage } from '../../documents/flatten/flatten.ts'
import { grown, heightOf, holdsMiddle, sharedArea, TEXT, type Box } from '../../documents/geometry.ts'
import type { Blob } from '../../documents/image/blobs.ts'
import { blank, type Gray } from '../../documents/image/gray.ts'
import { INK } from '../../documents/image/ink.ts'
import type { Shapes } from '../../documents/layout/shapes.ts'
import type { Blank } from '../fields/blank.ts'

/** The side of the squares in which print is recorded. Nothing can be read at this size. */
export const CELL = 0.3 * TEXT
/** What a cell holds. Rules, frames and dark bars are `drawn`. */
export const PRINT = { none: 0, drawn: 1, text: 2, textInField: 3 }
/** Pale print counts too, since a photocopy may darken it. */
const PALE_INK = 0.6 * INK
const DARK_BAR = 110
const MOST_CELLS = 1e6
/** What is lower than this in a comb is one of its teeth. */
const COMB_TOOTH = 0.55 * TEXT

/** 1 for each square of `side` pixels that has ink in it. */
export function inkCells({ ink, paper }: Shapes, side: number, level = INK): Gray {
  const { width, height, pixels } = ink
  const cells = blank(Math.ceil(width / side), Math.ceil(height / side))
  for (let y = 0; y < height; y++) {
    const row = Math.floor(y / side) * cells.width
    for (let x = 0, index = y * width; x < width; x++, index++) {
      if ((pixels[index] ?? 0) >= level || (paper.pixels[index] ?? 0) < DARK_BAR)
        cells.pixels[row + ((x / side) | 0)] = 1
    }
  }
  return cells
}

/** The marks that were filled in: in the blanks, as comments, or in the `others`, such as a table's cells. */
export function writtenMarks(page: FlatPage, { marks }: Shapes, blanks: Blank[], others: Box[]): Blob[] {
  const within = (box: Box) => marks.filter((mark) => holdsMiddle(box, mark))
  // What a PDF's page itself says is print, even under a field.
  const onTop = (box: Box) => {
    const printed = page.characters.filter((character) => sharedArea(character, box) > 0)
    return within(box).filter((mark) => !printed.some((character) => holdsMiddle(grown(character, 1), mark)))
  }
  const inBlank = (blank: Blank): Blob[] => {
    if (blank.kind === 'tick' || blank.kind === 'placeholder') return within(blank)
    if (blank.widget?.value) return onTop(blank)
    const inCells = blank.cells ? within(blank).filter((mark) => heightOf(mark) >= COMB_TOOTH) : []
    return [...inCells, ...blank.written.flatMap((line) => line.marks)]
  }
  return [...blanks.flatMap(inBlank), ...page.annotations.flatMap(onTop), ...others.flatMap(within)]
}

/** All the ink of a page but what was `written` on it. */
export function recordPrint(shapes: Shapes, fields: Box[], written: Blob[]): string {
  const cells = inkCells(shapes, CELL, PALE_INK)
  function paint({ runs }: Blob, kind: number, fringe: number): void {
    for (const { line, start, end } of runs) {
      const from = Math.max(0, Math.floor((start - fringe) / CELL))
      const to = Math.min(cells.width, Math.ceil((end + fringe) / CELL))
      for (let row = Math.max(0, Math.floor((line - fringe) / CELL)); row * CELL <= line + fringe; row++) {
        cells.pixels.fill(kind, row * cells.width + from, row * cells.width + to)
      }
    }
  }
  for (const mark of written) paint(mark, PRINT.none, 2)
  // Writing takes the rules that it touches with it.
  for (const { left, top, right, bottom } of [...shapes.horizontals, ...shapes.verticals]) {
    for (let row = Math.max(0, Math.floor(top / CELL)); row * CELL < bottom; row++) {
      const [from, to] = [Math.max(0, Math.floor(left / CELL)), Math.min(cells.width, Math.ceil(right / CELL))]
      cells.pixels.fill(PRINT.drawn, row * cells.width + from, row * cells.width + to)
    }
  }
  const [isWritten, nearFields] = [new Set(written), fields.map((field) => grown(field, TEXT))]
  for (const mark of shapes.marks) {
    if (isWritten.has(mark)) continue
    paint(mark, nearFields.some((field) => holdsMiddle(field, mark)) ? PRINT.textInField : PRINT.text, 0)
  }
  const params = { [constants.BROTLI_PARAM_QUALITY]: 5 }
  return brotliCompressSync(packed(cells), { params }).toString('base64')
}

/** Four rows to a byte. */
function packed({ width, height, pixels }: Gray): Uint8Array {
  const bytes = new Uint8Array(width * Math.ceil(height / 4))
  for (let y = 0; y < height; y++) {
    for (let x = 0, at = (y >> 2) * width; x < width; x++, at++) {
      bytes[at] = (bytes[at] ?? 0) | ((pixels[y * width + x] ?? 0) << (2 * (y % 4)))
    }
  }
  return bytes
}

/** One of `PRINT` for each cell. A result that was stored before print was recorded has none. */
export function printOn(page: FormPage): Gray | undefined {
  if (page.print === undefined) return undefined
  const size = flatSize(page)
  const [width, height] = [Math.ceil(size.width / CELL), Math.ceil(size.height / CELL)]
  const bytes = unzipped(page.print)
  if (bytes?.length !== width * Math.ceil(height / 4)) {
    const hint = 'Read the form again to make a new template, and leave its `pages` as they are.'
    throw new InputError('damaged-template', 'The `pages` of the template have been changed or damaged.', hint)
  }
  const cells = blank(width, height)
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++)
      cells.pixels[y * width + x] = ((bytes[(y >> 2) * width + x] ?? 0) >> (2 * (y % 4))) & 3
  }
  return cells
}

function unzipped(text: string): Buffer | undefined {
  try {
    return brotliDecompressSync(Buffer.from(text, 'base64'), { maxOutputLength: MOST_CELLS / 4 })
  } catch {
    return undefined
  }
}
