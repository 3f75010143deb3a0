import { firstFree } from '../../common/names.ts'
import { pageInFile, type Cell, type Field, type FormResult, type FormTable } from '../../contract/forms.ts'
import { kindSignsOf, kindsOf, OTHER_KIND } from './kinds.ts'
import { withFaultShown } from './rules.ts'

const SOURCE = 'Source file'
const PAGE = 'Page'
/** Excel opens 16,384 columns, and two are ours. */
const MAX_FIELD_COLUMNS = 16_382
/** Of a copy's fields, the share that most other copies must have too. */
const SHARED_FIELDS = 0.75

export function haveSameFields(results: readonly FormResult[]): boolean {
  const names = new Set(results[0]?.fields.map(({ name }) => name))
  return results.every(({ fields }) => fields.length === names.size && fields.every(({ name }) => names.has(name)))
}

/** A table that knows which field or cell each value is of. */
export interface SourcedTable extends FormTable {
  /** The columns as a person would name them. */
  labels: string[]
  items: (Field | Cell | undefined)[][]
}

/** Copies of one template stay a row each, even where one has a field more or less. */
function hasRowEach(results: readonly FormResult[]): boolean {
  const kind = results[0]?.kind
  const isOneKind = results.every((result) => result.template !== undefined && result.kind === kind)
  return (
    (haveSameFields(results) || (isOneKind && kind !== undefined)) &&
    (results[0]?.fields.length ?? 0) <= MAX_FIELD_COLUMNS
  )
}

/** A person also wants a row for each copy of a form that has no template, though a few of its fields differ. */
export const showsRowEach = (results: readonly FormResult[]) => hasRowEach(results) || areNearCopies(results)

function areNearCopies(results: readonly FormResult[]): boolean {
  const kinds = new Set(kindsOf(results.map(kindSignsOf)))
  if (kinds.size > 1 || kinds.has(OTHER_KIND)) return false
  const holders = tally(results.flatMap(({ fields }) => fields.map(({ name }) => name)))
  const isShared = ({ name }: Field) => (holders.get(name) ?? 0) > results.length / 2
  return (
    holders.size <= MAX_FIELD_COLUMNS &&
    results.every(({ fields }) => fields.filter(isShared).length >= SHARED_FIELDS * fields.length) &&
    repeatLabelsAlike(results)
  )
}

/** Repeated labels are numbered in order. Where one of two addresses is missing, the other could take its column. */
function repeatLabelsAlike(results: readonly FormResult[]): boolean {
  const known = new Map<string, number>()
  return results.every(({ fields }) =>
    [...tally(fields.filter(({ label }) => label).map(({ name }) => name.replace(/_\d+$/, '')))].every(
      ([name, count]) => {
        if (!known.has(name)) known.set(name, count)
        return known.get(name) === count
      },
    ),
  )
}

function tally(names: string[]): Map<string, number> {
  const counts = new Map<string, number>()
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1)
  return counts
}

/** A row a document where they share their fields, and otherwise a row a field. */
export const tableOf = (results: readonly FormResult[], rowEach = hasRowEach(results)) =>
  rowEach ? byDocument(results) : byField(results)

/** Its label, unless it has been given a name of other words, as in a template's JSON. */
export function headingOf(name: string, label: string): string {
  const title = name.replaceAll('_', ' ')
  const printed = folded(label).replace(/['’]/g, '')
  return label &&
    folded(title.replace(/ \d+$/, ''))
      .split(' ')
      .every((word) => printed.includes(word))
    ? label
    : title
}

function byDocument(results: readonly FormResult[]): SourcedTable {
  const labels = new Map<string, string>()
  for (const { fields } of results)
    for (const { name, label } of fields) if (!labels.has(name)) labels.set(name, headingOf(name, label))
  const names = [...labels.keys()]
  const isModels = ({ read_by }: Field) => read_by === 'model'
  const before = [SOURCE, ...(results.some((result) => pageInFile(result, 1) > 1) ? [PAGE] : [])]
  const after = results.some(({ fields }) => fields.some(isModels)) ? ['Read by a model'] : []
  const items = results.map(({ fields }) => {
    const byName = new Map(fields.map((field) => [field.name, field]))
    return names.map((name) => byName.get(name))
  })
  return {
    columns: [...before, ...names, ...after],
    labels: distinct([...before, ...labels.values(), ...after]),
    rows: results.map((result, row) => [
      ...[result.source, String(pageInFile(result, 1))].slice(0, before.length),
      ...(items[row] ?? []).map((field) => field?.value ?? ''),
      ...after.map(() =>
        result.fields
          .filter(isModels)
          .map(({ name }) => name)
          .join(', '),
      ),
    ]),
    items: items.map((row) => [...before.map(() => undefined), ...row]),
  }
}

function byField(results: readonly FormResult[]): SourcedTable {
  const columns = [SOURCE, PAGE, 'Name', 'Label', 'Type', 'Value', 'Confidence', 'Read by']
  return {
    columns,
    labels: columns,
    rows: results.flatMap((result) =>
      result.fields
        .map(withFaultShown)
        .map(({ page, name, label, expected_data_type, value, confidence, read_by = 'reader' }) => [
          result.source,
          String(pageInFile(result, page)),
          name,
          label,
          expected_data_type,
          value,
          // Whole, since many locales take a decimal point for part of a date.
          String(Math.floor(confidence)),
          read_by,
        ]),
    ),
    items: results.flatMap(({ fields }) =>
      fields.map((field) => columns.map((column) => (column === 'Value' ? field : undefined))),
    ),
  }
}

/** Rows of the tables that were found in documents, under the headings that they share. */
export interface TableSheet extends SourcedTable {
  name: string
  /** For each row, the indexes of its result, its table and its row there. */
  places: { result: number; table: number; row: number }[]
}

/** How many columns of a `TableSheet` come before the headings. */
export const COLUMNS_BEFORE_HEADINGS = 2

/** A heading that is repeated is numbered. */
function distinct(headings: string[]): string[] {
  const taken = new Set<string>()
  return headings.map((wanted) => {
    const heading = firstFree(wanted, (name) => taken.has(folded(name)), ' ')
    taken.add(folded(heading))
    return heading
  })
}

const folded = (heading: string) => heading.toLowerCase().replace(/\s+/g, ' ')

/** Tables with the same headings share a sheet. */
export function tableSheetsOf(results: readonly FormResult[]): TableSheet[] {
  const sheets = new Map<string, TableSheet>()
  for (const [result, form] of results.entries()) {
    for (const [index, table] of (form.tables ?? []).entries()) {
      const headings = table.columns.map((column, place) => column.trim() || `Column ${place + 1}`)
      const columns = distinct([SOURCE, PAGE, ...headings])
      const key = JSON.stringify(columns.map(folded))
      const name = `Table ${sheets.size + 1}`
      const sheet = sheets.get(key) ?? { name, columns, labels: columns, rows: [], items: [], places: [] }
      sheets.set(key, sheet)
      for (const [row, cells] of table.rows.entries()) {
        const values = headings.map((_, column) => cells[column]?.value ?? '')
        sheet.rows.push([form.source, String(pageInFile(form, cells[0]?.page ?? table.page)), ...values])
        sheet.items.push([undefined, undefined, ...cells])
        sheet.places.push({ result, table: index, row })
      }
    }
  }
  return [...sheets.values()]
}

/** All sheets as one. A row is empty under the headings that its table lacks. */
export function joinedSheets(sheets: readonly TableSheet[]): SourcedTable {
  const headings = new Map<string, string>()
  for (const heading of sheets.flatMap(({ columns }) => columns))
    if (!headings.has(folded(heading))) headings.set(folded(heading), heading)
  const spread = <Value>(part: (sheet: TableSheet) => Value[][]) =>
    sheets.flatMap((sheet) => {
      const own = sheet.columns.map(folded)
      const indexes = [...headings.keys()].map((key) => own.indexOf(key))
      return part(sheet).map((row) => indexes.map((index) => row[index]))
    })
  const columns = [...headings.values()]
  const rows = spread(({ rows }) => rows).map((row) => row.map((value) => value ?? ''))
  return { columns, labels: columns, rows, items: spread(({ items }) => items) }
}
