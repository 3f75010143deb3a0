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

/** `box` is in whole pixels. What it has outside the image is 0. */
export function cropped(image: Gray, box: Box): Gray {
  const copy = blank(box.right - box.left, box.bottom - box.top)
  for (let y = 0; y < copy.height; y++) {
    for (let x = 0; x < copy.width; x++) copy.pixels[y * copy.width + x] = at(image, box.left + x, box.top + y)
  }
  return copy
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
