import { stringify } from 'csv-stringify/sync'
import type { Cell, Field } from '../../contract/forms.ts'
import type { SourcedTable } from '../common/form-table.ts'

const FORMULA = /^[=+\-@\t\r＝＋－＠]/
const NEGATIVE_NUMBER = /^-\d+([.,]\d+)*$/

/** What a spreadsheet could take for a formula stays text, and a negative amount stays a number. */
function cellOf(value: string | boolean, item?: Field | Cell): string {
  if (typeof value === 'boolean') return value ? 'TRUE' : 'FALSE'
  if (!FORMULA.test(value) || NEGATIVE_NUMBER.test(value)) return value
  return item?.normalized?.startsWith('-') ? item.normalized : `'${value}`
}

/** Excel needs the byte-order mark to take it for UTF-8. */
export function csvOf({ columns, rows, items }: SourcedTable): string {
  const body = rows.map((row, index) => row.map((value, column) => cellOf(value, items[index]?.[column])))
  return stringify([columns.map((column) => cellOf(column)), ...body], {
    bom: true,
    record_delimiter: 'windows',
    quoted_match: /[\r\n;]/,
  })
}
