import writeExcelFile, { type Cell } from 'write-excel-file/node'
import type { FormTable } from '../../contract/form-table.ts'

/** Excel calls a file with a longer cell damaged. */
const MAX_CELL_LENGTH = 32_767
const WIDTH = { least: 8, most: 50 }

export function xlsxOf({ columns, rows }: FormTable): Promise<Uint8Array> {
  const heading = columns.map((column): Cell => ({ ...textCell(column), fontWeight: 'bold' }))
  const body = rows.map((row) => row.map((value): Cell => (typeof value === 'boolean' ? value : textCell(value))))
  const widths = columns.map((column, index) => {
    const longest = rows.reduce((most, row) => Math.max(most, String(row[index]).length), column.length)
    return { width: Math.min(WIDTH.most, Math.max(WIDTH.least, longest + 2)) }
  })
  return writeExcelFile([heading, ...body], { sheet: 'Forms', columns: widths, stickyRowsCount: 1 }).toBuffer()
}

/** The Text format keeps it text even after someone edits the cell. */
function textCell(text: string) {
  return { value: text.slice(0, MAX_CELL_LENGTH), type: String, format: '@' }
}
