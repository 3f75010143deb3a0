import { readFileSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { scratchFolder, writeFiles } from '../../e2e/support/scratch.ts'
import type { Timing } from '../contract/automations.ts'
import { Jobs, MAX_JOBS_OF_A_BOT } from './jobs.ts'
import { Scheduler, type Ending } from './scheduler.ts'

const [MINUTE, HOUR] = [60_000, 3_600_000]
const hourly: Timing = { kind: 'interval', seconds: 3600, timeZone: 'UTC' }
const done: Ending = { outcome: 'done', didWork: true }

/** One workspace and one clock. Each `open()` stands for another process. */
function world(start = '2026-06-01T12:00Z') {
  const home = scratchFolder()
  const state = { now: Date.parse(start), ending: (): Ending | Promise<Ending> => done, enabled: true }
  const [fired, ended, problems]: [number[], string[], string[]] = [[], [], []]
  const settings = async () => ({ enabled: state.enabled, max_attempts: 3, min_recurrence_interval_seconds: 60 })
  const basics = { home, now: () => state.now, settings, discard: (path: string) => rm(path) }
  const jobs = new Jobs(basics)
  const open = () =>
    new Scheduler({
      ...basics,
      jobs: new Jobs(basics),
      start: async () => ({ runId: `run-${fired.push(state.now)}`, ended: Promise.resolve(state.ending()) }),
      recover: async () => {},
      onEnd: async ({ last }) => void ended.push(last.outcome),
      onProblem: ({ message }) => void problems.push(message),
    })
  async function pass(time: number, count = 1) {
    state.now += time
    const schedulers = Array.from({ length: count }, open)
    await Promise.all(schedulers.map((scheduler) => scheduler.tick().then(() => scheduler.idle())))
  }
  const add = (timing = hourly, madeBy?) => jobs.add({ request: { task: 'Go', bot: 'b' }, timing, allowed: [], madeBy })
  return { folder: join(home, 'automations', 'schedules'), state, jobs, fired, ended, problems, open, pass, add }
}

// Each case lists its slots apart from the code under test.
const every = (first: string, step: number) => Array.from({ length: 999 }, (_, n) => Date.parse(first) + n * step)
const daily = (expression: string): Timing => ({ kind: 'cron', expression, timeZone: 'Europe/Berlin' })
const cases = [
  { start: '2026-06-01T12:00Z', timing: hourly, slots: every('2026-06-01T13:00Z', HOUR) },
  {
    start: '2026-03-28T23:00Z',
    timing: daily('30 2 * * *'),
    slots: [Date.parse('2026-03-29T01:00Z'), ...every('2026-03-30T00:30Z', 24 * HOUR)],
  },
  {
    start: '2026-10-24T23:00Z',
    timing: daily('30 2 * * *'),
    slots: [Date.parse('2026-10-25T00:30Z'), ...every('2026-10-26T01:30Z', 24 * HOUR)],
  },
  { start: '2026-10-24T23:10Z', timing: daily('*/30 * * * *'), slots: every('2026-10-24T23:30Z', 30 * MINUTE) },
]

test('whatever the clock does, a job fires once when slots have come that never had, and not otherwise', async () => {
  const minutes = fc.oneof(
    { weight: 6, arbitrary: fc.integer({ min: 1, max: 6 }).map((tens) => tens * 10) },
    { weight: 2, arbitrary: fc.integer({ min: -150, max: 0 }) },
    { weight: 1, arbitrary: fc.integer({ min: 200, max: 1600 }) },
  )
  const steps = fc.array(fc.tuple(minutes, fc.integer({ min: 1, max: 2 })), { minLength: 10, maxLength: 14 })
  for (const { start, timing, slots } of cases) {
    const holds = fc.asyncProperty(steps, async (steps) => {
      const { state, fired, problems, pass, add } = world(start)
      await add(timing)
      const expected: number[] = []
      let left = slots
      for (const [minutes, processes] of steps) {
        await pass(minutes * MINUTE, processes)
        if (left[0] <= state.now) expected.push(state.now)
        left = left.filter((slot) => slot > state.now)
      }
      expect({ fired, problems }).toEqual({ fired: expected, problems: [] })
    })
    await fc.assert(holds, { seed: 7, numRuns: 5 })
  }
}, 120_000)

test('slots that come during a run wait for it, in any process, and then fire once', async () => {
  const { state, fired, open, pass, add } = world()
  const { id } = await add()
  let end: (ending: Ending) => void
  const ending = new Promise<Ending>((resolve) => (end = resolve))
  state.ending = () => ending
  state.now += HOUR
  const first = open()
  await first.tick()
  await pass(3 * HOUR, 2)
  await expect(open().runNow(id)).rejects.toMatchObject({ code: 'schedule-running' })
  expect(fired).toHaveLength(1)
  end(done)
  await first.idle()
  await pass(MINUTE)
  await pass(MINUTE)
  expect(fired).toHaveLength(2)
})

test('only a failure before any work is tried again, up to max_attempts', async () => {
  const { state, fired, ended, pass, add } = world()
  await add()
  state.ending = () => ({ outcome: 'failed', didWork: false })
  for (const time of [HOUR, 29_000, 1000, MINUTE, 20 * MINUTE]) await pass(time)
  expect(fired.map((at) => (at - fired[0]) / 1000)).toEqual([0, 30, 90])
  for (const ending of [
    { outcome: 'failed', didWork: true },
    { outcome: 'stopped', didWork: false },
  ] as const) {
    state.ending = () => ending
    for (const time of [HOUR, 5 * MINUTE]) await pass(time)
  }
  expect(fired).toHaveLength(5)
  expect(ended).toEqual(['failed', 'failed', 'stopped'])
})

test('a pause skips its slots, Run now uses none, and the config can hold all back', async () => {
  const { state, jobs, fired, open, pass, add } = world()
  const { id } = await add()
  await jobs.pause(id, true)
  await pass(2.5 * HOUR)
  await jobs.pause(id, false)
  await pass(MINUTE)
  expect(fired).toHaveLength(0)
  state.enabled = false
  await pass(HOUR)
  const scheduler = open()
  await scheduler.runNow(id).then(() => scheduler.idle())
  expect(fired).toHaveLength(1)
  state.enabled = true
  await pass(0)
  expect(fired).toHaveLength(2)
})

test('a damaged or newer file is reported and left alone, and the rest fire', async () => {
  const { folder, fired, problems, pass, add } = world()
  const good = JSON.parse(readFileSync(join(folder, `${(await add()).id}.json`), 'utf8'))
  const badCron = JSON.stringify({ ...good, timing: daily('soon') })
  writeFiles(folder, { 'a.json': '{"version":', 'b.json': '{"version":99}', 'c.json': badCron })
  await pass(HOUR)
  expect(fired).toHaveLength(1)
  expect(problems.join('\n')).toMatch(/a\.json is damaged.*b\.json was saved by a newer.*c\.json is damaged/s)
  expect(readFileSync(join(folder, 'b.json'), 'utf8')).toBe('{"version":99}')
})

test("a bot's schedules are capped, apart from another chat's and the user's", async () => {
  const { add } = world()
  const madeBy = (id: string) => ({ bot: 'b', chat: { channel: 'telegram', id } })
  for (let count = 0; count < MAX_JOBS_OF_A_BOT; count++) await add(hourly, madeBy('1'))
  await expect(add(hourly, madeBy('1'))).rejects.toMatchObject({ code: 'too-many-schedules' })
  await expect(Promise.all([add(hourly, madeBy('2')), add()])).resolves.toHaveLength(2)
})
