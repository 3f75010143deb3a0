import { rectOf } from '../../documents/common/flat-page.ts'
import type { Field, FormPage } from '../../contract/forms.ts'
import { areaOf, sharedArea, type Box } from '../../documents/geometry.ts'

/** A field, a cell or a piece of writing, which one reading shares with another only by where it is. */
export type Placed = Pick<Field, 'page' | 'box'>

/** Two things are at one place when more than this much of the smaller lies in the other. */
const SAME_PLACE = 0.5

export interface Places {
  /** From 0 to 1: how much of the smaller box lies in the other. */
  overlap: (a: Placed, b: Placed) => number
  sharePlace: (a: Placed, b: Placed) => boolean
}

/** Boxes are compared on the flat page, since on a tilted photo the box of one line covers much of the next. */
export function placesOn(pages: FormPage[]): Places {
  const boxes = new Map<Placed, Box>()
  function boxOf(part: Placed): Box {
    const known = boxes.get(part)
    if (known) return known
    const page = pages[part.page - 1]
    const { x, y, width, height } = page ? rectOf(part.box, page) : part.box
    const box = { left: x, top: y, right: x + width, bottom: y + height }
    boxes.set(part, box)
    return box
  }
  function overlap(a: Placed, b: Placed): number {
    if (a.page !== b.page) return 0
    const [first, second] = [boxOf(a), boxOf(b)]
    return sharedArea(first, second) / Math.min(areaOf(first), areaOf(second))
  }
  return { overlap, sharePlace: (a, b) => overlap(a, b) > SAME_PLACE }
}

/** The same for a cell or a piece of writing throughout one reading, since their boxes cannot be moved. */
export const placeKey = ({ page, box: { x, y, width, height } }: Placed) => [page, x, y, width, height].join()
