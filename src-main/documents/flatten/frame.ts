import type { FieldBox, FormPage } from '../../contract/forms.ts'
import { heightOf, middleX, middleY, widthOf, type Box } from '../geometry.ts'
import { isSideways, turned, uprightSize, type Size } from '../image/gray.ts'

/** Moves boxes between a page as it lies and the same page upright. A box keeps its size, and its middle moves. */
export class Frame {
  private readonly upright: Size

  constructor(private readonly page: Pick<FormPage, 'width' | 'height' | 'angle'>) {
    this.upright = uprightSize(page, page.angle)
  }

  toUpright(box: Box): Box {
    return this.moved(box, turned(middleX(box), middleY(box), -this.page.angle, this.page, this.upright))
  }

  fromField({ x, y, width, height }: FieldBox): Box {
    const { page } = this
    return this.toUpright({
      left: x * page.width,
      top: y * page.height,
      right: (x + width) * page.width,
      bottom: (y + height) * page.height,
    })
  }

  toField(upright: Box): FieldBox {
    const { page } = this
    const box = this.moved(upright, turned(middleX(upright), middleY(upright), page.angle, this.upright, page))
    const share = (length: number, whole: number) => Math.round((length / whole) * 1e5) / 1e5
    return {
      x: share(box.left, page.width),
      y: share(box.top, page.height),
      width: share(widthOf(box), page.width),
      height: share(heightOf(box), page.height),
    }
  }

  private moved(box: Box, [x, y]: [number, number]): Box {
    const [width, height] = isSideways(this.page.angle) ? [heightOf(box), widthOf(box)] : [widthOf(box), heightOf(box)]
    return { left: x - width / 2, top: y - height / 2, right: x + width / 2, bottom: y + height / 2 }
  }
}
