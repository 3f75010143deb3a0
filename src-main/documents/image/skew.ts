import { best } from '../geometry.ts'
import type { Gray } from './gray.ts'

const MAX_DEGREES = 12
const MAX_POINTS = 60_000
const EDGE = 45

/** Degrees clockwise at which rows of text and ruled lines pile up most sharply. It works on a sideways page too. */
export function skewOf(image: Gray): number {
  const points = edgePoints(image)
  if (points.length < 200) return 0
  let angle = 0
  for (const [reach, step, bin] of [
    [MAX_DEGREES, 0.4, 6],
    [0.4, 0.08, 2],
    [0.08, 0.01, 1],
  ] as const) {
    const count = Math.round(reach / step)
    const candidates = Array.from({ length: 2 * count + 1 }, (_, index) => angle + (index - count) * step)
    angle = best(candidates, (candidate) => -sharpness(points, candidate, bin, image)) ?? 0
  }
  return Math.abs(angle) < 0.035 ? 0 : Math.round(angle * 100) / 100
}

/** Pairs of x and y, where a pixel is much darker than one a little below it or beside it. */
function edgePoints({ width, height, pixels }: Gray): number[] {
  const all: number[] = []
  for (let y = 0; y < height - 3; y++) {
    for (let x = y % 2; x < width - 3; x += 2) {
      const index = y * width + x
      const level = (pixels[index] ?? 0) + EDGE
      if ((pixels[index + 3 * width] ?? 0) > level || (pixels[index + 3] ?? 0) > level) all.push(x, y)
    }
  }
  const stride = Math.ceil(all.length / 2 / MAX_POINTS)
  return all.filter((_, index) => (index >> 1) % stride === 0)
}

function sharpness(points: number[], angle: number, bin: number, { width, height }: Gray): number {
  const [sin, cos] = [Math.sin((angle * Math.PI) / 180) / bin, Math.cos((angle * Math.PI) / 180) / bin]
  const origin = Math.ceil((width + height) / bin)
  const piles = new Float32Array(4 * origin + 2)
  // Shared between two piles, or the pixel grid itself would make 0° look sharpest.
  const add = (place: number) => {
    const pile = place | 0
    piles[pile] = (piles[pile] ?? 0) + 1 - (place - pile)
    piles[pile + 1] = (piles[pile + 1] ?? 0) + place - pile
  }
  for (let index = 0; index < points.length; index += 2) {
    const jitter = (index * 0.309017) % 1
    const x = (points[index] ?? 0) + jitter
    const y = (points[index + 1] ?? 0) + jitter
    add(origin / 2 + y * cos - x * sin)
    add(2.5 * origin + x * cos + y * sin)
  }
  return piles.reduce((sum, pile) => sum + pile * pile, 0)
}
