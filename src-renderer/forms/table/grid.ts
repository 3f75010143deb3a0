import { haveSameFields, tableOf } from '../../../src-main/contract/form-table.ts'
import type { Field } from '../../../src-main/contract/forms.ts'
import { titleOf } from '../editor/edits.ts'
import type { ReadForm } from './use-results.ts'

const SAMPLED_ROWS = 40

interface Cells {
  columns: string[]
  rows: (string | boolean)[][]
  /** The way back from a cell to its form and field. */
  placeOf: (row: number, column: number) => { form?: ReadForm; field?: Field; isValue: boolean }
}

export function gridOf(forms: ReadForm[]): Cells & { widths: number[]; isByDocument: boolean } {
  const isByDocument = haveSameFields(forms.map(({ result }) => result))
  const cells = isByDocument ? byDocument(forms) : byField(forms)
  const widths = cells.columns.map((name, column) => {
    const lengths = cells.rows.slice(0, SAMPLED_ROWS).map((row) => String(row[column]).length)
    return Math.min(240, 30 + 7 * Math.max(name.length, ...lengths))
  })
  return { ...cells, widths, isByDocument }
}

/** Exactly the table that is exported. */
function byDocument(forms: ReadForm[]): Cells {
  const { columns, rows } = tableOf(forms.map(({ result }) => result))
  function placeOf(row: number, column: number) {
    const form = forms[row]
    return { form, field: form?.result.fields.find(({ name }) => name === columns[column]), isValue: true }
  }
  return { columns, rows, placeOf }
}

/** The exported rows, in the few columns that keep the value in view. */
function byField(forms: ReadForm[]): Cells {
  const places = forms.flatMap((form) => form.result.fields.map((field) => ({ form, field })))
  const columns = ['Source file', 'Field', 'Value', 'Page']
  return {
    columns,
    rows: places.map(({ form, field }) => [form.result.source, titleOf(field.name), field.value, String(field.page)]),
    placeOf: (row, column) => ({ ...places[row], isValue: columns[column] === 'Value' }),
  }
}
