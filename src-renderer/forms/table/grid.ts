import { pageInFile, type Cell, type Field } from '../../../src-main/contract/forms.ts'
import {
  COLUMNS_BEFORE_HEADINGS,
  headingOf,
  showsRowEach,
  tableOf,
  type TableSheet,
} from '../../../src-main/forms/common/form-table.ts'
import { formatCount } from '../../ui/format.ts'
import type { ReadForm } from './use-results.ts'

const SAMPLED_ROWS = 40

/** The way back from a cell to its form, and to the field or the table's cell there. */
interface Place {
  form?: ReadForm
  field?: Field
  cell?: Cell & { table: number; row: number; column: number }
  isValue: boolean
}

interface Cells {
  columns: string[]
  rows: (string | boolean)[][]
  placeOf: (row: number, column: number) => Place
  /** What a row stands for. */
  advice: string
}

export function gridOf(forms: ReadForm[], total: number, sheet?: TableSheet): Cells & { widths: number[] } {
  const isByDocument = showsRowEach(forms.map(({ result }) => result))
  const cells = sheet ? bySheet(forms, sheet) : isByDocument ? byDocument(forms, total) : byField(forms)
  const widths = cells.columns.map((name, column) => {
    const lengths = cells.rows.slice(0, SAMPLED_ROWS).map((row) => String(row[column]).length)
    return Math.min(240, 30 + 7 * Math.max(name.length, ...lengths))
  })
  return { ...cells, widths }
}

/** Exactly the table of the workbook. */
function byDocument(forms: ReadForm[], total: number): Cells {
  const { columns, labels, rows } = tableOf(
    forms.map(({ result }) => result),
    true,
  )
  function placeOf(row: number, column: number) {
    const form = forms[row]
    return { form, field: form?.result.fields.find(({ name }) => name === columns[column]), isValue: true }
  }
  return {
    columns: labels,
    rows,
    placeOf,
    advice: `${formatCount(total, 'form')}, a row each. Click a value to check it.`,
  }
}

/** The exported rows, in the few columns that keep the value in view. */
function byField(forms: ReadForm[]): Cells {
  const places = forms.flatMap((form) => form.result.fields.map((field) => ({ form, field })))
  const columns = ['Source file', 'Field', 'Value', 'Page']
  return {
    columns,
    rows: places.map(({ form, field }) => [
      form.result.source,
      headingOf(field.name, field.label),
      field.value,
      String(pageInFile(form.result, field.page)),
    ]),
    placeOf: (row, column) => ({ ...places[row], isValue: columns[column] === 'Value' }),
    advice: 'These forms differ, so each field has a row. A template, or asking for fields, gives a row a form.',
  }
}

function bySheet(forms: ReadForm[], { columns, rows, places }: TableSheet): Cells {
  function placeOf(index: number, shownColumn: number): Place {
    const { result = -1, table = 0, row = 0 } = places[index] ?? {}
    const column = Math.max(0, shownColumn - COLUMNS_BEFORE_HEADINGS)
    const form = forms[result]
    const cell = form?.result.tables?.[table]?.rows[row]?.[column]
    return { form, cell: cell && { ...cell, table, row, column }, isValue: shownColumn >= COLUMNS_BEFORE_HEADINGS }
  }
  const advice = `${formatCount(rows.length, 'row')} of the tables with these headings. Click a value to check it.`
  return { columns, rows, placeOf, advice }
}
