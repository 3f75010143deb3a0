import type { Cell as SheetCell } from 'write-excel-file/node'
import { counted } from '../../common/words.ts'
import { isDoubtful, pageInFile, type Cell, type Field, type FormResult, type LeftOut } from '../../contract/forms.ts'
import { dateCell, freeSheetName, sheetWith, textCell, workbookOf } from '../../documents/office/new-workbook.ts'
import { isQuantity } from '../common/data-types.ts'
import { cellsOf } from '../common/form-checks.ts'
import {
  haveSameFields,
  joinedSheets,
  showsRowEach,
  tableOf,
  tableSheetsOf,
  type SourcedTable,
} from '../common/form-table.ts'
import { contentKeyOf, kindSignsOf, kindsOf, OTHER_KIND, twinFinder } from '../common/kinds.ts'
import { withColumnDates } from '../common/normalize.ts'

const UNCHECKED = '#FFE699'
/** Excel keeps 15 digits. */
const NUMBER = /^-?\d{1,12}(?:\.(\d{1,3}))?$/
/** Columns of ours, which Excel would mark as numbers stored as text. */
const OWN_NUMBERS = new Set(['Page', 'Confidence'])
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

  const taken = new Set(others.map(([name]) => name.toLowerCase()))
  const kinds = byKind(results.filter(({ fields }) => fields.length > 0))
  const sheets = kinds.map(([kind, some]) =>
    sheetOf(freeSheetName(kind, 'Forms', taken), tableOf(some, showsRowEach(some))),
  )
  const all = [...sheets, ...others.map(([name, table]) => sheetOf(name, table))]
  return workbookOf(all.length > 0 ? all : [sheetOf('Forms', tableOf(results))])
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

function sheetOf(name: string, { labels, rows, items }: SourcedTable) {
  const quantities = labels.map(isQuantity)
  const body = rows.map((row, index) =>
    row.map((value, column): SheetCell => {
      const item = items[index]?.[column]
      const cell = typedCell(value, item, Boolean(item ? quantities[column] : OWN_NUMBERS.has(labels[column] ?? '')))
      return item && isDoubtful(item) ? { ...cell, backgroundColor: UNCHECKED } : cell
    }),
  )
  return sheetWith(name, labels, rows, body)
}

function typedCell(value: string | boolean, { normalized = '' }: Partial<Field | Cell> = {}, isCount: boolean) {
  if (typeof value === 'boolean') return { value, type: Boolean }
  const date = dateCell(normalized)
  if (date) return date
  const [amount, decimals = ''] = NUMBER.exec(normalized) ?? []
  if (amount)
    return { value: Number(amount), type: Number, format: `#,##0.${'0'.repeat(Math.max(2, decimals.length))}` }
  return isCount && COUNT.test(value) ? { value: Number(value.replace(',', '.')), type: Number } : textCell(value)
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
