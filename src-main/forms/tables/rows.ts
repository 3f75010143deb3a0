import { around, best, chains, grown } from '../../documents/geometry.ts'
import { textOf, type Line } from '../../documents/text.ts'
import { spread, type Column } from './columns.ts'
import { gapBetween, isRuledBetween, sizeOf, type FoundCell, type Sheet, type TextRow } from './table.ts'

/** A line that wraps is at most this far under the one before it. */
const WRAP_GAP = 1.5
/** Gaps that differ by less are alike. */
const EVEN = 0.35
const PADDING = 0.25

interface Spread {
  row: TextRow
  cells: Line[][]
}

/** Gathers lines of print into the rows of a table. `notes` run across the columns, and belong to the description. */
export function rowsIn(sheet: Sheet, body: TextRow[], notes: Set<TextRow>, columns: Column[]): FoundCell[][] {
  const size = sizeOf(body.flat())
  const widest = best(columns, ({ left, right, holdsFigures }) => (holdsFigures ? 0 : left - right))
  const lines = body.map((row) => ({
    row,
    cells: notes.has(row) ? columns.map((column) => (column === widest ? row : [])) : spread(row, columns),
  }))
  const across = (line: Spread) => [{ ...around(columns), top: around(line.row).top, bottom: around(line.row).bottom }]
  const isRuled = (upper: Spread, lower: Spread) => isRuledBetween(sheet, across(upper), across(lower))
  const figuresOf = ({ cells }: Spread) =>
    columns.filter((column, index) => column.holdsFigures && cells[index]?.length)

  // A row has one figure in each column, so a second one starts the next row.
  const starts = new Set<Spread>()
  let [taken, since]: [Column[], number] = [[], 0]
  const mainIndex = widest ? columns.indexOf(widest) : 0
  for (const [index, line] of lines.entries()) {
    const figures = figuresOf(line)
    if (figures.length === 0) continue
    const isNamed = /\p{L}{2}/u.test(textOf(line.cells[mainIndex] ?? []))
    const isNext = figures.some((column) => taken.includes(column))
    const mayFinish = taken.length > 0 && !isNext && !(isNamed && isComplete(taken, columns))
    if (taken.length > 0 && !mayFinish) {
      const leadsWithText = lines[0] !== undefined && figuresOf(lines[0]).length === 0
      starts.add(firstOfRow(lines.slice(since, index + 1), leadsWithText || !isNamed, size, isRuled) ?? line)
    }
    ;[taken, since] = [mayFinish ? [...taken, ...figures] : figures, index]
  }

  const wraps = (line: Spread, last: Spread) =>
    !starts.has(line) &&
    !isRuled(last, line) &&
    gapBetween(last.row, line.row) < (figuresOf(line).length > 0 ? 2 : 1) * WRAP_GAP * size
  return chains(lines, wraps).map((group) => {
    const { top, bottom } = around(group.flatMap(({ row }) => row))
    return columns.map(({ left, right }, index) => {
      const written = group.flatMap(({ cells }) => cells[index] ?? [])
      return { ...grown(around([{ left, right, top, bottom }, ...written]), PADDING * size), written }
    })
  })
}

/** Whether a row with these figures can stand alone: it has more than a count or a date at its start. */
const isComplete = (taken: Column[], columns: Column[]) => taken.some((column) => column !== columns[0])

/** Of the lines from one row's figures to the next row's, the one that starts the next: after a rule or the widest gap. */
function firstOfRow(
  lines: Spread[],
  textComesFirst: boolean,
  size: number,
  isRuled: (upper: Spread, lower: Spread) => boolean,
): Spread | undefined {
  const gaps = lines.slice(1).map((line, index) => {
    const last = lines[index] ?? line
    return { line, gap: isRuled(last, line) ? Infinity : around(line.row).top - around(last.row).top }
  })
  const widest = Math.max(...gaps.map(({ gap }) => gap))
  const alike = gaps.filter(({ gap }) => gap >= widest - EVEN * size)
  return alike.at(textComesFirst ? 0 : -1)?.line
}
