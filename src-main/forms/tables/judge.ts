// Much on a page stands in columns: a form's grids, its numbered lines, labels and their answers. This tells a list from those.
import {
  around,
  heightOf,
  holdsMiddle,
  middleX,
  near,
  quantile,
  sharedWidth,
  widthOf,
  type Box,
} from '../../documents/geometry.ts'
import { isBold } from '../../documents/layout/phrases.ts'
import { textOf, type Line } from '../../documents/text.ts'
import { namesAField } from '../fields/wording.ts'
import type { Column } from './columns.ts'
import { roleOf, type Head } from './headings.ts'
import { holdsFigure, isRuledBetween, shareOf, sizeOf, type FoundCell, type Sheet } from './table.ts'

/** The least share of filled cells in a list that is not one of items: in a drawn grid, and with none. */
const FILLED = { drawn: 0.85, open: 0.6 }
/** The greatest share of items with no figure. In a drawn grid, such a name was printed with the form. */
const UNPRICED = { drawn: 0.2, open: 0.5 }
/** This share of a column's cells is of one kind, and keeps within `STRAY` of one edge or of the middle. */
const ALIKE = 0.75
const STRAY = 1.2
/** A cell of more words than this is prose. */
const PROSE = 7
/** A rule under less than this share of a table's width is a blank to write on. */
const BLANK_LINE = 0.7

/** A form numbers its boxes and letters its columns, so that its instructions can name them. */
const NUMBERED = /(^|\s)(\d{1,2}[a-z]?[.)]?|\([a-z]\))\s\p{Lu}\p{L}+ \p{L}|^(\d{1,2}[.)]|\([a-z]\))\s/u

const isFilled = ({ written }: FoundCell) => written.length > 0
const filledIn = (rows: FoundCell[][], index: number) => rows.flatMap((row) => row[index] ?? []).filter(isFilled)

export function isList(sheet: Sheet, head: Head, columns: Column[], rows: FoundCell[][]): boolean {
  const hasTicks = shareOf(rows, (row) => sheet.tickBoxes.some((box) => isTick(box, row))) >= 0.5
  const isNumbered = columns.filter(({ heading }) => NUMBERED.test(heading)).length >= 2
  if (hasTicks || isNumbered || columns.filter(({ heading }) => heading).length < 2) return false
  return isItemList(sheet, columns, rows) || (isTidy(columns, rows) && isOtherList(sheet, head, columns, rows))
}

/** A square within a word is a letter that was taken for a tick box. */
const isTick = (box: Box, row: FoundCell[]) =>
  holdsMiddle(around(row), box) &&
  !row.some(({ written }) => written.some((line) => sharedWidth(line, box) > -0.2 * line.size))

/** Goods or services with what they cost, of which even one row is a list. */
function isItemList(sheet: Sheet, columns: Column[], rows: FoundCell[][]): boolean {
  const roles = columns.map(({ heading }) => roleOf(heading))
  const counts = roles.flatMap((role, index) =>
    (role === 'quantity' || role === 'price' || role === 'amount') && columns[index]?.holdsFigures ? index : [],
  )
  const isPriced = (row: FoundCell[]) =>
    counts.some((index) => holdsFigure(row[index]?.written ?? [])) && row.filter(isFilled).length >= 2
  const isNamed = roles.includes('item') || (roles.includes('quantity') && counts.length >= 2)
  return (
    isNamed &&
    shareOf(rows, (row) => !isPriced(row)) <= UNPRICED[isDrawn(sheet, rows) ? 'drawn' : 'open'] &&
    (rows.length >= 2 || columns.length >= 3)
  )
}

/** Each column has a heading, and short values of one kind that line up. */
function isTidy(columns: Column[], rows: FoundCell[][]): boolean {
  const size = sizeOf(rows.flat().flatMap(({ written }) => written))
  return columns.every(({ heading, holdsFigures }, index) => {
    const cells = filledIn(rows, index).map(({ written }) => written)
    const linesUp = (edge: (box: Box) => number) => {
      const places = cells.map((cell) => edge(around(cell)))
      return shareOf(places, (place) => near(place, quantile(places, 0.5), STRAY * size)) >= ALIKE
    }
    if (cells.length === 0) return true
    const isLabels = index < columns.length - 1 && shareOf(cells, (cell) => namesAField(textOf(cell))) >= 0.5
    return (
      (heading !== '' || index === 0) &&
      !isLabels &&
      shareOf(cells, (cell) => textOf(cell).split(' ').length <= PROSE && cell.length <= 3) >= ALIKE &&
      (holdsFigures || shareOf(cells, holdsFigure) <= 0.5 || cells.filter(holdsFigure).length === cells.length - 1) &&
      [({ left }: Box) => left, ({ right }: Box) => right, middleX].some(linesUp)
    )
  })
}

function isOtherList(sheet: Sheet, head: Head, columns: Column[], rows: FoundCell[][]): boolean {
  const figures = columns.filter(
    ({ holdsFigures, heading }, index) => holdsFigures && heading && filledIn(rows, index).length >= 2,
  ).length
  const filled = shareOf(rows.flat(), isFilled)
  if (rows.length < 2 || shareOf(rows, (row) => row.filter(isFilled).length >= 2) < FILLED.drawn) return false
  const [first = []] = rows
  const startsWithFigures = first.filter(({ written }) => holdsFigure(written)).length >= figures / 2
  if (!startsWithFigures || sharesBoxes(sheet, head, rows)) return false
  if (isDrawn(sheet, rows)) {
    const isLarge = figures > 0 ? columns.length >= 3 || rows.length >= 4 : columns.length >= 3 && rows.length >= 3
    return isLarge && filled >= FILLED.drawn && !hasEmptyRow(sheet, rows)
  }
  // Few rows line up by chance, and two columns are more often labels and their answers.
  const extent = Number(rows.length >= 3) + Number(columns.filter(({ heading }) => heading).length >= 3 || figures >= 2)
  const needed = figures > 0 ? 2 : 3
  return filled >= FILLED.open && extent + Number(standsOut(sheet, head, rows)) >= needed
}

/** Whether the headings are labels, each in one box with its answer. */
function sharesBoxes({ cells }: Sheet, head: Head, [first = [], second = []]: FoundCell[][]): boolean {
  const holdsAny = (box: Box, row: FoundCell[]) =>
    row.some(({ written }) => written.some((line) => holdsMiddle(box, line)))
  const isBoxed = (heading: Box) =>
    cells.some((cell) => holdsMiddle(cell, heading) && holdsAny(cell, first) && !holdsAny(cell, second))
  return head.boxes.some(isBoxed)
}

/** Whether the headings are set apart from the rows: by a rule, by underlining or by heavy type. */
function standsOut(sheet: Sheet, head: Head, rows: FoundCell[][]): boolean {
  const [first = [], second = []] = rows
  const isUnderlined = (line: Line) =>
    sheet.horizontals.some((rule) => sharedWidth(rule, line) > 0 && near(rule.top, line.bottom, 0.7 * line.size))
  const body = rows.flat().flatMap(({ written }) => written)
  const headings = head.rows.at(-1) ?? []
  return (
    (isRuledBetween(sheet, headings, first) && !isRuledBetween(sheet, first, second)) ||
    [isUnderlined, isBold].some((test) => shareOf(headings, test) - shareOf(body, test) > 0.6)
  )
}

const blankLinesOf = ({ underlines }: Sheet, rows: FoundCell[][]) =>
  underlines.filter((line) => widthOf(line) < BLANK_LINE * widthOf(around(rows.flat())))

/** Whether most values stand each in a box of its own, or on a line of its own, as answers on a form do. */
function isDrawn(sheet: Sheet, rows: FoundCell[][]): boolean {
  const values = rows
    .flatMap((row) => row.slice(1))
    .filter(isFilled)
    .map(({ written }) => around(written))
  const reach = 1.5 * quantile(values.map(heightOf), 0.5)
  const blanks = [...sheet.cells, ...blankLinesOf(sheet, rows).map((line) => ({ ...line, top: line.top - reach }))]
  const own = blanks.filter((blank) => values.filter((value) => holdsMiddle(blank, value)).length === 1)
  return own.length >= 0.5 * values.length
}

/** Whether the amounts of a list with no headings are a form's answers. */
export function isOnBlanks(sheet: Sheet, rows: FoundCell[][]): boolean {
  const amounts = around(rows.flatMap((row) => row.slice(-1)))
  const lines = blankLinesOf(sheet, rows).filter(
    (line) =>
      sharedWidth(line, amounts) > 0.5 * widthOf(amounts) && line.top > amounts.top && line.top < amounts.bottom,
  )
  return isDrawn(sheet, rows) || lines.length >= Math.max(2, rows.length / 2)
}

/** A row of boxes, among the rows or right under them, in which nothing is written. */
function hasEmptyRow({ cells, lines }: Sheet, rows: FoundCell[][]): boolean {
  const area = around(rows.flat())
  const size = sizeOf(rows.flat().flatMap(({ written }) => written))
  return cells.some(
    (cell) =>
      cell.top > area.top &&
      cell.top < area.bottom + 1.5 * size &&
      heightOf(cell) > size &&
      sharedWidth(cell, area) > size &&
      !lines.some((line) => holdsMiddle({ ...cell, left: area.left, right: area.right }, line)),
  )
}
