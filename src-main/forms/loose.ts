// The writing that is left when the finders have taken theirs.
import {
  areaOf,
  around,
  grown,
  heightOf,
  holdsMiddle,
  middleX,
  near,
  quantile,
  sharedArea,
  TEXT,
  widthOf,
  type Box,
} from '../documents/geometry.ts'
import { handOdds } from '../documents/handwriting.ts'
import type { Blob } from '../documents/image/blobs.ts'
import { shareAbove } from '../documents/image/gray.ts'
import { INK, isOnLightPaper } from '../documents/image/ink.ts'
import type { Layout } from '../documents/layout/layout.ts'
import type { Shapes } from '../documents/layout/shapes.ts'
import { isLegible, type Line } from '../documents/text.ts'
import { isAdded, type Blank } from './fields/blank.ts'
import { endsInColon, isFigure, isImprint, isProse } from './pairs/roles.ts'
import { namesATick } from './pairs/placing.ts'
import { answerScore, isAside } from './fields/wording.ts'
import type { Setting } from './pairs/setting.ts'
import { boxAround, wholeAnswer } from './pairs/whole-answer.ts'

/** Writing that no field took. Its text is empty when it reads as nothing. */
export interface Stray extends Box {
  text: string
}

/** A scanner leaves shadows along the edges of the page. */
const RIM = 0.75 * TEXT
/** A circle, an arrow or a signature: how large it is at least, and the share of its box that its ink fills at most. */
const PEN_STROKE = { shorter: 1.2 * TEXT, longer: 2.5 * TEXT, density: 0.16 }
const SLANT = { letters: 9, apart: 5, least: 0.012 }
/** How sure it is that writing with no label of its own is a field. */
const UNLABELLED = 0.6
/** The odds of handwriting from which a line counts by itself, with no label or blank to speak for it. */
const PLAINLY_BY_HAND = 1

export function isOnPage({ paper }: Shapes, box: Box): boolean {
  const inner = grown({ left: 0, top: 0, right: paper.width, bottom: paper.height }, -RIM)
  return holdsMiddle(inner, box) && isOnLightPaper(paper, box)
}

const lettersIn = ({ text }: Line) => text.replace(/[^\p{L}\p{N}]/gu, '').length

const isPlainlyAdded = (line: Line) => handOdds(line) > PLAINLY_BY_HAND

const isInImprint = (line: Line, others: Line[]) =>
  (!isAdded(line) || isImprint(line.text) || /^\d{4}$/.test(line.text)) &&
  others.some((other) => isImprint(other.text) && sharedArea(grown(other, 2 * other.size, other.size), line) > 0)

/** Handwriting, and what is typed as the page's answers are. Its label is looked for as a drawn blank's is. */
export function looseAnswers(layout: Layout, free: Line[], { isForm, isByHand, answerLook }: Setting): Blank[] {
  const isLikeAnswers = (line: Line) =>
    answerLook(line) > (isFigure(line.text) ? 0.3 : 0.6) && !isAdded(line) && lettersIn(line) >= 3
  const leadsToLine = (line: Line) =>
    !isAdded(line) &&
    layout.underlines.some((rule) => near(rule.left - line.right, 0, TEXT) && near(rule.top, line.bottom, 0.5 * TEXT))
  const isAnswer = (line: Line) =>
    line.isComment ||
    (isLegible(line) &&
      lettersIn(line) >= 2 &&
      !endsInColon(line) &&
      !isInImprint(line, free) &&
      !isAside(line.text) &&
      !namesATick(layout, line) &&
      !leadsToLine(line) &&
      (isPlainlyAdded(line) ||
        (isByHand && isAdded(line) && answerScore(line.text) >= -0.5) ||
        (isLikeAnswers(line) && !(isForm && (isProse(line.text) || answerScore(line.text) < -0.4)))))
  const used = new Set<Line>()
  return free
    .filter((line) => isOnPage(layout, line) && isAnswer(line))
    .sort((a, b) => a.top + a.left / 50 - b.top - b.left / 50)
    .flatMap((line): Blank[] => {
      if (used.has(line)) return []
      used.add(line)
      const written = wholeAnswer(layout, undefined, line, free, used)
      return [{ ...boxAround(layout, written), kind: 'text', certainty: UNLABELLED, written }]
    })
}

/** `taken` are the fields and the tables. */
export function strayWriting(
  layout: Layout,
  free: Line[],
  taken: (Box & { written?: Line[] })[],
  { isForm, hasBlanks, answerLook }: Setting,
): Stray[] {
  const answers = taken.flatMap(({ written = [] }) => written)
  const mayCorrect = (line: Line) => answers.some((answer) => sharedArea(grown(answer, 0, 2.5 * answer.size), line) > 0)
  const usualSlant = quantile(
    layout.lines.flatMap((line) => slantOf(line) ?? []),
    0.8,
  )
  const isNote = (line: Line) =>
    hasBlanks && (/\d{6}/.test(line.text) || (slantOf(line) ?? 0) > 2 * usualSlant + SLANT.least)
  const isAtBlank = (line: Line) =>
    /^\d+$/.test(line.text) &&
    line.size > TEXT &&
    answerLook(line) > 0.3 &&
    taken.some((box) => sharedArea(grown(box, 0.5 * TEXT), line) > 0)
  const isStray = (line: Line) =>
    isLegible(line)
      ? !isInImprint(line, free) &&
        (isNote(line) ||
          isAtBlank(line) ||
          (isFigure(line.text) && (!isForm || answerLook(line) > 0.3 || mayCorrect(line))))
      : isPlainlyAdded(line) && widthOf(line) > PEN_STROKE.longer
  const lines = free.filter(isStray).map((line) => ({ ...around([line]), text: isLegible(line) ? line.text : '' }))
  const inWords = new Set(
    layout.lines.filter(isLegible).flatMap(({ marks, size }) => marks.filter((mark) => heightOf(mark) < 1.8 * size)),
  )
  const strokes = layout.marks
    .filter((mark) => isPenStroke(mark) && !inWords.has(mark) && shareAbove(layout.ink, mark, INK) < PEN_STROKE.density)
    .filter((mark) => ![...taken, ...lines].some((box) => sharedArea(grown(box, TEXT), mark) > 0.7 * areaOf(mark)))
    .map((mark) => ({ ...around([mark]), text: '' }))
  return [...lines, ...strokes].filter((stray) => isOnPage(layout, stray)).sort((a, b) => a.top - b.top)
}

/** How steeply a line rises or falls, if it is long enough to tell. A stamp or a note is seldom level with the print. */
function slantOf({ marks, size }: Line): number | undefined {
  const letters = marks.filter((mark) => heightOf(mark) > 0.5 * size).sort((a, b) => a.left - b.left)
  if (letters.length < SLANT.letters) return undefined
  const pairs = letters.flatMap((from) =>
    letters.filter((to) => to.left - from.right > SLANT.apart * size).map((to) => ({ from, to })),
  )
  const slopesOf = (edge: 'top' | 'bottom') =>
    pairs.map(({ from, to }) => (to[edge] - from[edge]) / (middleX(to) - middleX(from)))
  // Tails and tall letters tilt some of the pairs, but not nearly all of them the same way.
  const slopes = [...slopesOf('top'), ...slopesOf('bottom')]
  const isTilted = quantile(slopes, 0.2) * quantile(slopes, 0.8) > 0
  return isTilted ? Math.abs(quantile(slopes, 0.5)) : 0
}

function isPenStroke(mark: Blob): boolean {
  const sides = [widthOf(mark), heightOf(mark)]
  return (
    Math.min(...sides) >= PEN_STROKE.shorter &&
    Math.max(...sides) >= PEN_STROKE.longer &&
    mark.area < PEN_STROKE.density * areaOf(mark)
  )
}
