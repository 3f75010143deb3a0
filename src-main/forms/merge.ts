// Several finders may claim the same place or the same writing. Here each piece of writing gets one owner.
import type { FlatPage } from '../documents/flatten/flatten.ts'
import {
  areaOf,
  around,
  grown,
  heightOf,
  holdsMiddle,
  near,
  sharedArea,
  sharedHeight,
  sharedWidth,
  TEXT,
  widthOf,
  type Box,
} from '../documents/geometry.ts'
import type { Layout } from '../documents/layout/layout.ts'
import { textOf, type Line } from '../documents/text.ts'
import { answerScoreOf, isAdded, type Blank } from './fields/blank.ts'
import { declaredBlanks } from './fields/declared.ts'
import { findBlanks, inReadingOrder } from './fields/find-blanks.ts'
import { looseAnswers, strayWriting, type Stray } from './loose.ts'
import { findPairs } from './pairs/find-pairs.ts'
import { piecesOf } from './pairs/pieces.ts'
import { endsInColon, isProse, labelScore } from './pairs/roles.ts'
import { wordCount } from './fields/wording.ts'
import { isLevel } from './pairs/placing.ts'
import { settingOf, type Setting } from './pairs/setting.ts'
import { restOfRow } from './pairs/whole-answer.ts'
import { findTables } from './tables/find-tables.ts'
import type { FoundTable } from './tables/table.ts'

/** A PDF declares its fields when its widgets lie on this share of the drawn blanks. The others are then for show. */
const DECLARED = 0.5
/** A sentence goes on to the next ruled line when it has filled this share of its own. */
const FULL_LINE = 0.7
/** The certainty of a blank that may hold the form's own print, or only a part of its answer. */
const DOUBTFUL = 0.65

export interface Merged {
  /** In reading order. */
  blanks: Blank[]
  tables: FoundTable[]
  strays: Stray[]
}

const overlaps = (a: Box, b: Box) => sharedArea(a, b) > 0.3 * Math.min(areaOf(a), areaOf(b))

export function mergeFinds(page: Pick<FlatPage, 'widgets'>, layout: Layout): Merged {
  const declared = declaredBlanks(layout, page.widgets)
  const tables = findTables(layout).filter((table) => !declared.some((blank) => sharedArea(table, blank) > 0))
  const isListed = (box: Box) => tables.some((table) => holdsMiddle(table, box))
  const drawn = besideDeclared(declared, findBlanks(layout)).filter(
    (blank) => blank.kind === 'tick' || ![blank, ...blank.written].some(isListed),
  )
  const firm = [...declared, ...drawn.filter((blank) => !holdsLabel(blank))]
  const isTaken = (piece: Line) => isListed(piece) || firm.some((blank) => owns(blank, piece))
  const pieces = layout.lines.flatMap((line) => piecesOf(line))
  let free = pieces.filter((piece) => !isTaken(piece))
  const setting = settingOf(layout, pieces, [...declared, ...drawn])

  const used = new Set<Line>()
  for (const blank of firm) takeOverflow(layout, blank, free, used)
  free = free.filter((piece) => !used.has(piece))
  const pairs = findPairs(layout, free, firm, setting)
  const paired = pairs.flatMap(({ labelLine, written }) => [labelLine, ...written])
  const left = drawn.filter((blank) => firm.includes(blank) || !paired.some((piece) => owns(blank, piece)))
  const kept = [...declared, ...joinedLines(withPairs(left, pairs))]

  free = free.filter((piece) => !paired.includes(piece) && !kept.some((blank) => owns(blank, piece)))
  const loose = looseAnswers(layout, free, setting)
  for (const blank of kept)
    if (mayBePrint(layout, blank, setting) || lacksACell(layout, blank, kept))
      blank.certainty = Math.min(blank.certainty, DOUBTFUL)
  const blanks = [...kept, ...loose]
  free = free.filter((piece) => !loose.some(({ written }) => written.includes(piece)))
  return { blanks: inReadingOrder(blanks), tables, strays: strayWriting(layout, free, [...blanks, ...tables], setting) }
}

/** What stands in a drawn blank is set as the labels are, and does not read like an answer either. */
function mayBePrint(layout: Layout, { kind, written, widget }: Blank, { answerLook }: Setting): boolean {
  if (kind === 'text' || widget || written.length === 0 || written.some(isAdded)) return false
  const look = Math.max(...written.map(answerLook))
  return /\p{L}{2}/u.test(textOf(written)) && look <= (answerScoreOf(layout, written) < -0.9 ? 0 : -0.5)
}

/** A pen that hides a wall parts a comb, and leaves characters in a cell beside it that no field has. */
function lacksACell({ cells, marks }: Layout, blank: Blank, all: Blank[]): boolean {
  const pitch = widthOf(blank) / (blank.cells ?? 1)
  const isWrittenIn = (box: Box) => marks.some((mark) => holdsMiddle(box, mark) && heightOf(mark) > TEXT)
  if (blank.kind === 'tick' || blank.widget || pitch > heightOf(blank) * 1.35 || !isWrittenIn(blank)) return false
  return cells.some(
    (cell) =>
      near(cell.bottom, blank.bottom, 0.3 * TEXT) &&
      near(sharedWidth(cell, blank), 0, 0.4 * TEXT) &&
      widthOf(cell) < 3.5 * pitch &&
      isWrittenIn(cell) &&
      !all.some((other) => holdsMiddle(other, cell)),
  )
}

/** A pair whose answer lies on an empty blank is that blank's answer. */
function withPairs(drawn: Blank[], pairs: Blank[]): Blank[] {
  const isUnder = (blank: Blank, pair: Blank) =>
    blank.kind !== 'tick' && blank.written.length === 0 && overlaps(pair, blank)
  return [
    ...drawn.filter((blank) => !pairs.some((pair) => isUnder(blank, pair))),
    ...pairs.map((pair) => ({ ...pair, ...around([pair, ...drawn.filter((blank) => isUnder(blank, pair))]) })),
  ]
}

function owns(blank: Blank, piece: Line): boolean {
  const isShown = blank.cells !== undefined || blank.kind === 'placeholder' || Boolean(blank.widget?.value)
  return (isShown && holdsMiddle(blank, piece)) || blank.written.some((line) => holdsMiddle(line, piece))
}

function besideDeclared(declared: Blank[], drawn: Blank[]): Blank[] {
  const others = drawn.filter((blank) => !declared.some((widget) => overlaps(widget, blank)))
  if (declared.length === 0 || others.length > (1 - DECLARED) * drawn.length) return others
  return others.filter(({ written }) => written.some(isAdded))
}

/** What a drawn blank took for its answer may be a label, or a label with its answer, that happens to be over a rule. */
function holdsLabel({ written, cells }: Blank): boolean {
  const pieces = written.flatMap((line) => piecesOf(line))
  const [first] = pieces
  if (!first || cells || isAdded(first) || isProse(textOf(written))) return false
  return pieces.some(endsInColon) || (labelScore(first) ?? 0) > 1
}

/** A blank takes the handwriting that reaches into it, and the rest of an answer that runs past its end. */
function takeOverflow(layout: Layout, blank: Blank, free: Line[], used: Set<Line>): void {
  if (blank.kind === 'tick' || blank.kind === 'placeholder' || blank.widget?.value) return
  if (blank.cells) {
    const goesOn = (piece: Line) =>
      isAdded(piece) && isLevel(piece, blank) && near(sharedWidth(piece, blank), 0, 0.6 * TEXT)
    // The pen hid some of its cells, so it has only a part of the answer.
    if (free.some(goesOn)) blank.certainty = Math.min(blank.certainty, DOUBTFUL)
    return
  }
  const reachesIn = (piece: Line) =>
    sharedWidth(piece, blank) > 0.4 * Math.min(widthOf(piece), widthOf(blank)) &&
    sharedHeight(piece, blank) > 0.5 * Math.min(heightOf(piece), heightOf(blank))
  const added = free.filter((piece) => !used.has(piece) && reachesIn(piece) && isAdded(piece) && !endsInColon(piece))
  for (const piece of added) used.add(piece)
  const written = [...blank.written, ...added]
  const atEnd = written.filter(({ right, size }) => right > blank.right - 1.5 * size)
  blank.written = [...written, ...atEnd.flatMap((last) => restOfRow(layout, last, free, used, 'close'))]
}

/** A sentence over several ruled lines is one answer. */
function joinedLines(blanks: Blank[]): Blank[] {
  const whole: Blank[] = []
  for (const blank of blanks) {
    const leadsTo = (upper: Blank) => {
      const last = around(upper.written.filter(({ bottom }) => bottom > upper.bottom - 2 * TEXT))
      return (
        near(blank.bottom - upper.bottom, 2.5 * TEXT, 1.5 * TEXT) &&
        near(blank.right, upper.right, 2 * TEXT) &&
        blank.left < upper.left + TEXT &&
        wordCount(textOf(upper.written)) >= 5 &&
        last.right - upper.left > FULL_LINE * widthOf(upper)
      )
    }
    const goesOn = blank.kind === 'line' && blank.written.length > 0 && blank.label === undefined && !blank.isAsked
    const upper = goesOn ? whole.find((other) => other.kind === 'line' && leadsTo(other)) : undefined
    if (upper) {
      const firstLine = upper.firstLine ?? grown(upper, 0)
      Object.assign(upper, around([upper, blank]), { written: [...upper.written, ...blank.written], firstLine })
    } else whole.push(blank)
  }
  return whole
}
