import type { Rect, Size } from '../../../src-main/contract/flat-page.ts'

const SMALLEST = 8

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
