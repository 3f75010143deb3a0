import writeExcelFile, { type Cell } from 'write-excel-file/node'
import type { FormTable } from '../../contract/form-table.ts'

/** Excel calls a file with a longer cell damaged. */
const MAX_CELL_LENGTH = 32_767
const WIDTH = { least: 8, most: 50 }

type NamedTable = FormTable & { name: string }

export function xlsxOf(tables: readonly NamedTable[]): Promise<Uint8Array> {
  return writeExcelFile(tables.map(sheetOf)).toBuffer()
}

function sheetOf({ name, columns, rows }: NamedTable) {
  const heading = columns.map((column): Cell => ({ ...textCell(column), fontWeight: 'bold' }))
  const body = rows.map((row) => row.map((value): Cell => (typeof value === 'boolean' ? value : textCell(value))))
  const widths = columns.map((column, index) => {
    const longest = rows.reduce((most, row) => Math.max(most, String(row[index]).length), column.length)
    return { width: Math.min(WIDTH.most, Math.max(WIDTH.least, longest + 2)) }
  })
  return { data: [heading, ...body], sheet: name, columns: widths, stickyRowsCount: 1 }
}

/** The Text format keeps it text even after someone edits the cell. */
function textCell(text: string) {
  return { value: text.slice(0, MAX_CELL_LENGTH), type: String, format: '@' }
}
