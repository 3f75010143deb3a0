import fc from 'fast-check'
import { expect, test } from 'vitest'
import { inPieces } from '../../e2e/support/pieces.ts'
import { Redactor } from './redactor.ts'

test('masks a secret as it is and as JSON spells it, and leaves a short value alone', () => {
  const redactor = new Redactor(['a"b.c*d\n', 'true'])
  expect(redactor.text(`a"b.c*d, ${JSON.stringify('a"b.c*d')}, a"bxc*d, true`)).toBe(
    '[secret], "[secret]", a"bxc*d, true',
  )
})

test('a stream gives the same text wherever it is cut', () => {
  const word = (minLength: number, maxLength: number) =>
    fc.string({ unit: fc.constantFrom('a', 'b'), minLength, maxLength })
  fc.assert(
    fc.property(fc.array(word(6, 9), { maxLength: 3 }), word(0, 80), fc.array(fc.nat(80)), (secrets, text, cuts) => {
      const redactor = new Redactor(secrets)
      const stream = redactor.stream()
      const shown = inPieces(text, cuts).map(stream.push).join('') + stream.end()
      expect(shown).toBe(redactor.text(text))
      for (const secret of secrets) expect(shown).not.toContain(secret)
    }),
    { seed: 1, numRuns: 1000 },
  )
})
