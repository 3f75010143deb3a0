import { join } from 'node:path'
import { expect, test } from 'vitest'
import { scratchFolder } from '../../e2e/support/scratch.ts'
import { MAX_IMAGE_BYTES, MAX_TEXT_BYTES, previewOf } from './results.ts'

const preview = (content, name = 'file') => previewOf(join(scratchFolder({ [name]: content }), name))

test('a byte-order mark is dropped, and a byte that is not UTF-8 is marked', async () => {
  expect(await preview(Buffer.from('\uFEFFcafé'))).toEqual({ kind: 'text', text: 'café', cut: false })
  expect(await preview(Buffer.from('café!', 'latin1'))).toEqual({ kind: 'text', text: 'caf\uFFFD!', cut: false })
})

test('long text is cut between characters', async () => {
  const { text, cut } = await preview(`a${'é'.repeat(MAX_TEXT_BYTES)}`)
  expect([text, cut]).toEqual([`a${'é'.repeat(MAX_TEXT_BYTES / 2 - 1)}`, true])
})

test('content decides what is a picture', async () => {
  expect(await preview('<svg/>', 'logo.png')).toMatchObject({ kind: 'text' })
  expect(await preview('GIF89a')).toEqual({ kind: 'image', dataUrl: `data:image/gif;base64,${btoa('GIF89a')}` })
  expect(await preview('GIF89a'.padEnd(MAX_IMAGE_BYTES + 1))).toEqual({ kind: 'none', why: 'too-large' })
  expect(await preview('PK\x03\x04\0\0')).toEqual({ kind: 'none', why: 'binary' })
})
