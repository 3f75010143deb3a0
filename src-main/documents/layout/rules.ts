import {
  around,
  chains,
  flipped,
  heightOf,
  middleX,
  middleY,
  near,
  sharedWidth,
  widthOf,
  type Box,
} from '../geometry.ts'
import { blobsOf, runsOf, type Blob, type Run } from '../image/blobs.ts'
import { at, erase, type Gray } from '../image/gray.ts'
import { FAINT, INK } from '../image/ink.ts'

const SHORTEST_RULE = 34
/** No word is this long without a gap, and no letter this tall. */
const SURELY_A_RULE = 150
const TALLER_THAN_TEXT = 56

export interface Rule extends Box {
  /** For a row of separate blanks, one for each character: how many. */
  blanks?: number
}

export interface Stroke extends Run {
  darkness: number
}

/** Runs as even as a printed line is. Where letters merely touch, the darkness wavers. */
export function strokesOf(ink: Gray, minLength: number): Stroke[] {
  const strokes: Stroke[] = []
  for (const run of runsOf(ink, FAINT, minLength)) {
    const length = run.end - run.start
    let [sum, squares, clear] = [0, 0, 0]
    for (let x = run.start + 2; x < run.end - 2; x++) {
      const value = ink.pixels[run.line * ink.width + x] ?? 0
      sum += value
      squares += value * value
      if (Math.max(at(ink, x, run.line - 5), at(ink, x, run.line + 5)) < FAINT) clear++
    }
    const darkness = sum / (length - 4)
    const isEven = squares / (length - 4) - darkness ** 2 < (0.17 * darkness) ** 2
    if (length >= SURELY_A_RULE || isEven || clear >= 0.75 * (length - 4)) strokes.push({ ...run, darkness })
  }
  return strokes
}

function ruleOf({ left, right, area, runs }: Blob): Rule {
  const middle = runs.reduce((sum, { line, start, end }) => sum + (line + 0.5) * (end - start), 0) / area
  const thickness = area / (right - left)
  return { left, right, top: middle - thickness / 2, bottom: middle + thickness / 2 }
}

/** Rejoins the pieces of a line that a poor scan has broken. */
export function rejoined(rules: Rule[], gap: number): Rule[] {
  const whole: Rule[] = []
  for (const rule of rules.toSorted((a, b) => a.left - b.left)) {
    const before = whole.find((other) => near(middleY(other), middleY(rule), 2.5) && sharedWidth(other, rule) >= -gap)
    if (before) before.right = Math.max(before.right, rule.right)
    else whole.push({ ...rule })
  }
  return whole
}

export function horizontalRules(ink: Gray): Rule[] {
  const rules = blobsOf(strokesOf(ink, SHORTEST_RULE)).map(ruleOf)
  const lines = rules.filter((rule) => heightOf(rule) <= 5.5 || widthOf(rule) >= 90)
  return rejoined(
    lines.map((rule) => followed(ink, rule)),
    5,
  )
}

/** A blurred dashed line is solid only in places. This follows it on through its dashes. */
export function followed(ink: Gray, rule: Rule): Rule {
  const y = middleY(rule)
  const isDash = (x: number) => {
    const darkness = Math.max(at(ink, x, y - 1), at(ink, x, y), at(ink, x, y + 1))
    return darkness >= 2 * FAINT && Math.max(at(ink, x, y - 4), at(ink, x, y + 4)) < 0.4 * darkness
  }
  const end = (from: number, direction: number) => {
    let last = from
    for (let x = from; Math.abs(x - last) <= 8; x += direction) if (isDash(x)) last = x
    // Less than this is the foot of a letter.
    return Math.abs(last - from) >= 16 ? last : from
  }
  return heightOf(rule) > 4.5 || rule.blanks ? rule : { ...rule, left: end(rule.left, -1), right: end(rule.right, 1) }
}

/** `uprights` are the strokes of the transposed page. A short one counts only when it joins two horizontal rules. */
export function verticalRules(uprights: Stroke[], horizontals: Rule[]): Rule[] {
  const meets = (rule: Rule, y: number) =>
    horizontals.some((other) => y > other.top - 4 && y < other.bottom + 4 && sharedWidth(other, rule) > -4)
  return rejoined(blobsOf(uprights).map(ruleOf), 2)
    .map(flipped)
    .filter((rule) => {
      if (heightOf(rule) >= TALLER_THAN_TEXT) return widthOf(rule) <= 7 || heightOf(rule) >= SURELY_A_RULE
      return heightOf(rule) >= 24 && widthOf(rule) <= 7 && meets(rule, rule.top) && meets(rule, rule.bottom)
    })
}

/** Dotted and dashed lines, and rows of short blanks, among what is left once the solid lines are gone. */
export function brokenRules(marks: Box[]): Rule[] {
  const bits = marks.filter((mark) => heightOf(mark) <= 5 && widthOf(mark) >= heightOf(mark) - 1)
  const rows = chains(
    bits.toSorted((a, b) => middleY(a) - middleY(b)),
    (bit, last) => middleY(bit) - middleY(last) <= 1,
  )
  const reach = (a: Box, b: Box) => (Math.min(widthOf(a), widthOf(b)) >= 14 ? 44 : 10)
  return rows
    .flatMap((row) =>
      chains(
        row.sort((a, b) => a.left - b.left),
        (bit, last) => bit.left - last.right <= reach(bit, last) && near(middleY(bit), middleY(last), 2),
      ),
    )
    .flatMap((pieces): Rule[] => {
      const [{ left, right }, y] = [
        around(pieces),
        pieces.reduce((sum, piece) => sum + middleY(piece), 0) / pieces.length,
      ]
      const areBlanks = pieces.every((piece) => widthOf(piece) >= 14)
      if (areBlanks ? pieces.length < 2 : pieces.length < 6 || right - left < 50) return []
      return [{ left, right, top: y - 1.5, bottom: y + 1.5, blanks: areBlanks ? placesIn(pieces) : undefined }]
    })
}

/** A wider gap is the place of a separator, as in 123-45-6789. */
function placesIn(blanks: Box[]): number {
  const gaps = blanks.slice(1).map((blank, index) => blank.left - (blanks[index]?.right ?? 0))
  return blanks.length + gaps.filter((gap) => gap > 1.8 * Math.min(...gaps)).length
}

/** Takes the rules out of `ink`, but not where a letter crosses one. */
export function eraseRules(ink: Gray, horizontals: Rule[], verticals: Rule[]): void {
  for (const { left, top, right, bottom } of verticals) {
    const [from, to] = [Math.floor(left - 1), Math.ceil(right + 1)]
    for (let y = Math.floor(top); y < bottom; y++) {
      const isCrossed = at(ink, from - 1, y) >= INK && at(ink, to, y) >= INK
      if (!isCrossed) erase(ink, { left: from, right: to, top: y, bottom: y + 1 })
    }
  }
  for (const { left, top, right, bottom } of horizontals) {
    const [from, to] = [Math.round(top - 1), Math.round(bottom + 1)]
    for (let x = Math.floor(left) - 1; x <= right; x++) {
      const isCrossed = at(ink, x, from - 1) >= INK && at(ink, x, to) >= INK
      if (!isCrossed) erase(ink, { left: x, right: x + 1, top: from, bottom: to })
    }
  }
}

export const passesBetween = (vertical: Rule, a: Box, b: Box) =>
  middleX(vertical) > middleX(a) &&
  middleX(vertical) < middleX(b) &&
  vertical.top < middleY(b) &&
  vertical.bottom > middleY(b)
