import { boxOf, rectOf } from '../common/flat-page.ts'
import type { FieldBox, Lie } from '../../contract/forms.ts'
import { heightOf, widthOf, type Box } from '../geometry.ts'

/** Moves boxes between a result's fields and the flat page. */
export class Frame {
  constructor(private readonly lie: Lie) {}

  fromField(box: FieldBox): Box {
    const { x, y, width, height } = rectOf(box, this.lie)
    return { left: x, top: y, right: x + width, bottom: y + height }
  }

  toField(box: Box): FieldBox {
    return boxOf({ x: box.left, y: box.top, width: widthOf(box), height: heightOf(box) }, this.lie)
  }
}
