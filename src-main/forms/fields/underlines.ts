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
import { answerScoreOf, type Blank } from './blank.ts'
import { splitAfterLabel } from './cells.ts'
import { answerScore, asksForMore, isAside, isNumbered, namesAField } from './wording.ts'

const WRITING_HEIGHT = 38

/** A line is a field when something asks for it to be written on. The others underline text or divide the page. */
export function blanksOnLines(layout: Layout): Blank[] {
  const blanks: Blank[] = []
  for (const line of layout.underlines.toSorted((a, b) => a.top - b.top)) blanks.push(...blanksOn(layout, line, blanks))
  return blanks
}

function blanksOn(layout: Layout, line: Underline, earlier: Blank[]): Blank[] {
  const { lines, horizontals, tickBoxes, paper, writing } = layout
  // A line at the very top is the edge of the sheet.
  if (heightOf(line) > 8 || widthOf(line) < 38 || (line.top < 3.5 * TEXT && widthOf(line) > 0.5 * paper.width))
    return []
  // The tops of capitals can pass for a short line.
  if (
    widthOf(line) < 250 &&
    shareAbove(writing, { ...line, top: line.bottom + 1, bottom: line.bottom + 5 }, INK) > 0.12
  )
    return []
  let written = lines
    .filter(
      (phrase) =>
        sharedWidth(phrase, line) > 0.5 * widthOf(phrase) &&
        middleY(phrase) < line.top &&
        !(isAside(phrase.text) && phrase.size < 0.8 * TEXT) &&
        standsOn(layout, phrase, line),
    )
    .sort((a, b) => a.left - b.left)
  const overhead = [...lines.filter((phrase) => !written.includes(phrase)), ...horizontals, ...tickBoxes].filter(
    (other) => middleY(other) < line.top - 3 && sharedWidth(other, line) > Math.min(20, 0.5 * widthOf(other)),
  )
  const lowest = best(overhead, ({ bottom }) => -bottom)
  const room = line.top - (lowest?.bottom ?? 0)
  const box = {
    left: line.left,
    right: line.right,
    top: line.top - Math.min(WRITING_HEIGHT, Math.max(room, 26)),
    bottom: line.bottom,
  }
  if (room < (widthOf(line) > 500 ? 19 : 12) || toneOf(paper, box) < 0.8) return []

  const isLevel = (other: Box) =>
    other.left < line.left && other.bottom > line.top - 26 && middleY(other) < line.bottom + 2
  const before = [...lines, ...tickBoxes].some((other) => isLevel(other) && near(other.right, line.left - 30, 45))
  if (!before && isTickLine(layout, line, written))
    return [{ ...box, bottom: line.top, kind: 'tick', certainty: 0.8, written: [] }]

  let label: string | undefined
  if (written.length > 0) {
    const text = around(written)
    const score = answerScoreOf(layout, written)
    const isUnderlined = near(text.left, line.left, 7) && near(text.right, line.right, 9) && line.top - text.bottom < 9
    if ((isUnderlined && score <= 0) || (line.isWalled && text.left - line.left < 40 && room < 34 && score <= 0))
      return []
    if (score < (widthOf(line) > 0.6 * paper.width || line.isWalled ? -0.9 : -1.6)) {
      const split = splitAfterLabel(layout, written)
      if (!split || line.right - split.right < 150 || answerScore(textOf(split.written) || 'None') < -1) return []
      ;({ label, written } = split)
      box.left = split.right + 4
    }
  }

  const isWide = widthOf(line) > 0.6 * paper.width
  // Where lines start at a tab stop, a short label ends well before its line.
  const isTabbed = () => {
    const nearest = best(lines.filter(isLevel), ({ right }) => -right)
    if (!nearest || line.isWalled || line.left - nearest.right > 500) return false
    const text = nearest.text
    const isInColumn = earlier.some((other) => near(other.left, line.left, 6) && near(other.right, line.right, 6))
    return isInColumn || asksForMore(text) || text.endsWith('?') || namesAField(text)
  }
  const captions = captionsOf(layout, line)
  const follows = earlier.some(
    (other) => near(other.right, line.right, 25) && near(line.top - other.bottom, 45, 25) && room > 24,
  )
  const asker = best(
    lines.filter((phrase) => overhead.includes(phrase) && near(phrase.bottom, lowest?.bottom ?? 0, 10)),
    ({ right }) => -right,
  )
  const isAskedFor =
    asker && room < 90 && room >= 24 && (!isWide || /[:?]\W?$/.test(asker.text) || asksForMore(asker.text))
  const isCaptioned =
    captions.length > 0 && (!isWide || /^\(|signature|\bdate\b|\bname\b/i.test(textOf(captions.slice(0, 1))))
  // A numbered one starts the next question.
  const isOwnCaption = () => isCaptioned && !isNumbered(textOf(captions.slice(0, 1)))
  const area = !before && label === undefined && !follows && !isOwnCaption() ? answerArea(layout, line) : undefined
  if (area) return [area]
  const hasEvidence = label !== undefined || before || isCaptioned || isAskedFor || follows || isTabbed()
  if (!hasEvidence && (widthOf(line) < 100 || widthOf(line) > 0.4 * paper.width || written.length > 0)) return []

  const blank: Blank = {
    ...box,
    kind: line.blanks ? 'comb' : 'line',
    certainty: hasEvidence ? 0.92 : 0.55,
    written,
    label,
    cells: line.blanks,
    isAsked: before,
  }
  return isOwnCaption() && captions.length > 1 && widthOf(line) / captions.length > 190
    ? splitByCaptions(layout, blank, captions)
    : [blank]
}

/** Room for several lines of writing, between a question and the one line that closes it. */
function answerArea(layout: Layout, line: Underline): Blank | undefined {
  const { lines, horizontals, tickBoxes } = layout
  const reach = { ...line, top: line.top - 280, bottom: line.top - 3 }
  if (widthOf(line) < 400 || line.isWalled) return undefined
  const isInReach = (other: Box) =>
    middleY(other) > reach.top && middleY(other) < reach.bottom && sharedWidth(other, line) > 15
  const above = lines.filter(isInReach).sort((a, b) => b.bottom - a.bottom)
  const index = above.slice(0, 4).findIndex((phrase) => /[:?]$/.test(phrase.text))
  const [question, written] = [above[index], above.slice(0, index)]
  if (!question || line.top - question.bottom < 80 || !near(question.left, line.left, 90)) return undefined
  if ([...horizontals, ...tickBoxes].some((other) => isInReach(other) && middleY(other) > question.bottom + 8))
    return undefined
  if (written.length > 0 && answerScoreOf(layout, written) < -0.6) return undefined
  return { ...edgesOf(line), top: question.bottom + 6, kind: 'line', certainty: 0.85, written }
}

/** A short line before an option, as in "___ Apples". */
function isTickLine(layout: Layout, line: Underline, written: Line[]): boolean {
  if (widthOf(line) > 80 || line.blanks) return false
  const option = layout.lines.find(
    (phrase) => near(phrase.left - line.right, 20, 22) && near(phrase.bottom, line.top, 12),
  )
  return option !== undefined && /^\p{Lu}/u.test(option.text) && /^[x✓✔]?$/i.test(textOf(written))
}

/** An answer may float a little above its line, where a label would not be taken for one. */
function standsOn(layout: Layout, phrase: Line, line: Rule): boolean {
  const gap = line.top - phrase.bottom
  const isFenced = () =>
    layout.horizontals.some(
      (rule) =>
        rule !== line && sharedWidth(rule, phrase) > 10 && rule.top > middleY(phrase) && rule.top < line.top - 6,
    )
  return gap < 22 ? !isFenced() : gap < 33 && !isFenced() && answerScoreOf(layout, [phrase]) >= 0
}

/** Small print under a line, unless it is the label of something else. */
export function captionsOf(layout: Layout, field: Box): Line[] {
  const leadsToOther = (phrase: Line) =>
    layout.underlines.some(
      (line) => line.top > field.bottom + 8 && near(line.top, phrase.bottom, 14) && sharedWidth(line, phrase) > -60,
    ) || layout.tickBoxes.some((box) => near(middleY(box), middleY(phrase), 12) && sharedWidth(box, phrase) > -40)
  return layout.lines
    .filter(
      (phrase) =>
        near(phrase.top, field.bottom + 12, 17) &&
        middleY(phrase) > field.bottom &&
        phrase.size >= 10 &&
        sharedWidth(phrase, field) > 0.6 * widthOf(phrase) &&
        (!leadsToOther(phrase) || /^\(.*\)$/.test(phrase.text)),
    )
    .sort((a, b) => a.left - b.left)
}

/** One line over "(first)", "(middle)" and "(last)" is three fields. */
function splitByCaptions(layout: Layout, blank: Blank, captions: Line[]): Blank[] {
  const startAtLeft = near(captions[0]?.left ?? 0, blank.left, 20)
  const edges = captions.map((caption, index) => {
    const before = captions[index - 1]
    if (!before) return blank.left
    const edge = startAtLeft ? caption.left - 8 : (middleX(before) + middleX(caption)) / 2
    // An answer is never cut in two.
    const cut = blank.written.find(({ left, right }) => left < edge + 12 && right > edge - 12)
    return cut ? (middleX(cut) > edge ? cut.left - 4 : cut.right + 4) : edge
  })
  return captions
    .map((caption, index) => {
      const part = { ...blank, left: edges[index] ?? blank.left, right: edges[index + 1] ?? blank.right }
      const written = blank.written.filter((phrase) => holdsMiddle({ ...part, top: -Infinity }, phrase))
      return { ...part, written, label: caption.text }
    })
    .filter((part) => widthOf(part) > 20)
}
