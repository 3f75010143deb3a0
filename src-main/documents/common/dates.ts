import { anyWord, plainOf } from './plain-words.ts'

export type DayOrder = 'day first' | 'month first' | 'year first'

/** One way to read a date. `order` is set when it rests on the order of bare numbers. */
export interface DateReading {
  /** As written: of two digits or four. */
  year: string
  month: number
  day: number
  order?: DayOrder
}

const LANGUAGES = ['en', 'de', 'de-AT', 'fr', 'es', 'it', 'pt', 'nl', 'sv', 'da', 'nb', 'pl']
const TIME = /(?:[\s,]+(?:at |um |a |om )?|(?<=\d)t)\d{1,2}[:h]\d\d(?::\d\d)?\s*(?:[ap]\.?m\.?|uhr|z)?$/
const FILLERS = new Set(['st', 'nd', 'rd', 'th', 'er', 'o', 'of', 'the', 'day', 'de', 'del', 'den', 'le', 'el', 'il'])
const NUMBERS = /^(\d{1,4})\s*([/.\s-])\s*(\d{1,2})\s*\2\s*(\d{1,4})\.?$/
const YEAR = /^((1[89]|2[01])\d\d|\d\d)$/

function calendarNames(part: 'month' | 'weekday', count: number): Map<string, number> {
  const names = new Map<string, number>()
  for (const language of LANGUAGES) {
    for (const length of ['long', 'short']) {
      // With the day, since some languages then inflect the month.
      const format = new Intl.DateTimeFormat(language, { [part]: length, day: 'numeric', timeZone: 'UTC' })
      for (let index = 0; index < count; index++) {
        const date = part === 'month' ? Date.UTC(2001, index) : Date.UTC(2001, 0, index + 1)
        const name = format.formatToParts(date).find(({ type }) => type === part)?.value ?? ''
        for (const word of plainOf(name).match(/\p{L}{2,}/gu) ?? []) names.set(word, index + 1)
      }
    }
  }
  return names
}

let calendar: { months: Map<string, number>; weekdays: Map<string, number> } | undefined
const names = () => (calendar ??= { months: calendarNames('month', 12), weekdays: calendarNames('weekday', 7) })

/** A month's name, or a start of one that no other month shares. */
function monthOf(word: string): number | undefined {
  const { months } = names()
  const started = new Set([...months].filter(([name]) => word.length >= 3 && name.startsWith(word)).map(([, n]) => n))
  return months.get(word) ?? (started.size === 1 ? [...started][0] : undefined)
}

function reading(year = '', month: string | number = '', day = '', order?: DayOrder): DateReading[] {
  const fullYear = Number(year.padStart(4, '20'))
  const date = new Date(Date.UTC(fullYear, Number(month) - 1, Number(day)))
  const exists = date.getUTCMonth() + 1 === Number(month) && date.getUTCDate() === Number(day)
  return YEAR.test(year) && exists ? [{ year, month: Number(month), day: Number(day), order }] : []
}

/** Every day that a text can mean. It is no date when there is none. */
export function dateReadings(text: string): DateReading[] {
  const plain = plainOf(text)
    .replace(/^(\d{4})\s*年\s*(\d+)\s*月\s*(\d+)\s*日?/, '$1-$2-$3')
    .trim()
    .replace(TIME, '')
  const tokens = plain.match(/\p{L}+|\d+/gu) ?? []
  if (tokens.length > 9 || !/\d\d/.test(plain)) return []
  if (/^\d{8}$/.test(plain)) {
    const [a, b, c, d] = plain.match(/../g) ?? []
    return [...inAnyOrder(a, b, `${c}${d}`), ...inAnyOrder(`${a}${b}`, c, d)]
  }
  const [first = '', second] = tokens
  // "mar" is a Tuesday too, but only where a month follows.
  const isWeekday =
    /^\p{L}/u.test(first) && names().weekdays.has(first) && (!monthOf(first) || tokens.slice(1).some(monthOf))
  const bare = isWeekday && second ? plain.slice(plain.indexOf(second, first.length)) : plain
  const [, a, , b, c] = NUMBERS.exec(bare) ?? []
  if (a) return inAnyOrder(a, b, c)

  const parts = tokens.slice(isWeekday ? 1 : 0).filter((token) => !FILLERS.has(token))
  const numbers = parts.filter((part) => /\d/.test(part))
  const [word, ...others] = parts.filter((part) => !/\d/.test(part))
  const month = word && others.length === 0 && numbers.length === 2 && word !== parts[2] ? monthOf(word) : undefined
  if (!month) return []
  const [day, year] = numbers[0]?.length === 4 ? numbers.toReversed() : numbers
  return reading(year, month, day)
}

function inAnyOrder(a = '', b = '', c = ''): DateReading[] {
  return [
    ...(a.length <= 2 ? [...reading(c, b, a, 'day first'), ...reading(c, a, b, 'month first')] : []),
    ...(b.length + c.length === 4 || a.length === 4 ? reading(a, b, c, 'year first') : []),
  ]
}

const DAY = '(dd|tt|jj|gg|day|tag|jour|dia|giorno|dag)'
const MONTH = '(mm|month|monat|mois|mes|mese|maand)'
const YEARS = '(y{2,4}|j{2,4}|a{2,4}|year|jahr|annee|an+o|jaar)'
const GAP = '[\\s/.,-]*'
const PATTERNS: [DayOrder, RegExp][] = [
  ['day first', anyWord([DAY, MONTH, YEARS].join(GAP))],
  ['month first', anyWord([MONTH, DAY, YEARS].join(GAP))],
  ['year first', anyWord([YEARS, MONTH, DAY].join(GAP))],
]

/** The order that a label asks for, as with MM-DD-YYYY or TT.MM.JJJJ. */
export const orderAskedBy = (label: string) => PATTERNS.find(([, pattern]) => pattern.test(plainOf(label)))?.[0]

/** Plainly a date, with no label to say so. Bare digits, such as 20210304 or 10 11 12, may be anything. */
export const isDate = (text: string) => !/^[\d\s]*$/.test(text) && dateReadings(text).length > 0
