import { describe, expect, test } from 'vitest'
import { fieldOf, resultOf, tableWith } from '../../../e2e/support/form-results.ts'
import { carryCorrections } from './corrections.ts'

const at = (y: number, rest = {}) => ({ box: { x: 0.1, y, width: 0.3, height: 0.02 }, ...rest })
const formOf = (...fields) => ({ ...resultOf('form.pdf'), fields })
const typed = { read_by: 'user', confidence: 100 }

test('a correction follows its place on the page, and not its name', () => {
  const result = formOf(fieldOf('Name', 'typed', at(0.1, typed)), fieldOf('City', 'old', at(0.2)))

  const carried = carryCorrections(
    { result, leftOver: [] },
    formOf(fieldOf('Buyer', 'read', at(0.103)), fieldOf('Name', 'new', at(0.2))),
  )

  expect(carried.result.fields).toEqual([fieldOf('Buyer', 'typed', at(0.103, typed)), fieldOf('Name', 'new', at(0.2))])
  expect(carried.leftOver).toEqual([])
})

test('one with no field of its kind on its page is kept until a reading has one', () => {
  const correction = fieldOf('Note', 'typed', at(0.1, typed))
  const unfit = formOf(fieldOf('Note', false, at(0.1)), fieldOf('Other', '', at(0.1, { page: 2 })))

  const second = carryCorrections({ result: formOf(correction), leftOver: [] }, unfit)
  const third = carryCorrections(second, formOf(fieldOf('Note', '', at(0.1))))

  expect(second).toEqual({ result: unfit, leftOver: [correction] })
  expect(third).toEqual({ result: formOf(correction), leftOver: [] })
})

test("where fields have become one, a user's value beats a model's, and none of the user's is lost", () => {
  const given = [
    fieldOf('A', 'model', at(0.1, { read_by: 'model' })),
    fieldOf('B', 'first', at(0.1, typed)),
    fieldOf('C', 'second', at(0.1, typed)),
  ]

  const { result, leftOver } = carryCorrections(
    { result: formOf(...given), leftOver: [] },
    formOf(fieldOf('All', '', at(0.1))),
  )

  expect([...result.fields, ...leftOver].map(({ value }) => value)).toEqual(['first', 'second'])
})

test('a carried value does not keep the normalized form of the one that it replaces', () => {
  const date = (value, rest) => fieldOf('Date', value, { expected_data_type: 'date', ...rest })
  const from = { result: formOf(date('15 March 2026', typed)), leftOver: [] }
  const { result } = carryCorrections(from, formOf(date('14 March 2026', { normalized: '2026-03-14' })))
  expect(result.fields[0].normalized).toBe('2026-03-15')
})

/** The reading after the user has changed `read`, and the form has been read again as `fresh`. */
function readAgain(read, change, fresh = read) {
  const first = carryCorrections(undefined, read)
  const result = structuredClone(first.result)
  change(result)
  return carryCorrections({ ...first, result }, fresh)
}

describe('a table', () => {
  const items = [
    ['Bolts', '2'],
    ['Nuts', '3'],
    ['Subtotal', '5'],
  ]
  const invoice = (columns = ['Itern', 'Qty'], rows = items, top = 0.4) => ({
    ...formOf(),
    tables: [tableWith(columns, rows, top)],
  })
  const shown = ({ result }) =>
    result.tables.flatMap(({ columns, rows }) =>
      [columns, ...rows.map((row) => row.map(({ value }) => value))].map(String),
    )
  const missedRow = tableWith([], [['Glue', '1']], 0.42).rows[0].map((cell) => ({ ...cell, ...typed }))
  function correct({ tables: [table] }) {
    table.columns[0] = 'Item'
    Object.assign(table.rows[1][1], typed, { value: '30' })
    table.rows.pop()
    table.rows.splice(1, 0, missedRow)
  }

  test('keeps its corrected cells, renamed headings, and added and deleted rows, reading after reading', () => {
    const fresh = invoice(['Itern', 'Quantity'], items.with(0, ['Bolts M6', '2']), 0.401)
    const second = readAgain(invoice(), correct, fresh)
    const expected = ['Item,Quantity', 'Bolts M6,2', 'Glue,1', 'Nuts,30']
    expect([shown(second), second.leftOver]).toEqual([expected, []])
    expect(shown(carryCorrections(second, fresh))).toEqual(expected)
  })

  test('does not get an added row twice when the reader now finds it', () => {
    const fresh = invoice()
    fresh.tables[0].rows.splice(1, 0, tableWith([], [['G1ue', '1']], 0.421).rows[0])
    expect(shown(readAgain(invoice(), correct, fresh))).toEqual(['Item,Qty', 'Bolts,2', 'Glue,1', 'Nuts,30'])
  })

  test("that is no longer found gives the user's values to fields there, or has them set aside until it is", () => {
    const { box } = invoice().tables[0].rows[1][1]
    const second = readAgain(invoice(), correct, formOf(fieldOf('Nuts', '3', { box })))
    expect(second.result.fields).toMatchObject([{ name: 'Nuts', value: '30' }])
    expect(second.leftOver.map(({ label, value }) => `${label}: ${value}`)).toEqual([
      'Item, row 2: Glue',
      'Qty, row 2: 1',
    ])
    expect(shown(carryCorrections(second, invoice()))).toContain('Nuts,30')
  })
})

describe('writing that no field took', () => {
  const [note, smudge] = [0.5, 0.7].map((y) => ({ text: 'Urgent', page: 1, ...at(y) }))
  const read = { ...formOf(fieldOf('Note', '', at(0.1))), unclaimed: [note, smudge] }
  const decide = (rest) => (result) => {
    result.unclaimed = []
    result.fields.push(fieldOf('Note', 'Urgent!', at(0.5, rest)))
  }

  test('stays dismissed, and stays a field once that is accepted', () => {
    const { result, leftOver } = readAgain(read, decide(typed))
    expect(result).toEqual(formOf(read.fields[0], fieldOf('Note_2', 'Urgent!', at(0.5, { ...typed, label: 'Note' }))))
    expect(leftOver).toEqual([])
  })

  test('comes back when its field was never accepted, or a template has no room for it', () => {
    expect(readAgain(read, decide({ confidence: 0 })).result.unclaimed).toEqual([note])
    expect(readAgain(read, decide(typed), { ...read, template: 'blank.pdf' })).toMatchObject({
      result: { fields: read.fields, unclaimed: [note] },
      leftOver: [{ value: 'Urgent!' }],
    })
  })
})
