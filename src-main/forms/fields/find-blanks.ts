import type { Layout } from '../../documents/layout/layout.ts'
import { between, joined, textOf, wordsOf, type Line } from '../../documents/text.ts'
import {
  areaOf,
  around,
  chains,
  grown,
  heightOf,
  holdsMiddle,
  middleX,
  middleY,
  near,
  sharedArea,
  sharedWidth,
  TEXT,
  widthOf,
  type Box,
} from '../../documents/geometry.ts'
import { isOnLightPaper, toneOf } from '../../documents/image/ink.ts'
import { phraseOf, rowsOf } from '../../documents/layout/phrases.ts'
import { textIn, type Blank } from './blank.ts'
import { blankInCell } from './cells.ts'
import { dividedInto, findCombs } from './combs.ts'
import { blanksOnLines } from './underlines.ts'

/** Every place to write in, in reading order. */
export function findBlanks(layout: Layout): Blank[] {
  const { cells, tickBoxes, brackets, ink, paper } = layout
  const combCells = findCombs(cells).filter((comb) => toneOf(paper, around(comb)) > 0.7)
  const combs = combCells.map((comb): Blank => ({
    ...around(comb),
    kind: 'comb',
    cells: comb.length,
    certainty: 0.95,
    written: [],
  }))
  const inCombs = new Set(combCells.flat())
  const boxes = cells
    .filter((cell) => !inCombs.has(cell))
    .flatMap((cell) => blankInCell(layout, cell) ?? [])
    .map((blank) => ({
      ...blank,
      cells: blank.kind === 'box' && heightOf(blank) < 80 ? dividedInto(ink, blank) : undefined,
    }))

  // A lone cell in the row of a comb takes one character, such as an initial.
  const isLoneCell = (box: Box) =>
    combs.some(
      (comb) =>
        near(middleY(comb), middleY(box), 5) && near(heightOf(comb), heightOf(box), 9) && sharedWidth(comb, box) > -200,
    )
  const spaced = rowsOf(tickBoxes.filter((box) => heightOf(box) > 28))
    .flatMap((row) =>
      chains(row, (box, last) => box.left - last.right < 0.4 * heightOf(box) && near(heightOf(box), heightOf(last), 4)),
    )
    .filter((row) => row.length >= 2)
  const spacedCombs = spaced.map((row): Blank => ({
    ...around(row),
    kind: 'comb',
    cells: row.length,
    certainty: 0.9,
    written: [],
  }))
  const ticks = tickBoxes.map((box): Blank => ({
    ...box,
    certainty: 0.95,
    written: [],
    ...(isLoneCell(box) ? { kind: 'comb', cells: 1 } : { kind: 'tick' }),
  }))

  const kept: Blank[] = []
  for (const blank of [
    ...combs,
    ...spacedCombs,
    ...ticks,
    ...brackets.flatMap((pair) => placeholderIn(layout, pair) ?? []),
    ...boxes,
    ...blanksOnLines(layout),
  ]) {
    const clashes = (other: Blank) =>
      sharedArea(other, blank) > 0.5 * (other.kind === 'tick' ? areaOf(blank) : Math.min(areaOf(other), areaOf(blank)))
    if (!kept.some(clashes) && isOnLightPaper(paper, grown(blank, 0, -6))) kept.push(blank)
  }
  return inReadingOrder(kept)
}

export function inReadingOrder<Item extends Box>(items: Item[]): Item[] {
  const firstLines = items.map((item) => ({ ...item, bottom: Math.min(item.bottom, item.top + 50), item }))
  return rowsOf(firstLines)
    .flat()
    .map(({ item }) => item)
}

/** `[Name of tenant]`, `[___]` or `[ ]`, but not a reference such as `[12]` or a long aside. */
function placeholderIn(layout: Layout, pair: Box): Blank | undefined {
  const inside = layout.marks.filter(
    (mark) =>
      holdsMiddle(grown(pair, -7, 2), mark) &&
      mark.left > pair.left + 5 &&
      mark.right < pair.right - 5 &&
      heightOf(mark) > 7,
  )
  const blank: Blank = { ...grown(pair, 0, 2), kind: 'placeholder', certainty: 0.85, written: [] }
  const isRuled = layout.marks.some(
    (mark) =>
      mark.left < middleX(pair) &&
      mark.right > middleX(pair) &&
      near(mark.bottom, pair.bottom, 5) &&
      !inside.includes(mark),
  )
  const isSquare = widthOf(pair) < 1.5 * heightOf(pair) && !isRuled
  if (inside.length === 0) return isSquare ? { ...blank, kind: 'tick' } : blank
  const bracketed = textIn(layout, grown(pair, 0.2 * TEXT, 0))
  // A scan blurs round brackets into square ones.
  if (/^\W?\(.*\)\W?$/.test(bracketed)) return undefined
  const text = textIn(layout, pair)
    .replace(/^\W*[[(]|[\])]\W*$/g, '')
    .trim()
  if (isSquare && /^[x✓✔]$/i.test(text)) return { ...blank, kind: 'tick' }
  return /\p{L}{3}/u.test(text) && !/\d|\.$/.test(text) && text.split(' ').length <= 7
    ? { ...blank, label: text }
    : undefined
}
