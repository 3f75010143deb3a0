import { heightOf, quantile, TEXT } from './geometry.ts'
import type { Blob } from './image/blobs.ts'
import type { Line } from './text.ts'

/** A logistic regression, fitted on the lines of typed and handwritten forms. Above 0 is handwriting. */
const WEIGHTS = { base: 4.2, level: -4.4, wobbly: 4.4, upright: -10.3, size: 4.9, pen: -27.6 }
/** In the line's text height. Neighbours whose edges differ by more than the second have an ascender or a tail. */
const WOBBLE = { least: 0.04, most: 0.2 }
const STRAIGHT_EDGE = 0.35

function remembered(measure: (line: Line) => number): (line: Line) => number {
  const known = new WeakMap<Line, number>()
  return (line) => known.get(line) ?? known.set(line, measure(line)).get(line) ?? 0
}

/** How wide the pen was, in pixels. */
export const strokeOf = remembered(({ marks }) => {
  const widths = marks.flatMap(({ runs }) => runs.map(({ start, end }) => end - start))
  // The wider ones run along a stroke, and not across it.
  const widest = 1.5 * quantile(widths, 0.5)
  const across = widths.filter((width) => width <= widest)
  return across.reduce((sum, width) => sum + width, 0) / (across.length || 1)
})

/** The share of the letters' edges that run straight down. */
function uprightShare(marks: readonly Blob[], size: number): number {
  const reach = Math.max(4, Math.round(STRAIGHT_EDGE * size))
  const ROW = 1e5
  let [straight, all] = [0, 0]
  for (const { runs } of marks) {
    const edges = new Set(runs.flatMap(({ line, start, end }) => [line * ROW + start, -(line * ROW + end)]))
    for (const edge of edges) {
      const down = Math.sign(edge) * ROW
      if (edges.has(edge + reach * down) && edges.has(edge + (reach >> 1) * down)) straight++
    }
    all += edges.size
  }
  return straight / (all || 1)
}

/** The log of the odds that a line was written by hand: it is large, thin and slanted, and its letters bob. */
export const handOdds = remembered((line) => {
  const { marks, size } = line
  const letters = marks.filter((mark) => heightOf(mark) > 0.5 * size).sort((a, b) => a.left - b.left)
  if (line.isExact || letters.length === 0) return -Infinity
  const steps = (['top', 'bottom'] as const).flatMap((edge) =>
    letters.slice(1).map((mark, index) => Math.abs(mark[edge] - (letters[index]?.[edge] ?? 0))),
  )
  const isWobble = (step: number) => step > Math.max(1, WOBBLE.least * size) && step < WOBBLE.most * size
  return (
    WEIGHTS.base +
    (WEIGHTS.level * (steps.filter((step) => step === 0).length + 1)) / (steps.length + 3) +
    (WEIGHTS.wobbly * (steps.filter(isWobble).length + 0.3)) / (steps.length + 3) +
    WEIGHTS.upright * uprightShare(letters, size) +
    WEIGHTS.size * Math.max(-0.4, Math.min(0.7, Math.log(size / TEXT))) +
    WEIGHTS.pen * Math.min(0.3, strokeOf(line) / size)
  )
})

export const isHandwritten = (line: Line) => handOdds(line) > 0
