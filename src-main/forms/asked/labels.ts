// The words that stand where a value's label would.
import { best, middleY, sharedWidth, widthOf, type Box } from '../../documents/geometry.ts'
import { isMoney } from '../../documents/common/amounts.ts'
import type { Span, TextLine } from '../page-text.ts'
import { valuesIn } from './values.ts'

/** In the text's own height: how far a label may be out of level, how far above, and how close its two lines are. */
const [OUT_OF_LEVEL, ABOVE, STACKED] = [1.1, 3.5, 1]
/** What a label above is worth beside one on the left. */
const ABOVE_WEIGHT = 0.9

export interface Label {
  /** In plain letters. */
  text: string
  weight: number
}

const CURRENCIES = /(?<!\p{L})(eur|euros?|usd|gbp|chf|cad|aud|inr|rm|rs)(?!\p{L})/gu
const hasWords = (plain: string) => /\p{L}\.?\p{L}|\p{sc=Han}|#|n°/u.test(plain.replace(CURRENCIES, ''))
const offset = (a: Box, b: Box) => Math.abs(middleY(a) - middleY(b))

/** What is left of a line before `end`, after the last date or amount there, which has a label of its own. */
function wordsBefore(line: TextLine, end = line.text.length): string {
  const earlier = [...valuesIn(line, 'date'), ...valuesIn(line, 'amount').filter(({ text }) => isMoney(text))]
  const starts = [0, ...earlier.map((span) => span.end).filter((start) => start <= end)].sort((a, b) => b - a)
  return starts.map((start) => line.plain.slice(start, end)).find(hasWords) ?? ''
}

function onTheLeft(value: Span, lines: TextLine[]): string | undefined {
  const { size } = value.line
  const left = lines.filter(
    (line) =>
      line !== value.line &&
      line.right < value.left + size &&
      offset(line, value) < OUT_OF_LEVEL * Math.max(size, line.size) &&
      hasWords(line.plain),
  )
  const label = best(left, (line) => offset(line, value) + 0.03 * (value.left - line.right))
  if (!label) return undefined
  const hasOwnValue = (line: TextLine) =>
    lines.some(
      (other) =>
        other !== value.line &&
        other.left > line.right &&
        sharedWidth(other, value.line) > 0 &&
        offset(other, line) < offset(value, line),
    )
  const isStacked = (line: TextLine) =>
    sharedWidth(line, label) > 0 &&
    Math.max(line.top - label.bottom, label.top - line.bottom) < STACKED * label.size &&
    offset(line, value) < 1.5 * label.size &&
    !hasOwnValue(line)
  // The characters of a Chinese or Japanese word are often set far apart.
  const isSpacedOut = (line: TextLine) => /^[\p{sc=Han} ]{1,3}$/u.test(line.plain) && /^\p{sc=Han}/u.test(label.plain)
  const parts =
    left.length > 0
      ? lines.filter((line) => line === label || isStacked(line) || (left.includes(line) && isSpacedOut(line)))
      : []
  return parts
    .sort((a, b) => (sharedWidth(a, b) > 0 ? a.top - b.top : a.left - b.left))
    .map((line) => wordsBefore(line))
    .join(' ')
}

/** The nearest line that is over a box, or under it. */
export function neighbour(box: Span, lines: TextLine[], side: 'above' | 'below'): TextLine | undefined {
  const gapTo = (line: Box) => (side === 'above' ? box.top - line.bottom : line.top - box.bottom)
  const near = lines.filter(
    (line) =>
      line !== box.line &&
      gapTo(line) > -0.3 * line.size &&
      gapTo(line) < ABOVE * Math.max(line.size, box.line.size) &&
      sharedWidth(line, box) > -Math.min(widthOf(line), 2 * line.size),
  )
  return best(near, (line) => gapTo(line) + Math.max(0, -sharedWidth(line, box)))
}

/** What stands over one that `isListed`, with more of its shape right under it, heads a column and is no label. */
export function labelsOf(value: Span, lines: TextLine[], isListed: boolean): Label[] {
  const own = wordsBefore(value.line, value.start)
  if (own) return [{ text: own, weight: 1 }]
  const [left, above] = [onTheLeft(value, lines), neighbour(value, lines, 'above')]
  return [
    ...(left ? [{ text: left, weight: 1 }] : []),
    ...(above && !isListed && !/\d\d/.test(above.text) ? [{ text: above.plain, weight: ABOVE_WEIGHT }] : []),
  ]
}
