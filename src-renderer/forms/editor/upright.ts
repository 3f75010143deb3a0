import type { FieldBox, FormPage } from '../../../src-main/contract/forms.ts'

/** In pixels of the page as it is shown: straightened, and the right way up. */
export type Rect = FieldBox
type Lie = Pick<FormPage, 'width' | 'height' | 'angle'>
interface Size {
  width: number
  height: number
}

const SMALLEST = 8

export function uprightSize({ width, height, angle }: Lie): Size {
  return Math.abs(Math.round(angle / 90)) % 2 === 1 ? { width: height, height: width } : { width, height }
}

/** A box keeps its size, and its middle turns about the page's. */
function turned(rect: Rect, angle: number, from: Size): Rect {
  const to = uprightSize({ ...from, angle })
  const { width, height } = uprightSize({ ...rect, angle })
  const [sin, cos] = [Math.sin((angle * Math.PI) / 180), Math.cos((angle * Math.PI) / 180)]
  const [dx, dy] = [rect.x + (rect.width - from.width) / 2, rect.y + (rect.height - from.height) / 2]
  return {
    x: dx * cos - dy * sin + (to.width - width) / 2,
    y: dx * sin + dy * cos + (to.height - height) / 2,
    width,
    height,
  }
}

export function rectOf({ x, y, width, height }: FieldBox, page: Lie): Rect {
  const lying = { x: x * page.width, y: y * page.height, width: width * page.width, height: height * page.height }
  return turned(lying, -page.angle, page)
}

export function boxOf(rect: Rect, page: Lie): FieldBox {
  const { x, y, width, height } = turned(rect, page.angle, uprightSize(page))
  const share = (length: number, whole: number) => Math.round((length / whole) * 1e5) / 1e5
  return {
    x: share(x, page.width),
    y: share(y, page.height),
    width: share(width, page.width),
    height: share(height, page.height),
  }
}

const clamp = (value: number, low: number, high: number) => Math.max(low, Math.min(high, value))

export function moved(rect: Rect, dx: number, dy: number, page: Size): Rect {
  return {
    ...rect,
    x: clamp(rect.x + dx, 0, page.width - rect.width),
    y: clamp(rect.y + dy, 0, page.height - rect.height),
  }
}

/** `edges` names those that follow the pointer, by compass point: "se" is the bottom right corner. */
export function resized({ x, y, width, height }: Rect, edges: string, dx: number, dy: number, page: Size): Rect {
  const left = edges.includes('w') ? clamp(x + dx, 0, x + width - SMALLEST) : x
  const top = edges.includes('n') ? clamp(y + dy, 0, y + height - SMALLEST) : y
  const right = edges.includes('e') ? clamp(x + width + dx, x + SMALLEST, page.width) : x + width
  const bottom = edges.includes('s') ? clamp(y + height + dy, y + SMALLEST, page.height) : y + height
  return { x: left, y: top, width: right - left, height: bottom - top }
}

export function spanned(x: number, y: number, dx: number, dy: number, page: Size): Rect {
  const [toX, toY] = [clamp(x + dx, 0, page.width), clamp(y + dy, 0, page.height)]
  return { x: Math.min(x, toX), y: Math.min(y, toY), width: Math.abs(toX - x), height: Math.abs(toY - y) }
}

export const isLargeEnough = ({ width, height }: Rect) => width >= SMALLEST && height >= SMALLEST
