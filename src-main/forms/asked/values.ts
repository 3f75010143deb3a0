// Finds the values of each shape in a line of text, whatever their labels.
import { amountReadings, isMoney } from '../../documents/common/amounts.ts'
import { EMAIL } from '../common/data-types.ts'
import { isDate } from '../../documents/common/dates.ts'
import { spanOf, type Span, type TextLine } from '../page-text.ts'

export type Shape = 'date' | 'amount' | 'code' | 'longCode' | 'email' | 'phone' | 'text'

/** "The 3rd day of March, 2026" has this many. */
const LONGEST_DATE = 7
const CURRENCY = String.raw`(?:\p{Lu}{0,2}\p{Sc}|(?<!\p{L})(?:EUR|USD|GBP|CHF|CAD|AUD|INR|RM|Rs\.?))`
const NUMBER = String.raw`(?:\d{1,3}(?:[.,'’]\d{2,3})+(?:[.,]\d{1,2})?|\d{1,3}(?: \d{3})+[.,]\d\d|\d+(?:[.,]\d{1,3})?)`
const AMOUNT = new RegExp(
  String.raw`(?<![\d.,/:-]\d*(?=\d)(?<=\d[.,/:-]?))(?:(?<![-\p{L}\d])-)?(?:${CURRENCY} ?)?-?${NUMBER}(?![.,/:-]?\d| ?%)(?: ?(?:€|円|EURO?\b))?`,
  'gu',
)
const CODE = /[\p{L}\p{N}](?:[\p{L}\p{N}_/.-]*[\p{L}\p{N}])?/gu
/** A code may stand after the letters of its series, as in "FT 2026/14". */
const SERIES = /(?<=^|[:#°º.]\s?)(?!N[OR] )\p{Lu}{1,3} (?:- )?$/u
const LONG_CODE =
  /(?<![\p{L}\d])(?:\p{Lu}{1,3}[ -]?)?\d[\p{Lu}\d./-]*(?: (?=\p{Lu}{0,3}\d|\p{Lu}{4} \d)[\p{Lu}\d./-]+)*/gu
const PHONE = /[+(]?\d[\d ()./-]{5,}\d/g

const matches = (line: TextLine, pattern: RegExp) =>
  [...line.text.matchAll(pattern)].map(({ index, 0: text }) => spanOf(line, index, index + text.length))
const isOutside = (others: Span[]) => (span: Span) =>
  !others.some(({ start, end }) => start < span.end && span.start < end)

function datesIn(line: TextLine): Span[] {
  const { text } = line
  const tokens = [...text.matchAll(/\p{L}+|\d+/gu)].map(({ index, 0: token }) => [index, index + token.length] as const)
  const dates: Span[] = []
  for (const [first, [start]] of tokens.entries()) {
    if (start < (dates.at(-1)?.end ?? 0) || /\d[./-]$/.test(text.slice(0, start))) continue
    const ends = tokens.slice(first + 2, first + LONGEST_DATE).map(([, end]) => end)
    const end = ends.find(
      (end) => !/^[:./]\d/.test(text.slice(end)) && /\d/.test(text.slice(start, end)) && isDate(text.slice(start, end)),
    )
    if (end !== undefined) dates.push(spanOf(line, start, text[end] === '日' ? end + 1 : end))
  }
  return dates
}

function codesIn(line: TextLine): Span[] {
  return matches(line, CODE)
    .filter(({ text }) => /\d/.test(text) && !/^\d+[.,]\d\d$/.test(text))
    .map((code) => {
      const label = /^(?:no|nr|num)\.(?=.)/i.exec(code.text)?.[0] ?? ''
      const series = SERIES.exec(line.text.slice(0, code.start))?.[0] ?? ''
      return spanOf(line, code.start + label.length - series.length, code.end)
    })
    .filter(isOutside(datesIn(line)))
}

/** What follows each colon, and the line itself when it has none. */
function textsIn(line: TextLine): Span[] {
  const colon = /:(?!\/|\d\d)\s*/.exec(line.text)
  const start = colon ? colon.index + colon[0].length : 0
  return /[\p{L}\p{N}]/u.test(line.text.slice(start)) ? [spanOf(line, start)] : []
}

export function valuesIn(line: TextLine, shape: Shape): Span[] {
  switch (shape) {
    case 'date':
      return datesIn(line)
    case 'amount':
      return matches(line, AMOUNT)
        .filter(({ text }) => amountReadings(text).length > 0)
        .filter(isOutside(datesIn(line)))
    case 'code':
      return codesIn(line)
    case 'longCode':
      return matches(line, LONG_CODE).filter(({ text }) => text.replace(/\D/g, '').length >= 6 && !isMoney(text))
    case 'email':
      return matches(line, /[^\s:<(]+@[^\s>),;]*\p{L}/gu).filter(({ text }) => EMAIL.test(text))
    case 'phone':
      return matches(line, PHONE).filter(({ text }) => !isDate(text) && !isMoney(text))
    case 'text':
      return textsIn(line)
  }
}
