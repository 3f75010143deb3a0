import {
  around,
  best,
  grown,
  heightOf,
  TEXT,
  holdsMiddle,
  middleX,
  middleY,
  near,
  quantile,
  sharedWidth,
  widthOf,
  type Box,
} from '../../documents/geometry.ts'
import { handOdds, isHandwritten } from '../../documents/handwriting.ts'
import type { Layout } from '../../documents/layout/layout.ts'
import { textOf, type Line } from '../../documents/text.ts'
import { isLevel, namesATick, nextRight, standsOnRule } from './placing.ts'
import { endsInColon, faceDistance, faceOf, isFigure, isProse, labelScore } from './roles.ts'

/** In the answer's text height: how its further lines follow it. */
const WRAP = { gap: 1.25, proseGap: 2.2, handGap: 1.6, edge: 1.6, size: 1.4 }
/** And its further words: where it has room, and where it has run out of its blank. */
const WORD_GAP = { open: 2.2, close: 0.9, byHand: 1.5 }
const MARGIN = 0.45
const SAME_FACE = 0.4
const MOST_LINES = 25
/** From these odds a line that follows handwriting is handwriting too. */
const MAY_BE_BY_HAND = -2.5

/** The room that an answer had: it goes on along a dotted or ruled line, or to the end of its cell. */
export function boxAround({ underlines, cells, lines, tickBoxes }: Layout, written: Line[]): Box {
  const size = Math.min(
    1.5 * TEXT,
    quantile(
      written.map((line) => line.size),
      0.5,
    ),
  )
  const text = around(written)
  const rule = underlines.find(
    (line) => near(line.top, text.bottom, 0.8 * size) && sharedWidth(line, text) > -size && line.right > text.right,
  )
  const cell = cells.find((other) => holdsMiddle(other, text) && heightOf(other) < heightOf(text) + 8 * TEXT)
  const next = nextRight(text, [...lines, ...tickBoxes])
  const right = Math.min(rule?.right ?? cell?.right ?? 0, next?.left ?? Infinity)
  const box = grown(text, MARGIN * size)
  return { ...box, right: Math.max(box.right, right) }
}

function mayFollow(layout: Layout, line: Line, last: Line): boolean {
  if (endsInColon(line) || namesATick(layout, line) || Boolean(line.isComment) !== Boolean(last.isComment)) return false
  if (isHandwritten(last))
    return handOdds(line) > MAY_BE_BY_HAND || faceDistance(faceOf(line), faceOf(last)) < SAME_FACE
  return Math.max(line.size, last.size) < WRAP.size * Math.min(line.size, last.size) || line.text.length <= 3
}

/** The words that follow `first` on its line. They are marked as used. */
export function restOfRow(layout: Layout, first: Line, free: Line[], used: Set<Line>, gap: 'open' | 'close'): Line[] {
  const isWalled = (a: Box, b: Box) =>
    layout.verticals.some((wall) => wall.left > middleX(a) && wall.right < middleX(b) && isLevel(wall, a))
  const reach = WORD_GAP[gap] * first.size * (isHandwritten(first) ? WORD_GAP.byHand : 1)
  const rest: Line[] = []
  for (let last = first; ;) {
    const next = nextRight(last, free)
    if (!next || used.has(next) || next.left - last.right > reach || !mayFollow(layout, next, first)) return rest
    if (isWalled(last, next) && !isHandwritten(first)) return rest
    used.add(next)
    rest.push((last = next))
  }
}

/** An answer's first piece with the words that follow it and the lines that it wraps onto. They are marked as used. */
export function wholeAnswer(
  layout: Layout,
  label: Line | undefined,
  first: Line,
  free: Line[],
  used: Set<Line>,
): Line[] {
  const written: Line[] = []
  for (let [start, count] = [first, 0]; count < MOST_LINES; count++) {
    const row = [start, ...restOfRow(layout, start, free, used, 'open')]
    written.push(...row)
    const next = lineAfter(layout, label, row, written, free)
    if (!next || used.has(next) || !mayFollow(layout, next, first)) break
    used.add((start = next))
  }
  return written
}

function lineAfter(
  layout: Layout,
  label: Line | undefined,
  row: Line[],
  written: Line[],
  free: Line[],
): Line | undefined {
  const [first] = row
  if (!first || (written.length === row.length && isFigure(textOf(row)))) return undefined
  const box = around(row)
  const wraps = isProse(textOf(row))
  const under = free.filter(
    (line) =>
      line.top > middleY(box) &&
      !isLevel(line, box) &&
      sharedWidth(line, wraps && label ? around([label, box]) : box) > 0,
  )
  const next = best(under, (line) => line.top + 0.02 * line.left)
  if (!next) return undefined
  const { size } = first
  const gap = isHandwritten(first) ? WRAP.handGap : wraps ? WRAP.proseGap : WRAP.gap
  const edge = WRAP.edge * size * (isHandwritten(first) ? 2 : 1)
  const isAligned =
    near(next.left, box.left, edge) || (wraps ? next.left < box.left : near(middleX(next), middleX(box), 0.5 * size))
  // What has a label of its own at its left is the next field's.
  const from = Math.min(label?.left ?? Infinity, next.left - 8 * size)
  const hasOwnLabel = layout.lines.some(
    (line) =>
      isLevel(line, next) &&
      line.left < next.left - size &&
      line.right > from &&
      (!label || label.left < box.left - size || endsInColon(line)) &&
      !written.some((own) => holdsMiddle(line, own) && !isLevel(own, next)),
  )
  const isRuledOff = layout.horizontals.some(
    (rule) =>
      middleY(rule) > middleY(box) &&
      middleY(rule) < middleY(next) &&
      sharedWidth(rule, next) > 0.8 * widthOf(next) &&
      !(wraps && standsOnRule(layout, first)),
  )
  const isLabel = !wraps && (labelScore(next) ?? 0) > 1 && !/\d/.test(next.text) && !isHandwritten(next)
  return next.top - box.bottom < gap * size && isAligned && !hasOwnLabel && !isRuledOff && !isLabel ? next : undefined
}
