import { isMoney } from '../../documents/common/amounts.ts'
import { around, holdsMiddle, middleY, sharedHeight, sharedWidth, type Box } from '../../documents/geometry.ts'
import { textOf, type Line } from '../../documents/text.ts'
import { bodyUnder, isTotalRow, type Body } from './body.ts'
import { columnsOf, COUNT } from './columns.ts'
import { headingRuns, headOf, type Head } from './headings.ts'
import { itemLists } from './item-lists.ts'
import { isList, isOnBlanks } from './judge.ts'
import { rowsIn } from './rows.ts'
import { isFigure, sizeOf, type FoundTable, type Sheet, type TextRow } from './table.ts'

/** The tallest empty row that has no walls. */
const SPARE_ROW = 3.5

/** The lists on a page, such as line items, from the top. A form's own grids of blanks are not among them. */
export function findTables(page: Sheet): FoundTable[] {
  const tables: FoundTable[] = []
  let sheet = { ...page, lines: page.lines.filter(({ text }) => /[\p{L}\p{N}\p{Sc}#%]/u.test(text)) }
  const isFree = (line: Line) => !tables.some((table) => holdsMiddle(table, line))
  const take = (table: FoundTable | undefined) => {
    if (!table) return
    tables.push(table)
    sheet = { ...sheet, lines: sheet.lines.filter(isFree) }
  }
  for (const run of headingRuns(sheet)) if (run.every(isFree)) take(headedTable(sheet, headOf(sheet, run)))
  for (const body of itemLists(sheet)) take(plainTable(sheet, body))
  return tables.sort((a, b) => (sharedHeight(a, b) > 0 ? a.left - b.left : a.top - b.top))
}

function headedTable(sheet: Sheet, head: Head): FoundTable | undefined {
  const body = withRowNames(sheet, head, bodyUnder(sheet, head))
  const aligned = body.rows.filter((row) => !body.notes.has(row))
  if (aligned.length === 0) return undefined
  const columns = columnsOf(sheet, head.rows, aligned)
  const rows = rowsIn(sheet, body.rows, body.notes, columns)
  if (!isList(sheet, head, columns, rows)) return undefined
  const box = withSpareRows(sheet, around([...head.boxes, ...rows.flat()]), sizeOf(aligned.flat()))
  return { ...box, columns: columns.map(({ heading }) => heading), rows }
}

/** The ruled rows that a list leaves empty are part of it, and no blanks to fill in. */
function withSpareRows(sheet: Sheet, box: Box, size: number): Box {
  const under = <Item extends Box>(items: Item[]) =>
    items.filter((item) => middleY(item) > box.bottom && sharedWidth(item, box) > 0)
  const nextText = Math.min(...under(sheet.lines).map(({ top }) => top))
  let { bottom } = box
  for (const rule of under(sheet.horizontals).sort((a, b) => a.top - b.top)) {
    const isWalled = sheet.verticals.some(
      (wall) => sharedWidth(wall, box) > 0 && wall.top < bottom + size && wall.bottom > rule.top - size,
    )
    if (rule.bottom < nextText && (isWalled || rule.top - bottom < SPARE_ROW * size)) bottom = rule.bottom
  }
  return { ...box, bottom }
}

/** The first column often has no heading. */
function withRowNames(sheet: Sheet, head: Head, body: Body): Body {
  const area = around([...head.boxes, ...body.rows.flat()])
  const left = sheet.lines.filter((line) => line.right <= area.left && sharedHeight(line, area) > 0.5 * line.size)
  const names = body.rows.map((row) => left.filter((line) => sharedHeight(line, around(row)) > 0.6 * line.size))
  const areNames = names.length >= 2 && names.every(({ length }) => length === 1) && left.length === names.length
  if (!areNames || body.notes.size > 0) return body
  const rows = body.rows.map((row, index) => [...(names[index] ?? []), ...row])
  const total = rows.findIndex((row) => isTotalRow(row, 0))
  return { ...body, rows: total < 0 ? rows : rows.slice(0, total) }
}

function plainTable(sheet: Sheet, body: TextRow[]): FoundTable | undefined {
  // A line of text alone may run on under the figures of the others.
  const notes = new Set(body.filter((row) => row.length === 1 && !isFigure(textOf(row).split(' ').at(-1) ?? '')))
  const aligned = body.filter((row) => !notes.has(row))
  const columns = columnsOf(sheet, [], aligned)
  const rows = rowsIn(sheet, body, notes, columns)
  if (columns.length < 2 || !columns.at(-1)?.holdsFigures || isOnBlanks(sheet, rows)) return undefined
  const item = columns.findIndex(({ holdsFigures }) => !holdsFigures)
  const holds = (index: number, test: (text: string) => boolean) =>
    rows.every((row) => !row[index]?.written.length || test(textOf(row[index].written)))
  const headingOf = (index: number) => {
    if (index === item) return 'Item'
    if (index === columns.length - 1) return 'Amount'
    if (holds(index, (text) => COUNT.test(text))) return 'Quantity'
    return index === columns.length - 2 && holds(index, isMoney) ? 'Price' : ''
  }
  return { ...around(rows.flat()), columns: columns.map((_, index) => headingOf(index)), rows }
}
