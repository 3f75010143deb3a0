// Finds the edges of a sheet of paper in a photo.
import type { Size } from '../common/flat-page.ts'
import type { Point } from '../common/projection.ts'
import { best, quantile } from '../geometry.ts'
import { at, type Gray } from '../image/gray.ts'
import { closed } from '../image/light.ts'
import { reduced } from '../image/warp.ts'

/** The search is on a picture about this long, and the lengths below are in its pixels. */
const SMALL = 360
/** Print and thin frames are filled in first, so only a step between two wide areas is an edge. */
const PRINT_REACH = 3
/** The least step in brightness between a sheet and a pale table. */
const STEP = 7
const SHORTEST_SIDE = 30
/** A sheet's edge may curl this far from a straight line. */
const CURL = 2
const MOST_LINES = 24
const MOST_FOR_A_SIDE = 3
/** In degrees: how far a side may lean from square with the strongest one. */
const MAX_LEAN = 30
/** The least share of a side along which the step is seen. */
const SEEN = 0.55
/** A line with more than this share of the text beyond it is on the sheet, as the edge of a panel or a shadow is. */
const TEXT_BEYOND = 0.1

/** The points where `x * this.x + y * this.y` is `offset`. The unit vector `x`, `y` points into the sheet. */
export interface Side {
  x: number
  y: number
  offset: number
}

/** Top, right, bottom and left. Those that are out of the picture, or cannot be seen, are missing. */
export type Sides = (Side | undefined)[]

interface Line extends Side {
  /** 1 if it is brighter inside, and -1 if darker. */
  sign: number
}

/** Negative outside. */
export const depthIn = (side: Side, [x, y]: Point) => x * side.x + y * side.y - side.offset

export function crossing(a: Side, b: Side): Point {
  const span = a.x * b.y - a.y * b.x
  return [(a.offset * b.y - b.offset * a.y) / span, (a.x * b.offset - b.x * a.offset) / span]
}

/** What is left of the picture inside the sides, as the corners of a polygon. */
export function insideOf(sides: Sides, { width, height }: Size): Point[] {
  const whole: Point[] = [
    [0, 0],
    [width, 0],
    [width, height],
    [0, height],
  ]
  return sides.reduce((polygon, side) => {
    if (!side) return polygon
    return polygon.flatMap((from, index): Point[] => {
      const to = polygon[(index + 1) % polygon.length] ?? from
      const [start, end] = [depthIn(side, from), depthIn(side, to)]
      const share = start / (start - end)
      const cut: Point = [from[0] + share * (to[0] - from[0]), from[1] + share * (to[1] - from[1])]
      return [...(start >= 0 ? [from] : []), ...(start >= 0 !== end >= 0 ? [cut] : [])]
    })
  }, whole)
}

/** `text` is the middles of the letters that stand in rows. */
export function sidesOf(image: Gray, text: Point[]): Sides {
  const factor = Math.max(1, Math.round(Math.max(image.width, image.height) / SMALL))
  const small = closed(reduced(image, factor), PRINT_REACH)
  const letters = text.map(([x, y]): Point => [x / factor, y / factor])
  const middleOf = (axis: 0 | 1) =>
    quantile(
      letters.map((letter) => letter[axis]),
      0.5,
    )
  const middle: Point = letters.length > 0 ? [middleOf(0), middleOf(1)] : [small.width / 2, small.height / 2]
  const lines = linesOn(small)
    .map((line) => (depthIn(line, middle) > 0 ? line : { x: -line.x, y: -line.y, offset: -line.offset, sign: -1 }))
    .filter((line) => letters.filter((letter) => depthIn(line, letter) < 0).length <= TEXT_BEYOND * letters.length)

  const degreesOf = (line: Line) => (Math.atan2(line.y, line.x) * 180) / Math.PI
  const turn = lines[0] ? ((degreesOf(lines[0]) + 405) % 90) - 45 : 0
  let choices: (Line | undefined)[][] = [[]]
  for (const inwards of [90, 180, 270, 0]) {
    const facing = lines.filter((line) => Math.abs(((degreesOf(line) - turn - inwards + 900) % 360) - 180) < MAX_LEAN)
    const options = [undefined, ...facing.slice(0, MOST_FOR_A_SIDE)]
    choices = choices.flatMap((chosen) => options.map((line) => [...chosen, line]))
  }
  const chosen = best(choices, (sides) => -worthOf(sides, small)) ?? []
  return chosen.map((line) => line && { x: line.x, y: line.y, offset: line.offset * factor })
}

/** The length of the outline along which a step is seen, less that along which none is. */
function worthOf(sides: (Line | undefined)[], small: Gray): number {
  const polygon = insideOf(sides, small)
  let worth = 0
  for (const side of sides) {
    if (!side) continue
    const [from, to] = polygon.filter((corner) => Math.abs(depthIn(side, corner)) < 1e-6)
    const length = from && to ? Math.hypot(to[0] - from[0], to[1] - from[1]) : 0
    if (!from || !to || length < SHORTEST_SIDE) return -Infinity
    let [seen, count] = [0, 0]
    for (let along = 0; along < length; along += 2, count++) {
      const x = from[0] + ((to[0] - from[0]) * along) / length
      const y = from[1] + ((to[1] - from[1]) * along) / length
      const levelAt = (depth: number) => at(small, x + depth * side.x, y + depth * side.y)
      const step = side.sign * (levelAt(CURL + 1) - levelAt(-CURL - 1))
      // The soft edge of a shadow goes on getting brighter.
      if (step >= STEP && side.sign * (levelAt(3 * CURL + 3) - levelAt(CURL + 1)) < 0.7 * step) seen++
    }
    if (seen < SEEN * count) return -Infinity
    worth += length * ((2 * seen) / count - 1) * (side.sign > 0 ? 1 : 0.5)
  }
  return worth
}

/** Straight steps in brightness, the longest first, each facing its brighter side. */
function linesOn(small: Gray): Line[] {
  let steps = stepsOn(small)
  const reach = Math.ceil(Math.hypot(small.width, small.height) / CURL)
  const votes = new Int32Array(360 * 2 * reach)
  const directions = Array.from({ length: 360 }, (_, degrees) => (degrees * Math.PI) / 180)
  const [cosines, sines] = [directions.map(Math.cos), directions.map(Math.sin)]
  function vote({ x, y, degrees }: Step, weight: number): void {
    for (let lean = -8; lean <= 8; lean++) {
      const turn = (degrees + lean + 360) % 360
      const cell = turn * 2 * reach + reach + Math.round((x * (cosines[turn] ?? 0) + y * (sines[turn] ?? 0)) / CURL)
      votes[cell] = (votes[cell] ?? 0) + weight
    }
  }
  for (const step of steps) vote(step, 1)
  const lines: Line[] = []
  while (lines.length < MOST_LINES) {
    let peak = 0
    for (let cell = 0; cell < votes.length; cell++) if ((votes[cell] ?? 0) > (votes[peak] ?? 0)) peak = cell
    if ((votes[peak] ?? 0) < 0.7 * SHORTEST_SIDE) break
    const turn = Math.floor(peak / (2 * reach))
    let line = { x: cosines[turn] ?? 0, y: sines[turn] ?? 0, offset: ((peak % (2 * reach)) - reach) * CURL, sign: 1 }
    const isOn = (side: Side, tolerance: number) => (step: Step) =>
      Math.abs(((step.degrees - turn + 540) % 360) - 180) < 20 && Math.abs(depthIn(side, [step.x, step.y])) <= tolerance
    const voted = isOn(line, CURL)
    for (const tolerance of [CURL, CURL, CURL / 2]) line = fitted(line, steps.filter(isOn(line, tolerance)))
    const taken = new Set(steps.filter((step) => voted(step) || isOn(line, CURL)(step)))
    for (const step of taken) vote(step, -1)
    steps = steps.filter((step) => !taken.has(step))
    lines.push(line)
  }
  return lines
}

interface Step {
  x: number
  y: number
  /** Towards the brighter side. */
  degrees: number
}

/** The points where brightness changes faster than on either side of them. */
function stepsOn({ width, height, pixels }: Gray): Step[] {
  const [across, down] = [new Float32Array(pixels.length), new Float32Array(pixels.length)]
  const strength = new Float32Array(pixels.length)
  const band = (index: number, step: number) =>
    ((pixels[index - step] ?? 0) + 2 * (pixels[index] ?? 0) + (pixels[index + step] ?? 0)) / 4
  for (let y = 1; y < height - 1; y++) {
    for (let index = y * width + 1; index < (y + 1) * width - 1; index++) {
      const x = (across[index] = band(index + 1, width) - band(index - 1, width))
      const y = (down[index] = band(index + width, 1) - band(index - width, 1))
      strength[index] = Math.sqrt(x * x + y * y)
    }
  }
  const steps: Step[] = []
  for (let index = 0; index < pixels.length; index++) {
    const here = strength[index] ?? 0
    if (here < 0.7 * STEP) continue
    const [x, y] = [across[index] ?? 0, down[index] ?? 0]
    const next = Math.abs(x) > Math.abs(y) ? 1 : width
    const [before, after] = [strength[index - next] ?? 0, strength[index + next] ?? 0]
    if (here < before || here <= after) continue
    const shift = (after - before) / (2 * (2 * here - before - after))
    steps.push({
      x: (index % width) + 0.5 + (next === 1 ? shift : 0),
      y: Math.floor(index / width) + 0.5 + (next === 1 ? 0 : shift),
      degrees: Math.round((Math.atan2(y, x) * 180) / Math.PI + 360) % 360,
    })
  }
  return steps
}

/** By least squares. */
function fitted(line: Line, steps: Step[]): Line {
  if (steps.length < 3) return line
  const mean = (of: (step: Step) => number) => steps.reduce((sum, step) => sum + of(step), 0) / steps.length
  const [x, y] = [mean((step) => step.x), mean((step) => step.y)]
  const along = (step: Step) => (step.y - y) * line.x - (step.x - x) * line.y
  const slope = mean((step) => along(step) * depthIn(line, [step.x, step.y])) / (mean((step) => along(step) ** 2) || 1)
  const turn = Math.atan2(line.y, line.x) - Math.atan(slope)
  return { x: Math.cos(turn), y: Math.sin(turn), offset: x * Math.cos(turn) + y * Math.sin(turn), sign: 1 }
}
