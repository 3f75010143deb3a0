import type { Field, FormResult, Rules } from '../../contract/forms.ts'
import { amountReadings, type DecimalMark } from '../../documents/common/amounts.ts'
import { suitsType } from './data-types.ts'
import { dateReadings } from '../../documents/common/dates.ts'
import { withNormalized } from './normalize.ts'
import { plainOf } from '../../documents/common/plain-words.ts'

/** The most confidence that another program is told for a value that breaks a rule. */
const FAULTY = 50

const bare = (text: string) => text.replace(/[\s.-]/g, '').toUpperCase()

export const CHECKS: Record<NonNullable<Rules['check']>, { name: string; holds: (text: string) => boolean }> = {
  date: { name: 'a valid date', holds: (text) => dateReadings(text).length > 0 },
  iban: {
    name: 'a valid IBAN',
    holds(text) {
      const [, head, account] = /^([A-Z]{2}\d\d)([A-Z\d]{11,30})$/.exec(bare(text)) ?? []
      const digits = `${account}${head}`.replace(/\D/g, (letter) => String(parseInt(letter, 36)))
      return head !== undefined && BigInt(digits) % 97n === 1n
    },
  },
  luhn: {
    name: 'a number with a right check digit (Luhn)',
    holds(text) {
      const digits = [...bare(text)].reverse().map((digit, place) => Number(digit) * (place % 2 ? 2 : 1))
      return digits.length > 1 && digits.reduce((sum, digit) => sum + (digit > 9 ? digit - 9 : digit), 0) % 10 === 0
    },
  },
}

/** Keeps every place in the text that the pattern so far can reach, so no pattern takes long. */
function fits(pattern: string, text: string): boolean {
  const characters = [...text]
  const classes: Record<string, RegExp> = { '#': /\d/, '@': /\p{L}/u, '?': /./su }
  let places = [0]
  for (const sign of pattern) {
    const takes = (character?: string) =>
      character !== undefined && (classes[sign]?.test(character) ?? character.toLowerCase() === sign.toLowerCase())
    places =
      sign === '*'
        ? [...characters.keys(), characters.length].filter((place) => place >= (places[0] ?? Infinity))
        : places.flatMap((place) => (takes(characters[place]) ? place + 1 : []))
  }
  return places.includes(characters.length)
}

function addsUp(total: string, parts: string[]): boolean {
  return (['.', ','] as DecimalMark[]).some((mark) => {
    const numberOf = (text: string) =>
      text.trim() ? Number(amountReadings(text).find((one) => one.mark === mark)?.plain) : 0
    return Math.abs(parts.reduce((sum, part) => sum + numberOf(part), 0) - numberOf(total)) < 0.005
  })
}

function faultOf(
  { value, rules = {}, expected_data_type, read_by }: Field,
  fields: readonly Field[],
): string | undefined {
  const { required, pattern, one_of, check, sum_of } = rules
  if (typeof value === 'boolean') return required && !value ? 'It must be ticked.' : undefined
  const text = value.trim()
  if (!text) return required ? 'It must be filled in.' : undefined
  if (expected_data_type === 'date' && read_by === 'user' && !suitsType('date', text)) return 'It is not a valid date.'
  if (check && !CHECKS[check].holds(text)) return `It is not ${CHECKS[check].name}.`
  if (pattern && !fits(pattern, text)) return `It does not fit the pattern ${pattern}.`
  if (one_of?.length && !one_of.some((choice) => plainOf(choice.trim()) === plainOf(text)))
    return `It is not one of: ${one_of.join(', ')}.`
  const parts = sum_of ? fields.filter(({ name }) => sum_of.includes(name)) : []
  if (
    parts.length > 0 &&
    !addsUp(
      text,
      parts.map((part) => String(part.value)),
    )
  ) {
    return `It is not the sum of ${parts.map(({ label, name }) => label || name).join(', ')}.`
  }
  return undefined
}

/** Sets or removes each `fault`. A field that it does not change stays the same object. */
export function withFaults<Item extends Field>(fields: readonly Item[]): Item[] {
  return fields.map((field) => {
    const fault = faultOf(field, fields)
    if (fault === field.fault) return field
    const changed = { ...field, fault }
    if (fault === undefined) delete changed.fault
    return changed
  })
}

/** With all that follows from its values. */
export const completed = (result: FormResult) => withNormalized({ ...result, fields: withFaults(result.fields) })

/** For programs that go by the confidence alone. The stored one stays, since the fault may be another value's. */
export const withFaultShown = (field: Field): Field =>
  field.fault ? { ...field, confidence: Math.min(FAULTY, field.confidence) } : field
