import {
  around,
  chains,
  heightOf,
  holdsMiddle,
  near,
  quantile,
  TEXT,
  widthOf,
  type Box,
} from '../../documents/geometry.ts'
import { shareAbove, type Gray } from '../../documents/image/gray.ts'
import { FAINT } from '../../documents/image/ink.ts'
import { rowsOf } from '../../documents/layout/phrases.ts'
import type { Cell } from '../../documents/layout/slots.ts'

const CELL = { narrowest: TEXT, widest: 3.8 * TEXT, lowest: TEXT, highest: 4.5 * TEXT }
/** How far a cell's edges may be from those of its neighbour. */
const SLACK = { across: 0.45 * TEXT, down: 0.35 * TEXT }
/** The strokes along a box's floor: how high they are looked for, how wide, how far from its ends and from an even step. */
const TOOTH = { height: 0.4 * TEXT, widest: 0.3 * TEXT, margin: 0.5 * TEXT, slack: 0.175 * TEXT }
/** Strokes that mark only groups of characters leave no more room than this for each. */
const WIDEST_GROUPED = 2.25 * TEXT
const MOST_HIDDEN = 4

/** Rows of like cells, each for one character. */
export function findCombs(cells: Cell[], marks: Box[]): Cell[][] {
  const small = cells.filter(
    (cell) =>
      heightOf(cell) >= CELL.lowest &&
      heightOf(cell) <= CELL.highest &&
      widthOf(cell) <= Math.min(CELL.widest, 1.35 * heightOf(cell)) &&
      cell.wallHeight < 4 * heightOf(cell),
  )
  const continues = (cell: Cell, last: Cell) =>
    near(cell.left, last.right, SLACK.across) &&
    near(cell.top, last.top, SLACK.down) &&
    near(cell.bottom, last.bottom, SLACK.down) &&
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
      near(cell.top, box.top, SLACK.down) &&
      near(cell.bottom, box.bottom, SLACK.down) &&
      (near(cell.left, box.right, SLACK.across) || near(cell.right, box.left, SLACK.across)) &&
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
  const strip = { top: box.bottom - TOOTH.height, bottom: box.bottom - 1 }
  const isMarked = (x: number) => shareAbove(ink, { ...strip, left: x, right: x + 1 }, FAINT * 0.6) >= 0.55
  const columns = Array.from(
    { length: Math.max(0, Math.floor(width) - 2 * TOOTH.margin) },
    (_, index) => Math.round(box.left) + TOOTH.margin + index,
  ).filter(isMarked)
  const strokes = chains(columns, (x, last) => x - last === 1)
    .filter((stroke) => stroke.length <= TOOTH.widest)
    .map((stroke) => quantile(stroke, 0.5) - box.left)
  if (strokes.length < 2) return undefined
  for (let count = Math.max(3, Math.ceil(width / CELL.widest)); width / count >= CELL.narrowest; count++) {
    const pitch = width / count
    const onGrid = strokes.filter((x) => near(x, Math.round(x / pitch) * pitch, TOOTH.slack)).length
    // A few strokes may mark only the groups, as in 123 45 6789.
    const isWhole = onGrid >= 0.75 * (count - 1) && onGrid >= 3
    const isGrouped = onGrid === strokes.length && count <= 12 && pitch <= WIDEST_GROUPED && onGrid * 4.5 >= count
    if (isWhole || isGrouped) return count
  }
  return undefined
}
