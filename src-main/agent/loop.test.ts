import { expect, test } from 'vitest'
import { z } from 'zod'
import { emptyRun, reduceRun } from '../contract/run-state.ts'
import { conversationOf } from '../runs/conversation.ts'
import { Budget } from './budget.ts'
import { runAgent } from './loop.ts'

const call = (name: string, json: string) => ({ id: `${name}-${json}`, name, arguments: json })

function agentWith(...replies) {
  const ran = []
  const events = [{ type: 'run.started', setup: { request: { task: 'Go' } }, seq: 1, at: 0 }]
  const sent = []
  const echo = {
    name: 'echo',
    description: 'Echoes.',
    input: z.object({ text: z.string() }),
    summarize: ({ text }) => text,
    run: async ({ text }) => (ran.push(text), { status: 'ok', text }),
  }
  const agent = {
    model: {
      async reply({ messages }) {
        sent.push([...messages])
        const { text = '', calls = [], cutOff = false } = replies[sent.length - 1]
        return { message: { role: 'assistant', text, calls }, cutOff, usage: { inputTokens: 3, outputTokens: 1 } }
      },
    },
    tools: [echo],
    system: '',
    budget: new Budget({ maxIterations: 5, timeoutSeconds: 1 }, () => {}),
    signal: new AbortController().signal,
    emit: (event) => events.push({ ...event, seq: events.length + 1, at: 0 }),
    redact: (text) => text,
  }
  return { agent, ran, sent, events }
}

test('answers each call in order, and tells the model what was wrong with one', async () => {
  const calls = [call('echo', '{"text":"hi"}'), call('echo', '{"text":1}'), call('echo', '{"te'), call('eco', '{}')]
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

  expect(conversationOf(events).slice(0, -1)).toEqual(sent[1])
  expect(conversationOf(events.slice(0, 4)).at(-1)).toMatchObject({ role: 'tool', failed: true })
})
