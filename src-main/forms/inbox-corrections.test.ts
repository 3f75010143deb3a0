import { expect, test } from 'vitest'
import { fieldOf, resultOf } from '../../e2e/support/form-results.ts'
import { carryCorrections } from './inbox-corrections.ts'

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
