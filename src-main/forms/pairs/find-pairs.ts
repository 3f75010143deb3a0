import { best, heightOf, holdsMiddle, middleX, middleY, near, sharedWidth, type Box } from '../../documents/geometry.ts'
import { handOdds, isHandwritten } from '../../documents/handwriting.ts'
import type { Layout } from '../../documents/layout/layout.ts'
import { isLegible, isSkimmed, type Line } from '../../documents/text.ts'
import type { Blank } from '../fields/blank.ts'
import {
  answerScore,
  isAside,
  isNumbered,
  isTotalLabel,
  namesAField,
  pointsAtAPlace,
  wordCount,
} from '../fields/wording.ts'
import {
  endsInColon,
  faceDistance,
  faceOf,
  isCapitals,
  isFigure,
  isImprint,
  isProse,
  labelScore,
  speaksToReader,
} from './roles.ts'
import { isLevel, isUnderlined, namesATick, nextRight, standsOnRule } from './placing.ts'
import type { Setting } from './setting.ts'
import { boxAround, wholeAnswer } from './whole-answer.ts'

/** In the label's text height: how far its answer may be from it. */
const REACH = { near: 4, beside: 30, figure: 70, below: 1.6, belowColon: 3.2, indent: 8 }
/** The score at which a pair is a field, and at which it is not doubted. A form with blanks asks for more. */
const ENOUGH = { plain: 1.5, form: 3, sure: 3 }

export interface Pair extends Blank {
  labelLine: Line
}

interface Link {
  label: Line
  answer: Line
  isBeside: boolean
  score: number
}

/** Answers that have a label and nothing drawn. `free` are the pieces of text that no other finder has taken as answers. */
export function findPairs(layout: Layout, all: Line[], drawn: Blank[], setting: Setting): Pair[] {
  const free = all.filter(({ text }) => /[\p{L}\p{N}\p{Sc}]/u.test(text))
  const taken = layout.lines.filter((line) => !all.some((piece) => holdsMiddle(line, piece)))
  const filled = drawn.filter((blank) => blank.written.length > 0 || blank.widget || blank.kind !== 'line')
  const everything = [...free, ...taken, ...filled]
  const links = free.flatMap((label) => linksFrom(layout, label, free, everything, setting))
  const enough = setting.isForm ? ENOUGH.form : ENOUGH.plain
  const used = new Set<Line>()
  const chosen: Link[] = []
  const ranked = links.map((link) => ({ ...link, score: link.score + columnSupport(link, links) }))
  for (const link of ranked.filter(({ score }) => score >= enough).sort((a, b) => b.score - a.score)) {
    if (used.has(link.label) || used.has(link.answer)) continue
    used.add(link.label).add(link.answer)
    chosen.push(link)
  }
  return chosen
    .sort((a, b) => a.answer.top - b.answer.top)
    .map(({ label, answer, score }): Pair => {
      const written = wholeAnswer(layout, label, answer, free, used)
      const box = boxAround(layout, written)
      return {
        ...box,
        kind: 'text',
        certainty: score >= ENOUGH.sure ? 0.95 : 0.7,
        written,
        label: label.text,
        labelLine: label,
      }
    })
}

function linksFrom(layout: Layout, label: Line, free: Line[], everything: Box[], setting: Setting): Link[] {
  const asLabel = labelScore(label)
  if (asLabel === undefined || !isLegible(label) || (namesATick(layout, label) && !endsInColon(label))) return []
  const isFree = (box?: Box): box is Line => free.includes(box as Line)
  const links: Link[] = []
  const link = (answer: Line, isBeside: boolean, placing: number) => {
    const asAnswer = fitOf(layout, label, answer, isBeside, setting)
    if (asAnswer !== undefined)
      links.push({
        label,
        answer,
        isBeside,
        score: asLabel + asAnswer + placing - (endsInColon(label) ? 0 : Math.max(0, setting.answerLook(label))),
      })
  }

  let right = nextRight(label, everything)
  // A currency sign is printed ahead of the amount.
  if (isFree(right) && /^[^\p{L}\p{N}]{1,2}$/u.test(right.text)) right = nextRight(right, everything)
  if (isFree(right)) {
    const gap = (right.left - label.right) / label.size
    const isLed = isFigure(right.text) || standsOnRule(layout, right)
    const isOwnBox = layout.cells.some(
      (cell) =>
        holdsMiddle(cell, label) &&
        !holdsMiddle(cell, right) &&
        cell.bottom - label.bottom > 1.6 * label.size &&
        label.top - cell.top < label.size,
    )
    if (gap < (isLed ? REACH.figure : REACH.beside))
      link(right, true, (gap < REACH.near ? 0.4 : isLed ? 0.2 : -gap / 40) - (isOwnBox ? 1.5 : 0))
  }

  const span = { ...label, right: Math.max(label.right, label.left + REACH.indent * label.size) }
  const under = everything.filter(
    (other) =>
      other.top > middleY(label) && !isLevel(label, other) && sharedWidth(other, endsInColon(label) ? span : label) > 0,
  )
  const below = best(under, (other) => other.top + 0.02 * Math.abs(other.left - label.left))
  if (isFree(below)) {
    const gap = (below.top - label.bottom) / Math.max(label.size, below.size)
    const isAligned =
      near(below.left, label.left, 1.5 * label.size) ||
      near(middleX(below), middleX(label), 1.5 * label.size) ||
      near(below.right, label.right, label.size)
    const sharesCell = layout.cells.some(
      (cell) => holdsMiddle(cell, label) && holdsMiddle(cell, below) && heightOf(cell) < 12 * label.size,
    )
    const isInReach = gap < (endsInColon(label) || sharesCell || isHandwritten(below) ? REACH.belowColon : REACH.below)
    const startsEarlier = below.left < label.left - 3 * label.size && !isAligned
    const isOneText =
      !endsInColon(label) && gap < 0.9 && faceDistance(faceOf(label), faceOf(below)) < 0.35 && !isFigure(below.text)
    if (isInReach && !startsEarlier)
      link(
        below,
        false,
        -0.7 -
          (isAligned ? 0 : 0.3) +
          (sharesCell ? 0.7 : 0) -
          (isOneText ? 1 : 0) +
          (isUnderlined(layout, label) ? 0.8 : 0),
      )
  }
  return links
}

/** How well a text does as the answer to a label, wherever it stands. */
function fitOf(
  layout: Layout,
  label: Line,
  answer: Line,
  isBeside: boolean,
  { isForm, answerLook }: Setting,
): number | undefined {
  const { text } = answer
  if (endsInColon(answer) || !/[\p{L}\p{N}]/u.test(text) || namesATick(layout, answer) || isAside(text))
    return undefined
  if (!endsInColon(label) && (!isLegible(answer) || pointsAtAPlace(text))) return undefined
  if (answer.isComment) return 3
  if (isForm && isImprint(label.text)) return undefined
  if (isHandwritten(answer) && isLegible(answer) && text.length > 1) return Math.min(2.5, 1 + handOdds(answer))
  const look = answerLook(answer)
  const differs = faceDistance(faceOf(label), faceOf(answer)) > 0.45
  const isPlainAnswer = answerScore(text) >= -0.5
  const isAsked =
    isBeside &&
    isPlainAnswer &&
    !isProse(text) &&
    !isInSentence(label) &&
    (endsInColon(label) || (isTotalLabel(label.text) && isFigure(text)))
  // Outside its blanks, a form's text is its own unless it is set like the answers.
  if (
    isForm &&
    !isAsked &&
    (look < 0.3 || !differs || isInSentence(label) || (!isPlainAnswer && (look < 0.7 || text.length < 4)))
  )
    return undefined
  const clues = [
    [isFigure(text), 1.4],
    [!isFigure(text) && /\d/.test(text) && wordCount(text) <= 4, 0.5],
    [isTotalLabel(label.text), /\d/.test(text) ? 0.6 : -2],
    [standsOnRule(layout, answer) && !isUnderlined(layout, answer) && !standsOnRule(layout, label), 1.4],
    [isCapitals(label) && !isCapitals(answer), 0.6],
    [!endsInColon(label) && isCapitals(label) && isCapitals(answer) && !differs, -0.5],
    [differs, 0.3],
    [(namesAField(text) || isTotalLabel(text)) && !/\d/.test(text), -1.4],
    [/\?$/.test(text) || /^\(.*\)$/.test(text) || isNumbered(text), -1],
    [isProse(text) && !endsInColon(label), -0.4],
    [(speaksToReader(text) && wordCount(text) >= 3) || isSkimmed(text), -1.4],
    [!isProse(text) && answerScore(text) <= -3, -0.6],
  ] as const
  return clues.reduce((sum, [applies, weight]) => sum + (applies ? weight : 0), look)
}

const isInSentence = (label: Line) => /^\p{Ll}/u.test(label.text) && wordCount(label.text) >= 3

/** Labels in a column with their answers in another are a list of fields, though none has a colon. */
function columnSupport(link: Link, links: Link[]): number {
  const { label, answer, isBeside } = link
  const isAligned = (a: Box, b: Box) =>
    near(a.left, b.left, 0.6 * label.size) || near(a.right, b.right, 0.6 * label.size)
  const isAlike = (other: Link) =>
    isBeside
      ? isAligned(other.label, label) &&
        isAligned(other.answer, answer) &&
        near(other.label.top, label.top, 8 * label.size)
      : isLevel(other.label, label) && isLevel(other.answer, answer)
  const peers = links.filter(
    (other) => other.label !== label && other.isBeside === isBeside && other.score >= ENOUGH.plain && isAlike(other),
  )
  return Math.min(1, 0.6 * peers.length)
}
