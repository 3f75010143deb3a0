import { flipped, grown, heightOf, middleX, middleY, near, quantile, type Box } from '../geometry.ts'
import type { Gray } from '../image/gray.ts'
import { levelAt } from '../image/light.ts'
import type { Ocr } from '../ocr/ocr.ts'
import type { Character } from '../text.ts'
import { rowsOfLetters, sizeOf, type Row } from './letters.ts'

/** Letters of one word are closer than this share of their height, and lines of text are not. */
const TIGHT = 0.3
const SAMPLES = 4
const SAMPLE_LETTERS = 12
/** Mean confidences. */
const [SURELY_UPRIGHT, CLEARLY_BETTER] = [90, 8]

/** The way that most of a PDF's own words run, in degrees clockwise. */
export function directionOf(characters: Character[]): number | undefined {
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
export function liesSideways(letters: Box[]): boolean {
  const crowded = (boxes: Box[]) =>
    rowsOfLetters(boxes, TIGHT).reduce((sum, row) => sum + Math.max(0, row.letters.length - 2), 0)
  return crowded(letters.map(flipped)) > 1.3 * crowded(letters) + 5
}

/** `rows` are level, and `crop` gives the picture of a box among them. */
export async function isUpsideDown(rows: Row[], crop: (box: Box) => Gray, ocr: Ocr): Promise<boolean> {
  if (standsOnBaselines(rows)) return false
  const long = rows.filter(({ letters }) => letters.length >= 5)
  const usual = quantile(long.map(sizeOf), 0.7)
  const oddness = (row: Row) =>
    Math.abs(Math.log(sizeOf(row) / usual)) + 2 / Math.min(SAMPLE_LETTERS, row.letters.length)
  const samples = long
    .sort((a, b) => oddness(a) - oddness(b))
    .slice(0, SAMPLES)
    .map((row) => {
      const right = row.letters[SAMPLE_LETTERS]?.left ?? row.right
      return whitened(crop(grown({ ...row, right }, 0.3 * heightOf(row))))
    })
  async function confidence(lines: Gray[]): Promise<number> {
    let sum = 0
    for (const line of lines) {
      const glyphs = (await ocr.recognise(line)).filter(({ text }) => text.trim())
      sum += glyphs.reduce((total, glyph) => total + glyph.confidence, 0) / Math.max(3, glyphs.length)
    }
    return sum / lines.length
  }
  if (samples.length === 0) return false
  const asItIs = await confidence(samples)
  if (asItIs >= SURELY_UPRIGHT) return false
  const turned = samples.map((line) => ({ ...line, pixels: line.pixels.toReversed() }))
  return (await confidence(turned)) > asItIs + CLEARLY_BETTER
}

/** In Latin print more letters rise above their neighbours than hang below them. Where that is plain, OCR is spared. */
function standsOnBaselines(rows: Row[]): boolean {
  let [rising, hanging] = [0, 0]
  for (const { letters } of rows) {
    for (const [index, letter] of letters.entries()) {
      const last = letters[index - 1]
      if (!last || letters.length < 4) continue
      const tolerance = 0.12 * Math.max(heightOf(last), heightOf(letter))
      const [sameTop, sameBottom] = [near(last.top, letter.top, tolerance), near(last.bottom, letter.bottom, tolerance)]
      if (sameBottom && !sameTop) rising++
      if (sameTop && !sameBottom) hanging++
    }
  }
  return rising > 2 * hanging + 30
}

function whitened(line: Gray): Gray {
  const paper = Math.max(1, levelAt(line, 0.7))
  return { ...line, pixels: line.pixels.map((level) => Math.min(255, (level * 255) / paper)) }
}
