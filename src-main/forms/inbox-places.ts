import type { Field, FieldBox } from '../contract/forms.ts'
import { areaOf, sharedArea, type Box } from '../documents/geometry.ts'

/** A field, a cell or a piece of writing, which one reading shares with another only by where it is. */
export type Placed = Pick<Field, 'page' | 'box'>

/** Two things are at one place when more than this much of the smaller lies in the other. */
const SAME_PLACE = 0.5

const boxOf = ({ x, y, width, height }: FieldBox): Box => ({ left: x, top: y, right: x + width, bottom: y + height })

/** From 0 to 1: how much of the smaller box lies in the other. */
export function overlap(a: Placed, b: Placed): number {
  if (a.page !== b.page) return 0
  const [first, second] = [boxOf(a.box), boxOf(b.box)]
  return sharedArea(first, second) / Math.min(areaOf(first), areaOf(second))
}

export const sharePlace = (a: Placed, b: Placed) => overlap(a, b) > SAME_PLACE

/** The same for a cell or a piece of writing throughout one reading, since their boxes cannot be moved. */
export const placeKey = ({ page, box: { x, y, width, height } }: Placed) => [page, x, y, width, height].join()
