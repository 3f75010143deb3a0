import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { askOnce, connect, failureOf, load, PROVIDERS, serve, shell } from '../../e2e/support/model-calls.ts'
import { modelToDownload, ranked } from './first-model.ts'
import { isOutOfCredit, rateLimitIn } from './rate-limits.ts'
import { holdsWrittenCall, sortingThinking, withoutThinking } from './reply-text.ts'

const JSON_CALL = '{"name": "shell", "arguments": {"command": "ls"}}'
const fenced = (code: string, language = '') => `\`\`\`${language}\n${code}\n\`\`\``

describe('a call that is written as text', () => {
  test.each([
    `<tool_call>\n${JSON_CALL}\n</tool_call>`,
    'On it.\n<tool_call>\n<function=shell>\n<parameter=command>\nls\n</parameter>\n</function>\n</tool_call>',
    '<tool_call>shell\n<arg_key>command</arg_key><arg_value>ls</arg_value></tool_call>',
    '<function_calls>\n<invoke name="list_files">\n</invoke>\n</function_calls>',
    '<function=shell>{"command": "ls"}</function>',
    '[TOOL_CALLS]shell[ARGS]{"command": "ls"}',
    '<|python_tag|>{"name": "shell", "parameters": {"command": "ls"}}',
    `<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>shell\n${fenced('{"command": "ls"}', 'json')}`,
    '<|channel|>commentary to=functions.shell <|constrain|>json<|message|>{"command": "ls"}',
    'Thought: I should look.\nAction: shell\nAction Input: {"command": "ls"}',
    '[shell(command="ls")]',
    '<shell>\n<command>ls</command>\n</shell>',
    JSON_CALL,
    `Sure. [${JSON_CALL}]`,
    '{"thoughts": "Look", "command": "ls", "task_done": false}',
    fenced(JSON_CALL, 'json'),
    `I will list the files first.\n\n${fenced(JSON_CALL, 'json')}\n`,
    fenced('print(default_api.shell(command="ls"))', 'tool_code'),
    `I'll list the files for you.\n${fenced(JSON_CALL, 'json')}\nI will wait for the output.`,
    `<tools>${JSON_CALL}</tools><|eom_id|>`,
    '{"arguments": {"command": "ls"}, "name": "shell"}',
    '{"name": "shell", "command": "ls"}',
    'shell[ARGS]{"command": "ls"}',
    'shell(\n  command="ls")',
    `\`${JSON_CALL}\``,
  ])('is found in %j', (text) => expect(holdsWrittenCall(text, [shell])).toBe(true))

  test.each([
    `To clear it, run:\n\n${fenced('rm -r build', 'bash')}`,
    `Here is an example of a call:\n\n${fenced(`<tool_call>\n${JSON_CALL}\n</tool_call>`, 'xml')}`,
    `The log has this line:\n${fenced(JSON_CALL)}\nIt is the only one.`,
    `Qwen writes \`<tool_call>{...}</tool_call>\`, and the <tool_call> tag is not HTML.`,
    '{"name": "Harbour", "arguments": ["cheap", "near"]}',
    'I ran shell(command) twice.',
    fenced('<function name="add"/>', 'xml'),
    `The first line of the log is:\n${fenced(JSON_CALL)}`,
    `It reads so:\n\n    ${JSON_CALL}\n`,
    '{"tools": [{"name": "shell", "uses": 3}], "input": "log.txt"}',
  ])('is not found in %j', (text) => expect(holdsWrittenCall(text, [shell])).toBe(false))

  test('is asked for again, and the model is held to JSON if it does so once more', async () => {
    const inJson = '{"thoughts": "", "command": "ls", "task_done": false}'
    await serve(({ tools }) => ({ text: tools.length > 0 ? JSON_CALL : inJson }))
    const ask = await connect('openai-compatible/m')
    for (const reply of [await ask(), await ask()])
      expect(reply).toMatchObject({ malformed: expect.stringContaining('nothing was run'), message: { calls: [] } })
    expect((await ask()).message.calls).toMatchObject([{ name: 'shell', arguments: '{"command":"ls"}' }])
  })
})

describe('thinking in the text', () => {
  test.each([
    ['\n<think>\nNine?\n</think>\n\nSeven.', 'Seven.'],
    ['Nine? No.\n</think>\n\nSeven.', 'Seven.'],
    ['<thinking>Nine?</thinking>Use </thinking> to end.', 'Use </thinking> to end.'],
    ['<think>Nine, or', ''],
    ['<think>a</think>\n[THINK]b[/THINK]Seven.', 'Seven.'],
    [`Try:\n${fenced('3 + 4')}\nSo seven.</think>\n\nSeven.`, 'Seven.'],
    ['It writes <think>\nthis\n</think>\nfirst.', 'It writes <think>\nthis\n</think>\nfirst.'],
    [`End it so:\n${fenced('</think>')}`, `End it so:\n${fenced('</think>')}`],
  ])('%j is the answer %j', (text, answer) => expect(withoutThinking(text)).toBe(answer))

  test('streams as reasoning, wherever the pieces are cut', () => {
    const cases = [
      ['\n<think>a < b</think>\n\nSo <b>', 'a < b', 'So <b>'],
      ['<b>Bold</b> it is', '', '<b>Bold</b> it is'],
    ]
    const property = fc.property(
      fc.constantFrom(...cases),
      fc.infiniteStream(fc.integer({ min: 1, max: 6 })),
      ([whole, reasoning, text], sizes) => {
        const told = { reasoning: '', text: '' }
        const onDelta = sortingThinking((part, piece) => (told[part] += piece))
        for (let at = 0; at < whole.length;) onDelta('text', whole.slice(at, (at += sizes.next().value)))
        expect(told).toEqual({ reasoning, text })
      },
    )
    fc.assert(property, { seed: 3, numRuns: 60 })
  })
})

describe('a refusal', () => {
  const gemini = (quotaId: string) => ({
    status: 429,
    error: {
      message: 'You exceeded your current quota, please check your plan and billing details.',
      details: [{ violations: [{ quotaId }] }, { retryDelay: '37s' }],
    },
  })
  const said = (message: string, status?: number, more = {}) => Object.assign(new Error(message), { status, ...more })

  test.each([
    [gemini('GenerateRequestsPerMinutePerProjectPerModel'), 37_000],
    [said('Rate limit reached. Please try again in 1m20.5s.', 429), 80_500],
    [said('Please try again in 340ms.', 429), 340],
    [said('Exceeded the token rate limit. Please retry after 6 seconds.'), 6000],
    [said('Limit on tokens per day. Please try again in 7m12s.', 429), 432_000],
    [said('Slow down', 429, { headers: new Headers({ 'retry-after': '90' }) }), 90_000],
    [said('Down for repairs', 503, { headers: new Headers({ 'retry-after': '30' }) }), 30_000],
    [said('', undefined, { error: { error: { type: 'overloaded_error' } } }), undefined],
    [said('', undefined, { code: 'too_many_requests' }), undefined],
    [said('Allocated quota exceeded. See #token-limit', 429, { code: 'insufficient_quota' }), undefined],
    [said('30 a minute, 1000 per day', 429, { headers: new Headers({ 'retry-after': '2' }) }), 2000],
  ])('%j asks for a wait of %s ms', (error, askedMs) => expect(rateLimitIn(error)).toEqual({ askedMs }))

  test.each([
    gemini('GenerateRequestsPerDayPerProjectPerModel'),
    said('You exceeded your current quota, please check your plan and billing details.', 429),
    said('', undefined, { code: 'insufficient_quota' }),
    said('Your credit balance is too low to access the API.', 400),
    said('Rate limit exceeded: free-models-per-day', 429),
    said('Your prepayment credits are depleted.', 429),
    said('Your project has exceeded its monthly spending cap.', 429),
  ])('%j is a lack of credit', (error) => expect([isOutOfCredit(error), rateLimitIn(error)]).toEqual([true, undefined]))

  test('of a request that no minute has room for is an overflow', async () => {
    const error = 'Request too large for m on tokens per min (TPM): Limit 30000, Requested 45000.'
    await serve(() => ({ status: 429, error }))
    expect((await failureOf(askOnce('openai/m'))).code).toBe('model-context-full')
  })

  const frame = (type: string, more: object) => [`event: ${type}\ndata: ${JSON.stringify({ type, ...more })}\n\n`]
  const message = 'Try again in 5ms.'
  test.each([
    ...PROVIDERS.map((provider) => [provider, { status: 429 }]),
    [
      'azure-openai',
      { frames: frame('response.failed', { response: { error: { code: 'rate_limit_exceeded', message } } }) },
    ],
    ['anthropic', { frames: frame('error', { error: { type: 'overloaded_error', message } }) }],
  ])('by %s is waited out beyond the number of retries', async (provider, refusal) => {
    const server = await serve(() => (server.requests.length <= 4 ? refusal : { text: 'At last' }))
    const waits = []
    const config = { llm: { retry_attempts: 1 } }
    const reply = await askOnce(`${provider}/m`, { config, mayWait: (wait) => waits.push(wait) > 0 })
    expect([reply.message.text, waits]).toEqual(['At last', [20, 40, 80, 160]])
  })
})

test.each([
  [
    'openai',
    "Unsupported parameter: 'reasoning.effort' is not supported with this model.",
    ({ reasoning }) => reasoning,
  ],
  [
    'openai',
    "Unsupported parameter: 'temperature' is not supported with this model.",
    ({ temperature }) => temperature,
  ],
  ['openai-compatible', 'Unrecognized request argument supplied: reasoning_effort', (body) => body.reasoning_effort],
  ['openai-compatible', "Unsupported value: 'temperature' does not support 0.5", ({ temperature }) => temperature],
  ['anthropic', 'adaptive thinking is not supported on this model', ({ thinking }) => thinking],
  ['anthropic', 'This model does not support the effort parameter.', (body) => body.output_config],
  ['ollama', '"m" does not support thinking', ({ think }) => think],
  ['ollama', 'think value "high" is not supported for this model', ({ think }) => think === 'high'],
])('when %s says "%s", that is left out from then on', async (provider, error, isIn) => {
  const server = await serve(() => (isIn(server.wire.at(-1).body) ? { status: 400, error } : { text: 'Hello' }))
  const ask = await connect(`${provider}/m`, { sampling: { temperature: 0.5, reasoning_effort: 'high' } })
  await ask()
  await ask()
  expect(server.wire.map(({ body }) => Boolean(isIn(body)))).toEqual([true, false, false])
})

test('Anthropic is asked for the context of a model that the price list lacks', async () => {
  const server = await serve(() => ({}))
  server.catalog.hosted.push('claude-of-tomorrow')
  const model = await load('anthropic/claude-of-tomorrow')
  expect(await model.contextTokens(new AbortController().signal)).toBe(131_072 - 16_000)
})

describe('a first model', () => {
  test.each([
    ['claude-opus-7 claude-sonnet-4-20250514 claude-sonnet-6-2 claude-sonnet-6 claude-haiku-6-5', 'claude-sonnet-6-2'],
    [
      'whisper-1 gpt-35-turbo gpt-4o gpt-7.1 gpt-7.1-mini gpt-7.1-mini-2027-01-01 gpt-7.2-codex gpt-8-realtime o3',
      'gpt-7.1-mini',
    ],
    ['text-embedding-004 gemini-2.5-flash gemini-4-flash gemini-4-flash-image gemma-5', 'gemini-4-flash'],
  ])('of %s is %s', (names, best) => expect(ranked(names.split(' ').map((name) => ({ name })))[0]).toBe(best))

  test('for Ollama goes by the memory', () => {
    const sizes = { 'tiny:1b': 1, 'middle:8b': 5, 'huge:70b': 40, 'nomic-embed-text': 6 }
    const listed = Object.entries(sizes).map(([name, size]) => ({ name, bytes: size * 2 ** 30 }))
    expect([8, 16].map((size) => ranked(listed, size * 2 ** 30))).toEqual([['tiny:1b'], ['middle:8b', 'tiny:1b']])
    expect([4, 7.6, 15.5].map((size) => modelToDownload(size * 2 ** 30))).toEqual([
      'qwen3:1.7b',
      'qwen3:4b',
      'qwen3:8b',
    ])
  })
})
