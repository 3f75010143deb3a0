import { boxOf, flatSize, rectOf } from '../../../src-main/documents/common/flat-page.ts'
import type { Cell, FormPage } from '../../../src-main/contract/forms.ts'
import { keyed, type Grid, type GridCell } from './content.ts'
import { commit, select, type Draft } from './drafts.ts'
import { moved } from './drag.ts'
import { BY_USER } from './edits.ts'

/** Of the row above: how high a new row's boxes are when the page has no room for it there. */
const SLIVER = 0.2

const columnName = ({ columns }: Grid, column: number) => columns[column]?.heading || `Column ${column + 1}`
export const cellName = (table: Grid, row: number, column: number) => `${columnName(table, column)}, row ${row + 1}`

/** A table that is left with no rows goes. */
function change(draft: Draft, table: Grid, changes: Partial<Grid>, edit: { key?: number; gesture?: string }): void {
  const tables = draft.getState().tables.map((other) => (other.key === table.key ? { ...other, ...changes } : other))
  commit(draft, { tables: tables.filter(({ rows }) => rows.length > 0) }, edit)
}

function changeCell(draft: Draft, key: number, changes: Partial<Cell>, gesture?: string): void {
  const hasIt = (row: GridCell[]) => row.some((cell) => cell.key === key)
  const table = draft.getState().tables.find(({ rows }) => rows.some(hasIt))
  const changed = (row: GridCell[]) => row.map((cell) => (cell.key === key ? { ...cell, ...changes } : cell))
  if (table)
    change(draft, table, { rows: table.rows.map((row) => (hasIt(row) ? changed(row) : row)) }, { key, gesture })
}

export function setCell(draft: Draft, { key }: GridCell, value: string): void {
  changeCell(draft, key, { value, ...BY_USER }, `value ${key}`)
}

export function confirmCell(draft: Draft, { key }: GridCell): void {
  changeCell(draft, key, BY_USER)
}

export function setHeading(draft: Draft, table: Grid, key: number, heading: string): void {
  const columns = table.columns.map((column) => (column.key === key ? { key, heading } : column))
  change(draft, table, { columns }, { key, gesture: `heading ${key}` })
}

/** Its cells are doubtful until they are typed or accepted. */
export function addRow(draft: Draft, table: Grid, after: number): void {
  const [above = [], below] = [table.rows[after], table.rows[after + 1]]
  const { pages } = draft.getState()
  const row = above.map((cell, column) =>
    keyed({ value: '', confidence: 0, page: cell.page, box: boxUnder(cell, below?.[column], pages[cell.page - 1]) }),
  )
  change(draft, table, { rows: table.rows.toSpliced(after + 1, 0, row) }, { key: row[0]?.key })
  select(draft, row[0]?.key, 'value')
}

/** Where a row that the reader missed would be: in the gap between two rows, or under the last. */
function boxUnder(above: Cell, below: Cell | undefined, page?: FormPage): Cell['box'] {
  if (!page) return above.box
  const rect = rectOf(above.box, page)
  const gap = below?.page === above.page ? rectOf(below.box, page).y - rect.y - rect.height : rect.height
  const height = Math.max(gap, SLIVER * rect.height)
  return boxOf(moved({ ...rect, height }, 0, rect.height + (gap - height) / 2, flatSize(page)), page)
}

export function removeRow(draft: Draft, table: Grid, row: number, column: number): void {
  const rows = table.rows.toSpliced(row, 1)
  change(draft, table, { rows }, { key: table.rows[row]?.[column]?.key })
  select(draft, (rows[row] ?? rows.at(-1))?.[column]?.key, 'value')
}

export function removeTable(draft: Draft, table: Grid): void {
  change(draft, table, { rows: [] }, { key: table.rows[0]?.[0]?.key })
  select(draft, undefined)
}
