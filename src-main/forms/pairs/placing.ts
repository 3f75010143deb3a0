// How a piece of text stands to its neighbours and to what is drawn.
import {
  best,
  heightOf,
  middleY,
  near,
  sharedHeight,
  sharedWidth,
  widthOf,
  type Box,
} from '../../documents/geometry.ts'
import type { Layout } from '../../documents/layout/layout.ts'
import type { Line } from '../../documents/text.ts'

export const isLevel = (a: Box, b: Box) => sharedHeight(a, b) > 0.4 * Math.min(heightOf(a), heightOf(b))

export function nextRight<Item extends Box>(line: Box, others: readonly Item[]): Item | undefined {
  const level = others.filter(
    (other) =>
      other !== line &&
      isLevel(line, other) &&
      other.left > line.left &&
      other.right > line.right &&
      sharedWidth(line, other) < heightOf(line),
  )
  return best(level, (other) => other.left + 2 * Math.abs(middleY(other) - middleY(line)))
}

export const namesATick = ({ tickBoxes }: Layout, line: Line) =>
  tickBoxes.some((box) => isLevel(box, line) && line.left > box.left && line.left - box.right < 1.8 * heightOf(box))

const ruleUnder = ({ underlines }: Layout, line: Line) =>
  underlines.find(
    (rule) =>
      sharedWidth(rule, line) > 0.6 * widthOf(line) && near(rule.top - line.bottom, 0.25 * line.size, 0.7 * line.size),
  )
export const standsOnRule = (layout: Layout, line: Line) => ruleUnder(layout, line) !== undefined

export function isUnderlined(layout: Layout, line: Line): boolean {
  const rule = ruleUnder(layout, line)
  return rule !== undefined && near(widthOf(rule), widthOf(line), line.size)
}
