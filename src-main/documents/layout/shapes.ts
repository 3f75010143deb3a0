import { areaOf, grown, heightOf, holdsMiddle, sharedArea, TEXT, type Box } from '../geometry.ts'
import { blobsOf, runsOf, type Blob } from '../image/blobs.ts'
import { erase, transposed, type Gray } from '../image/gray.ts'
import { INK, isOnLightPaper, separateInk, type Lighting } from '../image/ink.ts'
import type { Ocr } from '../ocr/ocr.ts'
import { findBrackets } from './brackets.ts'
import { cutBetweenLines, isLetter, isLettering, revealText } from './regions.ts'
import {
  brokenRules,
  eraseRules,
  followed,
  horizontalRules,
  joinedUnderWriting,
  rejoined,
  strokesOf,
  verticalRules,
  type Rule,
} from './rules.ts'
import { findSlots, type Slots } from './slots.ts'
import { findBlackedIn, findRings, findSquares } from './tick-boxes.ts'

const SHORTEST_UPRIGHT = 0.7 * TEXT
/** How far a tick box's frame reaches outside and inside its edge, and how far a line may stick out and be a part of it. */
const FRAME = { outside: 0.1 * TEXT, inside: 0.25 * TEXT, overhang: 0.2 * TEXT }
const THICKEST_DASH = 0.25 * TEXT

/** What is on a flat page, by shape alone. */
export interface Shapes extends Lighting, Slots {
  /** The ink without its lines and the frames of its tick boxes. */
  writing: Gray
  horizontals: Rule[]
  verticals: Rule[]
  tickBoxes: Box[]
  brackets: Box[]
  /** Each connected piece of `writing`. */
  marks: Blob[]
}

const marksOf = (ink: Gray): Blob[] => blobsOf(runsOf(ink, INK)).filter(({ area }) => area >= 3)

/** `regions` are where a detector saw lines of text, if one was asked, and `ocr` tells letters from tick boxes there. */
export async function findShapes(page: Gray, regions: readonly Box[] = [], ocr?: Ocr): Promise<Shapes> {
  const { ink, paper } = separateInk(page)
  revealText(page, ink, regions)
  const uprights = strokesOf(transposed(ink), SHORTEST_UPRIGHT)
  const isOnPaper = (box: Box) => isOnLightPaper(paper, box)
  const candidates = findSquares(ink, uprights, isOnPaper)
  const brackets = findBrackets(ink, uprights).filter(
    (pair) => !candidates.some((square) => sharedArea(square, pair) > 0),
  )

  const isOwnLine = (rule: Rule) =>
    ![...candidates, ...brackets].some((box) => sharedArea(grown(box, FRAME.overhang), rule) > 0.8 * areaOf(rule))
  const solid = horizontalRules(ink, regions).filter(isOwnLine)
  const standing = verticalRules(ink, uprights, solid).filter(isOwnLine)
  const walls = standing.filter((wall) => !isLettering(wall, standing, regions))
  const writing = { ...ink, pixels: ink.pixels.slice() }
  eraseRules(writing, solid, walls)
  const letters = regions.length > 0 && candidates.length > 0 ? marksOf(writing) : []
  async function withoutLetters(boxes: Box[], marks: Box[]): Promise<Box[]> {
    const kept: Box[] = []
    for (const box of boxes) if (!(await isLetter(box, page, marks, regions, ocr))) kept.push(box)
    return kept
  }
  const squares = await withoutLetters(candidates, letters)
  for (const square of squares) {
    const [outer, inner] = [grown(square, FRAME.outside), grown(square, -FRAME.inside)]
    for (const side of [{ bottom: inner.top }, { top: inner.bottom }, { right: inner.left }, { left: inner.right }])
      erase(writing, { ...outer, ...side })
  }

  const allMarks = marksOf(writing)
  const rings = await withoutLetters(findRings(writing, allMarks).filter(isOnPaper), allMarks)
  const broken = brokenRules(allMarks)
    .filter(isOwnLine)
    .map((rule) => followed(ink, rule))
  const drawn = [...rings, ...broken.map((rule) => grown(rule, 0, 1))]
  const isDrawn = (mark: Blob) =>
    drawn.some(
      (box) =>
        holdsMiddle(box, mark) &&
        heightOf(mark) < 8 * heightOf(box) &&
        (rings.includes(box) || heightOf(mark) <= THICKEST_DASH),
    )
  const marks = allMarks.filter((mark) => !isDrawn(mark))
  for (const { runs } of allMarks.filter(isDrawn)) {
    for (const { line, start, end } of runs)
      erase(writing, { left: start - 1, right: end + 1, top: line - 1, bottom: line + 2 })
  }

  const plain = ({ pieces, ...rule }: Rule): Rule => rule
  const [horizontals, verticals] = [
    joinedUnderWriting(rejoined([...solid, ...broken]), marks).map(plain),
    walls.map(plain),
  ]
  return {
    ink,
    paper,
    writing,
    horizontals,
    verticals,
    ...findSlots(horizontals, verticals),
    tickBoxes: [...squares, ...rings, ...findBlackedIn(page, [...squares, ...rings])],
    brackets,
    marks: cutBetweenLines(marks, regions),
  }
}
