import { DOUBTFUL_BELOW } from '../../contract/forms.ts'
import {
  around,
  best,
  chains,
  grown,
  heightOf,
  holdsMiddle,
  middleX,
  near,
  TEXT,
  widthOf,
} from '../../documents/geometry.ts'
import type { Blob } from '../../documents/image/blobs.ts'
import { shareAbove } from '../../documents/image/gray.ts'
import { INK, toneOf } from '../../documents/image/ink.ts'
import { cleanPicture, closedUpPicture, plainPicture, type LinePicture } from '../../documents/layout/line-picture.ts'
import { rowsOf } from '../../documents/layout/phrases.ts'
import { contradicts, glyphsIn, recognise } from '../../documents/layout/read-lines.ts'
import type { Shapes } from '../../documents/layout/shapes.ts'
import { inkInside } from '../../documents/layout/tick-boxes.ts'
import type { Ocr } from '../../documents/ocr/ocr.ts'
import { isSkimmed, joined, readingOf, type Character, type Line, type Reading } from '../../documents/text.ts'
import type { Blank } from './blank.ts'

/** The share of a tick box's middle that is inked. A box may be blacked in to choose it, or to take a tick back. */
const [CLEAR, TICKED, BLACKED_IN] = [0.01, 0.08, 0.97]
/** Handwritten words on one line may share as little of their height as this. */
const WANDERING = 0.3
const UNSURE = 55
/** What is left of a comb's dividers: how wide, how wide and tall when it hangs free, and how near an edge it ends. */
const DIVIDER = { widest: 0.3 * TEXT, thin: 0.2 * TEXT, stub: 0.6 * TEXT, top: 0.2 * TEXT, floor: 0.35 * TEXT }
const SMALLEST = { character: 0.55 * TEXT, ink: 0.02 * TEXT * TEXT }
const DIGITS = '0123456789/.,-$€£%() '
const LOOKS_LIKE_DIGIT = /[\dOoQDIl|iSsBZzgqTbG]/g

export interface Value {
  value: string | boolean
  /** From 0 to 100: how sure the reading itself is. */
  confidence: number
  /** The file says it, and nothing had to be recognised. */
  isStated?: boolean
}

export const EMPTY = { value: '', confidence: 99 }

export interface Source {
  shapes: Shapes
  characters: readonly Character[]
  ocr: Ocr
}

export async function readValue(source: Source, blank: Blank): Promise<Value> {
  if (blank.kind === 'tick') {
    const { ink, paper } = source.shapes
    const share = toneOf(paper, grown(blank, -0.25 * TEXT)) < 0.5 ? 1 : inkInside(ink, blank)
    return {
      value: share > TICKED,
      confidence: share < CLEAR || (share > 2.5 * TICKED && share < BLACKED_IN) ? 99 : UNSURE,
    }
  }
  if (blank.kind === 'placeholder') return EMPTY
  return (blank.cells && (await readComb(source, blank, blank.cells))) || readWriting(source, blank.written)
}

const isSpeck = ({ size, marks, text, confidence }: Line) =>
  size < 0.6 * TEXT && marks.length <= 1 && !(/^[\p{Lu}2-9]$/u.test(text) && confidence > 98 && size > 0.45 * TEXT)

export async function readWriting(source: Source, written: readonly Line[]): Promise<Value & { value: string }> {
  const rows: Vote[][] = []
  for (const row of rowsOf(
    written.filter((line) => !isSpeck(line)),
    WANDERING,
  )) {
    const votes: Vote[] = []
    for (const parts of chains(row, (part, last) => part.left - last.right < 2 * Math.max(part.size, last.size)))
      votes.push(await readAgain(source, joined(parts)))
    rows.push(votes)
  }
  if (rows.length === 0) return EMPTY
  const value = rows
    .map((row) =>
      row
        .map(({ text }) => text)
        .join(' ')
        .trim(),
    )
    .filter(Boolean)
    .join('\n')
  // Something is there that is no text: a signature, a stamp or a smudge.
  if (!/[\p{L}\p{N}]/u.test(value)) return { value: '', confidence: 40 }
  return {
    value,
    confidence: Math.min(...rows.flat().map(({ confidence }) => confidence)),
  }
}

interface Vote {
  text: string
  confidence: number
}

const squeezed = ({ text }: Vote) => text.replace(/\s/g, '')

/** An answer is looked at in several ways. Where those agree it is very seldom wrong. */
async function readAgain({ shapes, ocr }: Source, line: Line): Promise<Vote> {
  if (line.marks.length === 0) return line
  if (line.isExact) {
    const seen = await recognise(ocr, cleanPicture(shapes, line))
    if (!contradicts(seen, line)) return line
  }
  const pictures = [cleanPicture(shapes, line, 0.35), plainPicture(shapes, line), cleanPicture(shapes, line, 0.08)]
  return vote(ocr, pictures, line.isExact || isSkimmed(line.text) ? [] : [line])
}

async function vote(
  ocr: Ocr,
  pictures: LinePicture[],
  known: Reading[],
  fits: (reading: Reading) => boolean = () => true,
): Promise<Vote> {
  const readings = [...known]
  for (const picture of pictures) {
    readings.push(await amended(ocr, picture, await recognise(ocr, picture)))
    const isSettled = readings.every(
      (one) => one.confidence >= 99 && fits(one) && squeezed(one) === squeezed(readings[0] ?? one),
    )
    if (readings.length >= 2 && isSettled) break
  }
  const weightOf = (reading: Reading) =>
    readings
      .filter((other) => squeezed(other) === squeezed(reading))
      .reduce((sum, { confidence }) => sum + confidence, 0) * (fits(reading) ? 1 : 0.2)
  const winner = best(readings, (reading) => -weightOf(reading) - reading.confidence / 1000) ?? readingOf([])
  const confidence = weightOf(winner) / readings.length
  return {
    text: winner.text,
    confidence: Math.min(99, calibrated(confidence, ocr)),
  }
}

/** Stretches an engine's own scale so that its line between sure and doubtful is the reader's. */
function calibrated(confidence: number, { sureFrom }: Ocr): number {
  return confidence < sureFrom
    ? (confidence * DOUBTFUL_BELOW) / sureFrom
    : 100 - ((100 - confidence) * (100 - DOUBTFUL_BELOW)) / (100 - sureFrom)
}

/** OCR takes a digit for a letter when it has no word to go by. Among digits, it is asked again for digits alone. */
async function amended(ocr: Ocr, picture: LinePicture, reading: Reading): Promise<Reading> {
  const characters = reading.text.replace(/[\s/.,$€£%()-]/g, '')
  const letters = reading.glyphs.filter(({ text }) => /[\p{L}|]/u.test(text))
  const digits = characters.replace(/\D/g, '').length
  const mayBeDigits =
    letters.length > 0 &&
    digits >= 0.5 * characters.length &&
    letters.every(({ confidence }) => confidence < 90) &&
    characters.replace(LOOKS_LIKE_DIGIT, '').length <= 1
  if (!mayBeDigits) return reading
  const second = await recognise(ocr, picture, { only: DIGITS })
  return second.text.replace(/\D/g, '').length >= characters.length ? second : reading
}

/** `undefined` when the answer was written straight across the cells. */
async function readComb({ shapes, characters, ocr }: Source, blank: Blank, cells: number): Promise<Value | undefined> {
  const pitch = widthOf(blank) / cells
  const floor = blank.bottom - DIVIDER.floor
  const isOnEdge = (mark: Blob) => near(((middleX(mark) - blank.left) / pitch + 0.5) % 1, 0.5, 0.14)
  const isDivider = (mark: Blob) =>
    widthOf(mark) <= DIVIDER.widest &&
    ((widthOf(mark) <= DIVIDER.thin && (mark.top < blank.top + DIVIDER.top || heightOf(mark) < DIVIDER.stub)) ||
      (mark.bottom > floor && isOnEdge(mark)))
  const marks = shapes.marks.filter(
    (mark) => holdsMiddle(grown(blank, 0, -0.1 * TEXT), mark) && !isDivider(mark) && mark.area >= SMALLEST.ink,
  )
  const groups = chains(
    marks.sort((a, b) => a.left - b.left),
    (mark, _last, group) => mark.left <= around(group).right + 1,
  )
  if (!groups.some((group) => heightOf(around(group)) >= SMALLEST.character)) return EMPTY
  const places = groups.map((group) => middleX(around(group)))
  const isCrowded =
    places.filter((x, index) => x - (places[index - 1] ?? -Infinity) < 0.62 * pitch).length > groups.length / 3
  if (isCrowded && blank.written.length > 0) return undefined

  const words = isCrowded
    ? [groups]
    : chains(groups, (group, last) => middleX(around(group)) - middleX(around(last)) < 1.7 * pitch)
  const votes: Vote[] = []
  for (const word of words) {
    const pictures = [0.2, 0.35, 0.1].map((gap) => closedUpPicture(shapes, word, gap))
    const stated = glyphsIn(around(word.flat()), characters)
    // One character for each filled cell is a strong check.
    const seen = await vote(ocr, pictures, [], (reading) => [...squeezed(reading)].length === word.length)
    votes.push(stated && !contradicts({ ...seen, glyphs: [] }, readingOf(stated)) ? readingOf(stated) : seen)
  }
  const value = votes.map(squeezed).join(' ')
  const inked = Array.from({ length: cells }, (_, index) => blank.left + index * pitch).filter(
    (left) =>
      shareAbove(
        shapes.ink,
        grown({ ...blank, left, right: left + pitch }, -0.25 * pitch, -0.25 * heightOf(blank)),
        INK,
      ) > TICKED,
  )
  // A character may have been taken out with the lines that it touches.
  const isShort = inked.length > [...value.replaceAll(' ', '')].length
  return {
    value,
    confidence: Math.min(isShort ? UNSURE : 100, ...votes.map(({ confidence }) => confidence)),
  }
}
