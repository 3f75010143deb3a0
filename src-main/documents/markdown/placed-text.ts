// Lays out text that is known only by its place on a page.
import { heightOf, middleY, quantile, sharedHeight, widthOf, type Box } from '../geometry.ts'
import { paragraphs, tableOf } from './table.ts'

export interface PlacedText extends Box {
  text: string
}

type Row = PlacedText[]
type Span = Pick<Box, 'left' | 'right'>

/** In heights of text: the gap that ends a paragraph, the one that ends a table, and the width of a column of prose. */
const [PARAGRAPH_GAP, TABLE_GAP, PROSE_WIDTH] = [0.75, 3, 13]

function rowsOf(items: readonly PlacedText[]): Row[] {
  const rows: Row[] = []
  for (const item of items.toSorted((a, b) => middleY(a) - middleY(b))) {
    const [row, first] = [rows.at(-1), rows.at(-1)?.[0]]
    if (row && first && sharedHeight(first, item) > 0.5 * Math.min(heightOf(first), heightOf(item))) row.push(item)
    else rows.push([item])
  }
  return rows.map((row) => row.sort((a, b) => a.left - b.left))
}

/** What overlaps lies in one column. */
function columnsOf(spans: Span[]): Span[] {
  const columns: Span[] = []
  for (const { left, right } of spans.toSorted((a, b) => a.left - b.left)) {
    const last = columns.at(-1)
    if (last && left <= last.right) last.right = Math.max(last.right, right)
    else columns.push({ left, right })
  }
  return columns
}

function gapBetween([upper]: Row, [lower]: Row): number {
  return upper && lower ? (lower.top - upper.bottom) / Math.min(heightOf(upper), heightOf(lower)) : Infinity
}

function proseOf(rows: Row[]): string {
  const lineOf = (row: Row) => row.map(({ text }) => text).join('   ')
  return rows
    .map(
      (row, index) => (index > 0 && gapBetween(rows[index - 1] ?? [], row) > PARAGRAPH_GAP ? '\n' : '') + lineOf(row),
    )
    .join('\n')
}

function blockOf(rows: Row[], columns: Span[]): string {
  const cells = rows.map((row) =>
    columns.map(({ left, right }) => row.filter((item) => item.left >= left && item.right <= right)),
  )
  const sides = columns.map((_, index) => cells.map((row) => row[index] ?? []).filter((row) => row.length > 0))
  const isProse = (side: Row[]) =>
    quantile(
      side.flat().map((item) => widthOf(item) / heightOf(item)),
      0.5,
    ) > PROSE_WIDTH
  if (sides.every(isProse)) return paragraphs(sides.map(proseOf))
  return tableOf(cells.map((row) => row.map((parts) => parts.map(({ text }) => text).join(' '))))
}

/** Rows that keep the same gaps free are a table, or columns of prose, which are given one after the other. */
export function markdownOf(items: readonly PlacedText[]): string {
  const rows = rowsOf(items)
  const blocks: string[] = []
  let prose: Row[] = []
  for (let start = 0, row; (row = rows[start]);) {
    let [end, columns] = [start + 1, columnsOf(row)]
    for (
      let next;
      columns.length > 1 &&
      (next = rows[end]) &&
      gapBetween(rows[end - 1] ?? [], next) < TABLE_GAP * Math.min(2, next.length);
      end++
    ) {
      const joined = columnsOf([...columns, ...next])
      if (joined.length < Math.max(columns.length, next.length)) break
      columns = joined
    }
    // A lone line below it is in it only as the rest of a cell.
    while (
      end > start + 1 &&
      rows[end - 1]?.length === 1 &&
      gapBetween(rows[end - 2] ?? [], rows[end - 1] ?? []) > PARAGRAPH_GAP
    )
      end--
    const block = rows.slice(start, end)
    if (block.filter(({ length }) => length > 1).length < 2) prose.push(rows[start++] ?? [])
    else {
      blocks.push(proseOf(prose), blockOf(block, columnsOf(block.flat())))
      ;[prose, start] = [[], end]
    }
  }
  return paragraphs([...blocks, proseOf(prose)])
}
