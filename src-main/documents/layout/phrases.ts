import {
  around,
  best,
  chains,
  heightOf,
  middleX,
  middleY,
  quantile,
  sharedHeight,
  sharedWidth,
  TEXT,
  widthOf,
  type Box,
} from '../geometry.ts'

import type { Blob } from '../image/blobs.ts'

/** Letters on one line, with no wide gap or ruled line between them. */
export interface Phrase<Mark extends Box = Box> extends Box {
  marks: Mark[]
  /** The height of its capitals, roughly. */
  size: number
}

const SMALLEST_LETTER = 0.35 * TEXT
const LARGEST_LETTER = 5.5 * TEXT
const SMALLEST_PHRASE = 0.45 * TEXT
/** A gap this narrow parts no letters, however small they are. */
const NARROW_GAP = 0.7 * TEXT
const LONGEST_DASH = 1.7 * TEXT
/** A stop between two phrases goes with the one before it, unless it is this much nearer the other. */
const STOPS_FOLLOW = 0.4 * TEXT
const THINNEST_BOLD = 0.15 * TEXT

export function phraseOf<Mark extends Box>(marks: Mark[], size = quantile(marks.map(heightOf), 0.8)): Phrase<Mark> {
  // Spread objects each get a shape of their own, and reading those is many times slower.
  const { left, top, right, bottom } = around(marks)
  return { left, top, right, bottom, marks, size }
}

export function findPhrases<Mark extends Box>(
  marks: Mark[],
  areApart: (left: Box, right: Box) => boolean = () => false,
): Phrase<Mark>[] {
  const letters = marks.filter((mark) => heightOf(mark) >= SMALLEST_LETTER && heightOf(mark) <= LARGEST_LETTER)
  const lines: { marks: Mark[]; last: Box; size: number }[] = []
  let open: typeof lines = []
  for (const letter of letters.sort((a, b) => a.left - b.left)) {
    open = open.filter(({ last }) => letter.left - last.right < 2 * LARGEST_LETTER)
    const fitting = open.filter(({ last, size }) => {
      const [low, high] = [Math.min(size, heightOf(letter)), Math.max(size, heightOf(letter))]
      const reach = Math.max(NARROW_GAP, 1.35 * Math.min(high, 1.5 * low))
      return (
        sharedHeight(last, letter) >= 0.5 * Math.min(heightOf(last), heightOf(letter)) &&
        letter.left - last.right <= reach &&
        high <= 3.5 * low &&
        !areApart(last, letter)
      )
    })
    const line = best(fitting, ({ last }) => Math.abs(middleY(last) - middleY(letter)))
    if (line) {
      line.marks.push(letter)
      line.size = Math.max(line.size * 0.95, heightOf(letter))
      // A comma or a quotation mark does not tell where the line runs.
      const guide = heightOf(letter) >= 0.55 * line.size ? letter : line.last
      line.last = {
        left: letter.left,
        right: Math.max(letter.right, line.last.right),
        top: guide.top,
        bottom: guide.bottom,
      }
    } else {
      const started = { marks: [letter], last: letter, size: heightOf(letter) }
      lines.push(started)
      open.push(started)
    }
  }

  const phrases = lines.map((line) => phraseOf(line.marks))
  const specks = marks.filter((mark) => heightOf(mark) < SMALLEST_LETTER && widthOf(mark) < LONGEST_DASH)
  for (const speck of specks.sort((a, b) => a.left - b.left)) {
    const [x, y] = [middleX(speck), middleY(speck)]
    const beside = phrases.filter(
      ({ left, top, right, bottom, size }) =>
        y > top - 0.3 * size &&
        y < bottom + 0.15 * size &&
        speck.right > left - 0.4 * size &&
        speck.left < right + 0.55 * size,
    )
    const phrase = best(
      beside,
      (other) =>
        Math.abs(middleY(other) - y) +
        Math.max(0, other.left - x, x - other.right) +
        (x < other.left ? STOPS_FOLLOW : 0),
    )
    phrase?.marks.push(speck)
  }
  return phrases.filter(({ size }) => size >= SMALLEST_PHRASE).map(({ marks, size }) => phraseOf(marks, size))
}

/** Answers are seldom in heavy type, and headings often are. */
export function isBold({ marks, size }: Phrase<Blob>): boolean {
  const widths = marks.flatMap(({ runs }) => runs.map(({ start, end }) => end - start))
  return quantile(widths, 0.5) > Math.max(THINNEST_BOLD, 0.18 * size)
}

/** Top to bottom, and each row from the left. `share` is how much height neighbours in a row have in common. */
export function rowsOf<Item extends Box>(items: readonly Item[], share = 0.5): Item[][] {
  const isLevel = (item: Box, last: Box) =>
    sharedHeight(item, last) > (sharedWidth(item, last) > 0 ? 0.5 : share) * Math.min(heightOf(item), heightOf(last))
  const rows = chains(
    items.toSorted((a, b) => middleY(a) - middleY(b)),
    (item, _last, [first = item]) => isLevel(item, first),
  )
  return rows.map((row) => row.sort((a, b) => a.left - b.left))
}
