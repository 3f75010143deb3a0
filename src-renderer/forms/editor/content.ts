import { cellsOf } from '../../../src-main/forms/common/form-checks.ts'
import type { Cell, Field, FormResult, Table, Unclaimed } from '../../../src-main/contract/forms.ts'
import type { Edit, Splice } from '../../../src-main/contract/ipc/forms.ts'
import { withNormalized } from '../../../src-main/forms/common/normalize.ts'

/** `key` stays the same through every edit. It is not stored. */
type Keyed<Part> = Part & { key: number }
export type Row = Keyed<Field>
export type Writing = Keyed<Unclaimed>
/** A line of the list beside the page. */
export type Item = Row | Writing
export type GridCell = Keyed<Cell>
export type Column = Keyed<{ heading: string }>
export type Grid = Keyed<{ page: number; columns: Column[]; rows: GridCell[][] }>

/** All of a result that can be edited. */
export interface Content {
  rows: Row[]
  tables: Grid[]
  unclaimed: Writing[]
}

let lastKey = 0

export const keyed = <Part extends object>(part: Part): Keyed<Part> => ({ ...part, key: ++lastKey })
const unkeyed = <Part extends { key: number }>({ key, ...part }: Part) => part

export const isField = (item: Item): item is Row => 'name' in item

export function contentOf({ fields, tables = [], unclaimed = [] }: FormResult): Content {
  const gridOf = ({ page, columns, rows }: Table) =>
    keyed({ page, columns: columns.map((heading) => keyed({ heading })), rows: rows.map((row) => row.map(keyed)) })
  return { rows: fields.map(keyed), tables: tables.map(gridOf), unclaimed: unclaimed.map(keyed) }
}

function tableOf({ page, columns, rows }: Grid): Table {
  return { page, columns: columns.map(({ heading }) => heading), rows: rows.map((row) => row.map(unkeyed)) }
}

/** The page, and the key of the table, in which something is. Nothing when it is not there. */
export function locate(
  { rows, unclaimed, tables }: Content,
  key?: number,
): { page: number; table?: number } | undefined {
  const isIt = (part: { key: number }) => part.key === key
  const item = rows.find(isIt) ?? unclaimed.find(isIt)
  if (item) return { page: item.page }
  for (const table of tables) {
    const page = table.columns.some(isIt) ? table.page : table.rows.flat().find(isIt)?.page
    if (page !== undefined) return { page, table: table.key }
  }
  return undefined
}

/** By key. */
export type NormalizedValues = Map<number, string | undefined>

/** Each `normalized`, as the main process works it out when it stores these values. */
export function normalizedIn(
  { rows, tables }: Pick<Content, 'rows' | 'tables'>,
  habits?: FormResult['habits'],
): NormalizedValues {
  const result = withNormalized({
    version: 0,
    source: '',
    pages: [],
    habits,
    fields: rows,
    tables: tables.map(tableOf),
  })
  const values = [...result.fields, ...cellsOf(result)].map(({ normalized }) => normalized)
  const parts = [...rows, ...tables.flatMap((table) => table.rows.flat())]
  return new Map(parts.map(({ key }, index) => [key, values[index]]))
}

/** What turns `before` into `after`. Without `before`, it replaces everything. */
export function editBetween(before: Content | undefined, after: Content): Omit<Edit, 'revision'> {
  return {
    fields: spliceOf(before?.rows, after.rows, unkeyed),
    tables: spliceOf(before?.tables, after.tables, tableOf),
    unclaimed: spliceOf(before?.unclaimed, after.unclaimed, unkeyed),
  }
}

function spliceOf<Part, Stored>(before: Part[] = [], after: Part[], store: (part: Part) => Stored): Splice<Stored> {
  const keepFirst = sharedStart(after, before)
  const keepLast = sharedStart(after.slice(keepFirst).reverse(), before.slice(keepFirst).reverse())
  return { keepFirst, keepLast, items: after.slice(keepFirst, after.length - keepLast).map(store) }
}

function sharedStart<Part>(a: Part[], b: Part[]): number {
  const index = a.findIndex((part, place) => part !== b[place])
  return index < 0 ? a.length : index
}

/** A one-line box would drop real ones. */
const LINE_BREAK = '↵'
export const onOneLine = (value: string) => value.replace(/\r\n?|\n/g, LINE_BREAK)
export const withLineBreaks = (typed: string) => typed.replaceAll(LINE_BREAK, '\n')
