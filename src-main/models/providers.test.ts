import { getEventListeners } from 'node:events'
import { inspect } from 'node:util'
import { describe, expect, test, vi } from 'vitest'
import { askOnce, connect, failureOf, resultOf, serve, task } from '../../e2e/support/model-calls.ts'

const providers = [
  {
    name: 'openai',
    key: 'OPENAI_API_KEY',
    carried: /"encrypted_content":"signed-/,
    sent: { temperature: 0, max_output_tokens: 99, reasoning: { effort: 'low' }, store: false },
  },
  {
    name: 'azure-openai',
    key: 'AZURE_OPENAI_API_KEY',
    carried: /"encrypted_content":"signed-/,
    sent: { temperature: 0, max_output_tokens: 99, reasoning: { effort: 'low' }, store: false },
  },
  {
    name: 'anthropic',
    key: 'ANTHROPIC_API_KEY',
    carried: /"signature":"signed-/,
    sent: { max_tokens: 99, thinking: { type: 'adaptive' }, output_config: { effort: 'low' } },
  },
  {
    name: 'ollama-local',
    carried: /"thinking":"First, look around."/,
    sent: { think: 'low', options: { temperature: 0, num_predict: 99, num_ctx: 16_384 } },
  },
  {
    name: 'openai-compatible',
    key: 'OPENAI_COMPATIBLE_API_KEY',
    carried: /"thought_signature":"signed-/,
    sent: { temperature: 0, max_tokens: 99, reasoning_effort: 'low' },
  },
]

describe.each(providers)('$name', ({ name, key, carried, sent }) => {
  const id = `${name}/team/model:1`

  test('sends a picture with its text, and tells a server that takes none from other refusals', async () => {
    const pictures = [Buffer.from([0xff, 0xd8, 0xff, 0xe0, 0, 250])]
    const replies = [
      { text: 'A form.' },
      { status: 404, error: 'No endpoints found that support image input' },
      { status: 400, error: 'The temperature is out of range.' },
    ]
    const server = await serve(() => replies.shift())
    const ask = () => askOnce(id, { messages: [{ ...task, pictures }], tools: [] })

    expect((await ask()).message.text).toBe('A form.')
    expect(server.requests[0].messages).toEqual([{ ...task, pictures }])
    expect((await failureOf(ask())).code).toBe('model-no-vision')
    expect((await failureOf(ask())).code).toBe('model-request-rejected')
  })

  test('streams reasoning and text, and reports usage', async () => {
    const text = 'There are 12 files: naïve, 日本語 and 🙂 among them.'
    const reasoning = 'The answer is in the listing.'
    const server = await serve(() => ({ text, reasoning, usage: { inputTokens: 31, outputTokens: 7 } }))
    const deltas = { text: [], reasoning: [] }
    const reply = await askOnce(id, { onDelta: (part, piece) => deltas[part].push(piece) })

    expect(reply).toMatchObject({
      message: { text, calls: [] },
      usage: { inputTokens: 31, outputTokens: 7 },
      cutOff: false,
    })
    expect(deltas.text.length).toBeGreaterThan(1)
    expect([deltas.text.join(''), deltas.reasoning.join('')]).toEqual([text, reasoning])
    expect(server.requests).toEqual([{ system: 'Be brief.', messages: [task], tools: ['shell'], turn: 0 }])
    expect(server.wire[0].body.model).toBe('team/model:1')
  })

  test('makes several calls and takes their results', async () => {
    const commands = ['ls -la "my folder"', 'wc -l *.txt']
    const calls = commands.map((command) => ({ name: 'shell', arguments: { command } }))
    const server = await serve(({ turn, lastObservation }) =>
      turn === 0 ? { text: 'Looking.', calls } : { text: `Saw ${lastObservation}` },
    )
    const ask = await connect(id)
    const { message } = await ask()
    expect(message.calls.map((call) => [call.name, JSON.parse(call.arguments).command])).toEqual(
      commands.map((command) => ['shell', command]),
    )
    expect(message.calls[0].id).not.toBe(message.calls[1].id)

    const second = await ask({
      messages: [task, message, resultOf(message.calls[0], 'one'), resultOf(message.calls[1], 'two', true)],
    })
    expect(second.message.text).toBe('Saw two')
    expect(server.requests[1].messages.map(({ role, text }) => `${role}: ${text}`)).toEqual([
      'user: Count the files',
      'assistant: Looking.',
      'tool: one',
      'tool: two',
    ])
  })

  test('carries reasoning back to the model that wrote it, and to no other', async () => {
    const server = await serve(() => ({ reasoning: 'First, look around.', command: 'ls' }))
    const ask = await connect(id)
    const message = JSON.parse(JSON.stringify((await ask()).message))
    const messages = [task, message, resultOf(message.calls[0])]
    await ask({ messages })
    await askOnce(`${name}/another`, { messages })
    expect(JSON.stringify(server.wire[1].body)).toMatch(carried)
    expect(JSON.stringify(server.wire[2].body)).not.toMatch(carried)
  })

  test('goes on after a reply that was all reasoning', async () => {
    await serve(({ messages }) => (messages.length === 1 ? { reasoning: 'Hmm', cutOff: true } : { text: 'Twelve' }))
    const ask = await connect(id)
    const first = await ask()
    expect(first).toMatchObject({ cutOff: true, message: { text: '', calls: [] } })
    expect((await ask({ messages: [task, first.message, { role: 'user', text: 'Go on' }] })).message.text).toBe(
      'Twelve',
    )
  })

  test('takes a foreign history with malformed arguments and empty parts', async () => {
    const server = await serve(() => ({ text: 'Fine' }))
    const calls = ['{"command": "ls', '[1]', ''].map((json, index) => ({
      id: `functions.shell:${index}`,
      name: 'shell',
      arguments: json,
    }))
    const messages = [
      task,
      { role: 'assistant', text: '', calls, native: 'unknown' },
      ...calls.map((call) => resultOf(call, '', true)),
    ]
    expect((await askOnce(id, { messages })).message.text).toBe('Fine')
    expect(server.requests[0].messages.map(({ role }) => role)).toEqual(['user', 'assistant', 'tool', 'tool', 'tool'])
  })

  // Ollama parses arguments itself, so it never sends malformed ones.
  if (name !== 'ollama-local') {
    test('hands on cut-off arguments as written, and can send them back', async () => {
      await serve(({ turn }) =>
        turn ? { text: 'Sorry' } : { calls: [{ name: 'shell', arguments: '{"command": "rm -r build' }], cutOff: true },
      )
      const ask = await connect(id)
      const { message } = await ask()
      expect(message.calls[0].arguments).toBe('{"command": "rm -r build')
      expect((await ask({ messages: [task, message, resultOf(message.calls[0])] })).message.text).toBe('Sorry')
    })
  }

  test('the server refuses a call that has no result', async () => {
    await serve(() => ({ command: 'ls' }))
    const ask = await connect(id)
    const error = await failureOf(ask({ messages: [task, (await ask()).message, task] }))
    expect(error).toMatchObject({
      code: 'model-request-rejected',
      message: expect.stringContaining('No result follows'),
    })
  })

  test('works with no tools, no system prompt and no usage', async () => {
    await serve(() => ({ text: 'Hello', usage: null }))
    const reply = await askOnce(id, { tools: [], system: '' })
    expect([reply.message.text, reply.usage]).toEqual(['Hello', undefined])
  })

  test('sends the sampling settings and the configured headers', async () => {
    const server = await serve(() => ({ text: 'Hello' }))
    const config = { providers: { [name]: { headers: { 'X-Team': 'blue' } } } }
    await askOnce(id, { config, sampling: { temperature: 0, max_new_tokens: 99, reasoning_effort: 'low' } })
    expect(server.wire[0]).toMatchObject({ body: sent, headers: { 'x-team': 'blue' } })
  })

  test('sends no key but its own', async () => {
    const server = await serve(() => ({ text: 'Hello' }))
    await askOnce(id)
    expect([...new Set(JSON.stringify(server.wire).match(/test-key-[\w-]+/g))]).toEqual(key ? [server.env[key]] : [])
  })

  if (key) {
    test('explains a wrong key without showing it', async () => {
      const server = await serve(() => ({ text: 'Hello' }))
      vi.stubEnv(key, 'a-mistaken-key')
      const error = await failureOf(askOnce(id))
      expect(error).toMatchObject({ code: 'model-key-rejected', hint: expect.stringContaining(key) })
      expect(inspect(error)).not.toContain('a-mistaken-key')
      expect(server.wire).toHaveLength(1)
    })

    test('masks a key that any other error quotes', async () => {
      const server = await serve(() => ({ status: 403, error: `${server.env[key]} is suspended` }))
      const error = await failureOf(askOnce(id))
      expect(error.message).toContain('*** is suspended')
      expect(inspect(error)).not.toContain(server.env[key])
    })
  }

  test.each([
    [404, 'No such model', 'model-unknown', 1],
    [400, 'prompt is too long', 'model-context-full', 1],
    [402, 'Pay first', 'model-quota', 1],
    [429, 'Slow down', 'model-rate-limited', 3],
    [503, 'Unavailable', 'model-server-error', 3],
  ])('explains status %i (%s) as %s after %i attempts', async (status, text, code, attempts) => {
    const server = await serve(() => ({ status, error: text }))
    const error = await failureOf(askOnce(id, { config: { llm: { retry_attempts: 2 } } }))
    expect(error).toMatchObject({ code, message: expect.stringContaining(text) })
    expect(error.message).not.toContain('{')
    expect(server.requests).toHaveLength(attempts)
  })

  test('outlasts a rate limit and a server error', async () => {
    const replies = [{ status: 429 }, { status: 500 }, { text: 'At last' }]
    await serve(() => replies.shift())
    expect((await askOnce(id)).message.text).toBe('At last')
  })

  test('explains a server that is not there', async () => {
    const server = await serve(() => ({}))
    await server.close()
    const error = await failureOf(askOnce(id, { config: { llm: { retry_attempts: 0 } } }))
    expect(error).toMatchObject({ code: 'model-unreachable', message: expect.stringContaining(server.url) })
  })

  test('explains a server that never answers', async () => {
    await serve(() => ({ hang: true }))
    const ask = await connect(id, { config: { llm: { retry_attempts: 0, request_timeout_seconds: 0.05 } } })
    expect((await failureOf(ask())).code).toBe('model-timeout')
  })

  test.each([true, 'reset'])('fails when the stream is cut (%s)', async (cut) => {
    await serve(() => ({ text: 'Removing', command: 'rm old.txt', cut }))
    expect((await failureOf(askOnce(id))).code).toBe('model-stream-broken')
  })

  test('stops before the answer begins', async () => {
    const stop = new AbortController()
    await serve(() => (stop.abort(new Error('Stopped')), { hang: true }))
    await expect(askOnce(id, { signal: stop.signal })).rejects.toThrow('Stopped')
  })

  test('stops in the middle of the answer', async () => {
    const stop = new AbortController()
    await serve(() => ({ text: 'A long story', hang: 'mid-stream' }))
    const reply = askOnce(id, { signal: stop.signal, onDelta: () => stop.abort(new Error('Stopped')) })
    await expect(reply).rejects.toThrow('Stopped')
  })

  test('stops while waiting to retry', async () => {
    const stop = new AbortController()
    const server = await serve(() => ({ status: 429, retryAfter: 3600 }))
    const reply = askOnce(id, { signal: stop.signal })
    await vi.waitUntil(() => server.requests.length > 0, { timeout: 30_000 })
    stop.abort(new Error('Stopped'))
    await expect(reply).rejects.toThrow('Stopped')
  })

  test("leaves no listener on the run's signal", async () => {
    await serve(() => ({ text: 'Hello' }))
    const { signal } = new AbortController()
    await askOnce(id, { signal })
    expect(getEventListeners(signal, 'abort')).toEqual([])
  })
})

describe("the SDKs' own variables", () => {
  test.each(['openai', 'openai_responses', 'claude'])('reach no provider of the format %s', async (api_format) => {
    const server = await serve(() => ({ text: 'Hello' }))
    for (const name of ['OPENAI_ADMIN_KEY', 'OPENAI_ORG_ID', 'OPENAI_PROJECT_ID', 'ANTHROPIC_AUTH_TOKEN'])
      vi.stubEnv(name, 'private')
    for (const name of ['OPENAI_CUSTOM_HEADERS', 'ANTHROPIC_CUSTOM_HEADERS'])
      vi.stubEnv(name, 'X-Gateway: private\nAuthorization: private')
    const config = { providers: { mine: { api_format, base_url: `${server.url}/v1` } } }
    const error = await failureOf(askOnce('mine/model', { config }))
    expect(error).toMatchObject({ code: 'model-key-missing', hint: expect.stringContaining('[providers.mine]') })
    expect(JSON.stringify(server.wire[0].headers)).not.toMatch(/private|test-key|unused/)
  })
})

describe('habits of particular servers', () => {
  test('Azure is reached at its classic and its v1 URL', async () => {
    const server = await serve(() => ({ text: 'Hello' }))
    for (const path of ['/openai/deployments/mine/chat/completions?api-version=2025-03-01-preview', '/openai/v1/']) {
      vi.stubEnv('AZURE_OPENAI_ENDPOINT', server.url + path)
      const ask = await connect('azure-openai/mine')
      await ask()
    }
    expect(server.wire.map(({ url }) => url)).toEqual([
      '/openai/responses?api-version=2025-03-01-preview',
      '/openai/v1/responses',
    ])
  })

  test.each([
    ['openai', 'include', 'Encrypted content is not supported with this model.'],
    ['openai-compatible', 'stream_options', 'Extra inputs are not permitted: stream_options'],
    ['openai-compatible', 'max_tokens', 'Use max_completion_tokens instead.'],
  ])('%s stops sending %s once it is refused', async (name, parameter, error) => {
    const server = await serve(() => (server.wire.at(-1).body[parameter] ? { status: 400, error } : { text: 'Hello' }))
    const ask = await connect(`${name}/model`, { sampling: { max_new_tokens: 99 } })
    await ask()
    await ask()
    expect(server.wire.map(({ body }) => parameter in body)).toEqual([true, false, false])
  })

  test('a response that used up the limit is cut off, though it is called complete', async () => {
    await serve(() => ({ text: 'Once upon a', usage: { inputTokens: 9, outputTokens: 3 } }))
    expect((await askOnce('openai/model', { sampling: { max_new_tokens: 3 } })).cutOff).toBe(true)
    expect((await askOnce('openai/model', { sampling: { max_new_tokens: 4 } })).cutOff).toBe(false)
  })

  test('Gemini gets its stand-in signature for a call that it did not make', async () => {
    const server = await serve(() => ({ text: 'Hello' }))
    const gemini = { api_format: 'google', base_url: `${server.url}/v1`, api_key: server.env.OPENAI_COMPATIBLE_API_KEY }
    const call = { id: 'a', name: 'shell', arguments: '{}' }
    const ask = await connect('gemini/model', { config: { providers: { gemini } } })
    await ask({ messages: [task, { role: 'assistant', text: '', calls: [call] }, resultOf(call)] })
    expect(JSON.stringify(server.wire[0].body)).toContain('"thought_signature":"skip_thought_signature_validator"')
  })

  test.each([
    ['openai', 'data: {"type":"response.failed","response":{"error":{"message":"Out of memory"}}}\n\n'],
    ['openai-compatible', 'data: {"error":{"message":"Out of memory"}}\n\n'],
    ['anthropic', 'event: error\ndata: {"type":"error","error":{"type":"api_error","message":"Out of memory"}}\n\n'],
    ['ollama', '{"error":"Out of memory"}\n'],
  ])('an error inside a stream of %s is passed on', async (name, frame) => {
    await serve(() => ({ frames: [frame] }))
    const ask = await connect(`${name}/model`)
    expect(await failureOf(ask())).toMatchObject({
      code: 'model-stream-broken',
      message: expect.stringMatching(/broke off: Out of memory$/),
    })
  })
})
