import type { Timing } from '../contract/automations.ts'

export const WEEKDAYS = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday']
export const UNITS = { day: 86_400, hour: 3600, minute: 60, second: 1 }

export const localTimeZone = () => Intl.DateTimeFormat().resolvedOptions().timeZone

/** `2027-03-01 09:00`, as the clocks of that zone show it. */
export function wallClock(at: number | string, timeZone: string): string {
  return new Date(at).toLocaleString('sv-SE', { timeZone, dateStyle: 'short', timeStyle: 'short' })
}

/** The cron expressions that can be said in plain words. Without days, it is every day. */
export interface Calendar {
  time: string
  weekdays?: number[]
  dayOfMonth?: number
}

export function calendarOf(expression: string): Calendar | undefined {
  const parts = /^(\d\d?) (\d\d?) (\*|\d\d?) \* (\*|1-5|[0-6](?:,[0-6])*)$/.exec(expression)
  const [, minute = '', hour = '', day, days = '*'] = parts ?? []
  if (!parts || (day !== '*' && days !== '*')) return undefined
  const time = `${hour.padStart(2, '0')}:${minute.padStart(2, '0')}`
  if (day !== '*') return { time, dayOfMonth: Number(day) }
  return days === '*' ? { time } : { time, weekdays: days === '1-5' ? [1, 2, 3, 4, 5] : days.split(',').map(Number) }
}

export function cronOf({ time, weekdays, dayOfMonth }: Calendar): string {
  const [hour, minute] = time.split(':').map(Number)
  return `${minute} ${hour} ${dayOfMonth ?? '*'} * ${weekdays ? [...weekdays].sort().join(',') : '*'}`
}

export function inLargestUnit(seconds: number): { count: number; unit: keyof typeof UNITS } {
  const unit = (['day', 'hour', 'minute'] as const).find((unit) => seconds % UNITS[unit] === 0) ?? 'second'
  return { count: seconds / UNITS[unit], unit }
}

/** How times are written. `timeOfDay` is given one such as `21:30`. */
export interface Clock {
  moment: (at: number | string, timeZone: string) => string
  timeOfDay: (time: string) => string
}

export function describeTiming(timing: Timing, clock: Clock = { moment: wallClock, timeOfDay: String }): string {
  const { timeZone, end } = timing
  const zone = timeZone === localTimeZone() || (timing.kind === 'interval' && !end) ? '' : ` (${timeZone})`
  return `${describeRhythm(timing, clock)}${end ? `, until ${clock.moment(end, timeZone)}` : ''}${zone}`
}

function describeRhythm(timing: Timing, clock: Clock): string {
  if (timing.kind === 'once') return `Once, on ${clock.moment(timing.at, timing.timeZone)}`
  if (timing.kind === 'interval') {
    const { count, unit } = inLargestUnit(timing.seconds)
    return count === 1 ? `Every ${unit}` : `Every ${count} ${unit}s`
  }
  const calendar = calendarOf(timing.expression)
  if (!calendar) return `On the cron schedule ${timing.expression}`
  const { weekdays, dayOfMonth } = calendar
  const time = clock.timeOfDay(calendar.time)
  if (dayOfMonth) return `On day ${dayOfMonth} of each month at ${time}`
  if (!weekdays) return `Every day at ${time}`
  const names = new Intl.ListFormat('en-GB').format(weekdays.map((day) => WEEKDAYS[day] ?? ''))
  return `Every ${weekdays.join() === '1,2,3,4,5' ? 'weekday' : names} at ${time}`
}
