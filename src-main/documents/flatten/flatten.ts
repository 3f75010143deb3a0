import type { FormPage } from '../../contract/forms.ts'
import { straightened, type Gray } from '../image/gray.ts'
import { skewOf } from '../image/skew.ts'
import type { Ocr } from '../ocr/ocr.ts'
import type { SourcePage, Widget } from '../open/document.ts'
import type { Character } from '../text.ts'
import { Frame } from './frame.ts'
import { lettersOf, rowsOfLetters } from './letters.ts'
import { directionOf, isUpsideDown, liesSideways } from './turn.ts'

/** An upright, flat and evenly lit page. Boxes are in the pixels of `image`. */
export interface FlatPage {
  image: Gray
  /** How the page lay in its file. */
  lie: Omit<FormPage, 'landmarks'>
  frame: Frame
  characters: Character[]
  widgets: Widget[]
}

export async function flatten(source: SourcePage, ocr: Ocr): Promise<FlatPage> {
  const { angle, image } = await upright(source, ocr)
  const lie = { width: source.image.width, height: source.image.height, angle: Math.round(angle * 100) / 100 }
  const frame = new Frame(lie)
  return {
    image,
    lie,
    frame,
    characters: source.characters.map((character) => Object.assign(character, frame.toUpright(character))),
    widgets: source.widgets.map((widget) => ({ ...widget, ...frame.toUpright(widget) })),
  }
}

async function upright({ image, isDrawn, characters }: SourcePage, ocr: Ocr): Promise<{ angle: number; image: Gray }> {
  const turnedBy = (angle: number) => ({ angle, image: straightened(image, angle) })
  const known = isDrawn ? directionOf(characters) : undefined
  if (known !== undefined) return turnedBy(known)
  let page = turnedBy(isDrawn ? 0 : skewOf(image))
  let letters = lettersOf(page.image)
  if (liesSideways(letters)) {
    page = turnedBy(page.angle + 90)
    letters = lettersOf(page.image)
  }
  return (await isUpsideDown(page.image, rowsOfLetters(letters), ocr)) ? turnedBy(page.angle + 180) : page
}
