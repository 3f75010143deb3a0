import type { Box } from '../geometry.ts'

/** One byte a pixel, row by row. */
export interface Gray {
  width: number
  height: number
  pixels: Uint8Array
}

export function blank(width: number, height: number): Gray {
  return { width, height, pixels: new Uint8Array(width * height) }
}

/** 0 outside the image. */
export function at({ width, height, pixels }: Gray, x: number, y: number): number {
  return x < 0 || y < 0 || x >= width || y >= height ? 0 : (pixels[(y | 0) * width + (x | 0)] ?? 0)
}

export function clipped({ width, height }: Gray, box: Box): Box {
  return {
    left: Math.max(0, Math.round(box.left)),
    top: Math.max(0, Math.round(box.top)),
    right: Math.min(width, Math.round(box.right)),
    bottom: Math.min(height, Math.round(box.bottom)),
  }
}

/** The share of a box's pixels that reach `level`. */
export function shareAbove(image: Gray, box: Box, level: number): number {
  const { left, top, right, bottom } = clipped(image, box)
  if (right <= left || bottom <= top) return 0
  let count = 0
  for (let y = top; y < bottom; y++) {
    for (let x = left; x < right; x++) if ((image.pixels[y * image.width + x] ?? 0) >= level) count++
  }
  return count / ((right - left) * (bottom - top))
}

export function erase(image: Gray, box: Box): void {
  const { left, top, right, bottom } = clipped(image, box)
  for (let y = top; y < bottom && right > left; y++)
    image.pixels.fill(0, y * image.width + left, y * image.width + right)
}

export function transposed({ width, height, pixels }: Gray): Gray {
  const result = blank(height, width)
  // In strips, so that the rows being read stay in the cache.
  for (let strip = 0; strip < height; strip += 32) {
    const end = Math.min(height, strip + 32)
    for (let x = 0; x < width; x++) {
      for (let y = strip; y < end; y++) result.pixels[x * height + y] = pixels[y * width + x] ?? 0
    }
  }
  return result
}

export interface Size {
  width: number
  height: number
}

export const isSideways = (angle: number) => Math.abs(Math.round(angle / 90)) % 2 === 1

export function uprightSize({ width, height }: Size, angle: number): Size {
  return isSideways(angle) ? { width: height, height: width } : { width, height }
}

/** Turns a point clockwise about the middle of one frame, and gives it in another. */
export function turned(x: number, y: number, angle: number, from: Size, to: Size): [number, number] {
  const [sin, cos] = [Math.sin((angle * Math.PI) / 180), Math.cos((angle * Math.PI) / 180)]
  const [dx, dy] = [x - from.width / 2, y - from.height / 2]
  return [dx * cos - dy * sin + to.width / 2, dx * sin + dy * cos + to.height / 2]
}

/** Undoes a clockwise turn. The corners repeat the nearest edge, so that no false line appears. */
export function straightened(image: Gray, angle: number): Gray {
  if (angle === 0) return image
  const { width, height, pixels } = image
  const size = uprightSize(image, angle)
  const result = blank(size.width, size.height)
  const [sin, cos] = [Math.sin((angle * Math.PI) / 180), Math.cos((angle * Math.PI) / 180)]
  for (let y = 0; y < size.height; y++) {
    const [startX, startY] = turned(0.5, y + 0.5, angle, size, image)
    for (let x = 0; x < size.width; x++) {
      const fromX = Math.min(width - 1.001, Math.max(0, startX - 0.5 + x * cos))
      const fromY = Math.min(height - 1.001, Math.max(0, startY - 0.5 + x * sin))
      const index = (fromY | 0) * width + (fromX | 0)
      const across = fromX - (fromX | 0)
      const down = fromY - (fromY | 0)
      const upper = (pixels[index] ?? 0) * (1 - across) + (pixels[index + 1] ?? 0) * across
      const lower = (pixels[index + width] ?? 0) * (1 - across) + (pixels[index + width + 1] ?? 0) * across
      result.pixels[y * size.width + x] = upper * (1 - down) + lower * down + 0.5
    }
  }
  return result
}
