// A result that was stored before its print was recorded has only landmarks: the middle and width of some phrases.
import type { FormPage } from '../../contract/forms.ts'
import { best, middleX, middleY, near, TEXT, widthOf, type Box } from '../../documents/geometry.ts'
import type { Alignment } from './align.ts'
import { bent, stretched, type Fit, type Match } from './fit.ts'

const TOLERANCE = 0.35 * TEXT
/** A copy is the same form when this share of the landmarks is found on it. */
const SAME_FORM = 0.4
/** Fewer than this can be found on any crowded page. */
const BEYOND_CHANCE = 6
/** Scales from 0.4 to 2.5 are tried across, and for the likeliest few, scales up to a tenth more or less down. */
const [SCALE_STEP, STEPS_ACROSS, STEPS_DOWN, LIKELIEST] = [1.01, 92, 10, 12]

type Landmark = FormPage['landmarks'][number]
type Pair = [theirs: Landmark, ours: Landmark]

export function alignByLandmarks(theirs: Landmark[], phrases: Box[]): Alignment | undefined {
  const ours = phrases.map((box): Landmark => [middleX(box), middleY(box), widthOf(box)])
  const isAsWide = (other: Landmark, width: number) => near(other[2], width, 0.25 * TEXT + 0.015 * width)
  const matchesOf = (fit: Fit, tolerance: number) =>
    theirs.flatMap(([fromX, fromY, width]): Match[] => {
      const [x, y] = fit(fromX, fromY)
      const wanted = fit(fromX + width / 2, fromY)[0] - fit(fromX - width / 2, fromY)[0]
      const match = ours.find(
        (other) => near(other[0], x, tolerance) && near(other[1], y, tolerance) && isAsWide(other, wanted),
      )
      return match ? [{ from: [fromX, fromY], to: [match[0], match[1]], weights: [1, 1] }] : []
    })

  // Phrases of like width vote for a shift across at each scale, and those that win vote again for one down.
  const columns = scalesAround(1, STEPS_ACROSS).map((scale) => {
    const pairs = theirs.flatMap((mark) =>
      ours.filter((other) => isAsWide(other, mark[2] * scale)).map((other): Pair => [mark, other]),
    )
    return mostVoted(pairs, 0, scale)
  })
  const guesses = columns
    .sort((a, b) => b.votes - a.votes)
    .slice(0, LIKELIEST)
    .flatMap((across) => {
      const rows = scalesAround(across.scale, STEPS_DOWN).map((scale) => mostVoted(across.pairs, 1, scale))
      const down = best(rows, ({ votes, scale }) => Math.abs(scale - across.scale) - votes)
      return down ? stretched(across, down) : []
    })
  const rough = best(guesses, (guess) => -matchesOf(guess, 2 * TOLERANCE).length)
  if (!rough) return undefined
  const fit = [2, 2, 1].reduce((last, times) => bent(rough, matchesOf(last, times * TOLERANCE)), rough)
  const count = matchesOf(fit, TOLERANCE).length
  const needed = Math.max(2, SAME_FORM * theirs.length, Math.min(BEYOND_CHANCE, 0.7 * theirs.length))
  return count >= needed ? { fit, likeness: count / theirs.length } : undefined
}

/** The nearest first. */
const scalesAround = (middle: number, steps: number) =>
  Array.from(
    { length: 2 * steps + 1 },
    (_, index) => middle * SCALE_STEP ** (Math.ceil(index / 2) * (index % 2 ? 1 : -1)),
  )

function mostVoted(
  all: Pair[],
  axis: 0 | 1,
  scale: number,
): { scale: number; shift: number; pairs: Pair[]; votes: number } {
  const shiftOf = ([mark, other]: Pair) => other[axis] - mark[axis] * scale
  const piles = new Map<number, Pair[]>()
  for (const pair of all) {
    // Each votes twice, so that like shifts are not parted by the edge of a pile.
    const pile = Math.floor(shiftOf(pair) / (1.5 * TOLERANCE))
    for (const key of [pile, pile + 1]) if (piles.get(key)?.push(pair) === undefined) piles.set(key, [pair])
  }
  const votesOf = (pairs: Pair[]) => new Set(pairs.map(([mark]) => mark)).size
  const pairs = best([...piles.values()], (pile) => -votesOf(pile)) ?? []
  const shift = pairs.reduce((sum, pair) => sum + shiftOf(pair), 0) / Math.max(1, pairs.length)
  return { scale, shift, pairs, votes: votesOf(pairs) }
}
