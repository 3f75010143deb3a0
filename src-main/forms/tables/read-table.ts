import type { Cell } from '../../contract/forms.ts'
import type { Frame } from '../../documents/flatten/frame.ts'
import { readWriting, type Source } from '../fields/values.ts'
import { checked } from './check.ts'
import type { FoundTable } from './table.ts'

/** A table that does not yet know its page's number. */
export interface PageTable {
  columns: string[]
  rows: Omit<Cell, 'page'>[][]
}

/** Reads each cell as an answer is read. A cell that wraps is still one line of text. */
export async function readTable(source: Source, frame: Frame, { columns, rows }: FoundTable): Promise<PageTable> {
  const read: PageTable['rows'] = []
  for (const row of rows) {
    const cells = []
    for (const cell of row) {
      const { value, confidence } = await readWriting(source, cell.written)
      cells.push({
        value: value.replaceAll('\n', ' '),
        confidence: Math.round(confidence * 10) / 10,
        box: frame.toField(cell),
      })
    }
    read.push(cells)
  }
  return { columns, rows: checked(columns, read) }
}
