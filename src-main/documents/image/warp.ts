import type { Size } from '../common/flat-page.ts'
import type { Projection } from '../common/projection.ts'
import { blank, type Gray } from './gray.ts'

/** Over so few pixels perspective bends nothing, so positions are stepped in whole numbers and not divided out. */
const SPAN = 16
const ONE = 1 << 16

/**
 * A picture of this size, whose pixels come from where `projection` puts them on `image`. What falls outside is the
 * `outside` level, or else repeats the nearest edge, so that no false line appears.
 */
export function warped(image: Gray, projection: Projection, size: Size, outside?: number): Gray {
  const { width, height, pixels: from } = image
  const [a, b, c, d, e, f, g, h, i] = projection
  const result = blank(size.width, size.height)
  const to = result.pixels
  const [lastX, lastY] = [(width - 1) * ONE - 1, (height - 1) * ONE - 1]
  const fixed = (place: number) => Math.max(-2e9, Math.min(2e9, (place - 0.5) * ONE + 128)) | 0
  for (let row = 0, index = 0; row < size.height; row++) {
    const [baseX, baseY, baseDepth] = [b * (row + 0.5) + c, e * (row + 0.5) + f, h * (row + 0.5) + i]
    for (let column = 0.5; column < size.width; column += SPAN) {
      const near = g * column + baseDepth
      const far = near + g * SPAN
      let x = fixed((a * column + baseX) / near)
      let y = fixed((d * column + baseY) / near)
      const stepX = ((fixed((a * (column + SPAN) + baseX) / far) - x) / SPAN) | 0
      const stepY = ((fixed((d * (column + SPAN) + baseY) / far) - y) / SPAN) | 0
      for (const end = index + Math.min(SPAN, Math.ceil(size.width - column)); index < end; index++) {
        let atX = x
        let atY = y
        x = (x + stepX) | 0
        y = (y + stepY) | 0
        if (atX < 0 || atY < 0 || atX > lastX || atY > lastY) {
          if (outside !== undefined) {
            to[index] = outside
            continue
          }
          atX = Math.max(0, Math.min(lastX, atX))
          atY = Math.max(0, Math.min(lastY, atY))
        }
        const at = (atY >> 16) * width + (atX >> 16)
        const across = (atX >> 8) & 255
        const down = (atY >> 8) & 255
        const upper = (from[at] ?? 0) * (256 - across) + (from[at + 1] ?? 0) * across
        const lower = (from[at + width] ?? 0) * (256 - across) + (from[at + width + 1] ?? 0) * across
        to[index] = (upper * (256 - down) + lower * down + 32768) >> 16
      }
    }
  }
  return result
}

/** Each pixel is the mean of a square of `factor` by `factor`. */
export function reduced({ width, height, pixels }: Gray, factor: number): Gray {
  const result = blank(Math.floor(width / factor), Math.floor(height / factor))
  for (let row = 0, index = 0; row < result.height; row++) {
    for (let column = 0; column < result.width; column++) {
      let sum = 0
      for (let y = 0, at = (row * width + column) * factor; y < factor; y++, at += width) {
        for (let x = 0; x < factor; x++) sum += pixels[at + x] ?? 0
      }
      result.pixels[index++] = sum / (factor * factor)
    }
  }
  return result
}
