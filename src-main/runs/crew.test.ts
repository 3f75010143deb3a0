import fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { scratchFolder } from '../../e2e/support/scratch.ts'
import { BotyardError } from '../contract/errors.ts'
import { requestFrom } from '../contract/run-request.ts'
import { openEngine } from '../engine.ts'
import { openCustom } from '../environments/custom/custom-environment.ts'

const idle = { start() {}, stop() {}, execute: () => ({ returnCode: 0 }) }

const move = fc.oneof(
  { weight: 4, arbitrary: fc.array(fc.option(fc.integer({ min: 1, max: 40 })), { minLength: 1, maxLength: 3 }) },
  { weight: 5, arbitrary: fc.constantFrom('command', 'command', 'answer', 'empty', 'malformed', 'overflow', 'fatal') },
)

function replyFor(next, id: number) {
  if (next === 'overflow') throw new BotyardError('model-context-full', 'Too long')
  if (next === 'fatal') throw new BotyardError('model-server-error', 'Down')
  const call = (name, input, index = 0) => ({ id: `${id}-${index}`, name, arguments: JSON.stringify(input) })
  const calls = Array.isArray(next)
    ? next.map((asked, index) => call('delegate', { task: 'Part', max_iterations: asked }, index))
    : ({ command: [call('shell', { command: 'true' })], malformed: [call('shell', 7)] }[next] ?? [])
  return { message: { role: 'assistant', text: next === 'answer' ? 'Done' : '', calls }, cutOff: false }
}

test('no tree of bots asks for more replies than the run, or any child in it, was allowed', async () => {
  const engine = openEngine(scratchFolder({ 'agents/lead.md': '---\ndelegates: []\n---\nLead.' }))
  onTestFinished(() => engine.close())
  const seen = { deepest: 0, exhausted: 0 }

  const property = fc.asyncProperty(
    fc.integer({ min: 1, max: 30 }),
    fc.array(move, { minLength: 5, maxLength: 30 }),
    async (maxIterations, moves) => {
      let requests = 0
      const model = { reply: async () => replyFor(moves[requests++ % moves.length], requests) }
      const controls = { model, openSandbox: async (_, spec) => openCustom(idle, spec) }
      const run = await engine.runs.start(requestFrom({ bot: 'lead', task: 'Go', maxIterations }), controls)
      const { error } = await run.finished

      const { iterations, steps } = engine.runs.state(run.id)
      expect(requests).toBeLessThanOrEqual(maxIterations)
      expect(iterations).toBe(requests)
      for (const [index, { kind, child, tally, depth }] of steps.entries()) {
        if (kind !== 'child') continue
        const asked = JSON.parse(steps[index - 1].call.arguments).max_iterations ?? Infinity
        expect(tally.iterations).toBeLessThanOrEqual(Math.min(asked, child.maxIterations))
        seen.deepest = Math.max(seen.deepest, depth + 1)
      }
      if (error?.startsWith('Max iterations')) {
        expect(requests).toBe(maxIterations)
        seen.exhausted += 1
      }
    },
  )
  await fc.assert(property, { seed: 6, numRuns: 80 })
  expect(seen.deepest).toBe(3)
  expect(seen.exhausted).toBeGreaterThan(10)
})
