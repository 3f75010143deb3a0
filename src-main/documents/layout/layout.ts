import { around, chains, heightOf, holdsMiddle, middleX, quantile, TEXT, widthOf, type Box } from '../geometry.ts'
import type { Blob } from '../image/blobs.ts'
import type { FlatPage } from '../flatten/flatten.ts'
import type { Ocr } from '../ocr/ocr.ts'
import type { Line } from '../text.ts'
import { findPhrases, phraseOf, type Phrase } from './phrases.ts'
import { readLines } from './read-lines.ts'
import { regionOf } from './regions.ts'
import { passesBetween } from './rules.ts'
import { findShapes, type Shapes } from './shapes.ts'

/** In the line's own text height: a wider gap than this parts two phrases. */
const WIDEST_GAP = 1.35
/** A mark lower than this is punctuation or dirt. */
const SMALLEST_LETTER = 0.35 * TEXT
const UNDERLINE = { shortest: 2 * TEXT, reach: 1.1 * TEXT, clearance: 0.15 * TEXT }

/** A flat page's shapes, and all of its text. */
export interface Layout extends Shapes {
  lines: Line[]
}

export async function findLayout(page: Pick<FlatPage, 'image' | 'characters' | 'annotations'>, ocr: Ocr): Promise<Layout> {
  const regions = await ocr.detect(page.image)
  const shapes = findShapes(page.image, regions)
  const lines = await readLines(shapes, phrasesOf(shapes, regions), page.characters, ocr)
  for (const line of lines) line.isComment = !line.isExact && page.annotations.some((box) => holdsMiddle(box, line))
  return { ...shapes, lines }
}

/** Groups the marks: along each region where there is one, and elsewhere by how they stand. */
export function phrasesOf(shapes: Shapes, regions: readonly Box[] = []): Phrase<Blob>[] {
  const { tickBoxes, verticals, underlines } = shapes
  const dividers = [...verticals, ...tickBoxes]
  const lineUnder = (mark: Box) =>
    underlines.find(
      (line) =>
        widthOf(line) >= UNDERLINE.shortest &&
        middleX(mark) > line.left &&
        middleX(mark) < line.right &&
        mark.bottom > line.top - UNDERLINE.reach &&
        mark.top < line.top - UNDERLINE.clearance,
    )
  const areApart = (a: Box, b: Box) =>
    lineUnder(a) !== lineUnder(b) || dividers.some((rule) => passesBetween(rule, a, b))

  const held = new Map<Box | undefined, Blob[]>()
  for (const mark of shapes.marks) {
    if (tickBoxes.some((box) => holdsMiddle(box, mark))) continue
    const region = regionOf(mark, regions)
    if (held.get(region)?.push(mark) === undefined) held.set(region, [mark])
  }
  const loose = held.get(undefined) ?? []
  held.delete(undefined)
  const seen = [...held].flatMap(([region, marks]) => (region && runsDown(region) ? [] : alongRegion(marks, areApart)))
  return [...seen, ...findPhrases(loose, areApart)]
}

/** Text that is turned on its side would be read as nonsense. */
const runsDown = (region: Box) => heightOf(region) > Math.max(3 * TEXT, 2.2 * widthOf(region))

function alongRegion(marks: Blob[], areApart: (a: Box, b: Box) => boolean): Phrase<Blob>[] {
  const tallest = quantile(marks.map(heightOf), 0.9)
  const isLetter = (mark: Blob) => heightOf(mark) >= Math.max(SMALLEST_LETTER, 0.35 * tallest)
  const letters = marks.filter(isLetter).sort((a, b) => a.left - b.left)
  const size = quantile(letters.map(heightOf), 0.8)
  const small = marks.filter((mark) => !isLetter(mark))
  const isBridged = (from: number, to: number) =>
    small.some(
      (mark) => Math.max(mark.left - from, to - mark.right) <= 0.8 * size && mark.left >= from && mark.right <= to,
    )
  const groups = chains(letters, (letter, last, group) => {
    const { right } = around(group)
    return (letter.left - right <= WIDEST_GAP * size || isBridged(right, letter.left)) && !areApart(last, letter)
  })
  const phrases = groups.map((group) => phraseOf(group))
  for (const speck of small) {
    const beside = phrases.find(({ left, right }) => speck.right > left - 0.6 * size && speck.left < right + 0.7 * size)
    beside?.marks.push(speck)
  }
  return phrases.map((phrase) => phraseOf(phrase.marks, phrase.size))
}
