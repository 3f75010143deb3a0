import { Cron } from 'croner'
import type { Timing } from '../contract/automations.ts'
import { InputError, messageOf } from '../contract/errors.ts'
import { wallClock } from '../common/timing-words.ts'

const ISO_TIME = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?$/
const CRON_HINT = 'Give minute, hour, day, month and weekday, such as "0 9 * * 1-5".'
/** How many slots of a cron expression are checked against the shortest interval. */
const SAMPLE = 70

const refuse = (message: string, hint: string) => new InputError('bad-schedule', message, hint)

/**
 * The first slot after a moment. A time of day that the clocks skip fires when they jump, and one that they repeat
 * fires the first time.
 */
export function slotAfter(timing: Timing, after: number): number | undefined {
  const slot = endlessSlotAfter(timing, after)
  return slot !== undefined && slot > after && slot <= (timing.end ? Date.parse(timing.end) : Infinity)
    ? slot
    : undefined
}

function endlessSlotAfter(timing: Timing, after: number): number | undefined {
  if (timing.kind === 'once') return Date.parse(timing.at)
  if (timing.kind === 'cron') return cronOf(timing).nextRun(new Date(after))?.getTime()
  const [from, step] = [Date.parse(timing.from ?? ''), timing.seconds * 1000]
  return from + Math.max(0, Math.floor((after - from) / step) + 1) * step
}

export function slotsAfter(timing: Timing, after: number, count: number): number[] {
  const slot = count > 0 ? slotAfter(timing, after) : undefined
  return slot === undefined ? [] : [slot, ...slotsAfter(timing, slot, count - 1)]
}

/** Checks a timing, and turns its times into UTC. An interval without a start begins one interval after `now`. */
export function normalTiming(timing: Timing, now: number): Timing {
  const { timeZone } = timing
  try {
    Intl.DateTimeFormat('en', { timeZone })
  } catch {
    throw refuse(`"${timeZone}" is not a time zone.`, 'Name one such as Europe/Berlin or UTC.')
  }
  const end = timing.end === undefined ? undefined : inUtc(timing.end, timeZone)
  if (timing.kind === 'once') return { ...timing, at: inUtc(timing.at, timeZone), end: undefined }
  if (timing.kind === 'interval') {
    const from = inUtc(timing.from ?? new Date(now + timing.seconds * 1000).toISOString(), timeZone)
    return { ...timing, from, end }
  }
  const fields = timing.expression.trim().split(/\s+/)
  if (fields.length !== 5) throw refuse(`"${timing.expression}" does not have five fields.`, CRON_HINT)
  const normal = { ...timing, expression: fields.join(' '), end }
  try {
    cronOf(normal)
  } catch (error) {
    const why = messageOf(error).replace(/^Cron\w+: /, '')
    throw refuse(`"${timing.expression}" is not a cron expression: ${why}`, CRON_HINT)
  }
  return normal
}

/** As `normalTiming`, and refuses one that would never fire, or too often. */
export function newTiming(given: Timing, now: number, minSeconds: number): Timing {
  const timing = normalTiming(given, now)
  const slots = slotsAfter(timing, now, timing.kind === 'cron' && minSeconds > 60 ? SAMPLE : 1)
  if (slots.length === 0) {
    const hint = `It is now ${wallClock(now, timing.timeZone)} in ${timing.timeZone}. Choose a later time.`
    if (timing.kind === 'once') throw refuse('That time has passed.', hint)
    if (timing.end) throw refuse('It would end before it first runs.', hint)
    throw refuse('That day never comes.', 'Check the day and the month.')
  }
  const gaps = slots.slice(1).map((slot, index) => (slot - (slots[index] ?? 0)) / 1000)
  if (Math.min(...gaps, timing.kind === 'interval' ? timing.seconds : Infinity) < minSeconds) {
    const hint = 'Repeat it less often, or lower min_recurrence_interval_seconds under [scheduler.prompts].'
    throw refuse(`A schedule cannot repeat more often than every ${minSeconds} seconds.`, hint)
  }
  return timing
}

/** Without a function to call, croner starts no timer. */
function cronOf({ expression, timeZone }: { expression: string; timeZone: string }): Cron {
  return new Cron(expression, { timezone: timeZone, mode: '5-part' })
}

function inUtc(text: string, timezone: string): string {
  const fault = () => refuse(`"${text}" is not a date and time.`, 'Write it as 2027-03-01T09:00.')
  const form = ISO_TIME.exec(text)
  const day = new Date(text.slice(0, 10))
  // Date takes 30 February for a day in March.
  if (!form || day.getUTCDate() !== Number(text.slice(8, 10))) throw fault()
  try {
    const iso = text.replace(' ', 'T')
    return (form[3] ? new Date(iso) : (new Cron(iso, { timezone }).getOnce() ?? new Date(NaN))).toISOString()
  } catch {
    throw fault()
  }
}
