export type DecimalMark = '.' | ','

/** One way to read an amount: as this plain decimal, if the document's decimal mark is `mark`. */
export interface AmountReading {
  mark: DecimalMark
  plain: string
}

const CODES = new Set(Intl.supportedValuesOf('currency'))
const SIGN = /^(\p{Lu}{0,3}\p{Sc}|euros?|dollars?|s?fr\.?|kr\.?|zł|kč|rs\.?|円)$/iu
const WORD = /[\p{L}\p{Sc}]+(?:(?<=\p{L})\.)?/gu
/** In threes, or in India's twos before the last three. */
const WHOLE = /^(0|[1-9]\d*|[1-9]\d{0,2}(_\d{3})+|[1-9]\d?(_\d\d)+_\d{3})$/

const isCurrency = (word: string) => SIGN.test(word) || CODES.has(word)

/** Every number that a text can mean. It is no amount when there is none. */
export function amountReadings(text: string): AmountReading[] {
  const bare = text
    .replace(WORD, (word) => (isCurrency(word) ? '' : word))
    .replace(/[−–—]/g, '-')
    .replace(/(?<=\d[.,])-+/, '00')
    .trim()
  const [, before, digits, after] = /^([-+(]?)\s*([.,]?\d(?:[\d.,'’ \u00a0\u202f]*\d)?)\s*([-)]?)$/.exec(bare) ?? []
  const sign = { '': '', '+': '', '-': '-', '()': '-' }[`${before}${after}`]
  if (!digits || sign === undefined) return []
  return (['.', ','] as const).flatMap((mark) => {
    const [whole = '', fraction, ...more] = digits.split(mark)
    const grouped = whole.replace(/\D/g, '_') || '0'
    const isValid = more.length === 0 && WHOLE.test(grouped) && /^\d+$/.test(fraction ?? '0')
    return isValid ? { mark, plain: sign + grouped.replaceAll('_', '') + (fraction ? `.${fraction}` : '') } : []
  })
}

export const hasCurrency = (text: string) => (text.match(WORD) ?? []).some(isCurrency)

/** Plainly money, with no label to say so: it has a currency, or two decimals. */
export const isMoney = (text: string) =>
  (hasCurrency(text) || /\d[.,](\d\d|-+)[\s)-]*$/.test(text)) && amountReadings(text).length > 0
