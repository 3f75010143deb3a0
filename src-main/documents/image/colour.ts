import { blank, type Gray } from './gray.ts'

/**
 * From pixels of `bands` bytes that start with red, green and blue. Plain brightness would leave a light blue or a red
 * pen pale, so it is averaged with the darker of red and green. Blue is left out of that, to keep a highlighter light.
 */
export function grayOf(colours: Uint8Array | Uint8ClampedArray, width: number, height: number, bands: number): Gray {
  const image = blank(width, height)
  const { pixels } = image
  for (let index = 0, from = 0; index < pixels.length; index++, from += bands) {
    const red = colours[from] ?? 0
    const green = colours[from + 1] ?? 0
    const lower = green + ((red - green) & ((red - green) >> 31))
    pixels[index] = (38 * red + 75 * green + 15 * (colours[from + 2] ?? 0) + 128 * lower) >> 8
  }
  return image
}
