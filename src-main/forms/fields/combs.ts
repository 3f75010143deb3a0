import { chains, heightOf, near, quantile, widthOf, type Box } from '../../documents/geometry.ts'
import { shareAbove, type Gray } from '../../documents/image/gray.ts'
import { FAINT } from '../../documents/image/ink.ts'
import { rowsOf } from '../../documents/layout/phrases.ts'
import type { Cell } from '../../documents/layout/slots.ts'

const WIDEST_CELL = 76

/** Rows of like cells, each for one character. */
export function findCombs(cells: Cell[]): Cell[][] {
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
  return rowsOf(small)
    .flatMap((row) => chains(row, continues))
    .filter((comb) => comb.length >= 2)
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
    .filter((stroke) => stroke.length <= 4)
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
