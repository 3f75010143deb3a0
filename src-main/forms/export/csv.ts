import { stringify } from 'csv-stringify/sync'
import type { FormTable } from '../../contract/form-table.ts'

/** Excel needs the byte-order mark to take it for UTF-8. */
export function csvOf({ columns, rows }: FormTable): string {
  return stringify([columns, ...rows], {
    bom: true,
    record_delimiter: 'windows',
    quoted_match: /[\r\n;]/,
    escape_formulas: true,
    cast: { boolean: (value) => (value ? 'TRUE' : 'FALSE') },
  })
}
