import type { Cell, Table } from '../../contract/forms.ts'
import { placeKey, type Places } from './places.ts'

type Row = Cell[]

const keyOf = (row: Row) => row.map(placeKey).join(' ')
const rowsOf = (tables: Table[]) => tables.flatMap(({ rows }) => rows)

export interface CarriedTables {
  tables: Table[]
  /** The cells of rows that the user added, and which are in `tables` again. */
  kept: Set<Cell>
  /** Those of added rows that fit no table. Their boxes are guesses, so they must not replace what lies there. */
  homeless: Set<Cell>
}

/**
 * Does to the `fresh` tables what the user did to the shape of the `found` ones to make the `corrected` ones: the rows
 * that were deleted and added, and the headings that were renamed.
 */
export function carryTableShapes(
  found: Table[],
  corrected: Table[],
  fresh: Table[],
  { sharePlace }: Places,
): CarriedTables {
  // Most cells must agree, since a tall cell may reach into the next row.
  const areSameRow = (a: Row, b: Row) =>
    2 * a.filter((cell) => b.some((other) => sharePlace(cell, other))).length > Math.min(a.length, b.length)
  const [foundKeys, correctedKeys] = [new Set(rowsOf(found).map(keyOf)), new Set(rowsOf(corrected).map(keyOf))]
  const deleted = rowsOf(found).filter((row) => !correctedKeys.has(keyOf(row)))
  const tables = fresh.map((table) => ({
    ...table,
    rows: table.rows.filter((row) => !deleted.some((gone) => areSameRow(gone, row))),
  }))
  const [kept, homeless] = [new Set<Cell>(), new Set<Cell>()]

  for (const table of corrected) {
    const keys = new Set(table.rows.map(keyOf))
    const original = found.find(({ rows }) => rows.some((row) => keys.has(keyOf(row))))
    const added = table.rows.filter((row) => !foundKeys.has(keyOf(row)))
    const isRenamed = table.columns.some((heading, column) => heading !== original?.columns[column])
    if (added.length === 0 && !isRenamed) continue
    if (!original) {
      // Every row of it is the user's own.
      tables.push(table)
      for (const cell of added.flat()) kept.add(cell)
      continue
    }

    const heirs = tables.filter(({ rows }) => rows.some((row) => original.rows.some((old) => areSameRow(old, row))))
    for (const heir of heirs) heir.columns = renamed(heir.columns, original.columns, table.columns)
    const heir = heirs.find(({ columns }) => columns.length === table.columns.length)
    const newlyFound = rowsOf(heirs).filter((row) => !original.rows.some((old) => areSameRow(old, row)))
    // Where the reader now sees the row itself, the user's values go into its cells like any others.
    for (const row of added.filter((row) => !newlyFound.some((other) => areSameRow(row, other)))) {
      if (heir) insert(row, table.rows, heir.rows, areSameRow)
      for (const cell of row) (heir ? kept : homeless).add(cell)
    }
  }
  return { tables: tables.filter(({ rows }) => rows.length > 0), kept, homeless }
}

function renamed(headings: string[], before: string[], after: string[]): string[] {
  return headings.map((heading, index) => {
    const column = headings.length === before.length ? index : before.indexOf(heading)
    return before[column] === after[column] ? heading : (after[column] ?? heading)
  })
}

/** After the nearest row that came before it. */
function insert(row: Row, from: Row[], into: Row[], areSameRow: (a: Row, b: Row) => boolean): void {
  const earlier = from.slice(0, from.indexOf(row))
  const indexOf = (old: Row) => (into.includes(old) ? into.indexOf(old) : into.findIndex((now) => areSameRow(old, now)))
  const previous = earlier.findLast((old) => indexOf(old) >= 0)
  into.splice(previous ? indexOf(previous) + 1 : 0, 0, row)
}
