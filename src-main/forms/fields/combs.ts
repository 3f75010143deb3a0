import { around, chains, heightOf, holdsMiddle, near, quantile, widthOf, type Box } from '../../documents/geometry.ts'
import { shareAbove, type Gray } from '../../documents/image/gray.ts'
import { FAINT } from '../../documents/image/ink.ts'
import { rowsOf } from '../../documents/layout/phrases.ts'
import type { Cell } from '../../documents/layout/slots.ts'

const WIDEST_CELL = 76
const MOST_HIDDEN = 4

/** Rows of like cells, each for one character. */
export function findCombs(cells: Cell[], marks: Box[]): Cell[][] {
  const small = cells.filter(
    (cell) =>
      heightOf(cell) >= 20 &&
      heightOf(cell) <= 90 &&
      widthOf(cell) <= Math.min(WIDEST_CELL, 1.35 * heightOf(cell)) &&
      cell.wallHeight < 4 * heightOf(cell),
  )
  const continues = (cell: Cell, last: Cell) =>
    near(cell.left, last.right, 9) &&
    near(cell.top, last.top, 7) &&
    near(cell.bottom, last.bottom, 7) &&
    near(widthOf(cell), widthOf(last), 0.25 * widthOf(last))
  const combs = rowsOf(small)
    .flatMap((row) => chains(row, continues))
    .filter((comb) => comb.length >= 2)
  const whole: Cell[][] = []
  for (const comb of combs.toSorted((a, b) => b.length - a.length)) {
    if (!whole.some((other) => other.some((cell) => comb.includes(cell))))
      whole.push(withHiddenWalls(comb, cells, marks))
  }
  return whole
}

export const pitchOf = (comb: Cell[]) => {
  const pitches = comb.slice(1).map((cell, index) => cell.left - (comb[index]?.left ?? 0))
  return quantile(pitches, 0.4)
}

/** A thick pen hides a wall here and there, which leaves a cell as wide as two or three. */
function withHiddenWalls(comb: Cell[], cells: Cell[], marks: Box[]): Cell[] {
  const [pitch, box] = [pitchOf(comb), around(comb)]
  const fits = (cell: Cell) => {
    const count = Math.round((widthOf(cell) + 2) / pitch)
    const isWrittenIn =
      marks.filter((mark) => holdsMiddle(cell, mark) && heightOf(mark) > 0.4 * heightOf(cell)).length >= count - 1
    return near(widthOf(cell) + 2, count * pitch, 0.15 * pitch) && count <= MOST_HIDDEN && isWrittenIn
  }
  const next = cells.find(
    (cell) =>
      near(cell.top, box.top, 7) &&
      near(cell.bottom, box.bottom, 7) &&
      (near(cell.left, box.right, 9) || near(cell.right, box.left, 9)) &&
      !comb.includes(cell) &&
      fits(cell),
  )
  return next && comb.length >= 3
    ? withHiddenWalls(
        [...comb, next].sort((a, b) => a.left - b.left),
        cells,
        marks,
      )
    : comb
}

/** How many characters a box takes, if pale or partial strokes along its floor divide it evenly. */
export function dividedInto(ink: Gray, box: Box): number | undefined {
  const width = widthOf(box)
  const strip = { top: box.bottom - 8, bottom: box.bottom - 1 }
  const isMarked = (x: number) => shareAbove(ink, { ...strip, left: x, right: x + 1 }, FAINT * 0.6) >= 0.55
  const columns = Array.from(
    { length: Math.max(0, Math.floor(width) - 20) },
    (_, index) => Math.round(box.left) + 10 + index,
  ).filter(isMarked)
  const strokes = chains(columns, (x, last) => x - last === 1)
    .filter((stroke) => stroke.length <= 6)
    .map((stroke) => quantile(stroke, 0.5) - box.left)
  if (strokes.length < 2) return undefined
  for (let count = Math.max(3, Math.ceil(width / WIDEST_CELL)); width / count >= 20; count++) {
    const pitch = width / count
    const onGrid = strokes.filter((x) => near(x, Math.round(x / pitch) * pitch, 3.5)).length
    // A few strokes may mark only the groups, as in 123 45 6789.
    const isWhole = onGrid >= 0.75 * (count - 1) && onGrid >= 3
    const isGrouped = onGrid === strokes.length && count <= 12 && pitch <= 45 && onGrid * 4.5 >= count
    if (isWhole || isGrouped) return count
  }
  return undefined
}
