import { generateKeyPairSync } from 'node:crypto'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { inPieces } from '../../e2e/support/pieces.ts'
import { Redactor } from './redactor.ts'
import { findTokens } from './token-rules.ts'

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

test('tokens and private keys are masked in a long output, wherever it is cut', () => {
  const token = ['ghp', 'a1B2c3'.repeat(6)].join('_')
  const aws = 'Ab1/'.repeat(10)
  const key = generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ type: 'pkcs8', format: 'pem' })
  const lines = `a ${token} b\naws_secret_access_key = ${aws}\n${key}https://anna:s3cr3tw0rd@db.test/x\n`
  const masked = new Redactor([], findTokens).text(lines)
  expect(masked.replace(/-----.*\n/g, '')).toBe(
    'a [secret] b\naws_secret_access_key = [secret]\n[secret]\n[secret]\n[secret]\nhttps://anna:[secret]@db.test/x\n',
  )
  fc.assert(
    fc.property(fc.array(fc.nat(2000)), fc.nat(400), fc.integer({ min: 1, max: 400 }), (cuts, head, tail) => {
      const ends = new Redactor([], findTokens).ends(head, tail)
      const shown = inPieces(lines.repeat(5), cuts).map(ends.push).join('') + ends.end()
      const [start, end = ''] = shown.split(/\n\[… .* …\]\n/)
      expect([masked.repeat(5).startsWith(start), masked.repeat(5).endsWith(end)]).toEqual([true, true])
    }),
    { seed: 1, numRuns: 300 },
  )
})

test('code that only names a key is left as it is', () => {
  const code = "const header = '-----BEGIN PRIVATE KEY-----'\nconst url = 'postgres://user:password@localhost/db'\n"
  expect(new Redactor([], findTokens).text(code)).toBe(code)
})
