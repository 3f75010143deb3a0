import { amountReadings, isMoney } from '../../documents/common/amounts.ts'
import { isDate } from '../../documents/common/dates.ts'
import {
  around,
  chains,
  heightOf,
  middleY,
  near,
  quantile,
  sharedHeight,
  sharedWidth,
  widthOf,
  type Box,
} from '../../documents/geometry.ts'
import type { Layout } from '../../documents/layout/layout.ts'
import { passesBetween } from '../../documents/layout/rules.ts'
import { joined, lineOf, textOf, type Line } from '../../documents/text.ts'

// Lengths in this folder are in the text height of the table itself, since a receipt's is several times an invoice's.

/** Lines this close are one phrase that the detector broke. */
const BROKEN_PHRASE = 0.7

/** What tables are found from. */
export type Sheet = Pick<Layout, 'lines' | 'horizontals' | 'verticals' | 'cells' | 'underlines' | 'tickBoxes'>

export interface FoundCell extends Box {
  written: Line[]
}

/** Its box takes in the headings. */
export interface FoundTable extends Box {
  columns: string[]
  rows: FoundCell[][]
}

/** One line of print across a table: its phrases, from the left. */
export type TextRow = Line[]

const FIGURE = /^[^\p{L}]*\d[^\p{L}]*(\p{L}{1,3}\.?)?$/u

/** A number, perhaps with a short unit, an amount or a date. */
export const isFigure = (text: string) => FIGURE.test(text) || (/\d/.test(text) && (isMoney(text) || isDate(text)))

export const holdsFigure = (lines: readonly Line[]) => lines.length > 0 && isFigure(textOf(lines))

export const sizeOf = (lines: readonly Line[]) =>
  quantile(
    lines.map(({ size }) => size),
    0.5,
  )

export const shareOf = <Item>(items: readonly Item[], test: (item: Item) => boolean) =>
  items.filter(test).length / Math.max(1, items.length)

export const gapBetween = (upper: readonly Box[], lower: readonly Box[]) => around(lower).top - around(upper).bottom

export const isWalled = ({ verticals }: Sheet, left: Box, right: Box) =>
  verticals.some((wall) => passesBetween(wall, left, right))

/** Whether a rule runs between two lines of print, under most of their width. */
export function isRuledBetween({ horizontals }: Sheet, upper: readonly Box[], lower: readonly Box[]): boolean {
  const [above, below, both] = [around(upper), around(lower), around([...upper, ...lower])]
  const between = horizontals.filter((rule) => middleY(rule) > middleY(above) && middleY(rule) < middleY(below))
  return between.reduce((sum, rule) => sum + Math.max(0, sharedWidth(rule, both)), 0) > 0.6 * widthOf(both)
}

/** A line may sag, as on a curled receipt, so each phrase need only be level with one other. */
export function textRowsOf(sheet: Sheet, lines: readonly Line[]): TextRow[] {
  const isLevel = (a: Box, b: Box) => sharedHeight(a, b) > 0.5 * Math.min(heightOf(a), heightOf(b))
  const isStacked = (a: Line, b: Line) => sharedWidth(a, b) > a.size && !isLevel(a, b)
  const rows = chains(
    lines.toSorted((a, b) => middleY(a) - middleY(b)),
    (line, _last, row) => row.some((other) => isLevel(line, other)) && !row.some((other) => isStacked(line, other)),
  )
  const continues = (line: Line, last: Line) =>
    line.left - last.right < BROKEN_PHRASE * Math.min(line.size, last.size) && !isWalled(sheet, last, line)
  return rows.map((row) =>
    chains(
      row.sort((a, b) => a.left - b.left),
      continues,
    ).flatMap((parts) => parts.reduce(mended)),
  )
}

/** With no space where the break is no wider than the gaps between letters. */
function mended(start: Line, end: Line): Line {
  const whole = joined([start, end])
  const marks = whole.marks.toSorted((a, b) => a.left - b.left)
  const gaps = marks.slice(1).map(({ left }, index) => left - (marks[index]?.right ?? left))
  const isOneWord = end.left - start.right <= 1.5 * quantile(gaps, 0.5) + 0.1 * whole.size
  return isOneWord ? lineOf(whole, [...start.glyphs, ...end.glyphs], whole.isExact) : whole
}

/** The numbers that a text can mean, by either decimal mark. */
export const numbersIn = (text: string) => [
  ...new Set(amountReadings(text.replace(/\s*(%|(?<=[\d\s])\p{L}{1,3}\.?)$/u, '')).map(({ plain }) => Number(plain))),
]

/** Whether an amount is the sum of several others, and so a total whatever its label says. */
export function addsUp(items: string[], total: string): boolean {
  const sum = items.reduce((all, item) => all + Math.max(...numbersIn(item)), 0)
  return items.length >= 2 && sum > 0 && near(sum, Math.max(...numbersIn(total)), 0.005)
}
