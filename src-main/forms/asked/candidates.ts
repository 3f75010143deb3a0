// Every value on a document's pages that could be what was asked for, the likeliest first.
import { middleY } from '../../documents/geometry.ts'
import { amountReadings, isMoney } from '../../documents/common/amounts.ts'
import { anyWord } from '../../documents/common/plain-words.ts'
import { namesAField } from '../fields/wording.ts'
import { spanOf, type Span, type TextLine } from '../page-text.ts'
import { CONCEPTS, PAPER_WORDS, type Concept } from './concepts.ts'
import { labelsOf, neighbour, type Label } from './labels.ts'
import { valuesIn } from './values.ts'

/** Each further word makes it likelier that the label's words are only part of a sentence. */
const EXTRA_WORD = 0.06
const TOTAL = { isSum: 0.2, isLargest: 0.15, isBeforeTax: -0.6, isZero: -0.5, isLabelled: 0.8 }
/** Lines that are this much larger than the page's text are a title or a logo. */
const LARGE = 1.25
const LEGAL_FORM = anyWord(
  'ltd limited inc llc llp plc corp(oration)? gmbh ag kg ohg s_a(_s|_r_l)? s_l s_p_a s_r_l lda b_v n_v pty',
)

export interface Candidate extends Span {
  /** Counting from 1. */
  page: number
  /** About 1 for a value with the very label. */
  score: number
}

function scoreOf({ text, weight }: Label, { labels, not }: Concept): number {
  if (not?.test(text)) return 0
  const scores = labels.map(([pattern, sureness]) => {
    if (!pattern.test(text)) return 0
    const extra = text.replace(pattern, ' ').match(/\p{L}{3,}/gu)?.length ?? 0
    return weight * sureness - EXTRA_WORD * extra
  })
  return Math.max(0, ...scores)
}

function labelled(concept: Concept, pages: TextLine[][]): Candidate[] {
  const { shape, unlabelled = 0, not } = concept
  return pages.flatMap((lines, index) =>
    lines.flatMap((line) =>
      valuesIn(line, shape).flatMap((value) => {
        // Any text is a value in shape, so one that reads like a label is none.
        if (shape === 'text' && namesAField(value.text) && !LEGAL_FORM.test(value.line.plain)) return []
        const below = shape !== 'text' && neighbour(value, lines, 'below')
        const labels = labelsOf(
          value,
          lines,
          Boolean(below && value.start === 0 && valuesIn(below, shape)[0]?.start === 0),
        )
        const isOther = labels.some(({ text, weight }) => (weight === 1 || labels.length === 1) && not?.test(text))
        // A count or a code may stand where an amount does.
        const doubt = shape === 'amount' && !isMoney(value.text) ? 0.6 : 1
        const score = Math.max(
          isOther || doubt < 1 ? 0 : unlabelled,
          ...labels.map((label) => doubt * scoreOf(label, concept)),
        )
        return { ...value, page: index + 1, score }
      }),
    ),
  )
}

/** In cents. Where the text has two meanings, the one with fewer decimals. */
export function centsOf({ text }: { text: string }): number {
  const readings = amountReadings(text).map(({ plain }) => plain)
  return Math.round(100 * Number(readings.find((plain) => !/\.\d{3}/.test(plain)) ?? readings[0]))
}

/** Whether the amounts just above it, or any two others, add up to it. */
function isSum(total: Candidate, amounts: Candidate[]): boolean {
  const wanted = centsOf(total)
  const others = amounts.filter((other) => other !== total && isMoney(other.text) && centsOf(other) !== 0)
  const above = others.filter(
    (other) => other.page === total.page && other.bottom < middleY(total) && other.right > total.left,
  )
  let sum = 0
  const runs = above.sort((a, b) => b.top - a.top).map((other) => (sum += centsOf(other)))
  const all = new Set(others.map(centsOf))
  return runs.slice(1).includes(wanted) || [...all].some((cents) => 2 * cents !== wanted && all.has(wanted - cents))
}

function totals(pages: TextLine[][]): Candidate[] {
  const amounts = labelled(CONCEPTS.total, pages)
  const taxes = labelled(CONCEPTS.tax, pages)
    .filter(({ score }) => score > 0.5)
    .map(centsOf)
  const named = amounts.filter(({ score }) => score >= 0.5).map(centsOf)
  const best = amounts.filter(({ score }) => score >= TOTAL.isLabelled)
  const largest = Math.max(
    ...(best.length > 0 ? best : amounts.filter(({ score }) => score > 0)).map((amount) => Math.abs(centsOf(amount))),
  )
  return amounts
    .filter(({ score }) => score > 0)
    .map((amount) => {
      const cents = centsOf(amount)
      const signs = [
        isSum(amount, amounts) && TOTAL.isSum,
        Math.abs(cents) === largest && TOTAL.isLargest,
        taxes.some((tax) => tax > 0 && named.includes(cents + tax)) && TOTAL.isBeforeTax,
        cents === 0 && TOTAL.isZero,
      ]
      return { ...amount, score: signs.reduce<number>((score, sign) => score + (sign || 0), amount.score) }
    })
}

/** A supplier's name has no label where it heads the page. */
function letterheads([lines = []]: TextLine[][]): Candidate[] {
  const usual = lines.map(({ size }) => size).sort((a, b) => a - b)[lines.length >> 1] ?? 0
  const names = lines.filter(
    ({ plain }) => /\p{L}{3}/u.test(plain) && !/[:@]|\d\d/.test(plain) && !PAPER_WORDS.test(plain),
  )
  return names
    .toSorted((a, b) => a.top - b.top)
    .slice(0, 4)
    .map((line, place) => {
      const score =
        0.3 - 0.08 * place + (LEGAL_FORM.test(line.plain) ? 0.25 : 0) + (line.size > LARGE * usual ? 0.15 : 0)
      return { ...spanOf(line), page: 1, score }
    })
}

export function candidatesFor(concept: Concept, pages: TextLine[][]): Candidate[] {
  const found = concept === CONCEPTS.total ? totals(pages) : labelled(concept, pages)
  return [...found, ...(concept === CONCEPTS.supplier ? letterheads(pages) : [])]
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score || a.page - b.page || a.top - b.top)
}
