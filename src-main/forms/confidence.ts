// The last stage. A value is only as sure as its reading, and each sign that something else is wrong caps that.
import { suitsType } from './common/data-types.ts'
import type { DataType } from '../contract/forms.ts'
import { grown, middleY, sharedArea, TEXT, widthOf, type Box } from '../documents/geometry.ts'
import { isHandwritten } from '../documents/handwriting.ts'
import { at } from '../documents/image/gray.ts'
import { INK } from '../documents/image/ink.ts'
import type { Shapes } from '../documents/layout/shapes.ts'
import type { Line } from '../documents/text.ts'
import type { Blank } from './fields/blank.ts'
import type { Value } from './fields/values.ts'

/** The most confidence that is left after each sign. */
const CAPS = { struckOut: 30, strayNear: 55, signature: 60, wrongType: 65, noLabel: 75 }
/** A blank that is less certain than this by its shape is doubtful whatever it holds. */
const CERTAINTY_BONUS = 0.08
/** How near a stray must be to a field to have a bearing on it, as a correction or a circle has. */
const NEARBY = { across: 0.5 * TEXT, down: 1.2 * TEXT }
/** A stroke through a value: in its text height, how long it is and how far from the middle. */
const STRIKE = { length: 2.5, offset: 0.3 }

export interface Found {
  blank: Blank
  read: Value
  label: string
  type: DataType
}

export function confidenceIn(shapes: Shapes, { blank, read, label, type }: Found, strays: readonly Box[]): number {
  const { value, confidence, isStated } = read
  const text = typeof value === 'string' ? value : ''
  const vicinity = blank.kind === 'tick' ? grown(blank, TEXT, 0) : grown(blank, NEARBY.across, NEARBY.down)
  // Clean type in a blank of its own is what was written, even where the label asks for something else.
  const mayBeMistaken =
    blank.kind === 'text' || blank.written.some(isHandwritten) || (/\p{L}/u.test(text) && /\d/.test(text))
  const signs: [boolean, number][] = [
    [strays.some((stray) => sharedArea(stray, vicinity) > 0), CAPS.strayNear],
    [!isStated && blank.written.some((line) => isStruckOut(shapes, line)), CAPS.struckOut],
    [!isStated && text !== '' && type === 'signature', CAPS.signature],
    [!isStated && text !== '' && mayBeMistaken && !suitsType(type, text), CAPS.wrongType],
    [!isStated && value !== '' && value !== false && label === '', CAPS.noLabel],
  ]
  const placed = Math.min(confidence, 100 * (blank.certainty + CERTAINTY_BONUS))
  return Math.round(10 * Math.min(placed, ...signs.map(([applies, cap]) => (applies ? cap : 100)))) / 10
}

/** Whether one stroke runs along the middle of a line, through the gaps between its letters. */
function isStruckOut({ ink }: Shapes, line: Line): boolean {
  const { size } = line
  const length = Math.max(STRIKE.length * size, 0.7 * widthOf(line))
  for (let start = middleY(line) - STRIKE.offset * size; start <= middleY(line) + STRIKE.offset * size; start++) {
    for (const slope of [0, -0.02, 0.02, -0.05, 0.05]) {
      let [run, longest] = [0, 0]
      for (let x = line.left; x < line.right; x++) {
        run = at(ink, x, start + slope * (x - (line.left + line.right) / 2)) >= INK ? run + 1 : 0
        longest = Math.max(longest, run)
      }
      if (longest >= length) return true
    }
  }
  return false
}
