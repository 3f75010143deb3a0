import type { Field, FormPage } from '../contract/forms.ts'
import type { Blank } from './fields/blank.ts'
import { readValue } from './fields/values.ts'
import { Frame } from '../documents/flatten/frame.ts'
import {
  areaOf,
  best,
  grown,
  heightOf,
  holdsMiddle,
  middleX,
  middleY,
  near,
  sharedArea,
  widthOf,
  type Box,
} from '../documents/geometry.ts'
import type { FlatPage } from '../documents/flatten/flatten.ts'
import type { Blob } from '../documents/image/blobs.ts'
import { phrasesOf } from '../documents/layout/layout.ts'
import { readLines } from '../documents/layout/read-lines.ts'
import { findShapes, type Shapes } from '../documents/layout/shapes.ts'
import type { Ocr } from '../documents/ocr/ocr.ts'
import { findPhrases, type Phrase } from '../documents/layout/phrases.ts'
import type { PageField, PageReading } from './read-page.ts'

const MAX_LANDMARKS = 60
const TOLERANCE = 7

type Landmark = FormPage['landmarks'][number]

export interface TemplatePage {
  page: FormPage
  fields: Field[]
}

/** A similarity: `a` and `b` are the scale times the cosine and the sine of the turn. */
interface Fit {
  a: number
  b: number
  x: number
  y: number
}

const landmarkOf = (box: Box): Landmark => [
  Math.round(middleX(box)),
  Math.round(middleY(box)),
  Math.round(widthOf(box)),
]

/** Printed phrases, spread over the page. */
export function landmarksOf(phrases: Phrase[], blanks: Box[]): Landmark[] {
  const printed = phrases
    .filter((phrase) => phrase.marks.length >= 4 && !blanks.some((blank) => holdsMiddle(blank, phrase)))
    .sort((a, b) => a.top - b.top)
  const stride = Math.ceil(printed.length / MAX_LANDMARKS)
  return printed.filter((_, index) => index % stride === 0).map(landmarkOf)
}

/** Finds which of the template's pages this is, and reads that one's fields on it. */
export async function readByTemplate(
  page: FlatPage,
  templates: TemplatePage[],
  ocr: Ocr,
): Promise<PageReading & { matches?: number }> {
  const shapes = findShapes(page.image)
  const phrases = phrasesOf(shapes)
  const ours = phrases.map(landmarkOf)
  const aligned = templates.flatMap((template, matches) => {
    const found = align(template.page.landmarks, ours)
    return found ? { ...found, template, matches } : []
  })
  const closest = best(aligned, ({ share }) => -share)
  if (!closest) return { page: { ...page.lie, landmarks: [] }, fields: [] }
  const { fit, template, matches } = closest
  const theirs = new Frame(template.page)
  const scale = Math.hypot(fit.a, fit.b)
  const fields: PageField[] = []
  for (const { page: _, read_by, ...field } of template.fields) {
    const box = theirs.fromField(field.box)
    const [x, y] = place(fit, middleX(box), middleY(box))
    const here = grown(
      { left: x, right: x, top: y, bottom: y },
      (scale * widthOf(box)) / 2,
      (scale * heightOf(box)) / 2,
    )
    const widget = page.widgets.find(
      (other) =>
        sharedArea(other, here) > 0.5 * Math.min(areaOf(other), areaOf(here)) &&
        typeof other.value === typeof field.value,
    )
    const { written, ...blank } = blankAt(shapes, phrases, here, field)
    const { value, confidence } = widget
      ? { value: widget.value, confidence: 100 }
      : await readValue(
          { shapes, characters: page.characters, ocr },
          { ...blank, written: await readLines(shapes, written, page.characters, ocr) },
        )
    const isPlaceholder = typeof value === 'string' && /^\[[^\d]*\]$/.test(value)
    fields.push({
      ...field,
      value: isPlaceholder ? '' : value,
      confidence: Math.round(confidence * 10) / 10,
      box: page.frame.toField(here),
    })
  }
  return {
    page: {
      ...page.lie,
      landmarks: landmarksOf(
        phrases,
        fields.map(({ box }) => page.frame.fromField(box)),
      ),
    },
    fields,
    matches,
  }
}

function blankAt(
  layout: Shapes,
  phrases: Phrase<Blob>[],
  box: Box,
  { expected_data_type, expected_length }: PageField,
): Omit<Blank, 'written'> & { written: Phrase<Blob>[] } {
  if (expected_data_type === 'boolean') {
    const seen = layout.tickBoxes.find((other) => holdsMiddle(box, other))
    return { ...(seen ?? box), kind: 'tick', certainty: 1, written: [] }
  }
  // An answer may start in its box and run past the end.
  const overruns = phrases
    .filter((phrase) => phrase.left > box.left - 4 && holdsMiddle(box, phrase))
    .flatMap(({ marks }) => marks)
  const marks = new Set([
    ...layout.marks.filter((mark) => holdsMiddle(box, mark) && mark.bottom > box.top + 12),
    ...overruns,
  ])
  const isComb = expected_length !== null && near(widthOf(box) / expected_length, 48, 30)
  return {
    ...box,
    kind: 'box',
    certainty: 1,
    written: findPhrases([...marks]),
    cells: isComb ? expected_length : undefined,
  }
}

const place = ({ a, b, x, y }: Fit, fromX: number, fromY: number): [number, number] => [
  a * fromX - b * fromY + x,
  b * fromX + a * fromY + y,
]

/** Phrases of like width vote for a shift at each scale, and the winning votes are fitted by least squares. */
function align(theirs: Landmark[], ours: Landmark[]): { fit: Fit; share: number } | undefined {
  const matchesOf = (fit: Fit, tolerance: number) =>
    theirs.flatMap((mark) => {
      const [x, y] = place(fit, mark[0], mark[1])
      const width = mark[2] * Math.hypot(fit.a, fit.b)
      const match = ours.find(
        (other) =>
          near(other[0], x, tolerance) && near(other[1], y, tolerance) && near(other[2], width, 5 + 0.015 * width),
      )
      return match ? [[mark, match] as const] : []
    })
  const guesses = Array.from({ length: 71 }, (_, step) => mostVoted(theirs, ours, 1.01 ** (step - 35)))
  let fit = best(guesses, (guess) => -matchesOf(guess, 2 * TOLERANCE).length + Math.abs(guess.a - 1))
  for (const tolerance of [2 * TOLERANCE, TOLERANCE]) fit &&= leastSquares(matchesOf(fit, tolerance))
  const count = fit ? matchesOf(fit, TOLERANCE).length : 0
  return fit && count >= Math.max(2, 0.4 * theirs.length) ? { fit, share: count / theirs.length } : undefined
}

function mostVoted(theirs: Landmark[], ours: Landmark[], scale: number): Fit {
  const votes = new Map<string, Fit[]>()
  for (const [x, y, width] of theirs) {
    for (const other of ours.filter((candidate) => near(candidate[2], width * scale, 4 + 0.01 * width))) {
      const fit = { a: scale, b: 0, x: other[0] - x * scale, y: other[1] - y * scale }
      const key = `${Math.round(fit.x / 12)} ${Math.round(fit.y / 12)}`
      votes.set(key, [...(votes.get(key) ?? []), fit])
    }
  }
  return best([...votes.values()], ({ length }) => -length)?.[0] ?? { a: scale, b: 0, x: 0, y: 0 }
}

function leastSquares(pairs: (readonly [Landmark, Landmark])[]): Fit | undefined {
  if (pairs.length < 2) return undefined
  const mean = (of: (from: Landmark, to: Landmark) => number) =>
    pairs.reduce((sum, [from, to]) => sum + of(from, to), 0) / pairs.length
  const [fromX, fromY, toX, toY] = [
    mean((from) => from[0]),
    mean((from) => from[1]),
    mean((_, to) => to[0]),
    mean((_, to) => to[1]),
  ]
  const spread = mean(([x, y]) => (x - fromX) ** 2 + (y - fromY) ** 2)
  const a = mean(([x, y], to) => (x - fromX) * (to[0] - toX) + (y - fromY) * (to[1] - toY)) / spread
  const b = mean(([x, y], to) => (x - fromX) * (to[1] - toY) - (y - fromY) * (to[0] - toX)) / spread
  return { a, b, x: toX - a * fromX + b * fromY, y: toY - b * fromX - a * fromY }
}
