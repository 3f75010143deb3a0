import { flatSize, projectionOf, type Size } from '../common/flat-page.ts'
import type { Lie } from '../../contract/forms.ts'
import { enlarged, inverse, ontoCorners, project, type Corners, type Projection } from '../common/projection.ts'
import { heightOf, LONGEST_SIDE, middleX, middleY, quantile, TEXT, widthOf, type Box } from '../geometry.ts'
import type { Gray } from '../image/gray.ts'
import { evenlyLit, paperLevelOf } from '../image/light.ts'
import { reduced, warped } from '../image/warp.ts'
import type { Ocr } from '../ocr/ocr.ts'
import type { Annotation, SourcePage, Widget } from '../open/document.ts'
import type { Character } from '../text.ts'
import { Frame } from './frame.ts'
import { lettersOf, rowsOfLetters, textHeightOf, wordsOf } from './letters.ts'
import { sheetIn, type Sheet } from './sheet.ts'
import { edgesOn, skewOf } from './slant.ts'
import { directionOf, isUpsideDown, liesSideways } from './turn.ts'

/** Ordinary print is between these heights. A page whose print is not is rescaled. */
const [SMALL_PRINT, LARGE_PRINT] = [0.62 * TEXT, 1.5 * TEXT]
/** Paper that is darker than this, out of 255, has its light evened. */
const DIM_PAPER = 215
/** No page is enlarged beyond this many pixels. */
const MOST_PIXELS = 12e6
/** With fewer letters than this in words, the text may be too large to be seen, so a reduced picture is tried too. */
const [FEW_LETTERS, REDUCTION] = [150, 4]

/** An upright, flat and evenly lit page, whose print is about `TEXT` tall. Boxes are in the pixels of `image`. */
export interface FlatPage {
  image: Gray
  lie: Lie
  frame: Frame
  characters: Character[]
  widgets: Widget[]
  annotations: Annotation[]
}

/** Where the page is in the source's picture: on a photo's sheet, or else all of it turned by `angle`. */
interface Pose {
  angle: number
  sheet?: Sheet
}

export async function flatten(source: SourcePage, ocr: Ocr): Promise<FlatPage> {
  return flattenAs(source, await lieOf(source, ocr))
}

/** Flattens a page as it was flattened before, so that the boxes of its result fit. */
export function flattenAs(source: SourcePage, lie: Lie): FlatPage {
  const toFlat = inverse(projectionOn(source.image, lie))
  const moved = <Item extends Box>(items: Item[]) => items.map((item) => Object.assign({}, item, carried(item, toFlat)))
  return {
    image: flatImage(source, lie),
    lie,
    frame: new Frame(lie),
    characters: moved(source.characters),
    widgets: moved(source.widgets),
    annotations: moved(source.annotations),
  }
}

/** The page is resampled once, from a picture with as much detail as the flat page can hold. */
function flatImage(source: SourcePage, lie: Lie): Gray {
  const size = flatSize(lie)
  const scaleOn = (picture: Gray) => scaleAt(projectionOn(picture, lie), size.width / 2, size.height / 2)
  const wanted = 1 / scaleOn(source.image)
  const isAsOpened = !lie.photo && lie.width === source.image.width && lie.height === source.image.height
  const picture = isAsOpened ? source.image : source.atScale(wanted)
  const lit =
    lie.photo || (!source.isDrawn && paperLevelOf(picture) < DIM_PAPER) ? evenlyLit(picture, scaleOn(picture)) : picture
  if (isAsOpened && lie.angle === 0) return lit
  return warped(lit, projectionOn(lit, lie), size, lie.photo && 255)
}

async function lieOf({ image, isDrawn, characters }: SourcePage, ocr: Ocr): Promise<Lie> {
  const known = isDrawn ? directionOf(characters) : undefined
  if (known !== undefined) {
    const heights = characters.map(known % 180 === 0 ? heightOf : widthOf)
    // Where a heading is much of a page's text, the rest must not be shrunk to suit it.
    return rescaled(
      { angle: known },
      image,
      Math.min(quantile(heights, 0.8), 1.6 * quantile(heights, 0.2) + 0.2 * TEXT),
    )
  }
  const letters = lettersOfAnySize(image)
  const sheet = isDrawn ? undefined : sheetIn(image, letters)
  let pose: Pose = { angle: isDrawn || sheet ? 0 : skewOf(edgesOn(image)), sheet }
  const flatLetters = () => {
    const lie = scaled(pose, image, 1)
    const [toFlat, { width, height }] = [inverse(projectionOf(lie)), flatSize(lie)]
    return letters
      .map((letter) => carried(letter, toFlat))
      .filter(({ left, top, right, bottom }) => left >= 0 && top >= 0 && right <= width && bottom <= height)
  }
  let level = flatLetters()
  if (liesSideways(level)) {
    pose = quarterTurned(pose)
    level = flatLetters()
  }
  const toPicture = projectionOf(scaled(pose, image, 1))
  if (await isUpsideDown(rowsOfLetters(level), (box) => cropped(image, toPicture, box), ocr)) {
    pose = quarterTurned(quarterTurned(pose))
  }
  return rescaled(pose, image, textHeightOf(level))
}

function lettersOfAnySize(image: Gray): Box[] {
  const countOf = (letters: Box[]) => wordsOf(letters).reduce((sum, row) => sum + row.letters.length, 0)
  const letters = lettersOf(image)
  if (letters.length > 10 * FEW_LETTERS || countOf(letters) >= FEW_LETTERS) return letters
  const large = lettersOf(reduced(image, REDUCTION))
  const grow: Projection = [REDUCTION, 0, 0, 0, REDUCTION, 0, 0, 0, 1]
  return countOf(large) > countOf(letters) ? large.map((letter) => carried(letter, grow)) : letters
}

function quarterTurned({ angle, sheet }: Pose): Pose {
  if (!sheet) return { angle: angle + 90 }
  const [first, second, third, fourth] = sheet.corners
  return { angle, sheet: { corners: [second, third, fourth, first], width: sheet.height, height: sheet.width } }
}

function rescaled(pose: Pose, image: Size, textHeight = TEXT): Lie {
  const { width, height } = pose.sheet ?? image
  const largest = Math.min(LONGEST_SIDE / Math.max(width, height), Math.sqrt(MOST_PIXELS / (width * height)))
  const isOrdinary = textHeight >= SMALL_PRINT && textHeight <= LARGE_PRINT
  const wanted = isOrdinary ? 1 : TEXT / Math.max(1, textHeight)
  return scaled(pose, image, Math.min(wanted, pose.sheet ? largest : Math.max(1, largest)))
}

function scaled({ angle, sheet }: Pose, { width, height }: Size, scale: number): Lie {
  const whole = (length: number) => Math.max(2, Math.round(length * scale))
  const rounded = (value: number, digits: number) => Number(value.toFixed(digits))
  if (!sheet) return { width: whole(width), height: whole(height), angle: rounded(angle, 2) }
  const [[x0, y0], [x1, y1], [x2, y2], [x3, y3]] = sheet.corners
  const degrees = (Math.atan2(y1 - y0 + y2 - y3, x1 - x0 + x2 - x3) * 180) / Math.PI
  const corners = sheet.corners.map(([x, y]) => [rounded(x / width, 5), rounded(y / height, 5)]) as Corners
  return {
    width,
    height,
    angle: rounded(degrees < -45 ? degrees + 360 : degrees, 2),
    photo: { corners, width: whole(sheet.width), height: whole(sheet.height) },
  }
}

/** From the flat page to a picture of the page as it lies, whatever that picture's size. */
const projectionOn = ({ width, height }: Size, lie: Lie) =>
  enlarged(projectionOf(lie), width / lie.width, height / lie.height)

/** How many times longer things become around a point. */
function scaleAt(projection: Projection, x: number, y: number): number {
  const box = carried({ left: x, top: y, right: x + 1, bottom: y + 1 }, projection)
  return Math.sqrt(widthOf(box) * heightOf(box))
}

/** A box's middle moves and its sides are scaled, but a slight turn does not make it larger. */
function carried(box: Box, projection: Projection): Box {
  const [x, y] = project(projection, middleX(box), middleY(box))
  const [rightX, rightY] = project(projection, middleX(box) + 1, middleY(box))
  const [belowX, belowY] = project(projection, middleX(box), middleY(box) + 1)
  const along = (widthOf(box) * Math.sqrt((rightX - x) ** 2 + (rightY - y) ** 2)) / 2
  const across = (heightOf(box) * Math.sqrt((belowX - x) ** 2 + (belowY - y) ** 2)) / 2
  const [width, height] = Math.abs(rightX - x) >= Math.abs(rightY - y) ? [along, across] : [across, along]
  return { left: x - width, top: y - height, right: x + width, bottom: y + height }
}

/** One box of the flat page. */
function cropped(image: Gray, toPicture: Projection, box: Box): Gray {
  const { left, top, right, bottom } = box
  const size = { width: Math.ceil(widthOf(box)), height: Math.ceil(heightOf(box)) }
  const on = (x: number, y: number) => project(toPicture, x, y)
  const corners: Corners = [on(left, top), on(right, top), on(right, bottom), on(left, bottom)]
  return warped(image, ontoCorners(size.width, size.height, corners), size)
}
