import fc from 'fast-check'
import { expect, test } from 'vitest'
import { linesOf } from '../../../e2e/support/text-lines.ts'
import { cuesIn, wordingOf } from './cues.ts'
import { doubtfulStarts, splitPile } from './split.ts'

const wordsOf = (layout: string) => [...'abcdefghijklmnopqrst'].map((letter) => `${layout}word${letter}`).join(' ')

/** `_` is blank, `T0.1` a template's page, `A` a layout with a title, `a` one without, `:2/3` a page number and `#7` a reference. */
function pageOf(code: string) {
  const [, layout, template, page, number, of, reference] =
    /^(?:([a-z_])|T(\d)\.(\d))(?::(\d)(?:\/(\d))?)?(?:#(\d))?$/i.exec(code)
  return {
    isBlank: layout === '_',
    hasAnswers: layout !== '_' && layout !== 'x',
    hasTitle: /[A-Z]/.test(layout ?? ''),
    shape: 0.77,
    wording: layout && wordingOf(linesOf(wordsOf(layout.toLowerCase()))),
    match: template && { template: Number(template), page: Number(page) },
    number: number && { page: Number(number), of: of && Number(of) },
    reference,
  }
}

test.each([
  ['a repeated first page', 'A | A | A'],
  ['a repeated pair of pages', 'A b | A b'],
  ['a repeated pair with titles', 'A B | A B'],
  ['a shuffled pile', 'A | B | C | A | C | B'],
  ['one long document', 'A b C d'],
  ['pages that are alike but numbered', 'A:1/3 A:2/3 A:3/3 | A:1/1'],
  ['a first page with no number', 'A b:2 c:3 | D'],
  ['a page number that was missed', 'A:1 b:2 C d:4'],
  ['invoices by their numbers', 'A#1 A#1 | A#2 b | C#3'],
  ['templates', 'T0.0 T0.1 | T1.0 | T0.0 | T0.0 T0.1'],
  ["a template's only copy, out of order", 'T0.1 T0.0'],
  ['a cover with nothing filled in', 'x T0.0'],
  ['only blank pages', '_ _'],
])('it splits %s', (_, documents) => {
  const codes = documents.replaceAll('| ', '').split(' ')
  const found = splitPile(codes.map(pageOf)).map(([first, last]) => codes.slice(first, last + 1).join(' '))
  expect(found.join(' | ')).toBe(documents)
})

test.each([
  ['A _ B c D', [2, 4]],
  ['A:1 B:2', []],
  ['a B', []],
])('in the one document "%s", another may begin at %j', (codes, starts) => {
  expect(doubtfulStarts(codes.split(' ').map(pageOf))).toEqual(starts)
})

test('blank backs lie between documents, or inside one', () => {
  expect(splitPile('_ A _ b _ A _ b _'.split(' ').map(pageOf))).toEqual([
    [1, 3],
    [5, 7],
  ])
})

test('every page that is not blank is in exactly one document', () => {
  const codes = ['_', 'A', 'a', 'B', 'x', 'c:2', 'D:1/2', 'E#1', 'E#2', 'T0.0', 'T0.1', 'T1.0']
  const pages = new Map(codes.map((code) => [code, pageOf(code)]))
  const property = fc.property(fc.array(fc.constantFrom(...codes), { minLength: 1, maxLength: 14 }), (pile) => {
    const ranges = splitPile(pile.map((code) => pages.get(code)))
    for (const [index, code] of pile.entries()) {
      const holders = ranges.filter(([first, last]) => index >= first && index <= last).length
      expect(code === '_' ? [0, 1] : [1]).toContain(holders)
    }
  })
  fc.assert(property, { seed: 15, numRuns: 200 })
})

test.each([
  ['Page 2 of 3', { page: 2, of: 3 }],
  ['Seite 1 von 2', { page: 1, of: 2 }],
  ['Pág. 3', { page: 3 }],
  ['2/4', { page: 2, of: 4 }],
  ['See page 2', undefined],
  ['12/2026', undefined],
])('"%s" in a margin gives its page number', (text, number) => {
  expect(cuesIn(linesOf(text), 2200).number).toEqual(number)
})
