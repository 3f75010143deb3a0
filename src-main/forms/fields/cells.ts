import type { Layout } from '../../documents/layout/layout.ts'
import { joined, textOf, wordsOf, type Line } from '../../documents/text.ts'
import {
  around,
  edgesOf,
  grown,
  heightOf,
  holdsMiddle,
  middleX,
  middleY,
  near,
  sharedWidth,
  TEXT,
  widthOf,
  type Box,
} from '../../documents/geometry.ts'
import { at } from '../../documents/image/gray.ts'
import { toneOf } from '../../documents/image/ink.ts'
import { isBold, rowsOf } from '../../documents/layout/phrases.ts'
import { isAbove, type Cell } from '../../documents/layout/slots.ts'
import { labelScore } from '../pairs/roles.ts'
import { answerScoreOf, isAdded, type Blank } from './blank.ts'
import { asksForMore, breaksOff, isNumbered, namesAField } from './wording.ts'

const SHADED = 0.86
const SMALLEST = { height: 0.95 * TEXT, width: 1.2 * TEXT }
const LARGEST_TICK = 2.2 * TEXT
/** A line this long inside a cell is a blank of its own. */
const INNER_LINE = 2.25 * TEXT
/** How far apart the edges of one row's cells may be, and the middles of neighbours. */
const SLACK = { edge: 0.2 * TEXT, middle: 0.3 * TEXT, wall: 0.8 * TEXT }
/** The room under a label: enough to write in, hardly more, enough under a long label or a heading, and too much to write beside it. */
const ROOM = {
  least: 1.1 * TEXT,
  tight: 1.3 * TEXT,
  scant: 1.4 * TEXT,
  underHeading: 2.25 * TEXT,
  underParagraph: 2.5 * TEXT,
  ample: 3.75 * TEXT,
}
/** How far a label is from its cell's top and left at most, the least room beside it, and the height of a heading. */
const LABEL = { top: 1.5 * TEXT, left: 3 * TEXT, beside: 4 * TEXT, heading: 2.1 * TEXT }
/** Text that is nearer than these to the top or the left sits there, and text that is further from the top sits low. */
const SITS = { high: 0.8 * TEXT, left: 1.2 * TEXT, centred: 1.1 * TEXT, low: 1.7 * TEXT }
/** A tall, narrow cell with its line's number at its foot, and the height of the answer there. */
const NUMBERED = { taller: 3 * TEXT, narrower: 22.5 * TEXT, margin: 3.75 * TEXT, foot: TEXT, answer: 1.8 * TEXT }

const phrasesIn = (layout: Layout, box: Box) => layout.lines.filter((phrase) => holdsMiddle(box, phrase))

/** A cell is a field when it is empty, holds only an answer, or leaves room below or beside its label. */
export function blankInCell(layout: Layout, cell: Cell): Blank | undefined {
  const { tickBoxes, horizontals } = layout
  if (heightOf(cell) < SMALLEST.height || widthOf(cell) < SMALLEST.width || isShaded(layout, cell)) return undefined
  const inner = grown(cell, -0.1 * TEXT, -0.25 * TEXT)
  const holdsOthers =
    tickBoxes.some((box) => holdsMiddle(cell, box) || holdsMiddle(box, cell)) ||
    horizontals.some((rule) => holdsMiddle(inner, rule) && sharedWidth(rule, cell) > INNER_LINE)
  if (holdsOthers) return aboveTicks(layout, cell)

  const rows = rowsOf(phrasesIn(layout, cell))
  const [first] = rows
  const isSmallSquare =
    heightOf(cell) <= LARGEST_TICK && near(widthOf(cell), heightOf(cell), 0.25 * heightOf(cell)) && !cell.isOpen
  const isCrossed = rows
    .flat()
    .every(
      (phrase) =>
        phrase.marks.length === 1 &&
        near(widthOf(phrase), heightOf(phrase), 0.3 * heightOf(phrase)) &&
        phrase.size > 0.55 * heightOf(cell),
    )
  if (isSmallSquare && isCrossed) return { ...grown(cell, 0.1 * TEXT), kind: 'tick', certainty: 0.8, written: [] }
  if (first && cell.isOpen && answerScoreOf(layout, first) < 2) return belowLabel(layout, cell, rows)
  if (!first) return { ...writingAreaOf(layout, cell), kind: 'box', certainty: 0.95, written: [] }
  const captioned = aboveLabel(layout, cell, rows)
  if (captioned) return captioned
  if (rows.length <= 4 && holdsAnswer(layout, cell, rows))
    return {
      ...around([writingAreaOf(layout, cell), ...rows.flat()]),
      kind: 'box',
      certainty: 0.85,
      written: rows.flat(),
    }
  return besideLabel(layout, cell, rows) ?? belowLabel(layout, cell, rows)
}

/** A label and its answer may share their cell with a row of options below them. */
function aboveTicks(layout: Layout, cell: Cell): Blank | undefined {
  const ticks = layout.tickBoxes.filter((box) => holdsMiddle(cell, box))
  if (ticks.length === 0) return undefined
  const upper = { ...cell, bottom: around(ticks).top }
  const rows = rowsOf(phrasesIn(layout, upper))
  const [label = [], written = []] = rows
  if (rows.length !== 2 || !isLarger(written, label) || answerScoreOf(layout, written) < 0) return undefined
  return { ...edgesOf(upper), top: around(label).bottom, kind: 'box', certainty: 0.85, written, label: textOf(label) }
}

/** Darker than the paper above and below it, or than the cell beside it. */
function isShaded({ paper, cells }: Layout, cell: Cell): boolean {
  const toneAt = (x: number) => at(paper, x, cell.top + 0.7 * Math.min(heightOf(cell), 3 * TEXT))
  const isLighter = (other: Cell) =>
    holdsMiddle(
      { ...other, left: -Infinity, right: Infinity },
      { ...cell, bottom: cell.top + 1.4 * Math.min(heightOf(cell), 3 * TEXT) },
    ) &&
    near(other.left, cell.right, 0.4 * TEXT) &&
    toneAt(cell.right - 0.5 * TEXT) < SHADED * toneAt(other.left + 0.5 * TEXT)
  return toneOf(paper, cell) < SHADED || (heightOf(cell) > 1.2 * widthOf(cell) && cells.some(isLighter))
}

/** Many European forms put a cell's label in small print along its foot. */
function aboveLabel(layout: Layout, cell: Cell, rows: Line[][]): Blank | undefined {
  const [label = [], written] = [rows.at(-1), rows.slice(0, -1).flat()]
  const box = around(label)
  const isAtFoot =
    cell.bottom - box.bottom < 0.6 * TEXT && box.left - cell.left < TEXT && box.top - cell.top > 2.2 * TEXT
  const isSmall = label.every((line) => line.size < 0.8 * TEXT && !isAdded(line) && /^\p{Lu}\p{L}{2}/u.test(line.text))
  const isFilledIn = written.every(({ size, bottom }) => size > 1.2 * (label[0]?.size ?? 0) && bottom < box.top)
  if (!isAtFoot || !isSmall || !isFilledIn || label.length > 1 || cell.isOpen || rows.length > 3) return undefined
  if (written.length > 0 && answerScoreOf(layout, written) < -0.6) return undefined
  return { ...edgesOf(cell), bottom: box.top - 0.1 * TEXT, kind: 'box', certainty: 0.85, written, label: textOf(label) }
}

/** In a column of amounts a cell may be many lines high, and then the answer goes level with its line's number. */
function writingAreaOf(layout: Layout, cell: Cell): Box {
  const margin = { ...cell, left: cell.left - NUMBERED.margin, right: cell.left }
  const beside = phrasesIn(layout, margin)
  const isNumberedBelow =
    beside.length === 1 &&
    beside.every(({ bottom, marks }) => cell.bottom - bottom < NUMBERED.foot && marks.length <= 4)
  return {
    ...edgesOf(cell),
    top:
      heightOf(cell) > NUMBERED.taller && widthOf(cell) < NUMBERED.narrower && isNumberedBelow
        ? cell.bottom - NUMBERED.answer
        : cell.top,
  }
}

const isCentred = (text: Box, cell: Box) =>
  text.left - cell.left > SITS.centred && near(middleX(text), middleX(cell), SLACK.edge + 0.04 * widthOf(cell))

function holdsAnswer(layout: Layout, cell: Cell, rows: Line[][]): boolean {
  const { cells } = layout
  const first = around(rows[0] ?? [])
  const [above, below] = [columnFrom(cell, cells, -1), columnFrom(cell, cells, 1)]
  const isEmpty = (other: Cell) => phrasesIn(layout, other).length === 0
  const standsAlone =
    cell.walls === 2 &&
    cell.wallHeight < heightOf(cell) + SLACK.wall &&
    !cells.some(
      (other) =>
        near(middleY(other), middleY(cell), SLACK.middle) && near(sharedWidth(other, cell), -0.2 * TEXT, 0.25 * TEXT),
    )
  const sitsHigh =
    first.top - cell.top < SITS.high && cell.bottom - first.bottom >= Math.max(ROOM.least, 2 * (first.top - cell.top))
  if (sitsHigh && !standsAlone) return false
  if (headsRows([cell, ...above.slice(0, -1), ...below], cells, isEmpty)) return false
  const clues = [
    [standsAlone, 1],
    [isBesideLabels(layout, cell), 1.5],
    [
      above.length > 0 && [...above, ...below].some((other) => isEmpty(other) && heightOf(other) >= SMALLEST.height),
      1.5,
    ],
    [above.length > 0 && first.left - cell.left < SITS.left, 0.5],
    [isCentred(first, cell), -1],
    [rows.length > 1, -1],
    [first.top - cell.top > SITS.low && !isCentred(first, cell), 0.5],
  ] as const
  const score = clues.reduce((sum, [applies, weight]) => sum + (applies ? weight : 0), 0)
  // A line's number has a cell that just fits it, and a short answer has room to spare.
  const isShortAnswer =
    /^\d{1,2}$/.test(textOf(rows.flat())) && widthOf(cell) > 5 * TEXT && (standsAlone || above.length > 0)
  return score > -1.6 && score + (isShortAnswer ? 0 : answerScoreOf(layout, rows.flat())) > 0.4
}

const isNextTo = (left: Cell, right: Cell) =>
  near(left.right, right.left, 2 * SLACK.edge) && near(middleY(left), middleY(right), SLACK.middle)

/** The cell to its left is a label, as is the one above or below that: the grid is a list of fields. */
function isBesideLabels(layout: Layout, cell: Cell): boolean {
  const { cells } = layout
  const isLabel = (other?: Cell) => {
    const [line, ...more] = other ? phrasesIn(layout, other) : []
    return line !== undefined && more.length === 0 && (labelScore(line) ?? 0) > 1 && !isNumbered(line.text)
  }
  const left = cells.find((other) => isNextTo(other, cell))
  if (!left || !isLabel(left) || isLabel(cell)) return false
  return isLabel(columnFrom(left, cells, 1)[0]) || isLabel(columnFrom(left, cells, -1)[0])
}

/** A table's first column was printed with the form when it is full, even beside a row that nobody filled in. */
function headsRows(column: Cell[], cells: Cell[], isEmpty: (cell: Cell) => boolean): boolean {
  const restOfRow = (cell: Cell) =>
    cells.filter(
      (other) => other !== cell && near(other.top, cell.top, SLACK.edge) && near(other.bottom, cell.bottom, SLACK.edge),
    )
  const startsEmptyRow = (cell: Cell) => {
    const rest = restOfRow(cell)
    return rest.length > 0 && rest.every((other) => other.left > cell.left && isEmpty(other))
  }
  return column.length >= 2 && !column.some(isEmpty) && column.some(startsEmptyRow)
}

/** The cells straight above or below, nearest first. */
export function columnFrom(cell: Box, cells: Cell[], direction: 1 | -1): Cell[] {
  const next = cells.find(
    (other) => heightOf(other) > 0.5 * TEXT && (direction === 1 ? isAbove(cell, other) : isAbove(other, cell)),
  )
  return next ? [next, ...columnFrom(next, cells, direction)] : []
}

/** Splits a row after its last colon, or else after a first phrase that is plainly a label. */
export function splitAfterLabel(
  layout: Layout,
  row: Line[],
): { label: string; right: number; written: Line[] } | undefined {
  const [first, ...written] = row
  const label = first ? first.text : ''
  return (
    splitAtColon(layout, row) ??
    (first && (namesAField(label) || /^\d{1,2}[.)]$/.test(label)) && !isBold(first)
      ? { label, right: first.right, written }
      : undefined)
  )
}

function splitAtColon(layout: Layout, row: Line[]): { label: string; right: number; written: Line[] } | undefined {
  const words = row.flatMap((phrase) => wordsOf(phrase))
  const last = words.findLastIndex(({ text }) => asksForMore(text))
  const right = words[last]?.right
  if (right === undefined) return undefined
  const rest = words.slice(last + 1)
  return { label: textOf(words.slice(0, last + 1)), right, written: rest.length > 0 ? [joined(rest)] : [] }
}

function besideLabel(layout: Layout, cell: Cell, [first = [], ...others]: Line[][]): Blank | undefined {
  const roomBelow = cell.bottom - around(first).bottom
  if (others.length > 1 || roomBelow > ROOM.ample || first.length === 0 || around(first).left - cell.left > LABEL.left)
    return undefined
  const split = roomBelow < ROOM.tight ? splitAfterLabel(layout, first) : splitAtColon(layout, first)
  if (!split || cell.right - split.right < (roomBelow < ROOM.scant ? LABEL.beside : 2 * (split.right - cell.left)))
    return undefined
  const written = [...split.written, ...others.flat()]
  const takesAnswer = (other: Cell) =>
    isNextTo(cell, other) && widthOf(other) > cell.right - split.right && isBesideLabels(layout, other)
  if (written.length === 0 && layout.cells.some(takesAnswer)) return undefined
  if (written.some(({ left }) => left < split.right - 0.5 * TEXT)) return undefined
  if (written.length > 0 && answerScoreOf(layout, written) < -1) return undefined
  return { ...edgesOf(cell), left: split.right + 0.2 * TEXT, kind: 'box', certainty: 0.85, written, label: split.label }
}

function belowLabel(layout: Layout, cell: Cell, rows: Line[][]): Blank | undefined {
  const [first = []] = rows
  if (around(first).top - cell.top > LABEL.top || rows.length > 8) return undefined
  const count =
    1 +
    Math.max(
      0,
      [...rows.slice(1), undefined].findIndex((row, index) => !row || !continuesLabel(layout, rows[index] ?? [], row)),
    )
  const label = around(rows.slice(0, count).flat())
  const written = rows.slice(count).flat()
  const room = cell.bottom - label.bottom
  if (room < (count > 2 ? ROOM.underParagraph : ROOM.least) || count > 5) return undefined
  const isHeading =
    rows.slice(0, count).every((row) => isCentred(around(row), cell)) ||
    around(first).bottom - around(first).top > LABEL.heading
  if (
    isHeading &&
    (room < ROOM.underHeading ||
      columnFrom(cell, layout.cells, 1).some((other) => phrasesIn(layout, other).length === 0))
  )
    return undefined
  const leastScore = rows.length - count > 1 && !isLarger(written, first) ? -0.6 : -1.6
  if (written.length > 0 && answerScoreOf(layout, written) < leastScore) return undefined
  const text = textOf(rows.slice(0, count).flat())
  // A letter or a number alone marks a section, unless there is room for a line of writing.
  if (!/\p{L}{2}/u.test(text) && written.length === 0 && widthOf(cell) < 4 * TEXT) return undefined
  if (written.length === 0 && headsColumn(layout, cell)) return undefined
  return {
    ...edgesOf(cell),
    top: label.bottom + 0.1 * TEXT,
    kind: 'box',
    certainty: isHeading ? 0.6 : 0.9,
    written,
    label: text,
  }
}

/** A short heading leaves room in a row of long ones, over a column of blanks. */
function headsColumn(layout: Layout, cell: Cell): boolean {
  const isFull = (other: Cell) => phrasesIn(layout, other).some(({ bottom }) => other.bottom - bottom < ROOM.least)
  const row = layout.cells.filter(
    (other) => other !== cell && near(other.top, cell.top, 0.3 * TEXT) && near(other.bottom, cell.bottom, 0.3 * TEXT),
  )
  const below = columnFrom(cell, layout.cells, 1)
  const isBare = (other: Cell) => phrasesIn(layout, other).length === 0
  return below.some(isBare) && row.some((other) => isFull(other) && rowsOf(phrasesIn(layout, other)).length >= 3)
}

const sizeOf = (texts: Line[]) => Math.max(...texts.map(({ size }) => size))
const isLarger = (texts: Line[], label: Line[]) =>
  sizeOf(texts) > 1.35 * sizeOf(label) && !(texts.every(isBold) && /\p{L}/u.test(textOf(texts)))

function continuesLabel(layout: Layout, previous: Line[], row: Line[]): boolean {
  const gap = around(row).top - around(previous).bottom
  if (gap > 0.9 * sizeOf(previous) || isLarger(row, previous)) return false
  if (
    breaksOff(textOf(previous)) &&
    sizeOf(row) < 1.15 * sizeOf(previous) &&
    !row.some(isAdded) &&
    !/\d/.test(textOf(row))
  )
    return true
  const score = answerScoreOf(layout, row)
  return score < -0.9 || (score < 0 && sizeOf(row) < 1.15 * sizeOf(previous))
}
