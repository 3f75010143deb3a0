import type { Layout } from '../../documents/layout/layout.ts'
import { isSkimmed, type Line } from '../../documents/text.ts'
import { isAdded, type Blank } from '../fields/blank.ts'
import { faceDistance, faceOf, isFigure, isProse, labelScore, speaksToReader, usualFace, type Face } from './roles.ts'
import { answerScore, wordCount } from '../fields/wording.ts'

/** A form has this many blanks, and either this many lines that instruct its reader, or is mostly left empty. */
const FORM = { blanks: 4, instructions: 6, open: 12 }
/** Two faces are told apart from this distance, and a line has a face within the second. */
const [DISTINCT, ALIKE] = [0.35, 0.4]

/** A form's larger print is its headings, which are heavier too. Neat handwriting is larger and lighter, by these logarithms. */
const UNLIKE_PRINT = { size: 0.08, pitch: 0.3, weight: 0.25, look: 0.7 }

const isLargerAndLighter = (face: Face, print: Face) =>
  face.size - print.size > UNLIKE_PRINT.size &&
  face.pitch - print.pitch > UNLIKE_PRINT.pitch &&
  print.stroke - print.pitch - (face.stroke - face.pitch) > UNLIKE_PRINT.weight

/** What the rest of the page says about its answers. */
export interface Setting {
  /** It was made to be filled in, so text outside its blanks is mostly its own print. */
  isForm: boolean
  /** It has several blanks, however few its instructions. */
  hasBlanks: boolean
  /** Several of its blanks were filled in by hand. */
  isByHand: boolean
  /** From -1 when a line is set as the page's labels are, to 1 when as its answers are. */
  answerLook: (line: Line) => number
}

export function settingOf(layout: Layout, pieces: Line[], blanks: Blank[]): Setting {
  const open = blanks.filter(({ written }) => written.length === 0).length
  const instructions = layout.lines.reduce(
    (sum, { text }) => sum + (wordCount(text) >= 5 && speaksToReader(text) ? 1 : isSkimmed(text) ? 0.5 : 0),
    0,
  )
  const isForm =
    blanks.length >= FORM.blanks &&
    (instructions >= FORM.instructions || (open >= FORM.open && open > 0.5 * blanks.length))
  const isLong = ({ text }: Line) => text.length >= 4
  const labels = pieces.filter(
    (piece) => isLong(piece) && ((labelScore(piece) ?? 0) > 1 || (isForm && isProse(piece.text))),
  )
  const written = blanks.flatMap((blank) => blank.written).filter(({ text }) => answerScore(text) >= -0.5)
  const answers = [...written, ...(isForm ? [] : pieces.filter(({ text }) => isFigure(text)))].filter(isLong)
  const [ofLabels, ofAnswers] = [usualFace(labels), usualFace(answers)]
  const apart = labels.length >= 2 && answers.length >= 3 ? faceDistance(ofLabels, ofAnswers) : 0
  return {
    isForm,
    hasBlanks: blanks.length >= FORM.blanks,
    isByHand: written.filter(isAdded).length >= FORM.blanks,
    answerLook(line) {
      if (isAdded(line)) return 1
      if (isForm && labels.length >= 2 && isLargerAndLighter(faceOf(line), ofLabels)) return UNLIKE_PRINT.look
      if (apart < DISTINCT) return 0
      const [toLabels = 0, toAnswers = 0] = [ofLabels, ofAnswers].map((face) => faceDistance(faceOf(line), face))
      const look = Math.max(-1, Math.min(1, (toLabels - toAnswers) / apart))
      return toAnswers > ALIKE ? Math.min(0, look) : look
    },
  }
}
