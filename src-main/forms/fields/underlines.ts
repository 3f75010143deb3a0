import type { Layout } from '../../documents/layout/layout.ts'
import { textOf, type Line } from '../../documents/text.ts'
import {
  around,
  best,
  edgesOf,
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
import { shareAbove } from '../../documents/image/gray.ts'
import { INK, toneOf } from '../../documents/image/ink.ts'
import type { Rule } from '../../documents/layout/rules.ts'
import type { Underline } from '../../documents/layout/slots.ts'
import { endsInColon } from '../pairs/roles.ts'
import { answerScoreOf, isAdded, type Blank } from './blank.ts'
import { splitAfterLabel } from './cells.ts'
import { answerScore, asksForMore, isAside, isNumbered, namesAField } from './wording.ts'

/** A line's greatest thickness, and the lengths at which it may be a field, a tick's line, or more than letters' tops. */
const LINE = {
  thickest: 0.4 * TEXT,
  shortest: 1.9 * TEXT,
  tick: 4 * TEXT,
  unasked: 5 * TEXT,
  short: 12.5 * TEXT,
  long: 25 * TEXT,
}
/** The height of the box over a line. */
const WRITING = { least: 1.3 * TEXT, most: 1.9 * TEXT }
/** The room over a line: the least over a short one and over a long one, enough for a field, and too much for a label above. */
const ROOM = { short: 0.6 * TEXT, long: 0.95 * TEXT, enough: 1.2 * TEXT, inPanel: 1.7 * TEXT, tooMuch: 4.5 * TEXT }
/** How far above its line writing may stand, and how far if it reads like an answer. */
const FLOATS = { any: 1.1 * TEXT, answer: 1.65 * TEXT }
/** How nearly an underline matches its text. */
const UNDERLINING = { left: 0.35 * TEXT, right: 0.45 * TEXT, gap: 0.45 * TEXT }
/** A label's end is from `overlap` past the line's start to `gap` before it, or `tab` at a tab stop. `rest` is left after one on the line. */
const LABEL = { overlap: 0.75 * TEXT, gap: 3.75 * TEXT, tab: 25 * TEXT, rest: 7.5 * TEXT, indent: 2 * TEXT }
/** A further line of one answer: how far below the last it is, and how nearly it ends with it. */
const NEXT_LINE = { pitch: 2.25 * TEXT, slack: 1.25 * TEXT }
/** Room for a paragraph: its least width, its height, and how far its question may be indented. */
const AREA = { narrowest: 20 * TEXT, lowest: 4 * TEXT, highest: 14 * TEXT, indent: 4.5 * TEXT }
/** A caption's top is `below` its line, give or take `slack`. Several part the line if each has `width`. */
const CAPTION = { below: 0.6 * TEXT, slack: 0.85 * TEXT, smallest: 0.5 * TEXT, width: 9.5 * TEXT }

/** A line is a field when something asks for it to be written on. The others underline text or divide the page. */
export function blanksOnLines(layout: Layout): Blank[] {
  const blanks: Blank[] = []
  for (const line of layout.underlines.toSorted((a, b) => a.top - b.top)) blanks.push(...blanksOn(layout, line, blanks))
  return blanks
}

function blanksOn(layout: Layout, line: Underline, earlier: Blank[]): Blank[] {
  const { lines, horizontals, tickBoxes, paper, writing } = layout
  // A line at the very top is the edge of the sheet.
  if (
    heightOf(line) > LINE.thickest ||
    widthOf(line) < LINE.shortest ||
    (line.top < 3.5 * TEXT && widthOf(line) > 0.5 * paper.width)
  )
    return []
  // The tops of capitals can pass for a short line.
  if (
    widthOf(line) < LINE.short &&
    shareAbove(writing, { ...line, top: line.bottom + 1, bottom: line.bottom + 0.25 * TEXT }, INK) > 0.12
  )
    return []
  let written = lines
    .filter(
      (phrase) =>
        sharedWidth(phrase, line) > 0.5 * widthOf(phrase) &&
        (middleY(phrase) < line.top || (isAdded(phrase) && phrase.top < line.top - 0.7 * TEXT)) &&
        !(isAside(phrase.text) && phrase.size < 0.8 * TEXT) &&
        standsOn(layout, phrase, line),
    )
    .sort((a, b) => a.left - b.left)
  const overhead = [...lines.filter((phrase) => !written.includes(phrase)), ...horizontals, ...tickBoxes].filter(
    (other) =>
      middleY(other) < line.top - 0.15 * TEXT && sharedWidth(other, line) > Math.min(TEXT, 0.5 * widthOf(other)),
  )
  const lowest = best(overhead, ({ bottom }) => -bottom)
  const room = line.top - (lowest?.bottom ?? 0)
  const box = {
    left: line.left,
    right: line.right,
    top: line.top - Math.min(WRITING.most, Math.max(room, WRITING.least)),
    bottom: line.bottom,
  }
  if (room < (widthOf(line) > LINE.long ? ROOM.long : ROOM.short) || toneOf(paper, box) < 0.8) return []

  const isLevel = (other: Box) =>
    other.left < line.left && other.bottom > line.top - WRITING.least && middleY(other) < line.bottom + 0.1 * TEXT
  const before = [...lines, ...tickBoxes].some(
    (other) => isLevel(other) && other.right >= line.left - LABEL.gap && other.right <= line.left + LABEL.overlap,
  )
  if (!before && isTickLine(layout, line, written))
    return [{ ...box, bottom: line.top, kind: 'tick', certainty: 0.8, written: [] }]

  let label: string | undefined
  if (written.length > 0) {
    const text = around(written)
    const score = answerScoreOf(layout, written)
    const isUnderlined =
      near(text.left, line.left, UNDERLINING.left) &&
      near(text.right, line.right, UNDERLINING.right) &&
      line.top - text.bottom < UNDERLINING.gap
    if (
      (isUnderlined && score <= 0) ||
      (line.isWalled && text.left - line.left < LABEL.indent && room < ROOM.inPanel && score <= 0)
    )
      return []
    if (
      score < (widthOf(line) > 0.6 * paper.width || line.isWalled ? -0.9 : -1.6) &&
      !isWritingLine(layout, line, written)
    ) {
      const split = splitAfterLabel(layout, written)
      if (!split || line.right - split.right < LABEL.rest || answerScore(textOf(split.written) || 'None') < -1)
        return []
      ;({ label, written } = split)
      box.left = split.right + 0.2 * TEXT
    }
  }

  const isWide = widthOf(line) > 0.6 * paper.width
  // Where lines start at a tab stop, a short label ends well before its line.
  const isTabbed = () => {
    const nearest = best(lines.filter(isLevel), ({ right }) => -right)
    if (!nearest || line.isWalled || line.left - nearest.right > LABEL.tab) return false
    const text = nearest.text
    const isInColumn = earlier.some(
      (other) => near(other.left, line.left, 0.3 * TEXT) && near(other.right, line.right, 0.3 * TEXT),
    )
    return isInColumn || asksForMore(text) || text.endsWith('?') || namesAField(text)
  }
  const captions = captionsOf(layout, line)
  const follows = earlier.some(
    (other) =>
      near(other.right, line.right, NEXT_LINE.slack) &&
      near(line.top - other.bottom, NEXT_LINE.pitch, NEXT_LINE.slack) &&
      room > ROOM.enough,
  )
  const asker = best(
    lines.filter((phrase) => overhead.includes(phrase) && near(phrase.bottom, lowest?.bottom ?? 0, 0.5 * TEXT)),
    ({ right }) => -right,
  )
  const isAskedFor =
    asker &&
    room < ROOM.tooMuch &&
    room >= ROOM.enough &&
    (!isWide || /[:?]\W?$/.test(asker.text) || asksForMore(asker.text))
  const isCaptioned =
    captions.length > 0 && (!isWide || /^\(|signature|\bdate\b|\bname\b/i.test(textOf(captions.slice(0, 1))))
  // A numbered one starts the next question.
  const isOwnCaption = () => isCaptioned && !isNumbered(textOf(captions.slice(0, 1)).replace(/^\d{1,2}$/, '$&.'))
  const area = !before && label === undefined && !follows && !isOwnCaption() ? answerArea(layout, line) : undefined
  if (area) return [area]
  const hasEvidence = label !== undefined || before || isCaptioned || isAskedFor || follows || isTabbed()
  if (!hasEvidence && (widthOf(line) < LINE.unasked || widthOf(line) > 0.4 * paper.width || written.length > 0))
    return []

  const blank: Blank = {
    ...box,
    kind: line.blanks ? 'comb' : 'line',
    certainty: hasEvidence ? 0.92 : 0.55,
    written,
    label,
    cells: line.blanks,
    isAsked: before,
  }
  return isOwnCaption() && captions.length > 1 && widthOf(line) / captions.length > CAPTION.width
    ? splitByCaptions(layout, blank, captions)
    : [blank]
}

/** One of several evenly spaced lines of which some are still empty. Even a sentence on it is an answer. */
function isWritingLine({ underlines, lines }: Layout, line: Underline, written: Line[]): boolean {
  if (line.isWalled || written.some(endsInColon)) return false
  const below = underlines
    .filter(
      (other) =>
        other.top >= line.top && near(other.left, line.left, 0.5 * TEXT) && near(other.right, line.right, 0.5 * TEXT),
    )
    .sort((a, b) => a.top - b.top)
  const pitch = (below[1]?.top ?? Infinity) - line.top
  const even = below.filter((other, index) => near(other.top, line.top + index * pitch, 0.3 * TEXT))
  const isEmpty = (other: Underline) => !lines.some((text) => holdsMiddle({ ...other, top: other.top - pitch }, text))
  return pitch < 4 * TEXT && even.length >= 3 && even.slice(1).some(isEmpty)
}

/** Room for several lines of writing, between a question and the one line that closes it. */
function answerArea(layout: Layout, line: Underline): Blank | undefined {
  const { lines, horizontals, tickBoxes } = layout
  const reach = { ...line, top: line.top - AREA.highest, bottom: line.top - 0.15 * TEXT }
  if (widthOf(line) < AREA.narrowest || line.isWalled) return undefined
  const isInReach = (other: Box) =>
    middleY(other) > reach.top && middleY(other) < reach.bottom && sharedWidth(other, line) > 0.75 * TEXT
  const above = lines.filter(isInReach).sort((a, b) => b.bottom - a.bottom)
  const index = above.slice(0, 4).findIndex((phrase) => /[:?]$/.test(phrase.text))
  const [question, written] = [above[index], above.slice(0, index)]
  if (!question || line.top - question.bottom < AREA.lowest || !near(question.left, line.left, AREA.indent))
    return undefined
  if ([...horizontals, ...tickBoxes].some((other) => isInReach(other) && middleY(other) > question.bottom + 0.4 * TEXT))
    return undefined
  if (written.length > 0 && answerScoreOf(layout, written) < -0.6) return undefined
  return { ...edgesOf(line), top: question.bottom + 0.3 * TEXT, kind: 'line', certainty: 0.85, written }
}

/** A short line before an option, as in "___ Apples". */
function isTickLine(layout: Layout, line: Underline, written: Line[]): boolean {
  if (widthOf(line) > LINE.tick || line.blanks) return false
  const option = layout.lines.find(
    (phrase) => near(phrase.left - line.right, TEXT, 1.1 * TEXT) && near(phrase.bottom, line.top, 0.6 * TEXT),
  )
  return option !== undefined && /^\p{Lu}/u.test(option.text) && /^[x✓✔]?$/i.test(textOf(written))
}

/** An answer may float a little above its line, where a label would not be taken for one. */
function standsOn(layout: Layout, phrase: Line, line: Rule): boolean {
  const gap = line.top - phrase.bottom
  const isFenced = () =>
    layout.horizontals.some(
      (rule) =>
        rule !== line &&
        sharedWidth(rule, phrase) > 0.5 * TEXT &&
        rule.top > middleY(phrase) &&
        rule.top < line.top - 0.3 * TEXT,
    )
  return gap < FLOATS.any ? !isFenced() : gap < FLOATS.answer && !isFenced() && answerScoreOf(layout, [phrase]) >= 0
}

/** Small print under a line, unless it is the label of something else. */
export function captionsOf(layout: Layout, field: Box): Line[] {
  const leadsToOther = (phrase: Line) =>
    layout.underlines.some(
      (line) =>
        line.top > field.bottom + 0.4 * TEXT &&
        near(line.top, phrase.bottom, 0.7 * TEXT) &&
        sharedWidth(line, phrase) > -3 * TEXT,
    ) ||
    layout.tickBoxes.some(
      (box) => near(middleY(box), middleY(phrase), 0.6 * TEXT) && sharedWidth(box, phrase) > -2 * TEXT,
    )
  return layout.lines
    .filter(
      (phrase) =>
        near(phrase.top, field.bottom + CAPTION.below, CAPTION.slack) &&
        middleY(phrase) > field.bottom &&
        phrase.size >= CAPTION.smallest &&
        sharedWidth(phrase, field) > 0.6 * widthOf(phrase) &&
        (!leadsToOther(phrase) || /^\(.*\)$/.test(phrase.text)),
    )
    .sort((a, b) => a.left - b.left)
}

/** One line over "(first)", "(middle)" and "(last)" is three fields. */
function splitByCaptions(layout: Layout, blank: Blank, captions: Line[]): Blank[] {
  const startAtLeft = near(captions[0]?.left ?? 0, blank.left, TEXT)
  const edges = captions.map((caption, index) => {
    const before = captions[index - 1]
    if (!before) return blank.left
    const edge = startAtLeft ? caption.left - 0.4 * TEXT : (middleX(before) + middleX(caption)) / 2
    // An answer is never cut in two.
    const cut = blank.written.find(({ left, right }) => left < edge + 0.6 * TEXT && right > edge - 0.6 * TEXT)
    return cut ? (middleX(cut) > edge ? cut.left - 0.2 * TEXT : cut.right + 0.2 * TEXT) : edge
  })
  return captions
    .map((caption, index) => {
      const part = { ...blank, left: edges[index] ?? blank.left, right: edges[index + 1] ?? blank.right }
      const written = blank.written.filter((phrase) => holdsMiddle({ ...part, top: -Infinity }, phrase))
      return { ...part, written, label: caption.text }
    })
    .filter((part) => widthOf(part) > TEXT)
}
