// Decides whether a picture is a photo, and where the page is in it.
import type { Size } from '../common/flat-page.ts'
import { ontoCorners, type Corners, type Point } from '../common/projection.ts'
import { best, DPI, heightOf, middleX, middleY, TEXT, usualScale, type Box } from '../geometry.ts'
import { at, type Gray } from '../image/gray.ts'
import { paperLevelOf } from '../image/light.ts'
import { lettersOf, wordsOf } from './letters.ts'
import { crossing, depthIn, insideOf, sidesOf, type Side, type Sides } from './sides.ts'
import { edgesOn, fanOf, skewOf, type Fan } from './slant.ts'

/** A sheet is cut this far inside its sides, which leaves no rim of the table. */
const TRIM = 0.25 * TEXT
const MOST_CURL = 4 * TEXT
/** Only a scanner, or a program that imitates one, makes paper as white as this out of 255. */
const SCANNED_PAPER = 238
/** In half diagonals of the picture. A corner beyond this comes of a mistake. */
const FURTHEST_CORNER = 3
const DEGREES = 180 / Math.PI
/** Sides are square, as everything on a scan is, if they are within this many degrees of it. */
const SQUARE = 0.6
/** A square sheet that fills more of the picture than this is a scan with a dark border. */
const FILLS = 0.8
/** So many stray marks may pass for letters, as the grain of wood does. */
const STRAY_LETTERS = 5
/** A camera's focal length in diagonals of its picture: that of a phone, and the range that is believed. */
const [USUAL_LENS, WIDEST_LENS, LONGEST_LENS] = [0.75, 0.5, 2]
/** US Letter and A4, in inches. A sheet whose shape is within `PAPER_TOLERANCE` of one is taken to be it. */
const PAPERS = [
  [8.5, 11],
  [8.27, 11.69],
] as const
const PAPER_TOLERANCE = 0.05

/** Its corners in the picture, and its size when flat. It may still be sideways or upside down. */
export interface Sheet extends Size {
  corners: Corners
}

/** Nothing for a scan. */
export function sheetIn(image: Gray, letters: Box[]): Sheet | undefined {
  if (paperLevelOf(image) >= SCANNED_PAPER) return undefined
  const text = wordsOf(letters).flatMap((row) => row.letters)
  const seen = sidesOf(image, text.map(middleOf))
  const isSurelyPhoto = seen.every(Boolean) && !areSquare(seen)
  const sides = isSurelyPhoto ? seen : withNoTextBeyond(seen, text, image)
  const isWhole = isSurelyPhoto || (sides.every(Boolean) && isOnTable(sides, image))

  const edges = edgesOn(image, (x, y) => sides.every((side) => !side || depthIn(side, [x, y]) > TEXT))
  const middle: Point = [image.width / 2, image.height / 2]
  const [top, right, bottom, left] = sides
  const skew = isWhole ? 0 : skewOf(edges)
  // The print has the last word: it shows the perspective where a side is missing, and may lie askew on its sheet.
  const rowsBySides = fanBetween(top, bottom, middle, 0) ?? { angle: skew, spread: 0 }
  const rows = fanOf(edges.level, rowsBySides, edges.radius) ?? rowsBySides
  const columnsBySides = fanBetween(right, left, middle, 90) ?? { angle: rows.angle, spread: 0 }
  const columns = fanOf(edges.upright, columnsBySides, edges.radius) ?? columnsBySides
  const isPlain = ({ angle, spread }: Fan) =>
    Math.abs(angle - skew) + Math.abs(spread) * edges.radius * DEGREES < SQUARE
  if (!isWhole && isPlain(rows) && isPlain(columns)) return undefined

  const shown = insideOf(
    sides.map((side) => side && trimmed(side, text)),
    image,
  )
  const [first, third] = outermost(rows, 0, shown, middle)
  const [second, fourth] = outermost(columns, 90, shown, middle)
  const corners: Corners = [
    crossing(fourth, first),
    crossing(first, second),
    crossing(second, third),
    crossing(third, fourth),
  ]
  if (!corners.every(([x, y]) => Math.hypot(x - middle[0], y - middle[1]) < FURTHEST_CORNER * edges.radius))
    return undefined
  const size = sizeOf(corners, image)
  return { corners, ...(isWhole ? asPaper(size) : size) }
}

const middleOf = (box: Box): Point => [middleX(box), middleY(box)]

/** The picture may be a scan with a panel or a dark band, so nothing is cut off, be it dark on light or light on dark. */
function withNoTextBeyond(sides: Sides, dark: Box[], image: Gray): Sides {
  if (!sides.some(Boolean)) return sides
  const light = wordsOf(lettersOf({ ...image, pixels: image.pixels.map((level) => 255 - level) }))
  const text = [...dark, ...light.flatMap((row) => row.letters)].map(middleOf)
  const isClear = (side: Side) => text.filter((letter) => depthIn(side, letter) < 0).length <= STRAY_LETTERS
  return sides.map((side) => (side && isClear(side) ? side : undefined))
}

/** A little way in, unless text comes that close, as it does where a receipt curls. */
function trimmed(side: Side, text: Box[]): Side {
  const depths = text.map((letter) => depthIn(side, middleOf(letter)) - heightOf(letter))
  const cut = depths.reduce((least, depth) => (depth > -MOST_CURL ? Math.min(least, depth) : least), TRIM)
  return { ...side, offset: side.offset + cut }
}

const degreesOf = ({ x, y }: Side) => Math.atan2(y, x) * DEGREES

function areSquare(sides: Sides): boolean {
  const [first = 0, ...others] = sides.flatMap((side) => (side ? degreesOf(side) : []))
  return others.every((other) => Math.abs(((other - first + 405) % 90) - 45) < SQUARE)
}

function isOnTable(sides: Sides, image: Gray): boolean {
  const corners = insideOf(sides, image)
  const area = corners.reduce((sum, [x, y], index) => {
    const [nextX, nextY] = corners[(index + 1) % corners.length] ?? [x, y]
    return sum + (x * nextY - nextX * y) / 2
  }, 0)
  // Beyond a thick printed frame there is white paper again.
  const rim = [TEXT, image.width - TEXT].flatMap((x) => [TEXT, image.height - TEXT].map((y) => at(image, x, y)))
  return area < FILLS * image.width * image.height && rim.some((level) => level < SCANNED_PAPER)
}

/** A whole sheet is given the size at which a scan of it would be opened. */
function asPaper({ width, height }: Size): Size {
  const shape = Math.max(width, height) / Math.min(width, height)
  const mismatch = ([short, long]: readonly [number, number]) => Math.abs(Math.log((shape * short) / long))
  const paper = best(PAPERS, mismatch)
  if (!paper || mismatch(paper) > PAPER_TOLERANCE) {
    const scale = usualScale({ width, height })
    return { width: width * scale, height: height * scale }
  }
  const [short, long] = [paper[0] * DPI, paper[1] * DPI]
  return width < height ? { width: short, height: long } : { width: long, height: short }
}

/** The fan of two opposite sides, or of lines parallel to the only one. `quarter` is 0 for rows and 90 for columns. */
function fanBetween(a: Side | undefined, b: Side | undefined, middle: Point, quarter: number): Fan | undefined {
  const angleOf = (side: Side) => ((degreesOf(side) - quarter + 360) % 180) - 90
  const only = a ?? b
  if (!a || !b) return only && { angle: angleOf(only), spread: 0 }
  // The line through the middle that meets them both where they meet.
  const [depthA, depthB] = [depthIn(a, middle), depthIn(b, middle)]
  const through = { x: depthB * a.x - depthA * b.x, y: depthB * a.y - depthA * b.y, offset: 0 }
  const angle = angleOf(through)
  const turn = (angle + quarter) / DEGREES
  const [side, depth] = Math.abs(depthA) > Math.abs(depthB) ? [a, depthA] : [b, depthB]
  return { angle, spread: (side.x * Math.cos(turn) + side.y * Math.sin(turn)) / depth }
}

/** The two lines of a fan between which all the points lie. */
function outermost({ angle, spread }: Fan, quarter: number, points: Point[], [x, y]: Point): [Side, Side] {
  const [sin, cos] = [Math.sin((angle + quarter) / DEGREES), Math.cos((angle + quarter) / DEGREES)]
  const places = points.map(([atX, atY]) => {
    const [across, down] = [atX - x, atY - y]
    return (down * cos - across * sin) / (1 + spread * (across * cos + down * sin))
  })
  const lineAt = (place: number): Side => {
    const normal = { x: -sin - place * spread * cos, y: cos - place * spread * sin }
    return { ...normal, offset: place + normal.x * x + normal.y * y }
  }
  return [lineAt(Math.min(...places)), lineAt(Math.max(...places))]
}

/** The true shape of the rectangle that a camera sees with these corners, at about the size that it has there. */
function sizeOf(corners: Corners, { width, height }: Size): Size {
  const centred = corners.map(([x, y]) => [x - width / 2, y - height / 2]) as Corners
  const [a, b, , d, e, , g, h] = ontoCorners(1, 1, centred)
  // The focal length at which its sides meet at right angles. It cannot be told when two of them look parallel.
  const diagonal = Math.hypot(width, height)
  const told = Math.sqrt(-(a * b + d * e) / (g * h)) / diagonal
  const lens = diagonal * (told > WIDEST_LENS && told < LONGEST_LENS ? told : USUAL_LENS)
  const depth = 1 + (g + h) / 2
  return { width: Math.hypot(a, d, lens * g) / depth, height: Math.hypot(b, e, lens * h) / depth }
}
