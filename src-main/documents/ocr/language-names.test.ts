import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { testModels } from '../../../e2e/support/ocr-models.ts'
import { modelLanguages, offeredLanguages } from './language-names.ts'
import { alphabetOf } from './pp-ocr.ts'

/** Words of a language as Node's own data has them: its names for months and for other languages. */
function lettersOf(code) {
  const locale = { chi_sim: 'zh-Hans', chi_tra: 'zh-Hant', srp_latn: 'sr-Latn' }[code] ?? code
  const months = Array.from({ length: 12 }, (_, month) =>
    new Date(2026, month).toLocaleString(locale, { month: 'long' }),
  )
  const names = new Intl.DisplayNames(locale, { type: 'language' })
  const words = [...months, ...['de', 'en', 'es', 'fr', 'pt', 'ru'].map((other) => names.of(other))]
  // Unicode counts Breton's apostrophe as a letter.
  return words.join('').match(/(?!ʼ)\p{L}/gu)
}

test("a language counts as built in when the recogniser's alphabet has its letters", async () => {
  const alphabet = new Set(alphabetOf(readFileSync((await testModels()).recogniser)))
  const codes = [...new Set([...modelLanguages, ...offeredLanguages])]
  expect(codes.filter((code) => lettersOf(code).every((letter) => alphabet.has(letter)))).toEqual(modelLanguages)
})
