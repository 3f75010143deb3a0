import writeExcelFile, { type Cell as SheetCell } from 'write-excel-file/node'
import { firstFree } from '../../common/names.ts'
import { counted } from '../../common/words.ts'
import { isDoubtful, pageInFile, type Cell, type Field, type FormResult, type LeftOut } from '../../contract/forms.ts'
import { isQuantity } from '../common/data-types.ts'
import { cellsOf } from '../common/form-checks.ts'
import { haveSameFields, joinedSheets, tableOf, tableSheetsOf, type SourcedTable } from '../common/form-table.ts'
import { contentKeyOf, kindSignsOf, kindsOf, OTHER_KIND, twinFinder } from '../common/kinds.ts'
import { withColumnDates } from '../common/normalize.ts'

/** Excel calls a file with a longer cell or a longer name of a sheet damaged. */
const [MAX_CELL_LENGTH, MAX_NAME_LENGTH] = [32_767, 31]
const WIDTH = { least: 8, most: 50 }
const UNCHECKED = '#FFE699'
/** Excel keeps 15 digits, and has no dates before March 1900 that other programs agree on. */
const [NUMBER, DATE] = [/^-?\d{1,12}(?:\.(\d{1,3}))?$/, /^(?!1[0-8]|1900)\d{4}-\d\d-\d\d$/]
const COUNT = /^(0|[1-9]\d{0,11})([.,]\d\d?)?$/

/** A sheet for each kind of document, one for line items, and one of notes when there is anything to say. */
export function xlsxOf(given: readonly FormResult[], leftOut: readonly LeftOut[]): Promise<Uint8Array> {
  const results = withColumnDates(given)
  const lists = tableSheetsOf(results)
  const notes = notesOn(results, leftOut)
  const columns = ['Source file', 'Page', 'Note']
  const others: [string, SourcedTable][] = []
  if (lists.length > 0) others.push(['Line items', joinedSheets(lists)])
  if (notes.length > 0) others.push(['Notes', { columns, labels: columns, rows: notes, items: [] }])

  const taken = new Set(['history', ...others.map(([name]) => name.toLowerCase())])
  const kinds = byKind(results.filter(({ fields }) => fields.length > 0))
  const sheets = kinds.map(([kind, some]) => sheetOf(freeName(kind, taken), tableOf(some)))
  const all = [...sheets, ...others.map(([name, table]) => sheetOf(name, table))]
  return writeExcelFile(all.length > 0 ? all : [sheetOf('Forms', tableOf(results))]).toBuffer()
}

function byKind(results: FormResult[]): [string, FormResult[]][] {
  if (results.length === 0) return []
  if (haveSameFields(results)) return [[(results[0]?.template && results[0].kind) || 'Forms', results]]
  const kinds = kindsOf(results.map(kindSignsOf))
  const groups = new Map<string, FormResult[]>()
  for (const [index, result] of results.entries()) {
    const kind = kinds[index] ?? OTHER_KIND
    if (groups.get(kind)?.push(result) === undefined) groups.set(kind, [result])
  }
  return [...groups].map(([kind, some]) => [groups.size === 1 && !some[0]?.template ? 'Forms' : kind, some])
}

function freeName(kind: string, taken: Set<string>): string {
  const stem =
    kind
      .replace(/[\\/?*[\]:'\p{Cc}]+/gu, ' ')
      .trim()
      .slice(0, MAX_NAME_LENGTH - 4)
      .replace(/\p{Cs}/u, '')
      .trim() || 'Forms'
  const name = firstFree(stem, (name) => taken.has(name.toLowerCase()), ' ')
  taken.add(name.toLowerCase())
  return name
}

function sheetOf(name: string, { labels, rows, items }: SourcedTable) {
  const heading = labels.map((label): SheetCell => ({ ...textCell(label), fontWeight: 'bold' }))
  const quantities = labels.map(isQuantity)
  const body = rows.map((row, index) =>
    row.map((value, column): SheetCell => {
      const item = items[index]?.[column]
      const cell = typedCell(value, item, Boolean(item && quantities[column]))
      return item && isDoubtful(item) ? { ...cell, backgroundColor: UNCHECKED } : cell
    }),
  )
  const widths = labels.map((label, index) => {
    const longest = rows.reduce((most, row) => Math.max(most, String(row[index]).length), label.length)
    return { width: Math.min(WIDTH.most, Math.max(WIDTH.least, longest + 4)) }
  })
  return { data: [heading, ...body], sheet: name, columns: widths, stickyRowsCount: 1 }
}

function typedCell(value: string | boolean, { normalized = '' }: Partial<Field | Cell> = {}, isCount: boolean) {
  if (typeof value === 'boolean') return { value, type: Boolean }
  if (DATE.test(normalized)) return { value: new Date(normalized), type: Date, format: 'yyyy-mm-dd' }
  const [amount, decimals = ''] = NUMBER.exec(normalized) ?? []
  if (amount)
    return { value: Number(amount), type: Number, format: `#,##0.${'0'.repeat(Math.max(2, decimals.length))}` }
  return isCount && COUNT.test(value) ? { value: Number(value.replace(',', '.')), type: Number } : textCell(value)
}

/** The Text format keeps it text even after someone edits the cell. */
function textCell(text: string) {
  return { value: text.slice(0, MAX_CELL_LENGTH), type: String, format: '@' }
}

function notesOn(results: readonly FormResult[], leftOut: readonly LeftOut[]): string[][] {
  const unchecked = results.flatMap((result) => [...result.fields, ...cellsOf(result)]).filter(isDoubtful).length
  const twinOf = twinFinder<FormResult>()
  return [
    ...(unchecked > 0
      ? [['', '', `Yellow marks what is doubtful and unchecked: ${counted(unchecked, 'value')}.`]]
      : []),
    ...leftOut.map(({ source, reason }) => [source, '', `Left out. ${reason}`]),
    ...results.flatMap((result) => {
      const { source, fields, tables, unclaimed = [], warnings = [], blank_pages = [] } = result
      const note = (page: number, text: string) => [source, String(pageInFile(result, page)), text]
      const twin = twinOf(contentKeyOf(result), result)
      // A sum would pass over these without a word.
      const untyped = fields.filter(
        ({ expected_data_type: type, value, normalized }) =>
          (type === 'date' || type === 'currency') && value && !normalized,
      )
      return [
        ...(fields.length === 0 && !tables ? [note(1, 'No field or table was found.')] : []),
        ...(twin ? [note(1, `It has the same values as ${twin.source}, page ${pageInFile(twin, 1)}.`)] : []),
        ...warnings.map((warning) => note(1, warning)),
        ...fields.flatMap(({ page, label, name, fault }) => (fault ? [note(page, `${label || name}: ${fault}`)] : [])),
        ...untyped.map(({ page, label, name, value }) =>
          note(page, `${label || name} stays text, since "${value}" has no single meaning.`),
        ),
        ...unclaimed.map(({ page, text }) => note(page, `Writing that no field took: ${text || 'a mark'}`)),
        ...blank_pages.map((page) => [source, String(page), 'The page is blank.']),
      ]
    }),
  ]
}
