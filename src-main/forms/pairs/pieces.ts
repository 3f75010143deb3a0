import { isMoney } from '../../documents/common/amounts.ts'
import { EMAIL } from '../common/data-types.ts'
import { isDate } from '../../documents/common/dates.ts'
import { best, quantile } from '../../documents/geometry.ts'
import { isHandwritten } from '../../documents/handwriting.ts'
import { joined, textOf, cut, wordsOf, type Line } from '../../documents/text.ts'
import { isTotalLabel, namesAField } from '../fields/wording.ts'

/** A label that follows an answer on its line is parted from it by this many ordinary spaces. */
const WIDER_GAP = 1.6
const LONGEST_INLINE_LABEL = 5
/** Handwriting after a printed label is this much taller, at least. */
const TALLER = 1.2

/** A long number before a label at the start of a line ends the answer of the line above, as a postcode does. */
const ENDS_AN_ANSWER = /\p{L}.*\s(?!19|20)\d{5}(-\d{4})?\s+\p{Lu}\p{L}+( \p{L}+)?:$/u

/** A town may have a label's word in its name, but a comma or a state follows it. */
const IN_AN_ADDRESS = /,|\p{Ll} (?!NO|NR|ID|PO)\p{Lu}{2}$/u

/** Cuts a line where a label gives way to its answer, and where the next label starts. */
export function piecesOf(line: Line): Line[] {
  const parts = cut(line, colonsIn(line))
  return parts.flatMap((part, index) => {
    if (!part.text.endsWith(':')) return index === 0 ? withoutColon(part) : [part]
    return index === 0 && !ENDS_AN_ANSWER.test(part.text) ? [part] : answerAndLabel(part)
  })
}

/** The glyph after each colon, but for those of times, ratios and web addresses. */
function colonsIn({ glyphs }: Line): number[] {
  const text = glyphs.map((glyph) => glyph.text.charAt(0) || ' ').join('')
  return [...text.matchAll(/(?<!\d)(?<!https?):(?!\/\/|\\|:|$)|(?<=\d):(?=\s*[^\d\s]|\s\d)/g)].map(
    ({ index }) => index + 1,
  )
}

const parted = (words: Line[], index: number) => [joined(words.slice(0, index)), joined(words.slice(index))]

/** "Leeds Postcode:" holds the end of one field and the start of the next. */
function answerAndLabel(part: Line): Line[] {
  const words = wordsOf(part)
  if (words.length < 2) return [part]
  const gapBefore = (index: number) => (words[index]?.left ?? 0) - (words[index - 1]?.right ?? 0)
  const starts = [...words.keys()].slice(1).filter((index) => words[index]?.text !== ':')
  const usual = starts.length > 2 ? quantile(starts.map(gapBefore), 0.4) : 0.5 * part.size
  const isCapitals = (index: number) => /^[^\p{Ll}\d]+$/u.test(textOf(words.slice(index)))
  const scoreOf = (index: number) => {
    const label = textOf(words.slice(index))
    const clues = [
      [gapBefore(index) > WIDER_GAP * usual, gapBefore(index) / usual],
      [isCapitals(index) && !isCapitals(index - 1) && label.length > 3, 1.5],
      [/\d/.test(words[index - 1]?.text ?? '') && !/\d/.test(label), 1.5],
      [namesAField(label), 1],
      [/^\p{Ll}/u.test(label), -1.5],
    ] as const
    return clues.reduce((sum, [applies, weight]) => sum + (applies ? weight : 0), 0) - 0.1 * (words.length - index)
  }
  const start = best(starts, (index) => -scoreOf(index))
  // "To: Fax number:" is two labels, and a sentence with two colons is left whole.
  if (start === undefined || scoreOf(start) < 0.5) return [part]
  return parted(words, start)
}

/** "Total 12.50", "Invoice no. 1047", or a printed label with handwriting straight after it. */
function withoutColon(line: Line): Line[] {
  const words = wordsOf(line)
  for (let index = 1; index < Math.min(words.length, LONGEST_INLINE_LABEL + 1); index++) {
    const [label, rest] = [textOf(words.slice(0, index)), textOf(words.slice(index))]
    const isCode = /^#?\s?[\p{Lu}\d][\p{Lu}\d/.() -]*$|^\(\d/u.test(rest) && /^\S*\d/.test(rest) && /\d.*\d/.test(rest)
    const asks = (namesAField(label) && !IN_AN_ADDRESS.test(label)) || /\p{L}.*#$/u.test(label)
    if (
      (asks && (isCode || isDate(rest) || EMAIL.test(rest) || isMoney(rest))) ||
      (isTotalLabel(label) && isMoney(rest))
    ) {
      return parted(words, index)
    }
  }
  const change = [...words.keys()].slice(1).find((index) => {
    const [before, after] = [words[index - 1], words[index]]
    return before && after && after.size > TALLER * Math.max(...words.slice(0, index).map(({ size }) => size))
  })
  const [label, rest] = change === undefined ? [] : parted(words, change)
  return label && rest && label.text.length >= 3 && isHandwritten(rest) && !isHandwritten(label)
    ? [label, rest]
    : [line]
}
