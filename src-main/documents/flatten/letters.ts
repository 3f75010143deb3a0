import { around, heightOf, middleX, middleY, quantile, sharedHeight, TEXT, widthOf, type Box } from '../geometry.ts'
import { blobsOf, type Run } from '../image/blobs.ts'
import type { Gray } from '../image/gray.ts'
import { BLOCK, brightestBlocks } from '../image/light.ts'

/** A letter is darker than this share of the paper around it. */
const DARK = 0.66
const DARKEST_PAPER = 60
const [SMALLEST, LARGEST] = [0.2 * TEXT, 6 * TEXT]
/** The widest gap in a line, as a share of its letters' height. */
const GAP = 0.9
const WORD = 4

/** Letters that follow each other, from the left. */
export interface Row extends Box {
  letters: Box[]
}

/** The boxes of the marks that could be letters. This is a quick look, at a page of any turn and lighting. */
export function lettersOf(image: Gray): Box[] {
  const { width, height, pixels } = image
  const paper = brightestBlocks(image)
  const runs: Run[] = []
  for (let line = 0; line < height; line++) {
    const [row, blocks] = [line * width, Math.floor(line / BLOCK) * paper.width]
    let start = -1
    for (let block = 0, x = 0; x < width; block++) {
      const tone = paper.pixels[blocks + block] ?? 0
      const level = tone < DARKEST_PAPER ? 0 : (tone * DARK) | 0
      for (const end = Math.min(width, x + BLOCK); x < end; x++) {
        if ((pixels[row + x] ?? 0) < level) {
          if (start < 0) start = x
        } else if (start >= 0) {
          runs.push({ line, start, end: x })
          start = -1
        }
      }
    }
  }
  return blobsOf(runs).filter((blob) => {
    const [short, long] = [Math.min(widthOf(blob), heightOf(blob)), Math.max(widthOf(blob), heightOf(blob))]
    return long >= SMALLEST && long <= LARGEST && long < 12 * short && blob.area > 1.2 * SMALLEST
  })
}

/** Chains each letter to its neighbour on the right. The rows may slope a little. */
export function rowsOfLetters(letters: readonly Box[], gap = GAP): Row[] {
  const bands = new Map<number, Box[][]>()
  const rows: Box[][] = []
  for (const letter of letters.toSorted((a, b) => a.left - b.left)) {
    const band = Math.floor(middleY(letter) / TEXT)
    let [found, nearest]: [Box[] | undefined, number] = [undefined, Infinity]
    for (let other = band - 1; other <= band + 1; other++) {
      for (const row of bands.get(other)?.slice(-6) ?? []) {
        const last = row.at(-1) ?? letter
        const [low, high] = [Math.min(heightOf(last), heightOf(letter)), Math.max(heightOf(last), heightOf(letter))]
        const space = letter.left - last.right
        const follows = space <= gap * high && high < 2.2 * low && sharedHeight(last, letter) > 0.6 * low
        if (follows && middleX(letter) > last.right && space < nearest) [found, nearest] = [row, space]
      }
    }
    if (!found) rows.push((found = []))
    found.push(letter)
    const open = bands.get(band) ?? []
    if (open.at(-1) !== found) open.push(found)
    bands.set(band, open)
  }
  return rows.map((row) => {
    const { left, top, right, bottom } = around(row)
    return { left, top, right, bottom, letters: row }
  })
}

/** The height of a row's capitals, roughly. */
export const sizeOf = ({ letters }: Row) => quantile(letters.map(heightOf), 0.8)

/** The rows that are surely text: several letters on one line, larger than the dots of a shaded area. */
export function wordsOf(letters: readonly Box[]): Row[] {
  return rowsOfLetters(letters).filter((row) => row.letters.length >= WORD && sizeOf(row) > 1.5 * SMALLEST)
}

/** How tall the capitals of most of the text are, unless there is too little to tell. */
export function textHeightOf(letters: readonly Box[]): number | undefined {
  const sizes = wordsOf(letters).flatMap((row) => {
    const size = sizeOf(row)
    return Array<number>(Math.ceil(widthOf(row) / TEXT)).fill(size)
  })
  if (sizes.length < 2 * WORD) return undefined
  // Large handwriting may outweigh the print, which must stay legible.
  return Math.min(quantile(sizes, 0.6), Math.max(TEXT, 1.3 * quantile(sizes, 0.1)))
}
