import {
  calendarOf,
  cronOf,
  describeTiming,
  inLargestUnit,
  localTimeZone,
  UNITS,
  wallClock,
} from '../../src-main/common/timing-words.ts'
import type { Timing } from '../../src-main/contract/automations.ts'

export const REPEATS = {
  once: 'Once',
  daily: 'Every day',
  weekly: 'On some days of the week',
  monthly: 'Every month',
  interval: 'At an interval',
  cron: 'By a cron expression',
}

/** Every control's value, so that trying another rhythm loses nothing. */
export interface TimingForm {
  repeat: keyof typeof REPEATS
  at: string
  time: string
  weekdays: number[]
  dayOfMonth: string
  count: string
  unit: keyof typeof UNITS
  expression: string
  timeZone: string
  end: string
}

const HOUR_MS = 3_600_000

export function formOf(timing: Timing | undefined, now: number): TimingForm {
  const timeZone = timing?.timeZone ?? localTimeZone()
  const local = (at: string | number) => wallClock(at, timeZone).replace(' ', 'T')
  const form: TimingForm = {
    repeat: 'daily',
    at: local(Math.ceil(now / HOUR_MS + 0.1) * HOUR_MS),
    time: '09:00',
    weekdays: [1, 2, 3, 4, 5],
    dayOfMonth: '1',
    count: '1',
    unit: 'hour',
    expression: '0 9 * * 1-5',
    timeZone,
    end: timing?.end ? local(timing.end) : '',
  }
  if (!timing) return form
  if (timing.kind === 'once') return { ...form, repeat: 'once', at: local(timing.at) }
  if (timing.kind === 'interval') {
    const { count, unit } = inLargestUnit(timing.seconds)
    return { ...form, repeat: 'interval', count: String(count), unit }
  }
  const { expression } = timing
  const calendar = calendarOf(expression)
  if (!calendar) return { ...form, repeat: 'cron', expression }
  const { time, weekdays, dayOfMonth } = calendar
  const repeat = dayOfMonth ? 'monthly' : weekdays ? 'weekly' : 'daily'
  return { ...form, repeat, expression, time, weekdays: weekdays ?? form.weekdays, dayOfMonth: String(dayOfMonth ?? 1) }
}

/** A string says what is still to be filled in. */
export function timingOf(form: TimingForm): Timing | string {
  const { repeat, timeZone, time, weekdays } = form
  if (!timeZone) return 'Choose a time zone.'
  const bounds = { timeZone, end: form.end || undefined }
  if (repeat === 'once') return form.at ? { kind: 'once', at: form.at, timeZone } : 'Choose a day and a time.'
  if (repeat === 'cron') return { kind: 'cron', expression: form.expression, ...bounds }
  if (repeat === 'interval') {
    const seconds = Math.round(Number(form.count) * UNITS[form.unit])
    return seconds > 0 ? { kind: 'interval', seconds, ...bounds } : 'Give a number above 0.'
  }
  const dayOfMonth = Number(form.dayOfMonth)
  if (!time) return 'Choose a time.'
  if (repeat === 'weekly' && weekdays.length === 0) return 'Choose at least one day.'
  if (repeat === 'monthly' && !(Number.isInteger(dayOfMonth) && dayOfMonth >= 1 && dayOfMonth <= 31)) {
    return 'Choose a day from 1 to 31.'
  }
  const days = repeat === 'weekly' ? { weekdays } : repeat === 'monthly' ? { dayOfMonth } : {}
  return { kind: 'cron', expression: cronOf({ time, ...days }), ...bounds }
}

export function formatSlot(at: number, timeZone?: string): string {
  const year = new Date(at).getFullYear() === new Date().getFullYear() ? undefined : 'numeric'
  const day = { weekday: 'short', day: 'numeric', month: 'short', year } as const
  return new Date(at).toLocaleString(undefined, { ...day, hour: 'numeric', minute: '2-digit', timeZone })
}

/** With the user's own clock of 12 or 24 hours, as all times in the window are. */
export const timingInWords = (timing: Timing) =>
  describeTiming(timing, {
    moment: (at, timeZone) => formatSlot(new Date(at).getTime(), timeZone),
    timeOfDay: (time) =>
      new Date(`2000-01-01T${time}Z`).toLocaleTimeString(undefined, { timeStyle: 'short', timeZone: 'UTC' }),
  })
