import { expect, test } from 'vitest'
import { z } from 'zod'
import { BotyardError } from '../contract/errors.ts'
import { emptyRun, reduceRun } from '../contract/run-state.ts'
import { conversationOf } from '../runs/conversation.ts'
import { Budget } from './budget.ts'
import { runAgent } from './loop.ts'

const call = (name: string, json: string) => ({ id: `${name}-${json}`, name, arguments: json })

const failure = (code: string) => new BotyardError(code, code)
const echoing = (text: string) => ({ calls: [call('echo', JSON.stringify({ text }))] })

function agentWith(...replies) {
  const ran = []
  const events = [{ type: 'run.started', setup: { request: { task: 'Go' } }, seq: 1, at: 0 }]
  const sent = []
  const echo = {
    name: 'echo',
    description: 'Echoes.',
    input: z.object({ text: z.string() }),
    summarize: ({ text }) => text,
    async run({ text }) {
      ran.push(text)
      return { status: text === 'bad' ? 'failed' : 'ok', text, pictures: text === 'look' ? [Buffer.from('jpeg')] : [] }
    },
  }
  const agent = {
    model: {
      async reply({ messages }) {
        sent.push([...messages])
        const next = replies[Math.min(sent.length, replies.length) - 1]
        if (next instanceof Error) throw next
        const { text = '', calls = [], ...rest } = next
        return { message: { role: 'assistant', text, calls }, usage: { inputTokens: 3, outputTokens: 1 }, ...rest }
      },
    },
    tools: [echo],
    system: '',
    budget: new Budget({ max_tool_iterations: 20 }, () => {}),
    signal: new AbortController().signal,
    emit: (event) => events.push({ ...event, seq: events.length + 1, at: 0 }),
    redact: (text) => text,
  }
  return { agent, ran, sent, events, state: () => events.reduce(reduceRun, emptyRun) }
}

test('answers each call in order, and tells the model what was wrong with one', async () => {
  const calls = [call('echo', '{"text":"hi"}'), call('echo', '{"text":true}'), call('echo', '{"te'), call('eco', '{}')]
  const { agent, ran, sent } = agentWith({ calls }, { text: 'Done.' })
  expect(await runAgent(agent, 'Go')).toBe('Done.')
  expect(ran).toEqual(['hi'])
  expect(sent[1].slice(2).map(({ text }) => text)).toEqual([
    'hi',
    expect.stringMatching(/^invalid_tool_arguments.*text/s),
    expect.stringMatching(/^invalid_tool_arguments/),
    'There is no tool "eco". You have: echo.',
  ])
})

test('runs no call of a reply that was cut off, and takes no such reply as the result', async () => {
  const { agent, ran } = agentWith(
    { calls: [call('echo', '{"text":"half"}')], cutOff: true },
    { text: 'Ha', cutOff: true },
  )
  await expect(runAgent(agent, 'Go')).rejects.toMatchObject({ code: 'reply-cut-off' })
  expect(ran).toEqual([])
})

test('its events give the same state when some arrive twice, and give back the conversation', async () => {
  const { agent, events, sent } = agentWith(
    { text: 'First.', calls: [call('echo', '{"text":"hi"}')] },
    { text: 'Done.' },
  )
  await runAgent(agent, 'Go')
  const state = events.reduce(reduceRun, emptyRun)
  expect(state).toMatchObject({ iterations: 2, usage: { inputTokens: 6, outputTokens: 2 } })
  expect(state.steps).toMatchObject([{ final: false }, { observation: { text: 'hi' } }, { text: 'Done.', final: true }])
  expect([...events.slice(0, 4), ...events].reduce(reduceRun, emptyRun)).toEqual(state)

  expect(conversationOf(events).messages.slice(0, -1)).toEqual(sent[1])
  expect(conversationOf(events.slice(0, 4)).messages.at(-1)).toMatchObject({ role: 'tool', failed: true })
})

test('asks again after an empty, a malformed and a broken reply, counts each, and runs nothing twice', async () => {
  const bad = [{}, { text: '{"comm', malformed: 'Send JSON.' }, failure('model-stream-broken')]
  const { agent, ran, sent, events, state } = agentWith(echoing('once'), ...bad, { text: 'Done.' })
  expect(await runAgent(agent, 'Go')).toBe('Done.')
  expect(ran).toEqual(['once'])
  expect(sent[3].slice(3).map(({ text }) => text)).toEqual([expect.stringContaining('empty'), '{"comm', 'Send JSON.'])
  expect(sent[4]).toEqual(sent[3])
  expect(state()).toMatchObject({ iterations: 5, estimated: true })
  expect(state().steps.filter(({ final }) => final)).toHaveLength(1)
  expect(conversationOf(events).messages.slice(0, -1)).toEqual(sent[4])
})

test.each([
  ['reply-empty', {}],
  ['reply-malformed', { text: 'Hm', malformed: 'Send JSON.' }],
  ['reply-malformed', { calls: [call('echo', '{')] }],
  ['model-stream-broken', failure('model-stream-broken')],
])('gives up with %s after three retries', async (code, reply) => {
  const { agent, sent } = agentWith(reply)
  await expect(runAgent(agent, 'Go')).rejects.toMatchObject({ code })
  expect(sent).toHaveLength(4)
})

test('tells a model that it repeats a failing call', async () => {
  const { agent, sent } = agentWith(echoing('bad'), echoing('bad'), echoing('ok'), echoing('ok'), { text: 'Done.' })
  await runAgent(agent, 'Go')
  const told = sent[4].filter(({ role }) => role === 'tool').map(({ text }) => text)
  expect(told).toEqual(['bad', expect.stringMatching(/^bad\n.*failed 2 times/), 'ok', 'ok'])
})

test('a rejected picture is taken out of every later turn', async () => {
  const { agent, sent } = agentWith(echoing('look'), failure('model-no-vision'), echoing('next'), { text: 'Done.' })
  expect(await runAgent(agent, 'Go')).toBe('Done.')
  expect(sent.map((messages) => messages.some(({ pictures }) => pictures))).toEqual([false, true, false, false])
  expect(sent[3][3].text).toContain('could not take it')
})

test('summarises near the limit, keeps the task and whole pairs, and the log gives the same back', async () => {
  const { agent, events } = agentWith()
  const sent = []
  let step = 0
  agent.budget = new Budget({}, () => {})
  agent.model = {
    contextTokens: async () => 4000,
    async reply({ messages, tools }) {
      expect(JSON.stringify(messages.map(({ text, calls }) => [text, calls])).length / 3.5).toBeLessThan(4000)
      const reply = (text, calls = []) => ({ message: { role: 'assistant', text, calls }, cutOff: false })
      if (tools.length === 0) return reply(`Notes up to ${step}`)
      sent.push([...messages])
      const pair = ['a', 'b'].map((id) => ({ ...echoing('x'.repeat(250)).calls[0], id: `${id}${step}` }))
      return ++step > 40 ? reply('Done.') : reply('', pair)
    },
  }
  expect(await runAgent(agent, 'Go')).toBe('Done.')
  expect(sent.at(-1)[0].text).toMatch(/^Go\n.*Notes up to \d+$/s)
  for (const [index, [first, ...rest]] of sent.entries()) {
    expect(first.text).toMatch(/^Go/)
    const asked = rest.flatMap(({ calls = [] }) => calls.map(({ id }) => id))
    expect(rest.filter(({ role }) => role === 'tool').map(({ call }) => call.id)).toEqual(asked)
    if (index > 0) expect(asked.at(-1)).toBe(`b${index - 1}`)
  }
  expect(conversationOf(events).messages.slice(0, -1)).toEqual(sent.at(-1))
})

test('summarises on an overflow, and says so when the task alone is too long', async () => {
  const full = failure('model-context-full')
  const { agent, sent, ran } = agentWith(echoing('found 7'), full, { text: 'It found 7.' }, { text: 'Done.' })
  expect(await runAgent(agent, 'Go')).toBe('Done.')
  expect(sent[2][0].text).toContain('Result: found 7')
  expect(sent[3]).toEqual([{ role: 'user', text: expect.stringMatching(/^Go\n.*It found 7\.$/s) }])
  expect(ran).toHaveLength(1)
  await expect(runAgent(agentWith(full).agent, 'Go')).rejects.toBe(full)
})

test.each([
  [{ max_total_tokens: 10 }, 'Max tokens 10 reached'],
  [{ max_cost_usd: 0.25 }, 'Max cost $0.25 reached'],
])('asks for no reply once %o is spent', async (limits, message) => {
  const { agent, sent } = agentWith(echoing('again'))
  agent.budget = new Budget(limits, () => {})
  agent.model.costOf = () => 0.1
  await expect(runAgent(agent, 'Go')).rejects.toThrow(message)
  expect(sent).toHaveLength(3)
})

test('a reply that is cut short by a stop or a timeout is charged as an estimate', async () => {
  const { agent, state } = agentWith()
  const timeUp = new AbortController()
  agent.signal = timeUp.signal
  agent.model = {
    costOf: () => 0.5,
    reply: async () => (timeUp.abort(new Error('Time')), timeUp.signal.throwIfAborted()),
  }
  await expect(runAgent(agent, 'Go')).rejects.toThrow('Time')
  expect(state()).toMatchObject({ cost: 0.5, estimated: true })
})
