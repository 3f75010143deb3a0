import { claimFieldName } from '../../common/names.ts'
import { cellsOf } from '../common/form-checks.ts'
import type { Cell, Field, FormResult, Table, Unclaimed } from '../../contract/forms.ts'
import type { Reading } from '../../contract/ipc/forms.ts'
import { best } from '../../documents/geometry.ts'
import { withLists } from './edit.ts'
import { placeKey, placesOn, type Places } from './places.ts'
import { carryTableShapes } from './tables.ts'

/** Puts what the user or a model gave into a new reading. It goes by place, since names may have changed. */
export function carryCorrections(from: Reading | undefined, result: FormResult): Omit<Reading, 'template'> {
  const found = (result.tables ?? result.unclaimed) && { found: { tables: result.tables, unclaimed: result.unclaimed } }
  if (!from) return { result, leftOver: [], ...found }

  const places = placesOn(result.pages)
  const { sharePlace } = places
  const corrected = from.result.tables ?? []
  const { tables, kept, homeless } = carryTableShapes(
    (from.found ?? from.result).tables ?? [],
    corrected,
    result.tables ?? [],
    places,
  )
  const given = [
    ...from.result.fields,
    ...cellsAsFields(corrected, (cell) => !kept.has(cell) && !homeless.has(cell)),
    ...from.leftOver,
  ].filter(({ read_by }) => read_by)
  const targets = [...result.fields, ...cellsOf({ tables }).filter((cell) => !kept.has(cell))]
  const { placed, unplaced } = place(given, targets, places)
  const carried = <Item extends Field | Cell>(item: Item): Item => ({ ...item, ...placed.get(item) })

  const dismissed = dismissedIn(from, places)
  const unclaimed = (result.unclaimed ?? []).filter((writing) => !dismissed.some((gone) => sharePlace(gone, writing)))
  // A field that was made of such writing is made again, unless the fields must be exactly a template's.
  const remade = result.template ? [] : unplaced.filter((field) => unclaimed.some((it) => sharePlace(it, field)))
  const names = new Set(result.fields.map(({ name }) => name.toLowerCase()))
  return {
    result: withLists(result, {
      fields: [
        ...result.fields.map(carried),
        ...remade.map((field) => ({ ...field, name: claimFieldName(field.name, names) })),
      ],
      tables: tables.map((table) => ({ ...table, rows: table.rows.map((row) => row.map(carried)) })),
      unclaimed: unclaimed.filter((writing) => !remade.some((field) => sharePlace(field, writing))),
    }),
    leftOver: [
      ...unplaced.filter((field) => !remade.includes(field)),
      ...cellsAsFields(corrected, (cell) => homeless.has(cell) && cell.value !== ''),
    ],
    ...found,
  }
}

/** Gives each target one value at most, and the user's before a model's. `unplaced` are the user's that found none. */
function place(given: Field[], targets: (Field | Cell)[], { overlap, sharePlace }: Places) {
  const placed = new Map<Field | Cell, Pick<Field, 'value' | 'confidence' | 'read_by'>>()
  const unplaced: Field[] = []
  for (const correction of given.toSorted((a, b) => Number(b.read_by === 'user') - Number(a.read_by === 'user'))) {
    const { name, value, confidence, read_by } = correction
    const free = targets.filter(
      (it) => !placed.has(it) && typeof it.value === typeof value && sharePlace(it, correction),
    )
    const target = best(free, (it) => -overlap(it, correction) - Number('name' in it && it.name === name))
    if (target) placed.set(target, { value, confidence, read_by })
    else if (read_by === 'user') unplaced.push(correction)
  }
  return { placed, unplaced }
}

/** Named by heading and row, which is how one that is set aside is listed. */
function cellsAsFields(tables: Table[], isWanted: (cell: Cell) => boolean): Field[] {
  return tables.flatMap(({ columns, rows }) =>
    rows.flatMap((cells, row) =>
      cells.flatMap((cell, column): Field[] => {
        if (!isWanted(cell)) return []
        const label = `${columns[column] || `Column ${column + 1}`}, row ${row + 1}`
        return [
          { ...cell, name: label.replace(/\s+/g, '_'), label, expected_data_type: 'string', expected_length: null },
        ]
      }),
    ),
  )
}

/** Writing that has gone from the result without becoming a field. */
function dismissedIn({ result, found, leftOver }: Reading, { sharePlace }: Places): Unclaimed[] {
  const left = new Set(result.unclaimed?.map(placeKey))
  const fields = [...result.fields, ...leftOver]
  return (found?.unclaimed ?? []).filter(
    (writing) => !left.has(placeKey(writing)) && !fields.some((field) => sharePlace(field, writing)),
  )
}
