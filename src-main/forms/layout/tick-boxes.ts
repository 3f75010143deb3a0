import {
  areaOf,
  grown,
  heightOf,
  middleX,
  middleY,
  near,
  sharedArea,
  sharedHeight,
  sharedWidth,
  widthOf,
  type Box,
} from '../geometry.ts'
import { at, shareAbove, type Gray } from '../image/gray.ts'
import { INK } from '../image/ink.ts'
import type { Stroke } from './rules.ts'

const [SMALLEST, LARGEST] = [17, 62]

/** Small closed squares, found from one side, so that touching a ruled line or holding a cross does not hide them. */
export function findSquares(ink: Gray, uprights: Stroke[]): Box[] {
  const squares: Box[] = []
  const sides = uprights.filter(
    ({ start, end, darkness }) => end - start >= SMALLEST && end - start <= LARGEST && darkness >= 50,
  )
  for (const side of sides.sort((a, b) => b.darkness - a.darkness)) {
    for (const direction of [1, -1]) {
      const square = squareFrom(ink, side, direction)
      if (square && !squares.some((other) => sharedArea(other, square) > 0.4 * areaOf(square))) squares.push(square)
    }
  }
  // Squares that share a side are the cells of a comb or a table.
  const shareSide = (a: Box, b: Box) => a !== b && sharedHeight(a, b) > 0.7 * heightOf(a) && sharedWidth(a, b) > -3
  return squares.filter((square) => !squares.some((other) => shareSide(square, other)))
}

function squareFrom(
  ink: Gray,
  { line: x, start: top, end: bottom, darkness }: Stroke,
  direction: number,
): Box | undefined {
  const size = bottom - top
  const level = Math.min(darkness * 0.5, INK)
  const edgeAt = (column: number, y: number, inward: number) =>
    Math.max(at(ink, column, y), at(ink, column, y + inward), size > 24 ? at(ink, column, y + 2 * inward) : 0) >= level
  const isSide = (column: number) =>
    shareAbove(ink, { left: column, right: column + 1, top: top + 1, bottom: bottom - 1 }, level) >= 0.93

  for (let step = 1; step <= Math.min(size * 1.75, LARGEST); step++) {
    const column = x + direction * step
    if (!edgeAt(column, top, 1) || !edgeAt(column, bottom - 1, -1)) return undefined
    if (step < size * (size < 26 ? 0.72 : 0.6) || !isSide(column)) continue
    const box = { left: Math.min(x, column) - 1, right: Math.max(x, column) + 2, top, bottom }
    const runsOn = (from: number) => edgeAt(from, top, 1) && edgeAt(from, bottom - 1, -1)
    const isPartOfRow =
      [box.left - 6, box.right + 6].some(runsOn) && [box.left - 12, box.right + 12].some(runsOn) && size > 26
    return isHollow(ink, box) && !isPartOfRow ? box : undefined
  }
  return undefined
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
  return spots.filter(isClear).length >= (heightOf(box) < 24 ? 3 : 2)
}

/** Rings that stand apart from the letters beside them, or are larger. */
export function findRings(ink: Gray, marks: Box[]): Box[] {
  const standsApart = (ring: Box, mark: Box) =>
    !marks.some(
      (other) =>
        other !== mark &&
        heightOf(other) > 0.55 * heightOf(ring) &&
        sharedHeight(other, ring) > 0.5 * heightOf(other) &&
        sharedWidth(other, ring) > -0.22 * heightOf(ring) &&
        sharedWidth(other, ring) < 4 &&
        (heightOf(other) > 0.85 * heightOf(ring) || near(other.bottom, ring.bottom, 1)),
    )
  return marks.flatMap((mark) => {
    const size = widthOf(mark)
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
    return rings.every((ring) => isRing(ink, ring) && standsApart(ring, mark)) ? rings : []
  })
}

function isRing(ink: Gray, box: Box): boolean {
  const radius = widthOf(box) / 2
  const inked = (offsets: number[]) =>
    Array.from({ length: 32 }, (_, index) => (index * Math.PI) / 16).filter((angle) =>
      offsets.some(
        (offset) =>
          at(
            ink,
            middleX(box) + (radius + offset) * Math.cos(angle),
            middleY(box) + (radius + offset) * Math.sin(angle),
          ) >= INK,
      ),
    ).length
  return inked([-0.7, -1.6, -2.4]) === 32 && inked([2.5]) <= 5 && isHollow(ink, box)
}

/** How much of its middle is inked. */
export function inkInside(ink: Gray, box: Box): number {
  return shareAbove(ink, grown(box, -0.29 * widthOf(box), -0.29 * heightOf(box)), INK)
}
