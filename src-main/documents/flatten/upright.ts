import { flipped, middleX, middleY, quantile, widthOf } from '../geometry.ts'
import { straightened } from '../image/gray.ts'
import { skewOf } from '../image/skew.ts'
import type { SourcePage } from '../open/document.ts'
import { findLayout, type Layout } from '../layout/layout.ts'
import { findPhrases, type Phrase } from '../layout/phrases.ts'
import type { Ocr } from '../ocr/tesseract.ts'
import { TextReader, type Character } from '../text.ts'

const SURELY_UPRIGHT = 75

/** Straightens a page, and turns it until its text reads. `angle` is how it lay, in degrees clockwise. */
export function findUpright({ image, isDrawn, characters }: SourcePage, ocr: Ocr): { angle: number; layout: Layout } {
  const turnedBy = (angle: number) => ({ angle, layout: findLayout(straightened(image, angle)) })
  const known = isDrawn ? directionOf(characters) : undefined
  if (known !== undefined) return turnedBy(known)
  let page = turnedBy(isDrawn ? 0 : skewOf(image))
  if (liesSideways(page.layout)) page = turnedBy(page.angle + 90)
  return isUpsideDown(page.layout, ocr) ? turnedBy(page.angle + 180) : page
}

/** The way that most of a PDF's own words run. */
function directionOf(characters: Character[]): number | undefined {
  const steps = characters.flatMap((next, index) => {
    const last = characters[index - 1]
    if (!last || next.followsSpace) return []
    const turn = Math.atan2(middleY(next) - middleY(last), middleX(next) - middleX(last)) / (Math.PI / 2)
    return ((Math.round(turn) + 4) % 4) * 90
  })
  const usual = quantile(steps, 0.5)
  // Right-to-left text would pass for a page that is upside down.
  return usual !== 180 && steps.filter((step) => step === usual).length > 0.6 * steps.length + 10 ? usual : undefined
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
