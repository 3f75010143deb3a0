import { isDate } from '../../documents/common/dates.ts'
import { around, middleX, middleY, near, sharedWidth, widthOf, type Box } from '../../documents/geometry.ts'
import type { Line } from '../../documents/text.ts'
import { isSumLabel, isTotalLabel } from '../fields/wording.ts'
import { wordsIn } from './columns.ts'
import { roleOf, type Head } from './headings.ts'
import {
  addsUp,
  gapBetween,
  isFigure,
  isRuledBetween,
  shareOf,
  sizeOf,
  textRowsOf,
  type Sheet,
  type TextRow,
} from './table.ts'

/** With no walls to go by, a table ends at a gap wider than this, or than twice its widest so far. */
const WIDEST_GAP = 3.6
const WALLED_GAP = 9
/** Text this close under the last row still belongs to it. */
const WRAP_GAP = 1.2
/** This many lines with no figure end a table that has figures. */
const MOST_WRAPS = 6
/** Between words, a gap this wide may be a gutter. */
const GUTTER = 0.75

export interface Body {
  rows: TextRow[]
  /** Those of the rows that run across the columns. */
  notes: Set<TextRow>
}

const lastOf = (row: TextRow) => row.at(-1)?.text ?? ''
const hasFigure = (row: TextRow) => row.some(({ text }) => isFigure(text))

/** A subtotal, a tax or a total. An item may be called "Shipping" too, but then has all the `usual` cells. */
export function isTotalRow(row: TextRow, usual: number): boolean {
  const labels = row.map(({ text }) => text).filter((text) => !isFigure(text))
  if (row.some(({ text }) => isDate(text))) return false
  const isShort = row.length < usual || row.length <= 2
  return isShort
    ? labels.some(isTotalLabel)
    : labels.length === 1 && labels.some(isSumLabel) && !isFigure(row[0]?.text ?? '')
}

/** The lines of print under a row of headings, as far as they keep to its columns. */
export function bodyUnder(sheet: Sheet, head: Head): Body {
  const heading = around(head.boxes)
  const size = sizeOf(head.rows.flat())
  const below = sheet.lines.filter((line) => middleY(line) > heading.bottom && sharedWidth(line, head.span) > 0)
  const walls = sheet.verticals.filter(
    (wall) =>
      wall.left > heading.left &&
      wall.right < heading.right &&
      wall.top < heading.bottom + 2 * size &&
      wall.bottom > heading.bottom + 1.5 * size,
  )
  const floor = floorOf(sheet, walls, size)

  const body: Body = { rows: [], notes: new Set() }
  let [last, widest, kept]: [readonly Box[], number, number] = [head.boxes, 0, 0]
  for (const row of textRowsOf(sheet, below)) {
    const gap = gapBetween(last, row)
    const full = body.rows.filter(hasFigure)
    const usual = Math.min(...full.map(({ length }) => length), full.length > 0 ? Infinity : 0)
    const isFar = gap > (floor ? WALLED_GAP * size : Math.max(WIDEST_GAP * size, 2 * widest))
    if (isFar || middleY(around(row)) > (floor ?? Infinity) || isTotalRow(row, usual) || startsAnother(row)) break
    if (row.length < usual && (addsUp(full.map(lastOf), lastOf(row)) || isNamedAmongFigures(row, full))) break
    const isNote = row.some((phrase) => crosses(phrase, head.boxes, row.length === 1))
    const isLabelled =
      row.some(({ text }) => text.endsWith(':')) || row.filter(({ text }) => /\p{L}: /u.test(text)).length > 1
    if (isLabelled || (isNote && (row.length > 1 || body.rows.length === 0))) break
    if (full.length > 0 && body.rows.length - kept >= MOST_WRAPS) break

    const isRow =
      !isNote &&
      row.length >= 2 &&
      (hasFigure(row) || full.length === 0 || floor !== undefined || row.length >= Math.max(3, head.boxes.length))
    const isWrap =
      kept === body.rows.length &&
      kept > 0 &&
      gap < WRAP_GAP * size &&
      !isRuledBetween(sheet, last, row) &&
      row.every((phrase) => !isFigure(phrase.text) && continuesText(phrase, body.rows.flat()))
    body.rows.push(row)
    if (isNote) body.notes.add(row)
    if (isRow || isWrap || (floor && !isNote)) kept = body.rows.length
    ;[last, widest] = [row, isRow ? Math.max(widest, gap) : widest]
  }
  return { ...body, rows: body.rows.slice(0, kept) }
}

/** Where the walls between the columns end. A poor copy breaks them, so they are followed across small gaps. */
function floorOf({ verticals }: Sheet, walls: Box[], size: number): number | undefined {
  const endOf = (wall: Box): number => {
    const next = verticals.find(
      (other) => near(other.left, wall.left, size / 3) && other.bottom > wall.bottom && other.top < wall.bottom + size,
    )
    return next ? endOf(next) : wall.bottom
  }
  return walls.length > 0 ? Math.max(...walls.map(endOf)) : undefined
}

/** A total's label, even in unknown words, is told by its place: where the rows above have only figures. */
function isNamedAmongFigures([label, ...rest]: TextRow, above: TextRow[]): boolean {
  if (!label || isFigure(label.text) || !hasFigure(rest)) return false
  const names = above.flat().filter(({ text }) => !isFigure(text))
  return names.length > 0 && label.left > around(names).right
}

const startsAnother = (row: TextRow) =>
  row.length >= 3 && !hasFigure(row) && shareOf(row, ({ text }) => roleOf(text) !== undefined) > 0.5

const continuesText = (phrase: Line, above: Line[]) =>
  above.some(
    (line) =>
      !isFigure(line.text) &&
      (near(line.left, phrase.left, 2 * line.size) || near(middleX(line), middleX(phrase), line.size)),
  )

/** Whether a phrase runs on under two headings, with no place between them where it could be two cells. */
function crosses(phrase: Line, headings: Box[], isAlone: boolean): boolean {
  const under = headings.filter((box) => sharedWidth(box, phrase) > 0.4 * Math.min(widthOf(box), widthOf(phrase)))
  if (isAlone && !isFigure(wordsIn(phrase).at(-1)?.text ?? '')) return under.length > 1
  return under.slice(1).some((right, index) => {
    const left = under[index] ?? right
    return !wordsIn(phrase).some((word, place, words) => {
      const before = words[place - 1]
      if (!before || word.left < middleX(left) || before.right > middleX(right)) return false
      return word.left - before.right > GUTTER * phrase.size || isFigure(before.text) || isFigure(word.text)
    })
  })
}
