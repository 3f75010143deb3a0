// Which way a page's rows and columns run, found by piling up its edges along each likely direction.
import { best, TEXT } from '../geometry.ts'
import type { Gray } from '../image/gray.ts'

const MAX_DEGREES = 30
const LEAST_DEGREES = 0.035
/** An edge is where a pixel is this much darker than one `EDGE_SPAN` away. */
const [EDGE, EDGE_SPAN] = [36, Math.round(0.15 * TEXT)]
const [FEWEST_POINTS, MOST_POINTS] = [100, 24_000]
/** How far a photo's rows or columns may turn from what is expected, in degrees, and spread over half the picture. */
const [MAX_LEAN, MAX_SPREAD] = [8, 0.2]
/** A fan is believed when it piles the edges this much more sharply than parallel lines do. */
const CLEARLY_SHARPER = 1.3

/** Points as pairs of a place along the lines and one across them, from the middle of the picture. */
export type Points = Float32Array

export interface Edges {
  /** The lower edges of letters and rules, as x and y. */
  level: Points
  /** Their right edges, as y and -x, so that the same angle turns both clockwise. */
  upright: Points
  /** No point is further from the middle. */
  radius: number
}

/** Lines that meet far away. The one through the middle is turned `angle` degrees, and `spread` is 0 if none meet. */
export interface Fan {
  angle: number
  /** By what share the lines draw apart for each pixel along them. */
  spread: number
}

export function edgesOn({ width, height, pixels }: Gray, isWanted?: (x: number, y: number) => boolean): Edges {
  const [level, upright]: [number[], number[]] = [[], []]
  const below = EDGE_SPAN * width
  for (let y = 0; y < height - EDGE_SPAN; y++) {
    // One pixel in five, such that every row and column has its share.
    for (let x = (2 * y) % 5; x < width - EDGE_SPAN; x += 5) {
      const index = y * width + x
      const brighter = (pixels[index] ?? 0) + EDGE
      if ((pixels[index + below] ?? 0) > brighter) level.push(index)
      if ((pixels[index + EDGE_SPAN] ?? 0) > brighter) upright.push(index)
    }
  }
  function pointsOf(indices: number[], isUpright: boolean): Points {
    const wanted = isWanted ? indices.filter((index) => isWanted(index % width, index / width)) : indices
    const points = new Float32Array(2 * Math.min(MOST_POINTS, wanted.length))
    for (let count = 0; 2 * count < points.length; count++) {
      // By the golden ratio, so that the first few are spread over the page too.
      const index = wanted[Math.floor(((count * 0.6180339887) % 1) * wanted.length)] ?? 0
      // Off the pixel grid, which would itself make 0° look sharpest.
      const jitter = (count * 0.7548777) % 1
      const [x, y] = [(index % width) + jitter - width / 2, Math.floor(index / width) + jitter - height / 2]
      points[2 * count] = isUpright ? y : x
      points[2 * count + 1] = isUpright ? -x : y
    }
    return points
  }
  return { level: pointsOf(level, false), upright: pointsOf(upright, true), radius: Math.hypot(width, height) / 2 }
}

/** Degrees clockwise at which rows of text and ruled lines pile up most sharply. It works on a sideways page too. */
export function skewOf({ level, upright, radius }: Edges): number {
  if (level.length + upright.length < 2 * FEWEST_POINTS) return 0
  let angle = 0
  for (const [reach, step, bin, count] of [
    [MAX_DEGREES, 0.5, 0.4 * TEXT, 4000],
    [0.5, 0.1, 0.1 * TEXT, 12_000],
    [0.08, 0.02, 0.05 * TEXT, MOST_POINTS],
    [0.01, 0.01, 0.05 * TEXT, MOST_POINTS],
  ] as const) {
    const [rows, columns] = [piler(level, count, bin, radius), piler(upright, count, bin, radius)]
    angle = best(stepsAround(angle, reach, step), (other) => -rows(other, 0) - columns(other, 0)) ?? 0
  }
  return Math.abs(angle) < LEAST_DEGREES ? 0 : Math.round(angle * 100) / 100
}

/** The fan along which the points lie, unless the `expected` one does nearly as well. */
export function fanOf(points: Points, expected: Fan, radius: number): Fan | undefined {
  if (points.length < 2 * FEWEST_POINTS) return undefined
  let fan = expected
  for (const [lean, spread, steps, bin, count] of [
    [MAX_LEAN, MAX_SPREAD, 16, 0.4 * TEXT, 4000],
    [0.6, 0.02, 4, 0.15 * TEXT, 10_000],
    [0.15, 0.005, 3, 0.1 * TEXT, MOST_POINTS],
  ] as const) {
    const sharpness = piler(points, count, bin, radius)
    const spreads = stepsAround(fan.spread, spread / radius, spread / radius / steps)
    const fans = stepsAround(fan.angle, lean, lean / steps).flatMap((angle) =>
      spreads.map((spread) => ({ angle, spread })),
    )
    fan = best(fans, (other) => -sharpness(other.angle, other.spread)) ?? fan
  }
  const sharpness = piler(points, MOST_POINTS, 0.15 * TEXT, radius)
  return sharpness(fan.angle, fan.spread) > CLEARLY_SHARPER * sharpness(expected.angle, expected.spread)
    ? fan
    : undefined
}

function stepsAround(middle: number, reach: number, step: number): number[] {
  const count = Math.round(reach / step)
  return Array.from({ length: 2 * count + 1 }, (_, index) => middle + (index - count) * step)
}

/** Tells how sharply the first `count` points pile up along a fan: by how much piles differ from those nearby. */
function piler(points: Points, count: number, bin: number, radius: number): (angle: number, spread: number) => number {
  const middle = Math.ceil((1.5 * radius) / bin)
  const piles = new Float32Array(2 * middle + 2)
  const end = Math.min(points.length, 2 * count)
  return (angle, spread) => {
    const [sin, cos] = [Math.sin((angle * Math.PI) / 180), Math.cos((angle * Math.PI) / 180)]
    piles.fill(0)
    for (let index = 0; index < end; index += 2) {
      const along = points[index] ?? 0
      const across = points[index + 1] ?? 0
      const place = middle + (across * cos - along * sin) / (bin * (1 + spread * (along * cos + across * sin)))
      const pile = place | 0
      piles[pile] = (piles[pile] ?? 0) + 1 - (place - pile)
      piles[pile + 1] = (piles[pile + 1] ?? 0) + place - pile
    }
    let sum = 0
    for (let pile = 2; pile < piles.length; pile++) sum += ((piles[pile] ?? 0) - (piles[pile - 2] ?? 0)) ** 2
    return sum
  }
}
