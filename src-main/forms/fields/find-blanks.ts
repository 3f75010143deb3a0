import type { Layout } from '../../documents/layout/layout.ts'
import { wordsOf, type Line } from '../../documents/text.ts'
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
  sharedHeight,
  sharedWidth,
  TEXT,
  widthOf,
  type Box,
} from '../../documents/geometry.ts'
import type { Gray } from '../../documents/image/gray.ts'
import { isOnLightPaper, toneOf } from '../../documents/image/ink.ts'
import { rowsOf } from '../../documents/layout/phrases.ts'
import { HOLDS_A_CHARACTER } from '../../documents/layout/tick-boxes.ts'
import { textIn, type Blank } from './blank.ts'
import { blankInCell } from './cells.ts'
import { dividedInto, findCombs, pitchOf } from './combs.ts'
import { blanksOnLines } from './underlines.ts'

/** A taller box is for lines of writing, and no comb. */
const TALLEST_COMB = 4 * TEXT
/** How nearly a lone cell is level with a comb, as high as it, and beside it. */
const LONE_CELL = { level: 0.25 * TEXT, height: 0.45 * TEXT, reach: 10 * TEXT }
const SAME_HEIGHT = 0.2 * TEXT
/** Keeps a blank's own lines out of the test of its paper. */
const LINE_WIDTH = 0.3 * TEXT
/** A tall field is ordered by this much of its top. */
const FIRST_LINE = 2.5 * TEXT
/** What is between brackets is clear of them and taller than punctuation. A line there lies along their feet. */
const BRACKETED = { clearance: 0.25 * TEXT, letter: 0.35 * TEXT, foot: 0.25 * TEXT }

/** Every place to write in, in reading order. */
export function findBlanks(layout: Layout): Blank[] {
  const { cells, brackets, ink, paper } = layout
  const crosses = bareCrosses(layout)
  const { tickBoxes } = layout
  layout = { ...layout, tickBoxes: [...tickBoxes, ...crosses] }
  const combCells = findCombs(cells, layout.marks).filter((comb) => toneOf(paper, around(comb)) > 0.7)
  const combs = combCells.map((comb): Blank => ({
    ...around(comb),
    kind: 'comb',
    cells: Math.round(widthOf(around(comb)) / pitchOf(comb)),
    certainty: 0.95,
    written: [],
  }))
  const inCombs = new Set(combCells.flat())
  const boxes = cells
    .filter((cell) => !inCombs.has(cell))
    .flatMap((cell) => blankInCell(layout, cell) ?? [])
    .map((blank) => ({
      ...blank,
      cells: blank.kind === 'box' && heightOf(blank) < TALLEST_COMB ? dividedInto(ink, blank) : undefined,
    }))
  const onLines = blanksOnLines(layout).map((blank) => (blank.kind === 'line' ? withTeeth(ink, blank) : blank))

  // A lone cell in the row of a comb takes one character, such as an initial.
  const isLoneCell = (box: Box) =>
    combs.some(
      (comb) =>
        near(middleY(comb), middleY(box), LONE_CELL.level) &&
        near(heightOf(comb), heightOf(box), LONE_CELL.height) &&
        sharedWidth(comb, box) > -LONE_CELL.reach,
    )
  const spaced = rowsOf(tickBoxes.filter((box) => heightOf(box) > HOLDS_A_CHARACTER))
    .flatMap((row) =>
      chains(
        row,
        (box, last) => box.left - last.right < 0.4 * heightOf(box) && near(heightOf(box), heightOf(last), SAME_HEIGHT),
      ),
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
    ...crosses,
    ...brackets.flatMap((pair) => placeholderIn(layout, pair) ?? []),
    ...boxes,
    ...onLines,
  ]) {
    const clashes = (other: Blank) =>
      sharedArea(other, blank) > 0.5 * (other.kind === 'tick' ? areaOf(blank) : Math.min(areaOf(other), areaOf(blank)))
    if (!kept.some(clashes) && (blank.kind === 'tick' || isOnLightPaper(paper, grown(blank, 0, -LINE_WIDTH))))
      kept.push(blank)
  }
  return inReadingOrder(kept)
}

/** A cross just before an option is a tick, even where its box is too faint to find or there is none. */
function bareCrosses({ lines, tickBoxes, underlines }: Layout): Blank[] {
  const words = lines
    .filter(({ text }) => /^\W?[X×☒☑✓✔]\W?(\s|$)/iu.test(text))
    .flatMap((line) => wordsOf(line).slice(0, 1))
  const hasOption = (cross: Line) =>
    lines
      .flatMap((line) => (sharedHeight(line, cross) > 0.5 * cross.size ? wordsOf(line) : []))
      .some(
        (word) => near(word.left - cross.right, 0.9 * cross.size, 0.8 * cross.size) && /^\p{Lu}\p{L}/u.test(word.text),
      )
  const isDrawn = (cross: Line) =>
    [...tickBoxes, ...underlines].some((box) => sharedArea(grown(box, 0.5 * TEXT), cross) > 0)
  return words
    .filter(
      (cross) =>
        near(widthOf(cross), heightOf(cross), 0.25 * heightOf(cross)) &&
        cross.size > 0.6 * TEXT &&
        hasOption(cross) &&
        !isDrawn(cross),
    )
    .map((cross) => ({ ...grown(cross, 0.15 * cross.size), kind: 'tick', certainty: 0.8, written: [] }))
}

/** A line with short strokes that rise from it at even steps is a comb. */
function withTeeth(ink: Gray, blank: Blank): Blank {
  const cells = dividedInto(ink, { ...blank, bottom: blank.bottom - 0.15 * TEXT })
  const isTooth = (mark: Box) => widthOf(mark) <= 0.3 * TEXT && mark.bottom > blank.bottom - 0.35 * TEXT
  const teeth = blank.written.flatMap(({ marks }) => marks).filter(isTooth)
  if (!cells || teeth.length < 0.6 * cells) return blank
  const written = blank.written.flatMap(wordsOf).filter(({ marks }) => !marks.every(isTooth))
  return { ...blank, kind: 'comb', cells, written }
}

export function inReadingOrder<Item extends Box>(items: Item[]): Item[] {
  const firstLines = items.map((item) => ({ ...item, bottom: Math.min(item.bottom, item.top + FIRST_LINE), item }))
  return rowsOf(firstLines)
    .flat()
    .map(({ item }) => item)
}

/** `[Name of tenant]`, `[___]` or `[ ]`, but not a reference such as `[12]` or a long aside. */
function placeholderIn(layout: Layout, pair: Box): Blank | undefined {
  const inside = layout.marks.filter(
    (mark) =>
      holdsMiddle(grown(pair, -BRACKETED.letter, 0.1 * TEXT), mark) &&
      mark.left > pair.left + BRACKETED.clearance &&
      mark.right < pair.right - BRACKETED.clearance &&
      heightOf(mark) > BRACKETED.letter,
  )
  const blank: Blank = { ...grown(pair, 0, 0.1 * TEXT), kind: 'placeholder', certainty: 0.85, written: [] }
  const isRuled = layout.marks.some(
    (mark) =>
      mark.left < middleX(pair) &&
      mark.right > middleX(pair) &&
      near(mark.bottom, pair.bottom, BRACKETED.foot) &&
      !inside.includes(mark),
  )
  const isSquare = widthOf(pair) < 1.5 * heightOf(pair) && !isRuled
  const bracketed = textIn(layout, grown(pair, 0.2 * TEXT, 0))
  // A scan blurs round brackets, and the stems of some letters, into square brackets.
  if (/[\p{L}\d]{2}|^\d$/u.test(bracketed) && !/[[\]]/.test(bracketed)) return undefined
  if (inside.length === 0) return isSquare ? { ...blank, kind: 'tick' } : blank
  const text = textIn(layout, pair)
    .replace(/^\W*[[(]|[\])]\W*$/g, '')
    .trim()
  if (isSquare && /^[x✓✔]$/i.test(text)) return { ...blank, kind: 'tick' }
  return /\p{L}{3}/u.test(text) && !/\d|\.$/.test(text) && text.split(' ').length <= 7
    ? { ...blank, label: text }
    : undefined
}
