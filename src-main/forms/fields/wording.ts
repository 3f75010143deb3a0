import { claimFieldName } from '../../contract/first-free.ts'
import type { DataType } from '../../contract/forms.ts'

const FORM_WORDS =
  /\b(names?|date|address|signature|number|no\.|phone|telephone|e-?mail|city|state|zip|code|title|amount|total|type|section|part|form|page|description|instructions?|information|if|of|the|or|and|for|your?|see|yes|use|only)\b/i
const ITEM_NUMBER = /^\W?(\d{1,2}[a-z]?[.)]|\(?[a-z]\)|[a-z]\.)\s*\p{L}/iu
const DATE = /^(\d{1,2}[/.-]\d{1,2}[/.-]\d{2,4}|\d{4}-\d\d-\d\d)$/
const EMAIL = /^[^\s@]+@[^\s@]+\.\p{L}{2,}$/u
const NUMBER = /^[-+($€£]*\d[\d\s,./()-]*%?$/

export const asksForMore = (text: string) => /[:$€£►▶>#]\s*$/.test(text)

export const isNumbered = (text: string) => /^(\d{1,2}[a-z]?[.)]|\(.{1,2}\))(\s|$)/i.test(text)

/** A few words that ask for something, though no colon follows. */
export const namesAField = (text: string) =>
  /\b(names?|date|address|signature|number|no\.|phone|telephone|fax|e-?mail|city|state|zip|code|title|country)/i.test(
    text,
  ) &&
  text.split(' ').length <= 4 &&
  !/\d{3}/.test(text)

/** Above 0 when a text reads like an answer, and below when it reads like the form's own print. */
export function answerScore(text: string): number {
  const characters = text.replace(/[^\p{L}\p{N}]/gu, '')
  if (EMAIL.test(text) || DATE.test(text) || (NUMBER.test(text) && characters.length >= 3)) return 2
  if (characters.length <= 2 || /^\d+[a-z]$/i.test(characters)) return -1.5
  const words = text.split(/\s+/).length
  const faults = [
    [/[:?]$/.test(text), 2],
    [ITEM_NUMBER.test(text), 1.5],
    [/[()]/.test(text), 1.5],
    [FORM_WORDS.test(text), 1.5],
    [/\p{L}['’]s \p{Lu}{2}/u.test(text), 1.5],
    [words >= 5, 1],
    [words >= 9, 1],
    [/^\p{Ll}/u.test(text), 0.5],
    [!/\p{Ll}/u.test(text), 0.5],
  ] as const
  return faults.reduce((score, [applies, weight]) => score - (applies ? weight : 0), 0)
}

/** As "Town: Leeds" does, when the answer was taken for part of the label. */
export const endsInAnswer = (label: string) => answerScore(/:\s+([^:]+)$/.exec(label)?.[1] ?? '') > -0.5

/** The first that matches wins. */
const TYPES: [DataType, RegExp][] = [
  ['email', /\be-?mail/i],
  ['numeric', /\b(19|20)$/],
  [
    'date',
    /^\W*(\w{1,3}\W+)?date|\b(date of|dated|dob|birth ?date)\b|\bdate\W*$|mm ?\/ ?dd|dd ?\/ ?mm|month\W+day\W+year/i,
  ],
  ['signature', /\b(signature|signed|sign here)\b/i],
  ['phone', /\b((tele)?phone|fax|facsimile|mobile|tel)\b/i],
  ['date', /\bdate\b/i],
  ['currency', /[$€£]|\b(amount|total|wages?|salary|income|price|cost|fees?|balance|proceeds|gain)\b/i],
  ['string', /\b(name|street|address)\b/i],
  ['numeric', /\b(number|ssn|ein|zip|age|year|quantity|qty|how many)\b|\bno\.|#/i],
]

export function dataTypeOf(label: string, value: string): DataType {
  const byLabel = TYPES.find(([, pattern]) => pattern.test(label))?.[0]
  if (byLabel) return byLabel
  if (EMAIL.test(value)) return 'email'
  if (DATE.test(value)) return 'date'
  return /^\d+$/.test(value) ? 'numeric' : 'string'
}

export function suitsType(type: DataType, value: string): boolean {
  if (type === 'email') return EMAIL.test(value)
  return type === 'string' || type === 'signature' || /\d/.test(value)
}

/** Without dot leaders, and the punctuation that leads to the blank. */
export function tidyLabel(text: string): string {
  return text
    .replace(/(\s*[._]){3,}/g, ' ')
    .replace(/^[^\p{L}\p{N}($€£]+|[\s:►▶>_|,-]+$/gu, '')
    .replace(/\s+/g, ' ')
}

/** Gives each a name that no other has. */
export function namer(): (label: string) => string {
  const taken = new Set<string>()
  return (label) => {
    const bare = label.replace(/^\W?(\d{1,2}[a-z]?[.)]?|\(?[a-z]\))\s+(?=\p{L})/iu, '')
    const words = (text: string) =>
      text
        .replace(/['’]/g, '')
        .match(/[\p{L}\p{M}\p{N}]+/gu)
        ?.slice(0, 7)
        .join('_')
    // However long the question, the name keeps the option that ends it.
    const [, question = bare, option] = /^(.*[?:]) (\S{1,3})$/.exec(bare) ?? []
    const stem = [words(question.replace(/\([^)]{12,}\)?/g, '')) ?? words(question) ?? 'Field', option && words(option)]
      .filter(Boolean)
      .join('_')
    return claimFieldName(stem, taken)
  }
}
