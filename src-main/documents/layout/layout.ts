import { grown, heightOf, holdsMiddle, middleX, sharedArea, areaOf, widthOf, type Box } from '../geometry.ts'
import { blobsOf, runsOf, type Blob } from '../image/blobs.ts'
import { erase, transposed, type Gray } from '../image/gray.ts'
import { INK, isOnLightPaper, separateInk, type Lighting } from '../image/ink.ts'
import { findBrackets } from './brackets.ts'
import { findPhrases, type Phrase } from './phrases.ts'
import {
  brokenRules,
  eraseRules,
  followed,
  horizontalRules,
  passesBetween,
  rejoined,
  strokesOf,
  verticalRules,
  type Rule,
} from './rules.ts'
import { findSlots, type Slots } from './slots.ts'
import { findRings, findSquares } from './tick-boxes.ts'

/** What is on an upright page, by shape alone. */
export interface Layout extends Lighting, Slots {
  /** The ink without its lines and the frames of its tick boxes. */
  writing: Gray
  horizontals: Rule[]
  verticals: Rule[]
  tickBoxes: Box[]
  brackets: Box[]
  marks: Blob[]
  phrases: Phrase<Blob>[]
}

const marksOf = (ink: Gray): Blob[] => blobsOf(runsOf(ink, INK)).filter(({ area }) => area >= 3)

export function findLayout(page: Gray): Layout {
  const { ink, paper } = separateInk(page)
  const uprights = strokesOf(transposed(ink), 14)
  const isOnPaper = (box: Box) => isOnLightPaper(paper, box)
  const squares = findSquares(ink, uprights).filter(isOnPaper)
  const brackets = findBrackets(ink, uprights).filter((pair) => !squares.some((square) => sharedArea(square, pair) > 0))

  const isOwnLine = (rule: Rule) =>
    ![...squares, ...brackets].some((box) => sharedArea(grown(box, 4), rule) > 0.8 * areaOf(rule))
  const solid = horizontalRules(ink).filter(isOwnLine)
  const verticals = verticalRules(uprights, solid).filter(isOwnLine)
  const writing = { ...ink, pixels: ink.pixels.slice() }
  eraseRules(writing, solid, verticals)
  for (const square of squares) {
    const [outer, inner] = [grown(square, 2), grown(square, -5)]
    for (const side of [{ bottom: inner.top }, { top: inner.bottom }, { right: inner.left }, { left: inner.right }])
      erase(writing, { ...outer, ...side })
  }

  const allMarks = marksOf(writing)
  const rings = findRings(writing, allMarks).filter(isOnPaper)
  const broken = brokenRules(allMarks)
    .filter(isOwnLine)
    .map((rule) => followed(ink, rule))
  const drawn = [...rings, ...broken.map((rule) => grown(rule, 0, 1))]
  const marks = allMarks.filter(
    (mark) =>
      !drawn.some(
        (box) =>
          holdsMiddle(box, mark) && heightOf(mark) < 8 * heightOf(box) && (rings.includes(box) || heightOf(mark) <= 5),
      ),
  )

  const horizontals = rejoined([...solid, ...broken], 5)
  const slots = findSlots(horizontals, verticals)
  const tickBoxes = [...squares, ...rings]
  const dividers = [...verticals, ...tickBoxes]
  const lineUnder = (mark: Box) =>
    slots.underlines.find(
      (line) =>
        widthOf(line) >= 40 &&
        middleX(mark) > line.left &&
        middleX(mark) < line.right &&
        mark.bottom > line.top - 22 &&
        mark.top < line.top - 3,
    )
  const areApart = (a: Box, b: Box) =>
    lineUnder(a) !== lineUnder(b) || dividers.some((rule) => passesBetween(rule, a, b))
  return {
    ink,
    paper,
    writing,
    horizontals,
    verticals,
    ...slots,
    tickBoxes,
    brackets,
    marks,
    phrases: findPhrases(
      marks.filter((mark) => !squares.some((square) => holdsMiddle(square, mark))),
      areApart,
    ),
  }
}
