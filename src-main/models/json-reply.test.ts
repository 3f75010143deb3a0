import { describe, expect, test, vi } from 'vitest'
import {
  asker,
  askOnce,
  connect,
  failureOf,
  PROVIDERS,
  resultOf,
  serve,
  shell,
  task,
} from '../../e2e/support/model-calls.ts'
import { readReply } from './json-protocol.ts'
import { fromAskModel } from './json-reply.ts'

const step = (command) => ({ task_done: false, thoughts: 'Looking.', command })
const done = (thoughts) => ({ task_done: true, thoughts, command: '' })
const json = JSON.stringify
const delegate = { name: 'delegate', description: 'Hands work on', parameters: { type: 'object' } }
const schemaIn = (body) => body.format ?? body.response_format?.json_schema.schema ?? body.text?.format.schema

describe('reading a reply', () => {
  const command = 'echo "```</think>```"'
  test.each([
    json(step(command)),
    `\`\`\`json\n${json(step(command))}\n\`\`\`\n`,
    `<think>Not ${json(step('rm x'))}</think>\n${json(step(command))}`,
    `Hm.</think>\`\`\`\n${json(step(command))}\`\`\``,
  ])('takes the command from %j', (raw) => {
    const calls = [{ name: 'shell', arguments: json({ command }) }]
    expect(readReply(raw, [shell])).toMatchObject({ message: { text: 'Looking.', calls } })
  })

  test.each([
    '',
    'I will run ls.',
    json(step('ls')).slice(0, -3),
    `<think>\`\`\`${json(step('rm x'))}\`\`\``,
    json([step('ls')]),
    json(step(' ')),
    json(step(['ls'])),
    json({ command: 'ls' }),
    json({ ...step('ls'), task_done: true }),
  ])('runs nothing of %j', (raw) => {
    expect(readReply(raw, [shell])).toMatchObject({
      message: { text: '', calls: [] },
      malformed: expect.stringContaining('task_done'),
    })
  })
})

test.each(PROVIDERS)('%s goes over to JSON when it says that it has no tools', async (name) => {
  const server = await serve(({ tools, turn, messages }) =>
    tools.length > 0 ? { refuse: 'tools' } : { text: json(turn < 2 ? step('ls') : done(messages.at(-1).text)) },
  )
  const ask = await connect(`${name}/m`)
  const words = []
  const messages = [task]
  for (const output of ['a.txt', 'b.txt']) {
    const { message } = await ask({ messages, onDelta: (_, text) => words.push(text) })
    messages.push(message, resultOf(message.calls[0], output))
  }
  expect(await ask({ messages })).toMatchObject({
    message: { text: 'Output of shell:\nb.txt', calls: [] },
    usage: { inputTokens: 10 },
  })
  expect(words).toEqual(['Looking.', 'Looking.'])
  expect(messages[1].calls[0].id).not.toBe(messages[3].calls[0].id)
  expect(server.requests.map(({ tools }) => tools.length)).toEqual([1, 0, 0, 0])
  expect(JSON.parse(server.requests[3].messages[1].text)).toEqual(step('ls'))
  expect(server.requests[3].messages.slice(0, 3)).toEqual(server.requests[2].messages)
  if (name !== 'anthropic') expect(schemaIn(server.wire[3].body).required).toContain('task_done')
})

test('an Ollama model without tools is never offered any, and reaches them through "tool"', async () => {
  const tool = { name: 'delegate', arguments: { task: 'Count' } }
  const server = await serve(() => ({ text: json({ ...step(''), tool }) }))
  server.catalog.capabilities = ['completion']
  const { message } = await askOnce('ollama/m', { tools: [shell, delegate] })
  expect(message.calls).toMatchObject([{ name: 'delegate', arguments: '{"task":"Count"}' }])
  expect(server.requests).toMatchObject([{ tools: [], system: expect.stringMatching(/^Be brief[^]*Hands work on/) }])
})

test('the config can force JSON, and a server that refuses the schema goes without', async () => {
  const refusal = { status: 400, error: 'This response_format type is unavailable now' }
  const server = await serve(() => (schemaIn(server.wire.at(-1).body) ? refusal : { text: 'Sure!' }))
  const ask = await connect('openai-compatible/m', {
    config: { models: { 'openai-compatible/m': { tool_calling: 'json' } } },
  })
  const { message, malformed } = await ask()
  await ask({ messages: [task, message, { role: 'user', text: malformed }] })
  expect(server.requests).toHaveLength(3)
  expect(server.requests[2].messages.map(({ text }) => text)).toEqual([task.text, 'Sure!', malformed])
  expect(await ask({ tools: [] })).toMatchObject({ message: { text: 'Sure!' } })
})

test('the config can forbid JSON', async () => {
  await serve(() => ({ refuse: 'tools' }))
  const config = { models: { 'openai/m': { tool_calling: 'native' } } }
  expect((await failureOf(askOnce('openai/m', { config }))).code).toBe('model-request-rejected')
})

describe('a custom model', () => {
  function custom(...replies) {
    const heard = []
    const model = { ask: (text) => (heard.push(text), replies.shift()), clearHistory: () => heard.push('CLEARED') }
    return { heard, ask: (request?) => asker(fromAskModel(model))(request) }
  }

  test('hears the instructions once, and then only what is new', async () => {
    const { heard, ask } = custom(step('ls'), undefined, json(done('Two')))
    const messages = [task, (await ask()).message]
    messages.push(resultOf(messages[1].calls[0], 'a b'))
    const { message, malformed } = await ask({ messages })
    messages.push(message, { role: 'user', text: malformed })
    expect((await ask({ messages })).message).toMatchObject({ text: 'Two', calls: [] })
    expect(heard).toEqual([expect.stringMatching(/^Be brief[^]*task_done[^]*Count the files$/), 'a b', malformed])
  })

  test('starts afresh for a child, for the return to its parent, and for a summary', async () => {
    const { heard, ask } = custom(step('ls'), done('Child'), done('Parent'), done('In short'))
    const { message } = await ask()
    await ask({ messages: [{ role: 'user', text: 'A smaller task' }] })
    const messages = [task, message, resultOf(message.calls[0], 'a b')]
    await ask({ messages })
    expect((await ask({ messages, tools: [] })).message.text).toBe('In short')
    expect(heard.map((text) => text === 'CLEARED')).toEqual([false, true, false, true, false, true, false])
    expect(heard[2]).not.toContain(task.text)
    expect(heard[4]).toMatch(/^Be brief[^]*Count the files[^]*"command":"ls"[^]*a b$/)
  })

  test('is stopped though it never answers, and is cleared before its next use', async () => {
    const { heard, ask } = custom(new Promise(() => {}), done('Two'))
    const stop = new AbortController()
    const reply = ask({ signal: stop.signal })
    await vi.waitUntil(() => heard.length > 0)
    stop.abort(new Error('Stopped'))
    await expect(reply).rejects.toThrow('Stopped')
    expect((await ask()).message.text).toBe('Two')
    expect(heard[1]).toBe('CLEARED')
  })

  test('has its failure explained', async () => {
    const model = fromAskModel({ ask: () => Promise.reject(new Error('No licence')), clearHistory() {} })
    expect(await failureOf(asker(model)())).toMatchObject({
      code: 'model-custom-failed',
      message: expect.stringContaining('No licence'),
    })
  })
})
