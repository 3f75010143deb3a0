import { isDoubtful, type Field } from '../../../src-main/contract/forms.ts'
import type { Draft } from '../editor/drafts.ts'
import { confirmValue, keepWriting, setValue, titleOf } from '../editor/edits.ts'
import { cellName, setCell } from '../editor/table-edits.ts'

/** A field, a cell or a piece of writing that needs a look. */
export interface Doubt extends Pick<Field, 'value' | 'page' | 'box' | 'fault'> {
  key: number
  title: string
  isWriting?: boolean
  /** Stores this as the checked value, in one edit. */
  settle: (value: Field['value']) => void
}

export function doubtsIn(draft: Draft): Doubt[] {
  const { rows, tables, unclaimed } = draft.getState()
  const fields = rows.filter(isDoubtful).map((row): Doubt => {
    const settle = (value: Field['value']) =>
      value === row.value ? confirmValue(draft, row) : setValue(draft, row, value)
    return { ...row, title: row.label || titleOf(row.name), settle }
  })
  const cells = tables.flatMap((table) =>
    table.rows.flatMap((cells, row) =>
      cells.flatMap((cell, column): Doubt[] =>
        isDoubtful(cell)
          ? [{ ...cell, title: cellName(table, row, column), settle: (value) => setCell(draft, cell, String(value)) }]
          : [],
      ),
    ),
  )
  const writing = unclaimed.map((one): Doubt => {
    const settle = (value: Field['value']) => keepWriting(draft, one, String(value))
    return { ...one, value: one.text, title: 'Writing in no field', isWriting: true, settle }
  })
  return [...fields, ...cells, ...writing]
}
