import { grown, heightOf, quantile, TEXT, widthOf, type Box } from '../geometry.ts'
import { at, blank, shareAbove, type Gray } from './gray.ts'

/** How dark a pixel must be, out of 255, to be part of a pale line, and of a letter. */
export const FAINT = 21
export const INK = 85

/** Anything thinner than twice this is a mark. Anything wider is the paper's own tone. */
const REACH = 0.4 * TEXT
/** How far above and below a box its paper is compared, and how far around it a black bar is looked for. */
const AROUND = { tone: 6.5 * TEXT, across: 0.7 * TEXT, down: 0.2 * TEXT }
const BLACK_PAPER = 80
const TOP_BITS = 0x80808080 | 0

export interface Lighting {
  /** How much darker each pixel is than the paper around it, whatever the light or the shading. */
  ink: Gray
  paper: Gray
}

export function separateInk(image: Gray): Lighting {
  const { width, height, pixels } = image
  const paper = spread(spread(image, 'brightest'), 'darkest')
  const ink = blank(width, height)
  const counts = new Uint32Array(256)
  for (let index = 0; index < pixels.length; index++) {
    const tone = paper.pixels[index] ?? 0
    const darkness = tone < BLACK_PAPER ? 0 : (((tone - (pixels[index] ?? 0)) * 255) / tone) | 0
    ink.pixels[index] = darkness
    counts[darkness] = (counts[darkness] ?? 0) + 1
  }
  // Grain makes the brightest pixel nearby brighter than the paper, so all of it seems slightly dark.
  let grain = 0
  for (let seen = counts[0] ?? 0; seen < pixels.length / 2; seen += counts[grain] ?? 0) grain++
  for (let index = 0; grain > 0 && index < pixels.length; index++) {
    ink.pixels[index] = Math.max(0, (ink.pixels[index] ?? 0) - Math.max(grain, 2 * grain - 14))
  }
  return { ink, paper }
}

/**
 * The brightest or darkest pixel in a square around each, by doubling the window along the rows and then the columns.
 * This is most of the work on a page, so it compares four pixels at once, as the bytes of one integer.
 */
function spread({ width, height, pixels }: Gray, extreme: 'brightest' | 'darkest'): Gray {
  const margin = REACH * width + REACH
  const flip = extreme === 'darkest' ? -1 : 0
  const padded = new Uint8Array(pixels.length + 2 * margin + 4).fill(flip)
  padded.set(pixels, margin)
  const view = new DataView(padded.buffer)
  for (const step of [1, width]) for (const span of [1, 2, 4, 8, 1]) keepLarger(view, span * step, flip)
  return { width, height, pixels: padded.subarray(0, pixels.length) }
}

function keepLarger(view: DataView, offset: number, flip: number): void {
  for (let index = 0, end = view.byteLength - offset - 4; index <= end; index += 4) {
    const a = view.getInt32(index, true)
    const b = view.getInt32(index + offset, true)
    const isLarger = ((a & ~b) | (~(a ^ b) & ((a | TOP_BITS) - (b & ~TOP_BITS)))) & TOP_BITS
    const keep = ((isLarger << 1) - (isLarger >>> 7)) ^ flip
    view.setInt32(index, (a & keep) | (b & ~keep), true)
  }
}

/** The paper's tone in a box as a share of the brightest nearby: under 1 for a grey cell, near 0 in a black bar. */
export function toneOf(paper: Gray, box: Box): number {
  const sample = (area: Box) =>
    Array.from({ length: 144 }, (_, index) =>
      at(
        paper,
        area.left + (widthOf(area) * ((index % 12) + 0.5)) / 12,
        area.top + (heightOf(area) * (Math.floor(index / 12) + 0.5)) / 12,
      ),
    )
  // Only above and below, since light often fades from one side to the other.
  return quantile(sample(box), 0.4) / Math.max(1, quantile(sample(grown(box, 0, AROUND.tone)), 0.8))
}

/** False in and around white lettering on a black bar, whose gaps would pass for marks. */
export function isOnLightPaper(paper: Gray, box: Box): boolean {
  return shareAbove(paper, grown(box, AROUND.across, AROUND.down), BLACK_PAPER) > 0.93
}
