import { expect, test } from 'vitest'
import { layoutsOf, WORDING_LENGTH } from './kinds.ts'

/** It is `own` but for these ranges, in hundredths, which are the same in every wording that has them. */
const wording = (own, ...ranges) =>
  Array.from({ length: WORDING_LENGTH }, (_, index) =>
    ranges.some(([from, to]) => index >= (from * WORDING_LENGTH) / 100 && index < (to * WORDING_LENGTH) / 100)
      ? '='
      : own,
  ).join('')

test('copies that just miss each other are one layout in any order, once a third is like both', () => {
  const [a, b, c] = [wording('a', [0, 24]), wording('b', [10, 34]), wording('c', [0, 34])]
  expect(layoutsOf([a, b])).toEqual([0, 1])
  for (const order of [
    [a, b, c],
    [a, c, b],
    [c, b, a],
  ])
    expect(layoutsOf(order)).toEqual([0, 0, 0])
  expect(layoutsOf([a, undefined, b, wording('d'), c])).toEqual([0, 1, 0, 2, 0])
})

test('a page that holds two unrelated forms does not join them', () => {
  const [a, b] = layoutsOf([wording('a', [0, 40]), wording('b', [50, 90]), wording('c', [0, 90])])
  expect([a, b]).toEqual([0, 1])
})

test('a copy that is a little like a related form stays with its own', () => {
  const [a, b, copy] = [wording('a', [0, 24]), wording('b', [10, 90]), wording('c', [5, 90])]
  expect(layoutsOf([a, b, copy])).toEqual([0, 1, 1])
})
