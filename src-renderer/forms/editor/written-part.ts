import type { Rect } from '../../../src-main/contract/flat-page.ts'

/** The box's own outline lies within this of its edge. */
const RIM = 4
const LEAST_HEIGHT = 12

/** Where the ink is in a grey picture of a box, ruled lines apart. Undefined when there is next to none. */
export function writtenPart(image?: Pick<ImageData, 'width' | 'height' | 'data'>): Rect | undefined {
  if (!image) return undefined
  const { width, height, data } = image
  let sum = 0
  for (let index = 0; index < data.length; index += 4) sum += data[index] ?? 0
  const inkBelow = (0.68 * sum) / (width * height)

  let [left, top, right, bottom] = [width, height, 0, 0]
  for (let y = RIM; y < height - RIM; y++) {
    let [first, last, count] = [width, 0, 0]
    for (let x = RIM; x < width - RIM; x++) {
      if ((data[4 * (y * width + x)] ?? 255) >= inkBelow) continue
      first = Math.min(first, x)
      last = x
      count++
    }
    if (count < 2 || count > 0.6 * width) continue
    ;[left, top, right, bottom] = [Math.min(left, first), Math.min(top, y), Math.max(right, last + 1), y + 1]
  }
  return bottom - top >= LEAST_HEIGHT ? { x: left, y: top, width: right - left, height: bottom - top } : undefined
}
