// The rough fit of a template to a copy. Both are upright and level, so each axis can be found by itself.
import type { Gray } from '../../documents/image/gray.ts'
import { stretched, type Fit, type Stretch } from './fit.ts'
import { CELL } from './print.ts'

/** How many ways of laying the rows over each other are followed up. */
const GUESSES = 3
/** A copy may be this much more stretched across than down, or less. */
const UNEVEN = 1.18
const STEP = { down: 1.004, across: 1.008 }
/** Columns are compared in this many bands of the page, and so many cells at a time. */
const [BANDS, COLUMN] = [8, 2]
/** In entries of a profile. Only changes quicker than this count, so that dense print does not match all dense print. */
const DETAIL = 8
/** At least this share of the shorter page lies on the other. */
const OVERLAP = 0.6

/** `theirs` and `ours` are the inked cells of the template and the copy. The likeliest fit is first. */
export function roughFits(theirs: Gray, ours: Gray, smallest: number, largest: number): Fit[] {
  const rows = bestStretches([rowsOf(theirs)], [rowsOf(ours)], scalesOf(smallest, largest, STEP.down))
  const distinct: Stretch[] = []
  for (const guess of rows) {
    const isLike = (other: Stretch) =>
      [0, theirs.height].every(
        (row) => Math.abs(row * (other.scale - guess.scale) + other.shift - guess.shift) < DETAIL,
      )
    if (distinct.length < GUESSES && !distinct.some(isLike)) distinct.push(guess)
  }
  return distinct.flatMap((down) => {
    const bandsOf = (cells: Gray, { scale, shift }: Stretch) =>
      Array.from({ length: BANDS }, (_, band) => {
        const rowAt = (edge: number) => Math.round(((edge * theirs.height) / BANDS) * scale + shift)
        return columnsOf(cells, rowAt(band), rowAt(band + 1))
      })
    const scales = scalesOf(down.scale / UNEVEN, down.scale * UNEVEN, STEP.across)
    const [across] = bestStretches(bandsOf(theirs, { scale: 1, shift: 0 }), bandsOf(ours, down), scales)
    return across
      ? stretched({ ...across, shift: across.shift * COLUMN * CELL }, { ...down, shift: down.shift * CELL })
      : []
  })
}

function scalesOf(smallest: number, largest: number, step: number): number[] {
  const length = Math.ceil(Math.log(largest / smallest) / Math.log(step)) + 1
  return Array.from({ length }, (_, index) => smallest * step ** index)
}

function rowsOf({ width, height, pixels }: Gray): Float32Array {
  const counts = new Float32Array(height)
  for (let y = 0; y < height; y++) {
    let count = 0
    for (let index = y * width; index < (y + 1) * width; index++) if (pixels[index]) count++
    counts[y] = count
  }
  return detailOf(counts)
}

function columnsOf({ width, height, pixels }: Gray, top: number, bottom: number): Float32Array {
  const counts = new Float32Array(Math.ceil(width / COLUMN))
  for (let y = Math.max(0, top); y < Math.min(height, bottom); y++) {
    for (let x = 0; x < width; x++)
      if (pixels[y * width + x]) counts[(x / COLUMN) | 0] = (counts[(x / COLUMN) | 0] ?? 0) + 1
  }
  return detailOf(counts)
}

function detailOf(counts: Float32Array): Float32Array {
  // The root keeps one long rule from outweighing many lines of text.
  const roots = counts.map(Math.sqrt)
  const meanOf = (index: number, reach: number) => {
    const near = roots.subarray(Math.max(0, index - reach), index + reach + 1)
    return near.reduce((sum, root) => sum + root, 0) / near.length
  }
  return roots.map((root, index) => (root + 3 * meanOf(index, 1)) / 4 - meanOf(index, DETAIL))
}

/** For each scale the shift at which the profiles agree most, and the best of those first. */
function bestStretches(theirs: Float32Array[], ours: Float32Array[], scales: number[]): Stretch[] {
  const [theirLength, ourLength] = [theirs[0]?.length ?? 0, ours[0]?.length ?? 0]
  const found = scales.map((scale) => {
    const length = Math.floor(theirLength * scale)
    const least = Math.ceil(OVERLAP * Math.min(length, ourLength))
    const first = least - length
    const sums = new Float32Array(Math.max(1, ourLength - least - first + 1))
    for (const [band, profile] of theirs.entries()) {
      const other = ours[band] ?? profile
      for (let place = 0; place < length; place++) {
        const value = profile[Math.floor((place + 0.5) / scale)] ?? 0
        if (Math.abs(value) < 0.1) continue
        const offset = place + first
        for (let index = Math.max(0, -offset), end = Math.min(sums.length, ourLength - offset); index < end; index++) {
          sums[index] = (sums[index] ?? 0) + value * (other[index + offset] ?? 0)
        }
      }
    }
    const most = Math.max(...sums)
    return { scale, shift: first + sums.indexOf(most), agreement: most / Math.sqrt(scale) }
  })
  return found.sort((a, b) => b.agreement - a.agreement)
}
