import fc from 'fast-check'
import { expect, test } from 'vitest'
import { inPieces } from '../../../e2e/support/pieces.ts'
import { MarkedOutput, Records } from './framing.ts'
import { markerFor } from './scripts.ts'

const cuts = fc.array(fc.nat(120))

test("each command's output comes whole, wherever the chunks break", () => {
  const marker = markerFor('abc')
  const output = fc.array(fc.constantFrom('x', 'é', '😀', '\n', '\x1e', '\x1eab')).map((parts) => parts.join(''))
  fc.assert(
    fc.property(fc.array(output), cuts, (outputs, offsets) => {
      const seen = ['']
      const framing = new MarkedOutput(
        marker,
        (text) => (seen[seen.length - 1] += text),
        () => seen.push(''),
      )
      const bytes = Buffer.concat(outputs.flatMap((text) => [Buffer.from(text), marker]))
      for (const chunk of inPieces(bytes, offsets)) framing.write(chunk)
      expect(seen).toEqual([...outputs, ''])
    }),
    { seed: 1, numRuns: 500 },
  )
})

test('each record comes whole, wherever the chunks break', () => {
  fc.assert(
    fc.property(fc.array(fc.string()), cuts, (bodies, offsets) => {
      const seen = []
      const records = new Records((letter, body) => seen.push([letter, body.toString()]))
      for (const chunk of inPieces(Buffer.from(bodies.map((body) => `\0S${body}\0`).join('')), offsets))
        records.write(chunk)
      expect(seen).toEqual(bodies.map((body) => ['S', body]))
    }),
    { seed: 1, numRuns: 500 },
  )
})
