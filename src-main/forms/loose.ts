// The writing that is left when the finders have taken theirs.
import { around, grown, heightOf, holdsMiddle, sharedArea, TEXT, widthOf, areaOf, type Box } from '../documents/geometry.ts'
import { handOdds } from '../documents/handwriting.ts'
import type { Blob } from '../documents/image/blobs.ts'
import { isOnLightPaper } from '../documents/image/ink.ts'
import type { Layout } from '../documents/layout/layout.ts'
import type { Shapes } from '../documents/layout/shapes.ts'
import { textOf, type Line } from '../documents/text.ts'
import { isAdded, type Blank } from './fields/blank.ts'
import { endsInColon, isFigure, isImprint, isProse } from './pairs/roles.ts'
import type { Setting } from './pairs/setting.ts'
import { boxAround, wholeAnswer } from './pairs/whole-answer.ts'

/** Writing that no field took. Its text is empty when it reads as nothing. */
export interface Stray extends Box {
  text: string
}

/** A scanner leaves shadows along the edges of the page. */
const RIM = 0.75 * TEXT
/** Below this mean confidence the ink reads as nothing. */
const LEGIBLE = 70
/** A circle, an arrow or a signature: how large it is at least, and the share of its box that its ink fills at most. */
const PEN_STROKE = { shorter: 1.2 * TEXT, longer: 2.5 * TEXT, density: 0.16 }
/** How sure it is that writing with no label of its own is a field. */
const UNLABELLED = 0.6
/** The odds of handwriting from which a line counts by itself, with no label or blank to speak for it. */
const PLAINLY_BY_HAND = 1

export function isOnPage({ paper }: Shapes, box: Box): boolean {
  const inner = grown({ left: 0, top: 0, right: paper.width, bottom: paper.height }, -RIM)
  return holdsMiddle(inner, box) && isOnLightPaper(paper, box)
}

export const isLegible = ({ text, glyphs }: Line) =>
  /[\p{L}\p{N}]/u.test(text) && glyphs.reduce((sum, { confidence }) => sum + confidence, 0) >= LEGIBLE * glyphs.length

const lettersIn = ({ text }: Line) => text.replace(/[^\p{L}\p{N}]/gu, '').length

/** Handwriting, and what is typed as the page's answers are. Its label is looked for as a drawn blank's is. */
export function looseAnswers(layout: Layout, free: Line[], { isForm, answerLook }: Setting): Blank[] {
  const isAnswer = (line: Line) =>
    line.isComment ||
    (isLegible(line) &&
      lettersIn(line) >= 2 &&
      !endsInColon(line) &&
      (handOdds(line) > PLAINLY_BY_HAND || (!isAdded(line) && answerLook(line) > 0.6 && lettersIn(line) >= 3 && !isImprint(line.text) && !(isForm && isProse(line.text)))))
  const used = new Set<Line>()
  return free
    .filter((line) => isOnPage(layout, line) && isAnswer(line))
    .sort((a, b) => a.top + a.left / 50 - b.top - b.left / 50)
    .flatMap((line): Blank[] => {
      if (used.has(line)) return []
      used.add(line)
      const written = wholeAnswer(layout, undefined, line, free, used)
      return [{ ...boxAround(written), kind: 'text', certainty: UNLABELLED, written }]
    })
}

/** `taken` are the fields and the tables. */
export function strayWriting(layout: Layout, free: Line[], taken: Box[], { isForm }: Setting): Stray[] {
  const isStray = (line: Line) =>
    isLegible(line)
      ? isFigure(line.text) && lettersIn(line) >= (isForm ? 5 : 3) && !isImprint(line.text)
      : handOdds(line) > PLAINLY_BY_HAND && widthOf(line) > PEN_STROKE.longer
  const lines = free.filter(isStray).map((line) => ({ ...around([line]), text: isLegible(line) ? textOf([line]) : '' }))
  const inWords = new Set(layout.lines.filter(isLegible).flatMap(({ marks, size }) => marks.filter((mark) => heightOf(mark) < 1.8 * size)))
  const strokes = layout.marks
    .filter((mark) => isPenStroke(mark) && !inWords.has(mark))
    .filter((mark) => ![...taken, ...lines].some((box) => sharedArea(grown(box, TEXT), mark) > 0.7 * areaOf(mark)))
    .map((mark) => ({ ...around([mark]), text: '' }))
  return [...lines, ...strokes].filter((stray) => isOnPage(layout, stray)).sort((a, b) => a.top - b.top)
}

function isPenStroke(mark: Blob): boolean {
  const sides = [widthOf(mark), heightOf(mark)]
  return Math.min(...sides) >= PEN_STROKE.shorter && Math.max(...sides) >= PEN_STROKE.longer && mark.area < PEN_STROKE.density * areaOf(mark)
}
