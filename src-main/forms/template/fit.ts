import { solve, type Point } from '../../documents/common/projection.ts'
import { middleX, middleY, TEXT, type Box } from '../../documents/geometry.ts'

/** Where a point of the template's page is on the copy. */
export type Fit = (x: number, y: number) => Point

/** A place along one axis of the template is at `place * scale + shift` on the copy. */
export interface Stretch {
  scale: number
  shift: number
}

/** A point of the template that was found on the copy. A rule tells only one axis, so each has a weight from 0 to 1. */
export interface Match {
  from: Point
  to: Point
  weights: Point
}

/** Places are divided by this, which is about half a page, so that the terms of the curve are alike in size. */
const SPAN = 50 * TEXT
/** How much the constant, the two linear and the three bent terms are held to 0 when few matches speak for them. */
const STIFFNESS = [1e-4, 0.003, 0.003, 0.03, 0.1, 0.1]
/** A match that is this far off the curve counts half. The rounds start tolerant. */
const TOLERANCES = [1, 0.5, 0.25, 0.2].map((share) => share * TEXT)
/** What the curve leaves unexplained, such as a fold, is spread over about this distance. */
const NEARBY = 6 * TEXT
const MESH = 4 * TEXT

export const stretched =
  (across: Stretch, down: Stretch): Fit =>
  (x, y) => [x * across.scale + across.shift, y * down.scale + down.shift]

/** Bends a rough fit to the matches: as a whole for perspective and uneven feed, and then locally for curl. */
export function bent(rough: Fit, matches: Match[]): Fit {
  const [across, down] = [correction(rough, matches, 0), correction(rough, matches, 1)]
  const nodes = new Map<number, Point>()
  function nodeAt(column: number, row: number): Point {
    const key = column * 4096 + row
    let node = nodes.get(key)
    if (!node) {
      const from: Point = [column * MESH, row * MESH]
      const [x, y] = rough(...from)
      nodes.set(key, (node = [x + across(from), y + down(from)]))
    }
    return node
  }
  // Tens of thousands of points are asked for, so they are taken from a mesh.
  return (x, y) => {
    const [column, row] = [Math.floor(x / MESH), Math.floor(y / MESH)]
    const [u, v] = [x / MESH - column, y / MESH - row]
    const [a, b, c, d] = [
      nodeAt(column, row),
      nodeAt(column + 1, row),
      nodeAt(column, row + 1),
      nodeAt(column + 1, row + 1),
    ]
    return [
      (a[0] * (1 - u) + b[0] * u) * (1 - v) + (c[0] * (1 - u) + d[0] * u) * v,
      (a[1] * (1 - u) + b[1] * u) * (1 - v) + (c[1] * (1 - u) + d[1] * u) * v,
    ]
  }
}

function termsAt([x, y]: Point): number[] {
  const [u, v] = [x / SPAN - 1, y / SPAN - 1]
  return [1, u, v, u * v, u * u, v * v]
}

function correction(rough: Fit, matches: Match[], axis: 0 | 1): (from: Point) => number {
  const samples = matches.map(({ from, to, weights }) => {
    const miss = to[axis] - rough(...from)[axis]
    return { from, miss, left: miss, row: [...termsAt(from), miss], given: weights[axis], weight: weights[axis] }
  })
  let factors: number[] = []
  const curveAt = (from: Point) => termsAt(from).reduce((sum, term, index) => sum + term * (factors[index] ?? 0), 0)
  for (const tolerance of TOLERANCES) {
    const equations = STIFFNESS.map((stiffness, term) =>
      [...STIFFNESS, 0].map((_, other) =>
        samples.reduce(
          (sum, { row, weight }) => sum + weight * (row[term] ?? 0) * (row[other] ?? 0),
          term === other ? stiffness : 0,
        ),
      ),
    )
    factors = solve(equations) ?? factors
    for (const sample of samples) {
      sample.left = sample.miss - curveAt(sample.from)
      sample.weight = sample.given / (1 + (sample.left / tolerance) ** 2)
    }
  }
  return (at) => {
    let [sum, total] = [0, 0.3]
    for (const { from, left, weight } of samples) {
      const share = weight * Math.exp(-((from[0] - at[0]) ** 2 + (from[1] - at[1]) ** 2) / (2 * NEARBY ** 2))
      sum += share * left
      total += share
    }
    return curveAt(at) + sum / total
  }
}

export function placed(fit: Fit, box: Box): Box {
  const [x, y] = [middleX(box), middleY(box)]
  return {
    left: fit(box.left, y)[0],
    top: fit(x, box.top)[1],
    right: fit(box.right, y)[0],
    bottom: fit(x, box.bottom)[1],
  }
}
