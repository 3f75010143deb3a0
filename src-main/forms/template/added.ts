// Tells the ink that was added to a copy from the form's own, and gives it to the fields.
import {
  around,
  best,
  chains,
  grown,
  heightOf,
  holdsMiddle,
  middleX,
  middleY,
  sharedArea,
  sharedHeight,
  sharedWidth,
  TEXT,
  widthOf,
  type Box,
} from '../../documents/geometry.ts'
import type { Blob } from '../../documents/image/blobs.ts'
import { at, blank, type Gray } from '../../documents/image/gray.ts'
import { phrasesOf } from '../../documents/layout/layout.ts'
import { findPhrases, type Phrase } from '../../documents/layout/phrases.ts'
import type { Shapes } from '../../documents/layout/shapes.ts'
import { middleOfCell } from './align.ts'
import type { Fit } from './fit.ts'
import { CELL, PRINT } from './print.ts'

/** The print is laid over the copy in squares of this side. */
const STEP = 0.1 * TEXT
/** How far beyond its cell the print may be, from a slight misfit or a heavy photocopy. */
const SLACK = 0.1 * TEXT
/** A mark is print when this share of it lies on the template's. */
const COVERED = 0.75
/** In the writing's own height: the gap between two words, and the widest that an overrunning answer has. */
const [WORD_GAP, ANSWER_GAP] = [0.6, 1.5]
/** A word belongs to a field if this share of its height is in the box. */
const REACHES_IN = 0.3
const [ON_TEXT, ON_ANY] = [1, 2]

/** The template's print, as it lies on the copy. */
export class Overlay {
  private readonly cover: Gray

  /** `fields` are on the template's page. */
  constructor(print: Gray, fields: Box[], fit: Fit, { width, height }: Gray) {
    this.cover = blank(Math.ceil(width / STEP), Math.ceil(height / STEP))
    const [[left, top], [right, bottom]] = [fit(0, 0), fit(print.width * CELL, print.height * CELL)]
    const reach = SLACK + Math.max((right - left) / print.width, (bottom - top) / print.height) / 2
    for (let row = 0; row < print.height; row++) {
      const level = fields.filter((field) => field.top < (row + 0.5) * CELL && field.bottom > (row + 0.5) * CELL)
      for (let column = 0; column < print.width; column++) {
        const kind = at(print, column, row)
        if (kind === PRINT.none) continue
        const [x, y] = middleOfCell(column, row)
        // A person drew a field where the reader saw only print, so what the template has there is an answer.
        if (kind === PRINT.text && level.some((field) => field.left < x && field.right > x)) continue
        this.paint(fit(x, y), reach, kind === PRINT.drawn ? ON_ANY : ON_ANY | ON_TEXT)
      }
    }
  }

  private paint([x, y]: [number, number], reach: number, bits: number): void {
    const { width, height, pixels } = this.cover
    const [from, to] = [Math.max(0, Math.round((x - reach) / STEP)), Math.min(width, Math.round((x + reach) / STEP))]
    const end = Math.min(height, Math.round((y + reach) / STEP))
    for (let row = Math.max(0, Math.round((y - reach) / STEP)); row < end; row++) {
      for (let index = row * width + from; index < row * width + to; index++)
        pixels[index] = (pixels[index] ?? 0) | bits
    }
  }

  private covers({ runs }: Pick<Blob, 'runs'>, bits: number): boolean {
    let [covered, all] = [0, 0]
    for (const { line, start, end } of runs) {
      for (let x = start; x < end; x += STEP, all++) if (at(this.cover, x / STEP, line / STEP) & bits) covered++
    }
    return covered >= COVERED * all
  }

  isText = (mark: Blob) => this.covers(mark, ON_TEXT)
  /** Also what lies along a rule. That may be a piece of the rule, or the full stop of an answer. */
  isOnPrint = (mark: Blob) => this.covers(mark, ON_ANY)
  hasRule = (rule: Box) => this.covers({ runs: [{ line: middleY(rule), start: rule.left, end: rule.right }] }, ON_ANY)
}

/** The marks of each field's answer, which may run out of its box. Without an overlay, any mark may be one. */
export function answersIn(fields: Box[], marks: Blob[], shapes: Shapes, overlay?: Overlay): Blob[][] {
  const answers = fields.map((): Blob[] => [])
  const isInField = (mark: Blob) => fields.some((field) => holdsMiddle(field, mark))
  // A narrow digit beside a wall is no piece of that wall.
  const isAdded = (mark: Blob) =>
    !overlay?.isOnPrint(mark) ||
    (heightOf(mark) > 0.6 * TEXT && widthOf(mark) > 0.25 * TEXT && isInField(mark) && !overlay.isText(mark))
  const added = marks.filter(isAdded)
  const owners = new Map<Blob, number>()
  const phrases = phrasesOf({ ...shapes, marks: added })
  for (const phrase of phrases) {
    for (const word of wordsOf(phrase)) {
      const box = around(word)
      const reaches = (field: Box) => sharedHeight(field, box) / Math.min(heightOf(box), heightOf(field))
      const touched = fields.filter(
        (field) => sharedWidth(field, box) > 0 && reaches(field) >= (overlay ? REACHES_IN : 0.5),
      )
      for (const mark of word) {
        const field = best(
          touched.filter((other) => spans(other, mark)),
          (other) => -sharedHeight(other, box),
        )
        if (field) owners.set(mark, fields.indexOf(field))
      }
    }
  }
  if (!overlay) {
    // Only the start of a phrase tells an answer that overruns from a label that reaches into the box.
    for (const phrase of phrases) {
      const field = fields.findIndex((other) => phrase.left > other.left - 0.2 * TEXT && holdsMiddle(other, phrase))
      for (const mark of field < 0 ? [] : phrase.marks) if (!owners.has(mark)) owners.set(mark, field)
    }
  } else followOverruns(findPhrases(added), owners)
  // Such as a signature, which is too tall for a phrase.
  for (const mark of added.filter((other) => !owners.has(other))) {
    const field = best(
      fields.filter((other) => holdsMiddle(other, mark)),
      (other) => -sharedArea(other, mark),
    )
    if (field) owners.set(mark, fields.indexOf(field))
  }
  for (const [mark, field] of owners) answers[field]?.push(mark)
  const hidden = marks.filter((mark) => !owners.has(mark))
  return answers.map((answer) => [...answer, ...amongst(answer, hidden, overlay)])
}

const spans = (field: Box, mark: Box) => middleX(mark) >= field.left && middleX(mark) <= field.right

function wordsOf({ marks, size }: Phrase<Blob>): Blob[][] {
  const sorted = marks.toSorted((a, b) => a.left - b.left)
  return chains(sorted, (mark, _last, word) => mark.left - around(word).right < WORD_GAP * size)
}

/** What goes on from an answer beyond its box is part of it, unless another field has that. */
function followOverruns(phrases: Phrase<Blob>[], owners: Map<Blob, number>): void {
  for (const { marks, size } of phrases) {
    const sorted = marks.toSorted((a, b) => a.left - b.left)
    for (const row of [sorted, sorted.toReversed()]) {
      for (const [index, mark] of row.entries()) {
        const last = row[index - 1]
        const owner = last && -sharedWidth(last, mark) < ANSWER_GAP * size ? owners.get(last) : undefined
        if (owner !== undefined && !owners.has(mark)) owners.set(mark, owner)
      }
    }
  }
}

/** The marks within a line of an answer that passed for print: its stops on the rule, and the form's own slashes. */
function amongst(answer: Blob[], hidden: Blob[], overlay?: Overlay): Blob[] {
  if (!overlay || answer.length === 0) return []
  const bands = findPhrases(answer).map(({ left, right, top, bottom, size }) => ({
    left: left - 0.3 * size,
    right: right + 0.4 * size,
    top: top + 0.3 * size,
    bottom: bottom + 0.2 * size,
  }))
  const whole = around(answer)
  return hidden.filter(
    (mark) =>
      bands.some((band) => holdsMiddle(band, mark)) &&
      (!overlay.isText(mark) || holdsMiddle(grown(whole, 0, TEXT), mark)),
  )
}
