// The one mapping between a field's box, which is on the page as it lies in its file, and the upright, flat page.
import type { FieldBox, Lie } from '../../contract/forms.ts'
import { inverse, ontoCorners, project, solve, type Corners, type Projection } from './projection.ts'

/** In pixels of the flat page. */
export type Rect = FieldBox

export interface Size {
  width: number
  height: number
}

const NEWTON_STEPS = 8

const turnedSize = ({ width, height }: Size, angle: number): Size =>
  Math.abs(Math.round(angle / 90)) % 2 === 1 ? { width: height, height: width } : { width, height }

export function flatSize(lie: Lie): Size {
  return lie.photo ? { width: lie.photo.width, height: lie.photo.height } : turnedSize(lie, lie.angle)
}

/** From pixels of the flat page to pixels of the page as it lies. */
export function projectionOf(lie: Lie): Projection {
  const { width, height } = flatSize(lie)
  if (lie.photo) {
    return ontoCorners(width, height, lie.photo.corners.map(([x, y]) => [x * lie.width, y * lie.height]) as Corners)
  }
  const [sin, cos] = [Math.sin((lie.angle * Math.PI) / 180), Math.cos((lie.angle * Math.PI) / 180)]
  const [x, y] = [(lie.width - width * cos + height * sin) / 2, (lie.height - width * sin - height * cos) / 2]
  return [cos, -sin, x, sin, cos, y, 0, 0, 1]
}

export function boxOf(rect: Rect, lie: Lie): FieldBox {
  const projection = projectionOf(lie)
  const { x, y, width, height } = lie.photo ? around(rect, projection) : carried(rect, projection, lie.angle)
  const share = (length: number, whole: number) => Math.round((length / whole) * 1e5) / 1e5
  return {
    x: share(x, lie.width),
    y: share(y, lie.height),
    width: share(width, lie.width),
    height: share(height, lie.height),
  }
}

export function rectOf({ x, y, width, height }: FieldBox, lie: Lie): Rect {
  const lying = { x: x * lie.width, y: y * lie.height, width: width * lie.width, height: height * lie.height }
  const projection = projectionOf(lie)
  const rect = carried(lying, inverse(projection), lie.angle)
  return lie.photo ? within(lying, projection, rect) : rect
}

/** On a scan a box keeps its size, and its middle moves. */
function carried(rect: Rect, projection: Projection, angle: number): Rect {
  const [x, y] = project(projection, rect.x + rect.width / 2, rect.y + rect.height / 2)
  const { width, height } = turnedSize(rect, angle)
  return { x: x - width / 2, y: y - height / 2, width, height }
}

/** On a photo a box is the upright rectangle around the field's four corners. */
function around({ x, y, width, height }: Rect, projection: Projection): Rect {
  const corners = [x, x + width].flatMap((across) => [y, y + height].map((down) => project(projection, across, down)))
  const [xs, ys] = [corners.map((corner) => corner[0]), corners.map((corner) => corner[1])]
  const [left, top] = [Math.min(...xs), Math.min(...ys)]
  return { x: left, y: top, width: Math.max(...xs) - left, height: Math.max(...ys) - top }
}

/** Undoes `around`, by Newton's method from a guess. */
function within(lying: Rect, projection: Projection, guess: Rect): Rect {
  const keys = ['x', 'y', 'width', 'height'] as const
  const rect = { ...guess }
  for (let step = 0; step < NEWTON_STEPS; step++) {
    const now = around(rect, projection)
    if (keys.every((key) => Math.abs(lying[key] - now[key]) < 1e-4)) break
    const nudged = keys.map((key) => around({ ...rect, [key]: rect[key] + 1 }, projection))
    const change = solve(keys.map((key) => [...nudged.map((next) => next[key] - now[key]), lying[key] - now[key]]))
    if (!change) break
    for (const [index, key] of keys.entries()) rect[key] += change[index] ?? 0
    // A box that another program wrote may be around no rectangle at all.
    for (const key of ['width', 'height'] as const) rect[key] = Math.max(1, rect[key])
  }
  return rect
}
