import { expect, test } from 'vitest'
import type { Timing } from '../contract/automations.ts'
import { calendarOf, cronOf, describeTiming } from '../common/timing-words.ts'
import { newTiming, slotsAfter } from './timing.ts'

const cron = (expression: string, timeZone = 'America/New_York'): Timing => ({ kind: 'cron', expression, timeZone })
const slots = (timing: Timing, after: string, count: number) =>
  slotsAfter(timing, Date.parse(after), count).map((at) => new Date(at).toISOString().slice(5, 16))
const now = Date.parse('2026-06-01T12:00Z')

test('a time that the clocks skip or repeat has one slot on that day', () => {
  expect(slots(cron('30 2 * * *'), '2026-03-07T12:00Z', 2)).toEqual(['03-08T07:00', '03-09T06:30'])
  expect(slots(cron('30 1 * * *'), '2026-10-31T12:00Z', 2)).toEqual(['11-01T05:30', '11-02T06:30'])
  // From inside the repeated hour.
  expect(slots(cron('30 1 * * *'), '2026-11-01T06:10Z', 1)).toEqual(['11-02T06:30'])
  expect(slots(cron('0 * * * *'), '2026-11-01T04:30Z', 3)).toEqual(['11-01T05:00', '11-01T06:00', '11-01T07:00'])
})

test("times are on the zone's clocks, an interval keeps its beat, and the end is the last slot", () => {
  const timing = { kind: 'interval', seconds: 3600, from: '2026-06-02 09:15', end: '2026-06-02T11:15' } as const
  const checked = newTiming({ ...timing, timeZone: 'Asia/Kolkata' }, now, 60)
  expect(slots(checked, '2026-06-01T12:00Z', 9)).toEqual(['06-02T03:45', '06-02T04:45', '06-02T05:45'])
  expect(slots(checked, '2026-06-02T03:59Z', 1)).toEqual(['06-02T04:45'])
})

test.each<[Timing, RegExp]>([
  [cron('* * * * * *'), /five fields/],
  [cron('61 * * * *'), /not a cron expression/],
  [cron('0 0 30 2 *'), /never comes/],
  [cron('0,1 9 * * *'), /every 300 seconds/],
  [cron('0 9 * * *', 'Mars/Olympus'), /not a time zone/],
  [{ ...cron('0 9 * * *'), end: '2026-06-01T08:30' }, /end before/],
  [{ kind: 'interval', seconds: 299, timeZone: 'UTC' }, /every 300 seconds/],
  [{ kind: 'once', at: '2026-06-01T13:00+02:00', timeZone: 'UTC' }, /has passed/],
  [{ kind: 'once', at: '2027-02-30T09:00Z', timeZone: 'UTC' }, /not a date/],
  [{ kind: 'once', at: 'tomorrow', timeZone: 'UTC' }, /not a date/],
])('%j is refused', (timing, why) => {
  expect(() => newTiming(timing, now, 300)).toThrow(why)
})

test.each([
  ['5 7 * * *', 'Every day at 07:05'],
  ['0 9 * * 1,2,3,4,5', 'Every weekday at 09:00'],
  ['30 18 * * 0,3', 'Every Sunday and Wednesday at 18:30'],
  ['0 0 15 * *', 'On day 15 of each month at 00:00'],
])('%s is said in plain words, and comes back from them', (expression, words) => {
  expect(describeTiming(cron(expression))).toContain(words)
  expect(cronOf(calendarOf(expression))).toBe(expression)
})
