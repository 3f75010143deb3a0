// A region is where the detector saw a line of text. It sees lines that the ink alone would hide or muddle.
import {
  best,
  grown,
  heightOf,
  middleX,
  middleY,
  near,
  quantile,
  sharedHeight,
  sharedWidth,
  TEXT,
  widthOf,
  type Box,
} from '../geometry.ts'
import { blobsOf, type Blob, type Run } from '../image/blobs.ts'
import { at, clipped, cropped, type Gray } from '../image/gray.ts'
import type { Glyph, Ocr } from '../ocr/ocr.ts'

/** Out of 255: how much lighter than its ground white lettering is, at least. */
const WHITE_ON_DARK = 60
/** Writing whose darkest strokes are paler than this is brought up to it. */
const FULL_INK = 170
const MOST_GAIN = 3.5
/** The middle of a region, as a share of its height, which only its own letters reach. */
const CORE = 0.3
/** In its own height: the widest gap beside a letter inside a word. */
const LETTER_GAP = 0.6
/** And how far a region reaches past the ends of its text. */
const MARGIN = 0.45
const SURELY_A_LETTER = 90

/** Mends `ink` where a line of text is light on a dark ground, or as pale as pencil. */
export function revealText(page: Gray, ink: Gray, regions: readonly Box[]): void {
  for (const region of regions) {
    const box = clipped(page, region)
    const tones = samplesOf(page, box)
    const [dark, ground, light] = [0.03, 0.5, 0.97].map((share) => quantile(tones, share)) as [number, number, number]
    const rim = [box.top, box.bottom - 1].flatMap((y) => samplesOf(page, { ...box, top: y, bottom: y + 1 }))
    const isInverse = [ground, quantile(rim, 0.5)].every(
      (tone) => light - tone > Math.max(WHITE_ON_DARK, 2 * (tone - dark)),
    )
    if (isInverse) {
      const bar = quantile(rim, 0.4)
      const inner = withinBar(page, box, (bar + light) / 2)
      change(ink, clipped(page, grown(box, 2)), () => 0)
      change(ink, inner, (x, y) => (255 * Math.max(0, at(page, x, y) - bar)) / (light - bar))
      continue
    }
    const darkest = quantile(samplesOf(ink, coreOf(box)), 0.96)
    const gain = Math.min(MOST_GAIN, FULL_INK / Math.max(1, darkest))
    if (gain > 1.3) change(ink, clipped(page, grown(box, 0, -0.1 * heightOf(box))), (x, y) => at(ink, x, y) * gain)
  }
}

/** Leaves out the paper that a region takes in around a narrow bar. */
function withinBar(page: Gray, box: Box, level: number): Box {
  const isPaper = (strip: Box) => quantile(samplesOf(page, strip), 0.1) > level
  const inner = { ...box }
  const reach = heightOf(box) / 3
  while (inner.top < box.top + reach && isPaper({ ...inner, bottom: inner.top + 2 })) inner.top++
  while (inner.bottom > box.bottom - reach && isPaper({ ...inner, top: inner.bottom - 2 })) inner.bottom--
  while (inner.left < box.left + reach && isPaper({ ...inner, right: inner.left + 2 })) inner.left++
  while (inner.right > box.right - reach && isPaper({ ...inner, left: inner.right - 2 })) inner.right--
  const [{ left, right }, { top, bottom }] = [inner, inner]
  return {
    left: left + (left > box.left ? 2 : 0),
    top: top + (top > box.top ? 2 : 0),
    right: right - (right < box.right ? 2 : 0),
    bottom: bottom - (bottom < box.bottom ? 2 : 0),
  }
}

function samplesOf(image: Gray, box: Box): number[] {
  const count = Math.min(400, Math.max(1, Math.round(widthOf(box) * heightOf(box))))
  // Two irrational steps spread the points evenly, and in step with no pattern on the page.
  return Array.from({ length: count }, (_, index) =>
    at(image, box.left + ((index * 0.754877) % 1) * widthOf(box), box.top + ((index * 0.56984) % 1) * heightOf(box)),
  )
}

function change(ink: Gray, { left, top, right, bottom }: Box, to: (x: number, y: number) => number): void {
  for (let y = top; y < bottom; y++) {
    for (let x = left; x < right; x++) ink.pixels[y * ink.width + x] = Math.min(255, to(x, y))
  }
}

const coreOf = (region: Box) => grown(region, 0, (-(1 - CORE) / 2) * heightOf(region))

/** Handwriting runs into the print above it, and speckle joins two lines. Each line gets its own part of such a mark. */
export function cutBetweenLines(marks: Blob[], regions: readonly Box[]): Blob[] {
  const cores = regions.map(coreOf)
  const lowest = Math.min(...regions.map(heightOf))
  return marks.flatMap((mark) => {
    if (heightOf(mark) < lowest) return mark
    const crossed = cores.filter(
      (core) => sharedWidth(core, mark) > 0 && sharedHeight(core, mark) > 0.5 * heightOf(core),
    )
    const isStacked = crossed.some((a) =>
      crossed.some((b) => b.top > a.bottom + heightOf(a) / 2 && sharedWidth(a, b) > 0),
    )
    if (!isStacked) return mark
    const parts = new Map<Box | undefined, Run[]>()
    for (const run of mark.runs) {
      const core = best(crossed, (box) => Math.abs(run.line - middleY(box)) / heightOf(box))
      parts.set(core, [...(parts.get(core) ?? []), run])
    }
    return [...parts.values()].flatMap(blobsOf)
  })
}

/** Whether what looks like a tick box is an O or a D. Where it has a close neighbour, it is read with its word. */
export async function isLetter(
  box: Box,
  page: Gray,
  marks: readonly Box[],
  regions: readonly Box[],
  ocr?: Ocr,
): Promise<boolean> {
  const size = heightOf(box)
  const region = regionOf(box, regions)
  const isClose = (mark: Box) =>
    sharedWidth(mark, box) < 0.4 * widthOf(mark) &&
    sharedWidth(mark, box) > -LETTER_GAP * size &&
    sharedHeight(mark, box) > 0.25 * size
  if (!ocr || !region || !marks.some(isClose)) return false
  const word = clipped(page, {
    ...region,
    left: Math.max(region.left, box.left - 3 * size),
    right: Math.min(region.right, box.right + 3 * size),
  })
  const glyphs = await ocr.recognise(cropped(page, word))
  const offOf = ({ left, right }: Glyph) => Math.abs(word.left + (left + right) / 2 - middleX(box))
  const nearest = best(
    glyphs.filter((glyph) => offOf(glyph) < 0.7 * size),
    offOf,
  )
  const index = nearest ? glyphs.indexOf(nearest) : -1
  const [before, own, after] = [-1, 0, 1].map((step) => glyphs[index + step]?.text ?? '')
  const rest = glyphs
    .slice(index)
    .map(({ text }) => text)
    .join('')
  // A box is often read as an O or a D too, but then the word after it starts afresh.
  const joins =
    /[\p{L}\d(]/u.test(before ?? '') ||
    /^(\p{L}\p{Ll}|\d[\d.,])/u.test(`${own}${after}`) ||
    /^\p{Lu}\.\p{Lu}/u.test(rest) ||
    (/^\p{Lu}{3}/u.test(rest) && marks.some((mark) => isClose(mark) && near(heightOf(mark), size, 0.12 * size)))
  return (
    index >= 0 &&
    /[\p{sc=Latin}\d]/u.test(own ?? '') &&
    !/x/i.test(own ?? '') &&
    (glyphs[index]?.confidence ?? 0) >= SURELY_A_LETTER &&
    joins
  )
}

/** Whether a short wall is the stroke of a tall letter: it is within a line of text, and no comb has more like it. */
export function isLettering(wall: Box, walls: readonly Box[], regions: readonly Box[]): boolean {
  const isWithin = (region: Box) =>
    wall.left > region.left + 0.5 * TEXT &&
    wall.right < region.right - 0.3 * TEXT &&
    sharedHeight(wall, region) > 0.85 * heightOf(wall)
  const isPeer = (other: Box) =>
    other !== wall &&
    near(other.left, wall.left, 4 * TEXT) &&
    near(other.top, wall.top, 0.15 * TEXT) &&
    near(other.bottom, wall.bottom, 0.15 * TEXT)
  return regions.some(isWithin) && walls.filter(isPeer).length < 2
}

/** The region whose line a mark belongs to. */
export function regionOf(mark: Box, regions: readonly Box[]): Box | undefined {
  const holding = regions.filter(
    (region) =>
      sharedWidth(region, mark) > 0.5 * widthOf(mark) &&
      sharedHeight(region, mark) > 0.5 * heightOf(mark) &&
      heightOf(mark) < 1.6 * heightOf(region),
  )
  // Tall writing has a wide margin, which may take in the end of its label.
  const intoMargin = (region: Box) =>
    Math.max(0, MARGIN * heightOf(region) - Math.min(mark.right - region.left, region.right - mark.left))
  return best(
    holding,
    (region) => (Math.abs(middleY(region) - middleY(mark)) + 2 * intoMargin(region)) / heightOf(region),
  )
}
