import { expect, test } from 'vitest'
import { readChatStream } from './chat-stream.ts'
import { FilteredReply, UnfinishedStream } from './failures.ts'

async function* streamOf(chunks) {
  yield* chunks
}
const read = (...chunks) => readChatStream(streamOf(chunks), () => {})
const delta = (fields) => ({ choices: [{ delta: fields }] })
const finish = (finish_reason = 'stop') => ({ choices: [{ finish_reason }] })
const piece = (json, fields = {}) => ({ ...fields, function: { arguments: json } })
const named = (json, fields = {}) => ({ ...fields, function: { name: 'shell', arguments: json } })

test.each([
  ['no ids and no indexes', [named('{"n":'), piece('1}'), named('{"n":2}')]],
  [
    'ids and no indexes',
    [named('{"n":', { id: 'a' }), named('{"n":', { id: 'b' }), piece('1}', { id: 'a' }), piece('2}', { id: 'b' })],
  ],
  [
    'interleaved indexes',
    [named('', { index: 0 }), named('', { index: 1 }), piece('{"n":1}', { index: 0 }), piece('{"n":2}', { index: 1 })],
  ],
  ['index 0 for all', [named('{"n":1}', { index: 0, id: 'a' }), named('{"n":2}', { index: 0, id: 'b' })]],
  ['one id for all', [named('{"n":1}', { index: 0, id: 'a' }), named('{"n":2}', { index: 1, id: 'a' })]],
  ['empty ids', [named('{"n":1}', { id: '' }), named('{"n":2}', { id: '' })]],
  [
    'the name in every piece',
    [named('{"n"', { index: 0 }), named(':1}', { index: 0 }), named('', { index: 0 }), named('{"n":2}', { index: 1 })],
  ],
  [
    'a new id in every piece',
    [named('{"n"', { index: 0, id: 'a' }), piece(':1}', { index: 0, id: 'b' }), named('{"n":2}', { index: 1 })],
  ],
  ['objects for arguments', [named({ n: 1 }), named({ n: 2 })]],
])('tells two calls apart with %s', async (_habit, fragments) => {
  const { calls } = await read(...fragments.map((fragment) => delta({ tool_calls: [fragment] })), finish())
  expect(calls).toMatchObject(
    [1, 2].map((n) => ({ id: expect.stringMatching(/\w/), name: 'shell', arguments: `{"n":${n}}` })),
  )
  expect(calls[0].id).not.toBe(calls[1].id)
})

test('a call without arguments gets an empty object', async () => {
  expect((await read(delta({ tool_calls: [named(null)] }), finish())).calls[0].arguments).toBe('{}')
})

test('a closing count stands in for a missing reason to finish, but a running count does not', async () => {
  const usage = { prompt_tokens: 3, completion_tokens: 1 }
  expect(await read({}, delta({ content: 'Hi' }), { choices: null, usage })).toMatchObject({
    text: 'Hi',
    usage: { inputTokens: 3, outputTokens: 1 },
  })
  await expect(read({ ...delta({ content: 'Hi' }), usage })).rejects.toThrow(UnfinishedStream)
})

test('a filtered reply is a failure', async () => {
  await expect(read(delta({ content: 'Wel' }), finish('content_filter'))).rejects.toThrow(FilteredReply)
})

test("joins OpenRouter's reasoning details into whole blocks", async () => {
  const text = { type: 'reasoning.text', index: 0 }
  const encrypted = { type: 'reasoning.encrypted', index: 0, data: 'opaque' }
  const details = [{ ...text, text: 'Look ' }, { ...text, text: 'first' }, { ...text, signature: 'signed' }, encrypted]
  const { extras } = await read(...details.map((detail) => delta({ reasoning_details: [detail] })), finish())
  expect(extras.message.reasoning_details).toEqual([{ ...text, text: 'Look first', signature: 'signed' }, encrypted])
})
