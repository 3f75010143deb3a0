import { distance } from 'fastest-levenshtein'
import { around, grown, heightOf, holdsMiddle, near, TEXT, widthOf, type Box } from '../geometry.ts'
import type { Blob } from '../image/blobs.ts'
import type { Glyph, Hints, Ocr } from '../ocr/ocr.ts'
import { lineOf, readingOf, UNREAD, type Character, type Line, type Reading } from '../text.ts'
import { cleanPicture, type LinePicture } from './line-picture.ts'
import { phraseOf, type Phrase } from './phrases.ts'
import type { Shapes } from './shapes.ts'

const EXACT = 99
const LONG_LINE = 12
const SMALL_PRINT = 0.95 * TEXT
/** How many lines of a text layer are compared with what is drawn, and how long each is at most. */
const SAMPLES = { count: 5, longest: 40 }
/** The greatest size of its print and a line's fewest letters. In that size: a line's least width, and how much is read. */
const PARAGRAPH = { size: 1.1 * TEXT, letters: 36, width: 22, start: 9 }
/** OCR must be this sure to overrule a text layer. */
const SURE_OCR = 85

export async function recognise(ocr: Ocr, { image, left }: LinePicture, hints?: Hints): Promise<Reading> {
  const glyphs = await ocr.recognise(image, hints)
  return readingOf(glyphs.map((glyph) => ({ ...glyph, left: glyph.left + left, right: glyph.right + left })))
}

/**
 * Takes each phrase's text from the PDF's own characters where they can be believed, and otherwise from OCR. Small print
 * is only skimmed, unless it `readsAll`.
 */
export async function readLines(
  shapes: Shapes,
  phrases: readonly Phrase<Blob>[],
  characters: readonly Character[],
  ocr: Ocr,
  readsAll = false,
): Promise<Line[]> {
  async function see(phrase: Phrase<Blob>): Promise<Line> {
    const isNeeded = readsAll || characters.length > 0 || shapes.brackets.some((pair) => holdsMiddle(phrase, pair))
    const part = !isNeeded && isInParagraph(phrase, phrases) ? startOf(phrase) : phrase
    const { glyphs } = await recognise(ocr, cleanPicture(shapes, part), { letters: lettersIn(part) })
    const rest = part === phrase ? [] : [{ text: UNREAD, confidence: 100, left: part.right, right: phrase.right }]
    return lineOf(phrase, [...glyphs, ...rest], false)
  }
  const stated = new Map(
    phrases.flatMap((phrase) => {
      const glyphs = glyphsIn(phrase, characters)
      return glyphs ? [[phrase, lineOf(phrase, glyphs, true)] as const] : []
    }),
  )
  let isSuspect = false
  for (const line of samplesOf([...stated.values()])) isSuspect ||= contradicts(await see(line), line)

  const lines: Line[] = []
  for (const phrase of phrases) {
    const own = stated.get(phrase)
    const seen = own && !isSuspect ? own : await see(phrase)
    lines.push(own && !contradicts(seen, own) ? own : seen)
  }
  return lines
}

/** Long small print in the middle of a paragraph. It would take much of the time, and is read whole only as an answer. */
function isInParagraph(phrase: Phrase<Blob>, all: readonly Phrase<Blob>[]): boolean {
  const { size } = phrase
  const isLong = (line: Box) => widthOf(line) > PARAGRAPH.width * size
  const follows = (lower: Box, upper: Box) =>
    near(lower.top - upper.bottom, 0.2 * size, 0.7 * size) && near(lower.left, upper.left, 3 * size) && isLong(upper)
  return (
    size < PARAGRAPH.size &&
    (lettersIn(phrase) ?? 0) >= PARAGRAPH.letters &&
    all.some((other) => follows(phrase, other)) &&
    all.some((other) => follows(other, phrase))
  )
}

function startOf({ marks, left, size }: Phrase<Blob>): Phrase<Blob> {
  return phraseOf(
    marks.filter((mark) => mark.left < left + PARAGRAPH.start * size),
    size,
  )
}

/** Known only of a long line, or of small print, whose letters do not touch. A short one's margins need room too. */
function lettersIn(phrase: Phrase<Blob>): number | undefined {
  const count = phrase.marks.filter((mark) => heightOf(mark) > 0.5 * phrase.size).length
  if (count * phrase.size < widthOf(phrase)) return undefined
  return count >= LONG_LINE ? count : phrase.size < SMALL_PRINT && count >= 3 ? count + 1.5 : undefined
}

/** What a PDF says is written in a box. Nothing when that leaves much of the box unexplained. */
export function glyphsIn(box: Box, characters: readonly Character[]): Glyph[] | undefined {
  const area = grown(box, 0.15 * TEXT, 0.1 * TEXT)
  const inside = characters
    .filter((character) => holdsMiddle(area, character))
    .sort((a, b) => a.left + a.right - b.left - b.right)
  if (inside.length === 0 || widthOf(around(inside)) < 0.6 * widthOf(box)) return undefined
  return inside.flatMap(({ text, left, right, followsSpace }, index) => {
    const last = inside[index - 1]
    const isApart = last && (followsSpace || left - last.right >= 0.6 * (box.bottom - box.top))
    const glyph = { text, left, right, confidence: EXACT }
    return isApart ? [{ ...glyph, text: ' ', left: last.right, right: left }, glyph] : glyph
  })
}

/** Those that between them show the most different letters and digits, since a font may lie about only a few. */
function samplesOf(lines: Line[]): Line[] {
  const samples: Line[] = []
  const shown = new Set<string>()
  const short = lines.filter(({ text }) => text.length <= SAMPLES.longest)
  const gainOf = ({ text }: Line) => [...new Set(text.match(/[\p{L}\p{N}]/gu))].filter((one) => !shown.has(one)).length
  while (samples.length < SAMPLES.count) {
    const [next] = short.toSorted((a, b) => gainOf(b) - gainOf(a))
    if (!next || gainOf(next) === 0) break
    samples.push(next)
    for (const one of next.text) shown.add(one)
  }
  return samples
}

/** Letters and digits alone, with those that OCR cannot tell apart made one. */
export const likenessOf = (text: string) =>
  text
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '')
    .replace(/[il]/g, '1')
    .replaceAll('o', '0')

/** Whether what is drawn shows the PDF's own text to be false. A script that OCR does not know shows nothing. */
export function contradicts(seen: Reading, stated: Reading): boolean {
  const [drawn, claimed] = [likenessOf(seen.text), likenessOf(stated.text)]
  if (drawn === claimed || drawn === '') return false
  const isKnownScript = !/[^\p{sc=Latin}\p{N}]/u.test(claimed)
  const mean = seen.glyphs.reduce((sum, { confidence }) => sum + confidence, 0) / seen.glyphs.length
  const isFarOff = distance(drawn, claimed) > 0.4 * drawn.length && drawn.length >= 6 && mean >= 97
  return isFarOff || (isKnownScript && seen.confidence >= SURE_OCR)
}
