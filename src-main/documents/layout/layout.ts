import {
  around,
  best,
  chains,
  heightOf,
  holdsMiddle,
  middleX,
  middleY,
  quantile,
  sharedHeight,
  TEXT,
  widthOf,
  type Box,
} from '../geometry.ts'
import type { Blob } from '../image/blobs.ts'
import type { FlatPage } from '../flatten/flatten.ts'
import type { Ocr } from '../ocr/ocr.ts'
import { handOdds, strokeOf } from '../handwriting.ts'
import type { Annotation } from '../open/document.ts'
import { joined, lineOf, type Line } from '../text.ts'
import { findPhrases, isBold, phraseOf, type Phrase } from './phrases.ts'
import { readLines } from './read-lines.ts'
import { regionOf } from './regions.ts'
import { passesBetween } from './rules.ts'
import { findShapes, type Shapes } from './shapes.ts'

/** In the line's own text height: a wider gap than this parts two phrases. */
const WIDEST_GAP = 1.35
/** And between lines that were seen apart, in the width of one of their characters. */
const WIDEST_SPACE = 1.6
/** The share of a region's height that capitals take, at least. */
const CAPITALS = 0.5
/** A mark lower than this is punctuation or dirt. */
const SMALLEST_LETTER = 0.35 * TEXT
/** A word runs past the end of its line when no gap there is as wide as `overrun`. */
const UNDERLINE = { shortest: 2 * TEXT, reach: 1.1 * TEXT, clearance: 0.15 * TEXT, overrun: 0.35 * TEXT }

/** A flat page's shapes, and all of its text. */
export interface Layout extends Shapes {
  lines: Line[]
  /** Most of its text is thick, as in a dark photocopy, so that bold type means nothing. */
  isHeavy: boolean
}

export async function findLayout(
  page: Pick<FlatPage, 'image' | 'characters' | 'annotations'>,
  ocr: Ocr,
  readsAll = false,
): Promise<Layout> {
  const regions = await ocr.detect(page.image)
  const shapes = await findShapes(page.image, regions, ocr)
  const read = await readLines(shapes, phrasesOf(shapes, regions), page.characters, ocr, readsAll)
  const lines = wholeLines(read, dividerOf(shapes))
  for (const line of lines) line.isComment = !line.isExact && page.annotations.some((box) => holdsMiddle(box, line))
  const isHeavy = lines.filter(isBold).length > 0.5 * lines.length
  const undrawn = page.annotations.filter((box) => !lines.some((line) => line.isComment && holdsMiddle(box, line)))
  return { ...shapes, lines: [...lines, ...undrawn.map(lineOfComment)], isHeavy }
}

/** A comment that has no look of its own cannot always be drawn, but the file still says what it holds. */
function lineOfComment({ text, ...box }: Annotation): Line {
  const characters = [...text]
  const pitch = Math.min(0.7 * TEXT, widthOf(box) / characters.length)
  const glyphs = characters.map((character, index) => {
    const left = box.left + index * pitch
    return { text: character, confidence: 100, left, right: left + pitch }
  })
  const middle = { top: middleY(box) - 0.5 * TEXT, bottom: middleY(box) + 0.5 * TEXT }
  const phrase = { ...middle, left: box.left, right: box.left + characters.length * pitch, marks: [], size: TEXT }
  return { ...lineOf(phrase, glyphs, false), isComment: true }
}

type Divide = (left: Box, right: Box) => boolean

/** Whether something drawn parts two marks: a wall, a tick box, or the end of the line that one stands on. */
function dividerOf({ tickBoxes, verticals, underlines }: Shapes): Divide {
  const dividers = [...verticals.filter(({ isDotted }) => !isDotted), ...tickBoxes]
  const lineUnder = (mark: Box) =>
    underlines.find(
      (line) =>
        widthOf(line) >= UNDERLINE.shortest &&
        middleX(mark) > line.left &&
        middleX(mark) < line.right &&
        mark.bottom > line.top - UNDERLINE.reach &&
        mark.top < line.top - UNDERLINE.clearance,
    )
  const leaves = (mark: Box, other: Box) => {
    const line = lineUnder(mark)
    return line !== undefined && (middleX(other) < line.left || middleX(other) > line.right)
  }
  const overruns = (a: Box, b: Box) => b.left - a.right < UNDERLINE.overrun
  return (a, b) =>
    (leaves(a, b) && !overruns(a, b)) || leaves(b, a) || dividers.some((rule) => passesBetween(rule, a, b))
}

/** Groups the marks: along each region where there is one, and elsewhere by how they stand. */
export function phrasesOf(shapes: Shapes, regions: readonly Box[] = []): Phrase<Blob>[] {
  const { tickBoxes } = shapes
  const areApart = dividerOf(shapes)
  const held = new Map<Box | undefined, Blob[]>()
  for (const mark of shapes.marks) {
    if (tickBoxes.some((box) => holdsMiddle(box, mark))) continue
    const region = regionOf(mark, regions)
    if (held.get(region)?.push(mark) === undefined) held.set(region, [mark])
  }
  const loose = held.get(undefined) ?? []
  held.delete(undefined)
  const seen = [...held].flatMap(([region, marks]) =>
    region && runsDown(region) ? [] : alongRegion(region ?? around(marks), marks, areApart),
  )
  return [...seen, ...findPhrases(loose, areApart)]
}

/** Text that is turned on its side would be read as nonsense. */
const runsDown = (region: Box) => heightOf(region) > Math.max(3 * TEXT, 2.2 * widthOf(region))

function alongRegion(region: Box, marks: Blob[], areApart: Divide): Phrase<Blob>[] {
  const tallest = quantile(marks.map(heightOf), 0.9)
  const isLetter = (mark: Blob) => heightOf(mark) >= Math.max(SMALLEST_LETTER, 0.35 * tallest)
  const ownSize = (some: Blob[]) => quantile(some.filter(isLetter).map(heightOf), 0.8)
  // The letters of a poor copy fall into crumbs, which are no measure of their size.
  const size = Math.max(ownSize(marks), CAPITALS * Math.min(heightOf(region), 2 * TEXT))
  const isStop = (mark: Blob) => !isLetter(mark) && middleY(mark) > region.top + 0.6 * heightOf(region)
  const stops = marks.filter(isStop)
  const isBridged = (from: number, to: number) =>
    stops.some(
      (mark) =>
        mark.left >= from && mark.right <= to && mark.left - from < 0.6 * size && to - mark.right <= WIDEST_GAP * size,
    )
  const groups = chains(
    marks.filter((mark) => !isStop(mark)).sort((a, b) => a.left - b.left),
    (mark, _last, group) => {
      const { right } = around(group)
      const before = group.findLast(isLetter)
      const isParted = isLetter(mark) && before && areApart(before, mark)
      return (mark.left - right <= WIDEST_GAP * size || isBridged(right, mark.left)) && !isParted
    },
  )
  const phrases = groups.filter((group) => group.some(isLetter)).map((group) => phraseOf(group, ownSize(group)))
  for (const stop of stops) {
    const beside = phrases.find(({ left, right }) => stop.right > left - 0.6 * size && stop.left < right + 0.7 * size)
    beside?.marks.push(stop)
  }
  return phrases.map((phrase) => phraseOf(phrase.marks, phrase.size))
}

/** A typewriter's spaces are so wide that each word may have been seen by itself. */
function wholeLines(lines: Line[], areApart: Divide): Line[] {
  const pitchOf = (line: Line) => widthOf(line) / Math.max(1, line.text.length)
  const isAlike = (a: number, b: number, ratio: number) => Math.max(a, b) < ratio * Math.min(a, b)
  function goesOn(line: Line, last: Line): boolean {
    const longer = line.text.length > last.text.length ? line : last
    const [end, start] = [best(last.marks, ({ right }) => -right), best(line.marks, ({ left }) => left)]
    return (
      line.left > middleX(last) &&
      line.left - last.right < Math.min(WIDEST_SPACE * pitchOf(longer), 2 * longer.size) &&
      sharedHeight(line, last) > 0.6 * Math.min(heightOf(line), heightOf(last)) &&
      !line.isExact &&
      !last.isExact &&
      !last.text.endsWith(':') &&
      isAlike(line.size, last.size, 1.5) &&
      isAlike(strokeOf(line), strokeOf(last), 1.3) &&
      Math.abs(handOdds(line) - handOdds(last)) < 5 &&
      !areApart(last, line) &&
      !(end && start && areApart(end, start))
    )
  }
  const rows: Line[][] = []
  for (const line of lines.toSorted((a, b) => a.left - b.left)) {
    const row = rows.find((parts) => goesOn(line, parts.at(-1) ?? line))
    if (row) row.push(line)
    else rows.push([line])
  }
  return rows.flatMap((parts) => (parts.length > 1 ? joined(parts) : parts))
}
