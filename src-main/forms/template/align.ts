// Lays a template's print over a copy, and tells whether it is the same form.
import type { Point } from '../../documents/common/projection.ts'
import { best, grown, holdsMiddle, middleX, middleY, TEXT, type Box } from '../../documents/geometry.ts'
import { at, blank, type Gray } from '../../documents/image/gray.ts'
import type { Shapes } from '../../documents/layout/shapes.ts'
import { bent, type Fit, type Match } from './fit.ts'
import { CELL, inkCells, PRINT } from './print.ts'
import { roughFits } from './stretch.ts'

/** Most copies are about the template's size, and only if none fits so are the other scales tried. */
const SCALES = [
  [0.85, 1.2],
  [0.4, 2.5],
] as const
/** The copy is looked at in steps of half a cell. */
const FINE = CELL / 2
/** The print is matched piece by piece. In cells: the size of a piece, and the least ink that it must have. */
const PIECE = { width: 40, height: 20, ink: 12 }
/** Each search around the last fit: how far and in what stride, in steps, and with how many cells of each piece. */
const SEARCHES = [
  { reach: 10, stride: 2, cells: 60 },
  { reach: 4, stride: 1, cells: 100 },
]
/** A piece agrees from 0 to 1. Below the first it was not found, and a fall by the second within a cell pins it. */
const [FOUND, PINNED] = [0.2, 0.2]
/** The likeness from which a copy is the same form, and that from which no other fit is tried. */
const [SAME_FORM, SURELY_SAME] = [0.38, 0.55]
/** In cells: a shorter run of text is no word. */
const SHORTEST_WORD = 3
/** A photo may show only this share of the page's words. */
const SHOWN = 0.5
/** Where a field's label is looked for, how many ends of words there must be to tell, and how well they must agree. */
const LABEL = { gap: 1.5 * TEXT, width: 15 * TEXT, ends: 6, likeness: 0.25 }

export interface Alignment {
  fit: Fit
  /** From 0 to 1. */
  likeness: number
}

/** The ink of the page that a template is laid on. */
export class Copy {
  /** As a template's cells are. */
  readonly cells: Gray
  /** For each step, whether a cell that has its middle there would hold ink. */
  readonly steps: Gray

  constructor(shapes: Shapes) {
    const { width, height, pixels } = inkCells(shapes, FINE)
    this.steps = blank(width, height)
    this.cells = blank(Math.floor(width / 2), Math.floor(height / 2))
    for (let y = 1; y < height; y++) {
      for (let x = 1, index = y * width + 1; x < width; x++, index++) {
        const isInked = pixels[index] || pixels[index - 1] || pixels[index - width] || pixels[index - width - 1]
        if (!isInked) continue
        this.steps.pixels[index] = 1
        if (x & y & 1) this.cells.pixels[(y >> 1) * this.cells.width + (x >> 1)] = 1
      }
    }
  }

  shows([x, y]: Point): boolean {
    return x >= 0 && y >= 0 && x < this.steps.width * FINE && y < this.steps.height * FINE
  }

  hasInkAt([x, y]: Point): boolean {
    return at(this.steps, Math.round(x / FINE), Math.round(y / FINE)) > 0
  }
}

/** Which of the prints the copy shows, if any, and how it lies. */
export function alignByPrint(prints: (Gray | undefined)[], copy: Copy): (Alignment & { index: number }) | undefined {
  const found: (Alignment & { index: number })[] = []
  for (const [smallest, largest] of SCALES) {
    for (const [index, print] of prints.entries()) {
      if (!print) continue
      const pieces = piecesOf(print)
      for (const rough of roughFits(print, copy.cells, smallest, largest)) {
        const fit = SEARCHES.reduce(
          (last, search) =>
            bent(
              rough,
              pieces.flatMap((piece) => matchOf(piece, last, copy, search) ?? []),
            ),
          rough,
        )
        const likeness = likenessOf(print, fit, copy)
        found.push({ index, fit, likeness })
        if (likeness >= SURELY_SAME) break
      }
    }
    if (found.some(({ likeness }) => likeness >= SURELY_SAME)) break
  }
  const closest = best(found, ({ likeness }) => -likeness)
  return closest && closest.likeness >= SAME_FORM ? closest : undefined
}

/** The middles of the inked cells of one part of the page, and of the clear cells that touch them. */
interface Piece {
  inked: Point[]
  clear: Point[]
}

export const middleOfCell = (column: number, row: number): Point => [(column + 0.5) * CELL, (row + 0.5) * CELL]

function piecesOf(print: Gray): Piece[] {
  const { width, height, pixels } = print
  const across = Math.ceil(width / PIECE.width)
  const pieces = Array.from({ length: across * Math.ceil(height / PIECE.height) }, (): Piece => ({
    inked: [],
    clear: [],
  }))
  for (let y = 1; y < height - 1; y++) {
    for (let x = 1, index = y * width + 1; x < width - 1; x++, index++) {
      const piece = pieces[Math.floor(y / PIECE.height) * across + Math.floor(x / PIECE.width)]
      if (pixels[index]) piece?.inked.push(middleOfCell(x, y))
      else if (pixels[index - 1] || pixels[index + 1] || pixels[index - width] || pixels[index + width]) {
        piece?.clear.push(middleOfCell(x, y))
      }
    }
  }
  return pieces.filter(({ inked, clear }) => Math.min(inked.length, clear.length) >= PIECE.ink)
}

function matchOf(
  piece: Piece,
  fit: Fit,
  { steps }: Copy,
  { reach, stride, cells }: (typeof SEARCHES)[number],
): Match | undefined {
  const { width, height, pixels } = steps
  const side = (2 * reach) / stride + 1
  const agreements = new Float32Array(side * side)
  for (const [points, sign] of [
    [piece.inked, 1],
    [piece.clear, -1],
  ] as const) {
    const count = Math.min(cells, points.length)
    for (let sample = 0; sample < count; sample++) {
      const [x, y] = fit(...(points[Math.floor((sample * points.length) / count)] ?? [0, 0]))
      const [left, top] = [Math.round(x / FINE) - reach, Math.round(y / FINE) - reach]
      if (left < 0 || top < 0 || left + 2 * reach >= width || top + 2 * reach >= height) continue
      for (let row = 0, index = 0; row < side; row++) {
        for (
          let column = 0, step = (top + row * stride) * width + left;
          column < side;
          column++, index++, step += stride
        ) {
          if (pixels[step]) agreements[index] = (agreements[index] ?? 0) + sign / count
        }
      }
    }
  }
  const offsetOf = (place: number) => (place * stride - reach) * FINE
  // Of equal matches, as along a rule, the nearest is taken.
  const peak =
    best(
      [...agreements.keys()],
      (index) =>
        0.002 * Math.hypot(offsetOf(index % side), offsetOf(Math.floor(index / side))) - (agreements[index] ?? 0),
    ) ?? 0
  const most = agreements[peak] ?? 0
  if (most < FOUND) return undefined

  function along(place: number, step: number): { offset: number; weight: number } {
    const beside = (by: number) => (place + by < 0 || place + by >= side ? undefined : agreements[peak + by * step])
    const [before = most, after = most] = [beside(-1), beside(1)]
    const between = (after - before) / (2 * Math.max(1e-3, 2 * most - before - after))
    const fall = most - Math.max(beside(-2 / stride) ?? 0.8 * most, beside(2 / stride) ?? 0.8 * most)
    return {
      offset: offsetOf(place + Math.max(-0.5, Math.min(0.5, between))),
      weight: Math.max(0, Math.min(1, fall / PINNED)),
    }
  }
  const [across, down] = [along(peak % side, 1), along(Math.floor(peak / side), side)]
  const meanOf = (axis: 0 | 1) => piece.inked.reduce((sum, point) => sum + point[axis], 0) / piece.inked.length
  const from: Point = [meanOf(0), meanOf(1)]
  const [x, y] = fit(...from)
  return { from, to: [x + across.offset, y + down.offset], weights: [across.weight, down.weight] }
}

/**
 * How much more often the copy has ink at the ends of the template's words than just beyond them. Rules and rows of
 * text would not do, as two forms from one office share those.
 */
function likenessOf(print: Gray, fit: Fit, copy: Copy): number {
  const all = wordEndsIn(print, { left: 0, top: 0, right: print.width * CELL, bottom: print.height * CELL })
  const shown = all.filter(({ column, row }) => copy.shows(fit(...middleOfCell(column, row))))
  if (shown.length < SHOWN * all.length) return 0
  // Other words in the same places would start alike, but end elsewhere.
  return Math.min(
    ...[-1, 1].map((side) =>
      agreementOf(
        shown.filter(({ outwards }) => outwards === side),
        fit,
        copy,
      ),
    ),
  )
}

/** False when the print around a box of the template is not there on the copy, as when a longer list has moved it. */
export function standsAsPrinted(print: Gray, box: Box, fit: Fit, copy: Copy): boolean {
  const [x, y] = fit(middleX(box), middleY(box))
  // An answer may fill the space after the last word before it.
  const isAtField = ({ column, row }: WordEnd) =>
    holdsMiddle(grown(box, 0.5 * TEXT), {
      left: column * CELL,
      right: (column + 1) * CELL,
      top: row * CELL,
      bottom: (row + 1) * CELL,
    })
  const ends = wordEndsIn(print, { ...grown(box, LABEL.gap), left: box.left - LABEL.width }).filter(
    (end) => !isAtField(end),
  )
  return copy.shows([x, y]) && (ends.length < LABEL.ends || agreementOf(ends, fit, copy) >= LABEL.likeness)
}

/** The last cell of a word, and the way to the space beside it. */
interface WordEnd {
  column: number
  row: number
  outwards: number
}

function wordEndsIn(print: Gray, { left, top, right, bottom }: Box): WordEnd[] {
  const ends: WordEnd[] = []
  const [first, last] = [Math.max(0, Math.floor(left / CELL)), Math.min(print.width, right / CELL)]
  for (let row = Math.max(0, Math.floor(top / CELL)); row < Math.min(print.height, bottom / CELL); row++) {
    for (let x = first; x < last; x++) {
      const start = x
      while (at(print, x, row) >= PRINT.text) x++
      if (x - start < SHORTEST_WORD) continue
      for (const [column, outwards] of [
        [start, -1],
        [x - 1, 1],
      ] as const) {
        const isClear = [1, 2, 3].every((by) => at(print, column + by * outwards, row) === PRINT.none)
        if (isClear) ends.push({ column, row, outwards })
      }
    }
  }
  return ends
}

function agreementOf(ends: WordEnd[], fit: Fit, copy: Copy): number {
  const sum = ends.reduce((total, { column, row, outwards }) => {
    const hasInk = (by: number) => Number(copy.hasInkAt(fit(...middleOfCell(column + by * outwards, row))))
    return total + Math.max(hasInk(0), hasInk(-1)) - hasInk(2)
  }, 0)
  return sum / (ends.length + 1)
}
