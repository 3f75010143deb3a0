import { readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { contentOf, scratchFolder, writeFiles } from '../../e2e/support/scratch.ts'
import type { Message } from '../agent/model.ts'
import { BotyardError } from '../contract/errors.ts'
import { requestFrom } from '../contract/run-request.ts'
import { openEngine } from '../engine.ts'
import { openCustom } from '../environments/custom/custom-environment.ts'
import { conversationOf } from './conversation.ts'

const TEXT = 'Größe 日本語 🙂'
const NEWLINE = 0x0a

/** Has parallel calls, a child, a correction and a summary, and characters of two, three and four bytes. */
async function realLog() {
  const shell = { name: 'shell', arguments: JSON.stringify({ command: `echo ${TEXT}` }) }
  const delegate = { name: 'delegate', arguments: JSON.stringify({ task: TEXT }) }
  const says = (text: string, ...calls: object[]) => ({ text, calls })
  const script = [
    says(TEXT, shell, delegate, shell),
    says('', shell, shell),
    says('The child is done.'),
    says(''),
    says('', { name: 'shell', arguments: '{' }, shell),
    'overflow',
    says(`Notes: ${TEXT}`),
    says('', shell, shell),
    says(TEXT),
  ]
  let ids = 0
  async function reply({ onDelta }) {
    const next = script.shift()
    if (next === 'overflow') throw new BotyardError('model-context-full', 'Too long')
    onDelta('text', next.text)
    const calls = next.calls.map((call) => ({ ...call, id: `call-${++ids}` }))
    return { message: { role: 'assistant', text: next.text, calls }, cutOff: false }
  }
  const echo = { start() {}, stop() {}, execute: () => ({ stdout: TEXT, returnCode: 0 }) }
  const home = scratchFolder({ 'agents/lead.md': '---\ndelegates: []\n---\nLead.' })
  const engine = openEngine(home)
  onTestFinished(() => engine.close())
  const controls = { model: { reply }, openSandbox: async (_, spec) => openCustom(echo, spec) }
  const { id, finished } = await engine.runs.start(requestFrom({ bot: 'lead', task: TEXT }), controls)
  expect(await finished).toMatchObject({ status: true, result: TEXT })
  return { id, log: readFileSync(join(home, 'runs', id, 'events.jsonl')) }
}

/** As providers demand: each call is followed by its answer, and no answer lacks its call. */
function expectCallsAnswered(messages: readonly Message[]) {
  const actual = messages.map((message) => (message.role === 'tool' ? message.call.id : message.role))
  const demanded = messages.flatMap((message) => {
    if (message.role === 'tool') return []
    return message.role === 'user' ? 'user' : ['assistant', ...message.calls.map(({ id }) => id)]
  })
  expect(actual).toEqual(demanded)
}

test('a log that a crash cut at any byte recovers, once, with every whole event', async () => {
  const { id, log } = await realLog()
  const events = String(log)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
  expect(events.map(({ type }) => type)).toEqual(expect.arrayContaining(['child.finished', 'summary.finished']))
  const offsetsOf = (wanted: (byte: number) => boolean) => [...log.keys()].filter((offset) => wanted(log[offset]))
  const lineEnds = offsetsOf((byte) => byte === NEWLINE)
  const home = scratchFolder()

  async function recovered() {
    writeFiles(home, { [`active/${id}@nobody`]: '' })
    const { runs } = openEngine(home)
    await runs.recover()
    expect(contentOf(join(home, 'active'))).toEqual({})
    return { runs, listed: await runs.history.summaries(), files: contentOf(join(home, 'runs')) }
  }

  const cut = fc.oneof(
    fc.nat(log.length),
    fc.constantFrom(...offsetsOf((byte) => byte >> 6 === 0b10)),
    fc.constantFrom(...lineEnds, ...lineEnds.map((end) => end + 1)),
  )
  // After a power cut, a file may have its new length without its new content.
  const zeros = fc.constantFrom(0, 1, 4096)

  const property = fc.asyncProperty(cut, zeros, async (length, zeroCount) => {
    rmSync(join(home, 'runs'), { recursive: true, force: true })
    writeFiles(home, { [`runs/${id}/events.jsonl`]: Buffer.concat([log.subarray(0, length), Buffer.alloc(zeroCount)]) })
    const whole = events.slice(0, lineEnds.filter((end) => end <= length).length)
    const { runs, listed, files } = await recovered()
    expect((await recovered()).files).toEqual(files)
    // Without its first event, nothing is known of a run.
    if (whole.length === 0) return void expect(listed).toEqual([])

    const isDone = whole.length === events.length
    const closing = { type: 'run.finished', outcome: 'interrupted', seq: whole.length + 1 }
    const kept = runs.read(id).events
    expect(kept).toEqual(isDone ? whole : [...whole, expect.objectContaining(closing)])
    expect(listed).toMatchObject([{ id, task: TEXT, status: isDone ? 'done' : 'interrupted' }])
    expect(runs.state(id).steps.filter(({ open }) => open)).toEqual([])
    expectCallsAnswered(conversationOf(kept).messages)
  })
  const examples = [0, 1, ...lineEnds].map((length, index): [number, number] => [length, index % 2])
  await fc.assert(property, { seed: 7, numRuns: examples.length + 50, examples })
})
