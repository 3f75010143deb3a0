import { TEXT } from '../geometry.ts'
import { blank, type Gray } from './gray.ts'

/** The side of a square that is too large for a letter's stroke to fill. */
export const BLOCK = Math.round(0.8 * TEXT)
/** In blocks. A dark bar or a shaded cell narrower than twice this is print, and anything wider is shadow. */
const SHADOW_REACH = 4
/** No shadow is darker than this share of the best light. What is darker is print, and stays dark. */
const DEEPEST_SHADOW = 0.3
/** Paper is made this bright, which is short of white so that its grain is not cut off on one side. */
const PAPER = 250

/** The brightest pixel of each square of `block`, which is the paper between the letters. */
export function brightestBlocks({ width, height, pixels }: Gray, block = BLOCK): Gray {
  const blocks = blank(Math.ceil(width / block), Math.ceil(height / block))
  for (let y = 0; y < height; y += 3) {
    for (let left = 0, index = Math.floor(y / block) * blocks.width; left < width; left += block, index++) {
      let brightest = blocks.pixels[index] ?? 0
      for (let at = y * width + left, end = at + Math.min(block, width - left); at < end; at += 3) {
        brightest = Math.max(brightest, pixels[at] ?? 0)
      }
      blocks.pixels[index] = brightest
    }
  }
  return blocks
}

/** Fills whatever is dark and narrower than twice `reach`. For small pictures. */
export function closed(image: Gray, reach: number): Gray {
  return swept(swept(image, reach, 1), reach, -1)
}

/** The brightest pixel around each, or with a `sign` of -1 the darkest. */
function swept(image: Gray, reach: number, sign: number): Gray {
  const alongRows = ({ width, height, pixels }: Gray): Gray => {
    const turned = blank(height, width)
    for (let y = 0; y < height; y++) {
      for (let x = 0; x < width; x++) {
        let extreme = -255
        const end = y * width + Math.min(width - 1, x + reach)
        for (let at = y * width + Math.max(0, x - reach); at <= end; at++) {
          extreme = Math.max(extreme, sign * (pixels[at] ?? 0))
        }
        turned.pixels[x * height + y] = sign * extreme
      }
    }
    return turned
  }
  return alongRows(alongRows(image))
}

export const levelAt = ({ pixels }: Gray, share: number) => pixels.toSorted()[Math.floor(share * pixels.length)] ?? 0

/** Most of the picture is at least this bright, between its letters. */
export const paperLevelOf = (image: Gray) => levelAt(brightestBlocks(image, 2 * BLOCK), 0.3)

/** Divides the light out. `scale` is how many of the picture's pixels make one of the flat page. */
export function evenlyLit(image: Gray, scale = 1): Gray {
  const { width, height, pixels } = image
  const block = Math.max(4, Math.round(BLOCK * scale))
  const light = closed(brightestBlocks(image, block), SHADOW_REACH)
  const darkest = Math.max(1, DEEPEST_SHADOW * levelAt(light, 0.95))
  const gains = Float32Array.from(light.pixels, (level) => PAPER / (level < darkest ? 2 * darkest - level : level))
  const result = new Uint8ClampedArray(pixels.length)
  for (let y = 0; y < height; y++) {
    const place = Math.max(0, Math.min(light.height - 1, (y + 0.5) / block - 0.5))
    const [above, below, down] = [Math.floor(place) * light.width, Math.ceil(place) * light.width, place % 1]
    const gainAt = (column: number) => (gains[above + column] ?? 1) * (1 - down) + (gains[below + column] ?? 1) * down
    for (let column = -1, x = 0; x < width; column++) {
      let gain = gainAt(Math.max(0, column))
      const step = (gainAt(Math.min(light.width - 1, column + 1)) - gain) / block
      for (const end = Math.min(width, (column + 1.5) * block); x < end; x++, gain += step) {
        result[y * width + x] = (pixels[y * width + x] ?? 0) * gain
      }
    }
  }
  return { width, height, pixels: new Uint8Array(result.buffer) }
}
