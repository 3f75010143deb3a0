import { around, grown, heightOf, sharedArea, TEXT, widthOf, type Box } from '../geometry.ts'
import type { Blob } from '../image/blobs.ts'
import { at, blank, cropped, type Gray } from '../image/gray.ts'
import type { Phrase } from './phrases.ts'
import type { Shapes } from './shapes.ts'

/** In the line's own text height. */
const MARGIN = { across: 0.4, down: 0.2 }
/** A dash or a dot alone would be enlarged into a bar or a blot. */
const LEAST_HEIGHT = 0.7 * TEXT
/** How far a mark's soft edge reaches, in pixels. */
const FRINGE = 2
/** Pale writing is darkened, but not so much that the paper's grain becomes writing. */
const MOST_GAIN = 2.5

export interface LinePicture {
  image: Gray
  /** Where its left edge is on the page. */
  left: number
}

function frameOf(box: Box, size: number, margin: number): Box {
  const short = Math.max(0, LEAST_HEIGHT - heightOf(box)) / 2
  const unit = Math.max(size, LEAST_HEIGHT)
  const { left, top, right, bottom } = grown(box, MARGIN.across * unit, short + margin * unit)
  return { left: Math.floor(left), top: Math.floor(top), right: Math.ceil(right), bottom: Math.ceil(bottom) }
}

/** Copies a mark from the page into a picture whose corner is at `left`, `top`. With no `ink`, it rubs the mark out. */
function paint(picture: Gray, left: number, top: number, mark: Blob, fringe: number, ink?: Gray): void {
  for (const { line, start, end } of mark.runs) {
    const [from, to] = [Math.max(left, start - fringe), Math.min(left + picture.width, end + fringe)]
    for (let y = Math.max(top, line - fringe); y <= Math.min(top + picture.height - 1, line + fringe); y++) {
      for (let x = from; x < to; x++) picture.pixels[(y - top) * picture.width + x - left] = ink ? at(ink, x, y) : 0
    }
  }
}

function darkOnWhite(ink: Gray): Gray {
  const gain = Math.min(MOST_GAIN, 255 / ink.pixels.reduce((most, value) => Math.max(most, value), 1))
  return { ...ink, pixels: ink.pixels.map((value) => 255 - Math.min(255, value * gain)) }
}

/** A phrase without the ruled lines and its neighbours' letters. Its strokes that are too faint to be marks stay. */
export function cleanPicture({ writing, marks }: Shapes, phrase: Phrase<Blob>, margin = MARGIN.down): LinePicture {
  const frame = frameOf(phrase, phrase.size, margin)
  const picture = cropped(writing, frame)
  const own = new Set(phrase.marks)
  const others = marks.filter((mark) => sharedArea(mark, frame) > 0 && !own.has(mark))
  for (const mark of others) paint(picture, frame.left, frame.top, mark, FRINGE)
  for (const mark of own) paint(picture, frame.left, frame.top, mark, others.length > 0 ? 1 : FRINGE, writing)
  return { image: darkOnWhite(picture), left: frame.left }
}

/** A phrase as it is on the page, for where taking a ruled line out took some of its letters too. */
export function plainPicture({ ink }: Shapes, phrase: Phrase<Blob>, margin = MARGIN.down): LinePicture {
  const frame = frameOf(phrase, phrase.size, margin)
  const picture = cropped(ink, frame)
  // A wall or a neighbour's letter in the margin would be read as part of it.
  for (let y = 0; y < picture.height; y++) {
    picture.pixels.fill(0, y * picture.width, y * picture.width + Math.max(0, phrase.left - FRINGE - frame.left))
    picture.pixels.fill(0, y * picture.width + phrase.right + FRINGE - frame.left, (y + 1) * picture.width)
  }
  return { image: darkOnWhite(picture), left: frame.left }
}

/** Characters that stand far apart, as in a comb, pushed together until `gap` of their height is between them. */
export function closedUpPicture({ writing }: Shapes, groups: Blob[][], gap: number): LinePicture {
  const size = Math.max(...groups.map((group) => heightOf(around(group))))
  const whole = around(groups.flat())
  const starts: number[] = []
  let right = 0
  for (const group of groups) {
    starts.push(right)
    right += widthOf(around(group)) + Math.round(gap * size)
  }
  const frame = frameOf({ ...whole, left: 0, right: right - gap * size }, size, MARGIN.down)
  const picture = blank(widthOf(frame), heightOf(frame))
  groups.forEach((group, index) => {
    const left = around(group).left - (starts[index] ?? 0) + frame.left
    for (const mark of group) paint(picture, left, frame.top, mark, FRINGE, writing)
  })
  return { image: darkOnWhite(picture), left: whole.left + frame.left }
}
