import {
  areaOf,
  edgesOf,
  grown,
  heightOf,
  middleX,
  middleY,
  near,
  sharedArea,
  sharedHeight,
  sharedWidth,
  TEXT,
  widthOf,
  type Box,
} from '../geometry.ts'
import { blobsOf, runsOf } from '../image/blobs.ts'
import { at, shareAbove, type Gray } from '../image/gray.ts'
import { INK } from '../image/ink.ts'
import type { Stroke } from './rules.ts'

/** A tick box's side. The tests of its outline go by the pixel, since its strokes are only two or three wide. */
const [SMALLEST, LARGEST] = [0.85 * TEXT, 3.1 * TEXT]
/** Up to these sizes a box is as small as a small letter, a capital or a heading's capital, and is judged more strictly. */
const LIKE = { smallLetter: 1.2 * TEXT, capital: 1.3 * TEXT, heading: 1.7 * TEXT }
/** A box taller than this can hold a character, as a comb's cell does. */
export const HOLDS_A_CHARACTER = 1.4 * TEXT
/** How far beside a box its top and bottom are probed for a line that runs on. */
const RUN_ON = { near: 0.3 * TEXT, ruled: 0.4 * TEXT, far: 0.6 * TEXT }
/** Out of 255. */
const BLACK = 110
const ON_RING = [-0.7, -1.6, -2.4]

/** Small closed squares, found from one side, so that touching a ruled line or holding a cross does not hide them. */
export function findSquares(ink: Gray, uprights: Stroke[], isOnPaper: (box: Box) => boolean): Box[] {
  const squares: Box[] = []
  const sides = uprights.filter(
    ({ start, end, darkness }) => end - start >= SMALLEST && end - start <= LARGEST && darkness >= 50,
  )
  for (const side of sides.sort((a, b) => b.darkness - a.darkness)) {
    for (const direction of [1, -1]) {
      const square = squareFrom(ink, side, direction) ?? (direction === 1 ? sunkenFrom(ink, side) : undefined)
      if (square && !squares.some((other) => sharedArea(other, square) > 0.4 * areaOf(square))) squares.push(square)
    }
  }
  // Squares that share a side are the cells of a comb or a table.
  const shareSide = (a: Box, b: Box) => a !== b && sharedHeight(a, b) > 0.7 * heightOf(a) && sharedWidth(a, b) > -3
  const isBeside = (a: Box, b: Box) =>
    a !== b && near(a.top, b.top, 3) && near(a.bottom, b.bottom, 3) && sharedWidth(a, b) > -0.4 * heightOf(a)
  const isInRow = (square: Box) =>
    squares.some((other) => isBeside(square, other)) && heightOf(square) > HOLDS_A_CHARACTER
  const single = squares.filter((square) => !squares.some((other) => shareSide(square, other)) && isOnPaper(square))
  const clear = single.filter((square) => isInRow(square) || !isInWord(ink, square))
  // Ink beside a box may also be a circle that was drawn around it.
  return single.filter((square) => clear.some((other) => other === square || arePeers(square, other, 0.05)))
}

/** Alike in size, and in one row or column, as the options of one question are. */
function arePeers(a: Box, b: Box, tolerance: number): boolean {
  const slack = tolerance * heightOf(b)
  const isInLine = near(middleY(a), middleY(b), 0.2 * heightOf(b)) || near(middleX(a), middleX(b), 0.2 * widthOf(b))
  return isInLine && near(heightOf(a), heightOf(b), slack) && near(widthOf(a), widthOf(b), slack + 1)
}

/** Boxes that were filled in solid. Only their peers tell them from bullets. */
export function findBlackedIn(page: Gray, boxes: Box[]): Box[] {
  if (boxes.length === 0) return []
  const dark = { ...page, pixels: page.pixels.map((tone) => 255 - tone) }
  return blobsOf(runsOf(dark, 255 - BLACK, SMALLEST / 2))
    .filter((blot) => blot.area > 0.7 * areaOf(blot) && boxes.some((box) => arePeers(blot, box, 0.25)))
    .filter((blot) => !boxes.some((box) => sharedArea(box, blot) > 0))
    .map(edgesOf)
}

/** A letter has others close by that are as tall as itself. The text beside a tick box is lower, or further off. */
function isInWord(ink: Gray, box: Box, isRound = false): boolean {
  const size = heightOf(box)
  return [1, -1].some((direction) => {
    const edge = direction === 1 ? box.right + 1 : box.left - 2
    const strip = (from: number, to: number, top: number, bottom: number) => {
      const [a, b] = [edge + direction * from, edge + direction * to]
      return { left: Math.min(a, b), right: Math.max(a, b) + 1, top, bottom }
    }
    const hasInk = (area: Box) => shareAbove(ink, area, INK) > 0
    const rowHasInk = (y: number) => hasInk(strip(1, 0.7 * size, y, y + 1))
    const isClose = hasInk(strip(1, 0.25 * size, box.top + 3, box.bottom - 3))
    const isRuledLine =
      (rowHasInk(box.top - 0.55 * size) && rowHasInk(box.top - 0.3 * size)) ||
      (rowHasInk(box.bottom + 0.55 * size) && rowHasInk(box.bottom + 0.3 * size))
    const isAsTall = [2, size / 4, size / 2, size - 3].every((down) => rowHasInk(box.top + down))
    const sharesBaseline =
      hasInk(strip(0, 0.16 * size, box.top + 3, box.bottom - 3)) &&
      [size / 2, size - 3].every((down) => rowHasInk(box.top + down))
    return isClose && !isRuledLine && (isAsTall || (sharesBaseline && (isRound || isBroad(ink, box, INK))))
  })
}

function squareFrom(
  ink: Gray,
  { line: x, start: top, end: bottom, darkness }: Stroke,
  direction: number,
): Box | undefined {
  const size = bottom - top
  const level = Math.min(darkness * 0.5, INK)
  const edgeAt = (column: number, y: number, inward: number) =>
    Math.max(
      at(ink, column, y),
      at(ink, column, y + inward),
      size > LIKE.smallLetter ? at(ink, column, y + 2 * inward) : 0,
    ) >= level
  const isSide = (column: number) =>
    shareAbove(ink, { left: column, right: column + 1, top: top + 1, bottom: bottom - 1 }, level) >= 0.93

  for (let step = 1; step <= Math.min(size * 1.95, LARGEST); step++) {
    const column = x + direction * step
    if (!edgeAt(column, top, 1) || !edgeAt(column, bottom - 1, -1)) return undefined
    if (step < size * (size < LIKE.capital ? 0.72 : 0.6) || !isSide(column)) continue
    const box = { left: Math.min(x, column) - 1, right: Math.max(x, column) + 2, top, bottom }
    const runsOn = (from: number) => edgeAt(from, top, 1) && edgeAt(from, bottom - 1, -1)
    const isPartOfRow =
      [box.left - RUN_ON.near, box.right + RUN_ON.near].some(runsOn) &&
      [box.left - RUN_ON.far, box.right + RUN_ON.far].some(runsOn) &&
      size > LIKE.capital
    return isHollow(ink, box) && !isPartOfRow && hasSquareCorners(ink, box, level) ? box : undefined
  }
  return undefined
}

/** The bowl of a letter bulges past the ends of its side, and is drawn with a broader pen. */
function hasSquareCorners(ink: Gray, box: Box, level: number): boolean {
  const { left, top, right, bottom } = box
  const inked = (x: number, y: number) => at(ink, x, y) >= level
  const isRuled = (y: number) => inked(left - RUN_ON.ruled, y) || inked(right + RUN_ON.ruled, y)
  const bulgesAt = (y: number) => inked(middleX(box), y) && !isRuled(y)

  const corners = [left + 1, right - 2].flatMap((x) =>
    [top + 1, bottom - 2].map((y) =>
      shareAbove(ink, grown({ left: x, right: x + 1, top: y, bottom: y + 1 }, 1), level),
    ),
  )
  const isCrowded = shareAbove(ink, { left: right, right: right + RUN_ON.ruled, top, bottom }, INK) > 0.75
  // A shadow thickens the right and bottom sides alone.
  return (
    !isCrowded &&
    !bulgesAt(top - 1) &&
    !isBroad(ink, box, level * (heightOf(box) < LIKE.heading ? 1.5 : 2.7)) &&
    corners.every((share) => share >= 0.33)
  )
}

function isBroad(ink: Gray, box: Box, level: number): boolean {
  return (
    shareAbove(
      ink,
      { left: box.left - 4, right: box.left + 7, top: middleY(box) - 1, bottom: middleY(box) + 1 },
      level,
    ) > 0.38
  )
}

/** A box drawn as if sunk into the page: a scan keeps only its dark top and left sides. */
function sunkenFrom(ink: Gray, { line: x, start: top, end: bottom, darkness }: Stroke): Box | undefined {
  const size = bottom - top
  const level = darkness * 0.5
  let length = 0
  while (length < 2 * size && Math.max(...[0, 1, 2].map((down) => at(ink, x + length, top + down))) >= level) length++
  if (size < TEXT || darkness < 1.15 * INK || !near(length, size - 1, 0.15 * size)) return undefined
  const box = { left: x - 1, right: x + length, top, bottom }
  const isClear = (area: Box) => shareAbove(ink, area, INK) < 0.04
  const third = size / 3
  const isOpen =
    isClear({ left: box.right - 3, right: box.right + 4, top: top + third, bottom: bottom - third }) &&
    isClear({ left: x + third, right: box.right - third, top: bottom - 3, bottom: bottom + 3 }) &&
    isClear({ left: x - 7, right: x - 3, top, bottom }) &&
    isClear({ left: x + 4, right: x + 6, top: middleY(box) - 2, bottom: middleY(box) + 2 })
  return isOpen && isHollow(ink, box) ? box : undefined
}

/** A cross or a tick leaves most of these spots clear, where a bold letter does not. */
function isHollow(ink: Gray, box: Box): boolean {
  const spots = [
    [0.5, 0.25],
    [0.5, 0.73],
    [0.25, 0.5],
    [0.73, 0.5],
  ] as const
  const isClear = ([x, y]: readonly [number, number]) =>
    at(ink, box.left + x * widthOf(box), box.top + y * heightOf(box)) < INK * 1.4
  return spots.filter(isClear).length >= (heightOf(box) < LIKE.smallLetter ? 3 : 2)
}

/** Rings, as of radio buttons. */
export function findRings(ink: Gray, marks: Box[]): Box[] {
  return marks.flatMap((mark) => {
    const size = widthOf(mark)
    const sunken = sunkenRing(ink, mark)
    if (sunken) return [sunken]
    // Radio buttons in a column may touch.
    const count = Math.round(heightOf(mark) / size)
    const step = heightOf(mark) / count
    if (size < SMALLEST + 1 || size > LARGEST || count < 1 || count > 8 || !near(step, size, 0.09 * size + 0.5))
      return []
    const rings = Array.from({ length: count }, (_, index) => ({
      left: mark.left,
      right: mark.right,
      top: mark.top + index * step,
      bottom: mark.top + (index + 1) * step,
    }))
    // A typewriter's round letters stand further apart than print does.
    const isLetter = () =>
      marks.some(
        (other) =>
          other !== mark &&
          near(other.bottom, mark.bottom, 1.5) &&
          heightOf(other) > 0.8 * size &&
          -sharedWidth(other, mark) < (other.left < mark.left ? 0.5 : 0.35) * size,
      )
    return rings.every((ring) => isRing(ink, ring) && !isInWord(ink, ring, true)) && !isLetter() ? rings : []
  })
}

function isRing(ink: Gray, box: Box): boolean {
  return inkedRound(ink, box, ON_RING) === 32 && inkedRound(ink, box, [2.5]) <= 5 && isHollow(ink, box)
}

/** A ring drawn as if sunk into the page: only its upper left half is dark. */
function sunkenRing(ink: Gray, { left, top, right, bottom }: Box): Box | undefined {
  const size = (right - left + bottom - top) / 2 / 0.88
  if (size < SMALLEST + 1 || size > LARGEST || !near(right - left, bottom - top, 0.1 * size)) return undefined
  const box = { left, top, right: left + size, bottom: top + size }
  // A round letter has ink here.
  const farIn = Array.from({ length: size / 4 }, (_, depth) => -depth)
  const isArc = inkedRound(ink, box, ON_RING, 14, 27) === 13 && inkedRound(ink, box, farIn, -1, 10) === 0
  return isArc && inkedRound(ink, box, [2.5]) <= 2 && !isInWord(ink, box, true) ? box : undefined
}

/** How many of 32 points round a circle are inked. They count clockwise from its right. */
function inkedRound(ink: Gray, box: Box, offsets: number[], from = 0, to = 32): number {
  const radius = widthOf(box) / 2
  return Array.from({ length: to - from }, (_, index) => ((from + index) * Math.PI) / 16).filter((angle) =>
    offsets.some(
      (offset) =>
        at(
          ink,
          middleX(box) + (radius + offset) * Math.cos(angle),
          middleY(box) + (radius + offset) * Math.sin(angle),
        ) >= INK,
    ),
  ).length
}

/** How much of its middle is inked. */
export function inkInside(ink: Gray, box: Box): number {
  return shareAbove(ink, grown(box, -0.29 * widthOf(box), -0.29 * heightOf(box)), INK)
}
