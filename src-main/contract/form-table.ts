import { firstFree } from './first-free.ts'
import type { Field, FormResult, Table } from './forms.ts'

export interface FormTable {
  columns: string[]
  rows: (string | boolean)[][]
}

const SOURCE = 'Source file'
const PAGE = 'Page'
/** Excel opens 16,384 columns, and two are ours. */
const MAX_FIELD_COLUMNS = 16_382

export function haveSameFields(results: readonly FormResult[]): boolean {
  const names = new Set(results[0]?.fields.map(({ name }) => name))
  return results.every(({ fields }) => fields.length === names.size && fields.every(({ name }) => names.has(name)))
}

/** A row a document when all have the same fields, as by a template, and otherwise a row a field. */
export function tableOf(results: readonly FormResult[]): FormTable {
  const names = results[0]?.fields.map(({ name }) => name) ?? []
  return haveSameFields(results) && names.length <= MAX_FIELD_COLUMNS ? byDocument(results, names) : byField(results)
}

function byDocument(results: readonly FormResult[], names: string[]): FormTable {
  const isModels = ({ read_by }: Field) => read_by === 'model'
  const hasModelValues = results.some(({ fields }) => fields.some(isModels))
  return {
    columns: [SOURCE, ...names, ...(hasModelValues ? ['Read by a model'] : [])],
    rows: results.map(({ source, fields }) => {
      const values = new Map(fields.map(({ name, value }) => [name, value]))
      const byModel = fields.filter(isModels).map(({ name }) => name)
      return [source, ...names.map((name) => values.get(name) ?? ''), ...(hasModelValues ? [byModel.join(', ')] : [])]
    }),
  }
}

function byField(results: readonly FormResult[]): FormTable {
  return {
    columns: [SOURCE, PAGE, 'Name', 'Label', 'Type', 'Value', 'Confidence', 'Read by'],
    rows: results.flatMap(({ source, fields }) =>
      fields.map(({ page, name, label, expected_data_type, value, confidence, read_by = 'reader' }) => [
        source,
        String(page),
        name,
        label,
        expected_data_type,
        value,
        // Whole, since many locales take a decimal point for part of a date.
        String(Math.floor(confidence)),
        read_by,
      ]),
    ),
  }
}

/** Rows of the tables that were found in documents, under the headings that they share. */
export interface TableSheet extends FormTable {
  name: string
  /** For each row, the indexes of its result, its table and its row there. */
  places: { result: number; table: number; row: number }[]
}

/** How many columns of a `TableSheet` come before the headings. */
export const COLUMNS_BEFORE_HEADINGS = 2

/** A heading that is blank is named by its place, and one that is repeated is numbered. */
function headingsOf({ columns }: Table): string[] {
  const taken = new Set([SOURCE, PAGE].map(folded))
  return columns.map((column, index) => {
    const heading = firstFree(column.trim() || `Column ${index + 1}`, (name) => taken.has(folded(name)), ' ')
    taken.add(folded(heading))
    return heading
  })
}

const folded = (heading: string) => heading.toLowerCase().replace(/\s+/g, ' ')

/** Tables with the same headings share a sheet. */
export function tableSheetsOf(results: readonly FormResult[]): TableSheet[] {
  const sheets = new Map<string, TableSheet>()
  for (const [result, { source, tables = [] }] of results.entries()) {
    for (const [index, table] of tables.entries()) {
      const headings = headingsOf(table)
      const key = JSON.stringify(headings.map(folded))
      const columns = [SOURCE, PAGE, ...headings]
      const sheet = sheets.get(key) ?? { name: `Table ${sheets.size + 1}`, columns, rows: [], places: [] }
      sheets.set(key, sheet)
      for (const [row, cells] of table.rows.entries()) {
        const values = headings.map((_, column) => cells[column]?.value ?? '')
        sheet.rows.push([source, String(cells[0]?.page ?? table.page), ...values])
        sheet.places.push({ result, table: index, row })
      }
    }
  }
  return [...sheets.values()]
}

/** All sheets as one, for a format that has no sheets. A row is empty under the headings that its table lacks. */
export function joinedSheets(sheets: readonly TableSheet[]): FormTable {
  const headings = new Map<string, string>()
  for (const heading of sheets.flatMap(({ columns }) => columns))
    if (!headings.has(folded(heading))) headings.set(folded(heading), heading)
  return {
    columns: [...headings.values()],
    rows: sheets.flatMap(({ columns, rows }) => {
      const indexes = [...headings.keys()].map((key) => columns.findIndex((column) => folded(column) === key))
      return rows.map((row) => indexes.map((index) => row[index] ?? ''))
    }),
  }
}
