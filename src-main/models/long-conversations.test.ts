import { describe, expect, test } from 'vitest'
import { askOnce, connect, failureOf, PROVIDERS, resultOf, serve, task } from '../../e2e/support/model-calls.ts'

const picture = { role: 'user', text: 'The picture:', pictures: [Buffer.from([0xff, 0xd8, 0xff, 0xe0])] }
const call = { id: 'call_1', name: 'shell', arguments: '{"command":"ls"}' }
/** As it comes from a log, with no native part. */
const restored = [task, { role: 'assistant', text: '', calls: [call] }, resultOf(call)]
const noRetries = { llm: { retry_attempts: 0 } }
const withoutMarks = (body) =>
  JSON.parse(JSON.stringify(body, (key, value) => (key === 'cache_control' ? undefined : value)))

describe.each(PROVIDERS)('%s', (name) => {
  const id = `${name}/model`

  test("takes a picture after a tool's result, and tells its refusal from an overflow", async () => {
    const replies = [{ text: 'A cat' }, { refuse: 'picture' }, { status: 413 }, { refuse: 'overflow' }]
    await serve(() => replies.shift())
    const ask = () => askOnce(id, { config: noRetries, messages: [...restored, picture] })
    expect((await ask()).message.text).toBe('A cat')
    for (const code of ['model-no-vision', 'model-no-vision', 'model-context-full'])
      expect((await failureOf(ask())).code).toBe(code)
  })

  test('each request begins with the whole of the one before', async () => {
    const server = await serve(({ turn }) => ({ reasoning: `Step ${turn}`, text: 'Looking', command: `ls ${turn}` }))
    const ask = await connect(id, { sampling: { reasoning_effort: 'low' } })
    const messages = [task]
    for (let turn = 0; turn < 4; turn++) {
      const { message } = await ask({ messages })
      messages.push(message, resultOf(message.calls[0]), ...(turn === 1 ? [picture] : []))
    }
    const requests = server.wire.map(({ body }) => {
      const { input, messages = input, ...fixed } = withoutMarks(body)
      return [fixed, ...messages].map((part) => JSON.stringify(part)).join('\n')
    })
    requests.reduce((before, after) => (expect(after.slice(0, before.length + 1)).toBe(`${before}\n`), after))
  })

  if (name !== 'ollama-local') {
    test('reports cached tokens as part of the input', async () => {
      const usage = { inputTokens: 1000, outputTokens: 7, cacheReadTokens: 800, cacheWriteTokens: 150 }
      await serve(() => ({ text: 'Hello', usage }))
      expect((await askOnce(id)).usage).toEqual(usage)
    })
  }
})

test.each([
  [400, 'input length and `max_tokens` exceed context limit: 198000 + 16000 > 200000'],
  [400, 'The input token count (1196265) exceeds the maximum number of tokens allowed (1048575).'],
  [400, 'Input tokens exceed the configured limit of 272000 tokens.'],
  [400, "This model's maximum prompt length is 131072 but the request contains 537812 tokens."],
  [400, 'Please reduce the length of the messages or completion.'],
  [400, 'Input is too long for requested model.'],
  [500, 'the request exceeds the available context size, try increasing it'],
  [413, 'Request Entity Too Large'],
])('status %i with "%s" is an overflow', async (status, error) => {
  await serve(() => ({ status, error }))
  expect((await failureOf(askOnce('openai-compatible/m', { config: noRetries }))).code).toBe('model-context-full')
})

test.each([
  ['openai', 'data: {"type":"response.failed","response":{"error":{"code":"context_length_exceeded","message":"No"}}}'],
  ['openai', 'data: {"type":"error","error":{"code":"context_length_exceeded","message":"No"}}'],
  [
    'openai-compatible',
    'data: {"error":{"message":"Provider returned error","metadata":{"raw":"prompt is too long"}}}',
  ],
  [
    'anthropic',
    'event: message_delta\ndata: {"type":"message_delta","delta":{"stop_reason":"model_context_window_exceeded"}}\n\nevent: message_stop\ndata: {"type":"message_stop"}',
  ],
  ['ollama', '{"error":"the input length exceeds the context length"}'],
])('an overflow inside a stream of %s is one too', async (name, frame) => {
  await serve(() => ({ frames: [`${frame}\n\n`] }))
  expect((await failureOf(askOnce(`${name}/m`))).code).toBe('model-context-full')
})

test('Anthropic is asked to cache the tools, the system prompt, and the last two ends of the conversation', async () => {
  const server = await serve(() => ({ text: 'Hello' }))
  const messages = [...restored, { role: 'assistant', text: 'Twelve', calls: [] }, task]
  await askOnce('anthropic/m', { messages })
  await askOnce('anthropic/m', { messages: [task], tools: [] })
  const { tools, system, messages: turns } = server.wire[0].body
  const marked = [tools, system, ...turns.map(({ content }) => content)].map((list) => 'cache_control' in list.at(-1))
  expect(marked).toEqual([true, true, false, false, true, false, true])
  expect(JSON.stringify(server.wire[1].body)).not.toContain('cache_control')
})

test.each([
  ['anthropic', 'Expected `thinking` or `redacted_thinking`, but found `tool_use`.', (body) => !body.thinking],
  ['anthropic', 'cache_control: Extra inputs are not permitted', (body) => !body.system[0].cache_control],
  [
    'openai-compatible',
    'thinking is enabled but reasoning_content is missing in assistant tool call message at index 2',
    (body) => body.messages[2].reasoning_content,
  ],
  ['openai-compatible', "Unexpected role 'user' after role 'tool'", (body) => body.messages.at(-2).role !== 'tool'],
])('a history from a log goes on when %s says "%s"', async (name, error, isAccepted) => {
  const server = await serve(() => (isAccepted(server.wire.at(-1).body) ? { text: 'Hello' } : { status: 400, error }))
  const reply = await askOnce(`${name}/m`, { messages: [...restored, picture], sampling: { reasoning_effort: 'low' } })
  expect([reply.message.text, server.wire.length]).toEqual(['Hello', 2])
})

test.each([
  ['anthropic', 'messages.1.content.0: Invalid `signature` in `thinking` block'],
  ['openai', 'The encrypted content for item rs_1 could not be verified.'],
])('reasoning that %s no longer accepts is dropped', async (name, error) => {
  const server = await serve(() =>
    JSON.stringify(server.wire.at(-1).body).includes('signed-')
      ? { status: 400, error }
      : { reasoning: 'Hm', command: 'ls' },
  )
  const ask = await connect(`${name}/m`)
  const { message } = await ask()
  const messages = [task, message, resultOf(message.calls[0])]
  await ask({ messages })
  await ask({ messages })
  expect(server.wire).toHaveLength(4)
})
