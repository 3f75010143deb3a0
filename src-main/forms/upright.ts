import { flipped, quantile, widthOf } from './geometry.ts'
import { straightened, type Gray } from './image/gray.ts'
import { skewOf } from './image/skew.ts'
import { findLayout, type Layout } from './layout/layout.ts'
import { findPhrases, type Phrase } from './layout/phrases.ts'
import type { Ocr } from './ocr.ts'
import { TextReader } from './text.ts'

const SURELY_UPRIGHT = 75

/** Straightens a page, and turns it until its text reads. `angle` is how it lay, in degrees clockwise. */
export function findUpright(image: Gray, ocr: Ocr, isDrawn: boolean): { angle: number; layout: Layout } {
  const turnedBy = (angle: number) => ({ angle, layout: findLayout(straightened(image, angle)) })
  let page = turnedBy(isDrawn ? 0 : skewOf(image))
  if (liesSideways(page.layout)) page = turnedBy(page.angle + 90)
  return isUpsideDown(page.layout, ocr) ? turnedBy(page.angle + 180) : page
}

/** Letters crowd along their line, so most have their nearest neighbour beside them. */
function liesSideways({ marks, phrases }: Layout): boolean {
  const closePairs = (lines: Phrase[]) =>
    lines.reduce(
      (sum, { marks }) =>
        sum + marks.filter((mark, index) => Math.abs(mark.left - (marks[index - 1]?.right ?? -99)) <= 4).length,
      0,
    )
  return closePairs(findPhrases(marks.map(flipped))) > 1.3 * closePairs(phrases) + 5
}

function isUpsideDown({ phrases, writing }: Layout, ocr: Ocr): boolean {
  const reader = new TextReader(writing, ocr)
  const samples = phrases
    .filter((phrase) => phrase.marks.length >= 7 && phrase.size >= 12)
    .sort((a, b) => Math.abs(widthOf(a) - 300) - Math.abs(widthOf(b) - 300))
    .slice(0, 4)
  const confidence = (upsideDown: boolean) =>
    quantile(
      samples.flatMap(({ marks }) => reader.recognise(marks, { upsideDown }).words.map((word) => word.confidence)),
      0.5,
    )
  const asItIs = confidence(false)
  return samples.length > 0 && asItIs < SURELY_UPRIGHT && confidence(true) > asItIs + 15
}
