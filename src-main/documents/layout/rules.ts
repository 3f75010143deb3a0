import {
  around,
  chains,
  flipped,
  heightOf,
  middleX,
  middleY,
  near,
  quantile,
  sharedWidth,
  TEXT,
  widthOf,
  type Box,
} from '../geometry.ts'
import { blobsOf, runsOf, type Blob, type Run } from '../image/blobs.ts'
import { at, erase, shareAbove, type Gray } from '../image/gray.ts'
import { FAINT, INK } from '../image/ink.ts'

const SHORTEST_RULE = 1.7 * TEXT
/** No word is this long without a gap, and no letter this tall. */
const SURELY_A_RULE = 7.5 * TEXT
const TALLER_THAN_TEXT = 2.8 * TEXT
/** A line is clear where there is only paper this far from it. */
const CLEARANCE = 0.25 * TEXT
/** How much a printed line's darkness varies along it, at most. */
const EVENNESS = 0.17
/** A line may be thicker than `usual` only when it is long. */
const THICKNESS = { usual: 0.275 * TEXT, wall: 0.35 * TEXT, longEnough: 4.5 * TEXT }
/** Two pieces are one line when they are this level, and what a scan has dropped between them is this short. */
const JOIN = { level: 0.125 * TEXT, slope: 0.004, gap: 0.25 * TEXT, wallGap: 0.1 * TEXT, underWriting: 0.8 * TEXT }
/** How far both ends of a line are off its middle when it is curved. */
const SAG = 0.07 * TEXT
/** A dotted wall pales between its dots by this share, and by more than the paper's grain would make it. */
const DOTS = { pitch: 0.4 * TEXT, dip: 0.15, leastDip: 35 }
const DASHES = {
  clearance: 0.2 * TEXT,
  gap: 0.4 * TEXT,
  shortest: 0.8 * TEXT,
  thickest: 0.225 * TEXT,
  stem: 0.3 * TEXT,
  intoPrint: 1.3 * TEXT,
}
const WALL = { shortest: 1.2 * TEXT, touch: 0.2 * TEXT, heaviest: 1.5, straight: 0.55 }
/** Dots and dashes that make a line, and the longer ones that are each a blank for one character. */
const BITS = { thickest: 0.25 * TEXT, gap: 0.5 * TEXT, level: 0.1 * TEXT, least: 6, shortest: 2.5 * TEXT }
const BLANKS = { shortest: 0.7 * TEXT, gap: 2.2 * TEXT, separator: 1.8 }
/** The rows of a region that its letters fill, as shares of its height. */
const LETTERS = { from: 0.14, to: 0.8 }

export interface Rule extends Box {
  /** For a row of separate blanks, one for each character: how many. */
  blanks?: number
  isDotted?: boolean
  /** Its own pixels, which on real paper wander from its box. */
  pieces?: Blob[]
}

export interface Stroke extends Run {
  darkness: number
  /** The share of its length that has only paper on both sides. */
  clear: number
}

/** Runs as even as a printed line is. Where letters merely touch, the darkness wavers. */
export function strokesOf(ink: Gray, minLength: number): Stroke[] {
  const strokes: Stroke[] = []
  for (const { line, start, end } of runsOf(ink, FAINT, minLength)) {
    const inner = end - start - 4
    let [sum, squares, clear] = [0, 0, 0]
    for (let x = start + 2; x < end - 2; x++) {
      const value = ink.pixels[line * ink.width + x] ?? 0
      sum += value
      squares += value * value
      if (Math.max(at(ink, x, line - CLEARANCE), at(ink, x, line + CLEARANCE)) < FAINT) clear++
    }
    const darkness = sum / inner
    const isEven = squares / inner - darkness ** 2 < (EVENNESS * darkness) ** 2
    if (end - start >= SURELY_A_RULE || isEven || clear >= 0.75 * inner)
      strokes.push({ line, start, end, darkness, clear: clear / inner })
  }
  return strokes
}

function ruleOf(blob: Blob): Rule {
  const { left, right, area, runs } = blob
  const middle = runs.reduce((sum, { line, start, end }) => sum + (line + 0.5) * (end - start), 0) / area
  const thickness = area / (right - left)
  return { left, right, top: middle - thickness / 2, bottom: middle + thickness / 2, pieces: [blob] }
}

/** Rejoins the pieces of a line that a poor scan has broken. */
export function rejoined(rules: Rule[], gap = JOIN.gap): Rule[] {
  const whole: Rule[] = []
  for (const rule of rules.toSorted((a, b) => a.left - b.left)) {
    const isLevel = (other: Rule) =>
      near(
        middleY(other),
        middleY(rule),
        JOIN.level + (other.right < rule.right ? JOIN.slope : 0) * Math.min(30 * TEXT, rule.right - other.left),
      )
    const before = whole.find((other) => sharedWidth(other, rule) >= -gap && isLevel(other))
    if (before) {
      before.right = Math.max(before.right, rule.right)
      before.pieces = [...(before.pieces ?? []), ...(rule.pieces ?? [])]
    } else whole.push({ ...rule })
  }
  return whole
}

/** A line that has a wider break is still one where a word runs over the break. */
export function joinedUnderWriting(rules: Rule[], marks: Box[]): Rule[] {
  const whole: Rule[] = []
  for (const rule of rules.toSorted((a, b) => a.left - b.left)) {
    const isBefore = (other: Rule) =>
      near(middleY(other), middleY(rule), JOIN.level) && near(rule.left - other.right, 0, JOIN.underWriting)
    const before = rule.blanks ? undefined : whole.find((other) => !other.blanks && isBefore(other))
    const over = before
      ? marks.filter((mark) => near(mark.bottom, rule.top, 0.5 * TEXT) && heightOf(mark) > 0.5 * TEXT)
      : []
    const reaches = (x: number) => over.some(({ left, right }) => left - JOIN.gap < x && right + JOIN.gap > x)
    if (before && reaches(before.right) && reaches(rule.left)) before.right = Math.max(before.right, rule.right)
    else whole.push({ ...rule })
  }
  return whole
}

/** `regions` are lines of text. In a heavy copy their letters run together into strokes as even as any rule. */
export function horizontalRules(ink: Gray, regions: readonly Box[]): Rule[] {
  const isLettering = ({ line, start, end, clear }: Stroke) =>
    clear < 0.7 &&
    regions.some((region) => {
      const down = (line - region.top) / heightOf(region)
      return down > LETTERS.from && down < LETTERS.to && start > region.left - 2 && end < region.right + 2
    }) &&
    (end - start < 2 * SURELY_A_RULE || clear < 0.25)
  // In large writing, the bar of a T or a dash is as long as a short rule.
  const isBar = ({ line, start, end }: Stroke) =>
    regions.some(
      (region) =>
        end - start < heightOf(region) &&
        start > region.left &&
        end < region.right &&
        near(line, middleY(region), 0.42 * heightOf(region)),
    )
  const strokes = strokesOf(ink, SHORTEST_RULE).filter(
    (stroke) =>
      !isLettering(stroke) &&
      !isBar(stroke) &&
      (stroke.end - stroke.start >= SURELY_A_RULE || stroke.clear >= 0.75 || thinShare(ink, stroke) >= 0.5),
  )
  const rules = blobsOf(strokes).map(ruleOf)
  const lines = rules.filter(
    (rule) => (heightOf(rule) <= THICKNESS.usual || widthOf(rule) >= THICKNESS.longEnough) && !isArc(rule),
  )
  return rejoined(lines.map((rule) => followed(ink, rule)))
}

/** The top or the bottom of a ring that was drawn around a word. */
function isArc(rule: Rule): boolean {
  if (widthOf(rule) > 2 * SURELY_A_RULE) return false
  const middles = courseOf(rule).map(({ middle }) => middle)
  const [start = 0, half = 0, end = 0] = [0.06, 0.5, 0.94].map((share) => middles[Math.floor(share * middles.length)])
  return Math.min(Math.abs(start - half), Math.abs(end - half)) >= SAG && start > half === end > half
}

/** The share of a stroke's length at which the ink is no thicker than a line. */
function thinShare(ink: Gray, { line, start, end, darkness }: Stroke): number {
  const level = Math.max(FAINT, 0.6 * darkness)
  let thin = 0
  for (let x = start; x < end; x++) {
    let [top, bottom] = [line, line]
    while (line - top <= THICKNESS.wall && at(ink, x, top - 1) >= level) top--
    while (bottom - line <= THICKNESS.wall && at(ink, x, bottom + 1) >= level) bottom++
    if (bottom - top < THICKNESS.wall) thin++
  }
  return thin / (end - start)
}

/** A blurred dashed line is solid only in places. This follows it on through its dashes. */
export function followed(ink: Gray, rule: Rule): Rule {
  const y = middleY(rule)
  const isDash = (x: number) => {
    const darkness = Math.max(at(ink, x, y - 1), at(ink, x, y), at(ink, x, y + 1))
    const beside = Math.max(at(ink, x, y - DASHES.clearance), at(ink, x, y + DASHES.clearance))
    return darkness >= 2 * FAINT && beside < 0.4 * darkness
  }
  const isStem = (x: number) =>
    shareAbove(ink, { left: x, right: x + 1, top: y - DASHES.stem - 2, bottom: y - 1 }, INK) === 1
  // The feet of print that stands level with a dotted line look like more of its dashes.
  const meetsPrint = (x: number, direction: number) => {
    const ahead = Array.from({ length: 2 * TEXT }, (_, step) => x + direction * step)
    return isStem(x) && ahead.filter((place) => isStem(place) && !isStem(place - direction)).length >= 3
  }
  const end = (from: number, direction: number) => {
    const back = Array.from({ length: DASHES.intoPrint }, (_, step) => from - direction * step)
    const print = back.findLast(isStem)
    const isClear = (x: number) => !Array.from({ length: TEXT }, (_, step) => x - direction * (step + 1)).some(isStem)
    if (print !== undefined && widthOf(rule) > 3 * DASHES.intoPrint && isClear(print) && meetsPrint(print, direction))
      return print - direction
    let last = from
    for (let x = from; Math.abs(x - last) <= DASHES.gap && !meetsPrint(x, direction); x += direction)
      if (isDash(x)) last = x
    // Less than this is the foot of a letter.
    return Math.abs(last - from) >= DASHES.shortest ? last : from
  }
  if (heightOf(rule) > DASHES.thickest || rule.blanks) return rule
  return { ...rule, left: end(rule.left, -1), right: end(rule.right, 1) }
}

/** `uprights` are the strokes of the transposed page. A short one counts only when it joins two horizontal rules. */
export function verticalRules(ink: Gray, uprights: Stroke[], horizontals: Rule[]): Rule[] {
  const met = (rule: Rule, y: number) =>
    horizontals.find(
      (other) => y > other.top - WALL.touch && y < other.bottom + WALL.touch && sharedWidth(other, rule) > -WALL.touch,
    )
  return rejoined(blobsOf(uprights).map(ruleOf), JOIN.wallGap)
    .map((rule) => ({ ...flipped(rule), pieces: rule.pieces, isDotted: isDotted(ink, flipped(rule)) }))
    .filter((rule) => {
      if (heightOf(rule) >= SURELY_A_RULE) return true
      if (widthOf(rule) > THICKNESS.wall || heightOf(rule) < WALL.shortest) return false
      const [lid, floor] = [met(rule, rule.top), met(rule, rule.bottom)]
      if (heightOf(rule) >= TALLER_THAN_TEXT) return true
      return lid !== undefined && floor !== undefined && isPrintedWall(ink, rule, [lid, floor])
    })
}

/** Whether a wall pales and darkens again all along, as a dotted one does when a scan has blurred it. */
function isDotted(ink: Gray, wall: Box): boolean {
  const x = middleX(wall)
  const tones = Array.from(
    { length: heightOf(wall) },
    (_, y) => at(ink, x - 1, wall.top + y) + at(ink, x, wall.top + y) + at(ink, x + 1, wall.top + y),
  )
  const usual = quantile(tones, 0.75)
  const level = usual - Math.max(DOTS.dip * usual, DOTS.leastDip)
  const dips = tones.filter((tone, y) => tone < level && (tones[y - 1] ?? 0) >= level).length
  return dips * DOTS.pitch >= heightOf(wall)
}

/** A handwritten 1 may reach from one line to the next as well, but it leans or swells, or is drawn with a broader pen. */
function isPrintedWall(ink: Gray, wall: Rule, ends: Rule[]): boolean {
  const across = (sample: (offset: number) => number) => {
    let [weight, moment] = [0, 0]
    for (let offset = -CLEARANCE; offset <= CLEARANCE; offset++) {
      weight += sample(offset)
      moment += offset * sample(offset)
    }
    return { weight, middle: moment / (weight || 1) }
  }
  const along = (from: number, to: number) =>
    Array.from({ length: 15 }, (_, step) => from + ((step + 0.5) * (to - from)) / 15)
  const rows = along(wall.top + WALL.touch, wall.bottom - WALL.touch).map((y) =>
    across((offset) => at(ink, middleX(wall) + offset, y)),
  )
  const weightOf = (rule: Rule) =>
    quantile(
      along(rule.left, rule.right).map((x) => across((offset) => at(ink, x, middleY(rule) + offset)).weight),
      0.4,
    )
  const weight = quantile(
    rows.map((row) => row.weight),
    0.25,
  )
  const middle = quantile(
    rows.filter((row) => row.weight < 1.25 * weight).map((row) => row.middle),
    0.5,
  )
  const straight = rows.filter((row) => near(row.middle, middle, 0.5) && near(row.weight, weight, 0.25 * weight))
  // A pale wall may be hidden by the writing for much of its height.
  const lightest = Math.min(...ends.map(weightOf))
  return (
    weight <= 1.1 * lightest ||
    (straight.length >= WALL.straight * rows.length &&
      (weight <= WALL.heaviest * Math.max(...ends.map(weightOf)) || straight.length >= 14))
  )
}

/** Dotted and dashed lines, and rows of short blanks, among what is left once the solid lines are gone. */
export function brokenRules(marks: Box[]): Rule[] {
  const bits = marks.filter((mark) => heightOf(mark) <= BITS.thickest && widthOf(mark) >= heightOf(mark) - 1)
  const rows = chains(
    bits.toSorted((a, b) => middleY(a) - middleY(b)),
    (bit, last) => middleY(bit) - middleY(last) <= 1,
  )
  const isBlank = (bit: Box) => widthOf(bit) >= BLANKS.shortest
  const follows = (bit: Box, last: Box) =>
    bit.left - last.right <= (isBlank(bit) && isBlank(last) ? BLANKS.gap : BITS.gap) &&
    near(middleY(bit), middleY(last), BITS.level)
  return rows
    .flatMap((row) =>
      chains(
        row.sort((a, b) => a.left - b.left),
        follows,
      ),
    )
    .flatMap((pieces): Rule[] => {
      const { left, right } = around(pieces)
      const y = pieces.reduce((sum, piece) => sum + middleY(piece), 0) / pieces.length
      const areBlanks = pieces.every(isBlank)
      if (areBlanks ? pieces.length < 2 : pieces.length < BITS.least || right - left < BITS.shortest) return []
      return [{ left, right, top: y - 1.5, bottom: y + 1.5, blanks: areBlanks ? placesIn(pieces) : undefined }]
    })
}

/** A wider gap is the place of a separator, as in 123-45-6789. */
function placesIn(blanks: Box[]): number {
  const gaps = blanks.slice(1).map((blank, index) => blank.left - (blanks[index]?.right ?? 0))
  return blanks.length + gaps.filter((gap) => gap > BLANKS.separator * Math.min(...gaps)).length
}

/** Where a rule lies at each step along it. For a vertical one, give it flipped. */
function courseOf({
  left,
  top,
  right,
  bottom,
  pieces = [],
}: Rule): { place: number; middle: number; from: number; to: number }[] {
  const first = Math.floor(left) - 1
  const length = Math.ceil(right) + 1 - first
  const [sums, counts] = [new Float32Array(length), new Float32Array(length)]
  for (const { line, start, end } of pieces.flatMap(({ runs }) => runs)) {
    for (let index = start - first; index < end - first; index++) {
      sums[index] = (sums[index] ?? 0) + line + 0.5
      counts[index] = (counts[index] ?? 0) + 1
    }
  }
  const thickness = bottom - top
  let middle = (top + bottom) / 2
  return Array.from({ length }, (_, index) => {
    const count = counts[index] ?? 0
    // Where writing lies along the line, the line keeps the course that it had.
    if (count > 0 && count <= thickness + 1.5) middle = (sums[index] ?? 0) / count
    return {
      place: first + index,
      middle,
      from: Math.round(middle - thickness / 2 - 1),
      to: Math.round(middle + thickness / 2 + 1),
    }
  })
}

/** Takes the rules out of `ink`, but not where a letter crosses one. */
export function eraseRules(ink: Gray, horizontals: Rule[], verticals: Rule[]): void {
  for (const rule of verticals) {
    for (const { place: y, from, to } of courseOf({ ...flipped(rule), pieces: rule.pieces })) {
      const isCrossed = at(ink, from - 1, y) >= INK && at(ink, to, y) >= INK
      if (!isCrossed) erase(ink, { left: from, right: to, top: y, bottom: y + 1 })
    }
  }
  for (const rule of horizontals) {
    for (const { place: x, from, to } of courseOf(rule)) {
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
