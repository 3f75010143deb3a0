import { around, middleX, type Box } from './geometry.ts'
import type { Blob } from './image/blobs.ts'
import { phraseOf, type Phrase } from './layout/phrases.ts'
import type { Glyph } from './ocr/ocr.ts'

/** A character of a PDF's own text. */
export interface Character extends Box {
  text: string
  followsSpace: boolean
  /** Its font and size in points, such as `Helvetica 10`. It ends in ` bold` for heavy type. */
  style?: string
}

export interface Reading {
  text: string
  /** That of its weakest letter or digit, from 0 to 100. */
  confidence: number
  glyphs: Glyph[]
}

/** A phrase that has been read. */
export interface Line extends Phrase<Blob>, Reading {
  /** The text is the PDF's own, and not OCR's. */
  isExact: boolean
  /** It was typed onto a PDF as a comment. */
  isComment?: boolean
}

/** Below this mean confidence the ink reads as nothing. */
const LEGIBLE = 70

export const isLegible = ({ text, glyphs }: Reading) =>
  /[\p{L}\p{N}]/u.test(text) && glyphs.reduce((sum, { confidence }) => sum + confidence, 0) >= LEGIBLE * glyphs.length

/** Stands for the rest of a line of small print, of which only the start was read. It is not the ellipsis of print. */
export const UNREAD = '⋯'
export const isSkimmed = (text: string) => text.includes(UNREAD)

const isSpace = ({ text }: Glyph) => text.trim() === ''

export function readingOf(all: readonly Glyph[]): Reading {
  const glyphs = all.slice(
    Math.max(
      0,
      all.findIndex((glyph) => !isSpace(glyph)),
    ),
    all.findLastIndex((glyph) => !isSpace(glyph)) + 1,
  )
  const letters = glyphs.filter(({ text }) => /[\p{L}\p{N}]/u.test(text))
  const judged = letters.length > 0 ? letters : glyphs
  const text = glyphs.map(({ text }) => text).join('')
  return {
    text: text.replace(/\s+/g, ' '),
    confidence: judged.length > 0 ? Math.min(...judged.map(({ confidence }) => confidence)) : 0,
    glyphs,
  }
}

export function lineOf(phrase: Phrase<Blob>, glyphs: readonly Glyph[], isExact: boolean): Line {
  const { left, top, right, bottom, marks, size } = phrase
  return { left, top, right, bottom, marks, size, isExact, ...readingOf(glyphs) }
}

/** Cuts a line before each of these glyphs, at the widest gap in its ink there. */
export function cut(line: Line, places: readonly number[]): Line[] {
  const { glyphs, marks } = line
  const sorted = marks.toSorted((a, b) => a.left - b.left)
  const edges = places.map((place) => {
    const before = glyphs.slice(0, place).findLast((glyph) => !isSpace(glyph))
    const after = glyphs.slice(place).find((glyph) => !isSpace(glyph))
    if (!before || !after) return before ? Infinity : -Infinity
    const [from, to] = [(before.left + before.right) / 2, (after.left + after.right) / 2]
    let [reached, widest, edge] = [-Infinity, 0, (from + to) / 2]
    for (const { left, right } of sorted) {
      if (left > from && reached < to && left - reached > widest && reached > -Infinity)
        [widest, edge] = [left - reached, (reached + left) / 2]
      reached = Math.max(reached, right)
    }
    return edge
  })
  return [0, ...places].flatMap((start, index) => {
    const [from, to] = [edges[index - 1] ?? -Infinity, edges[index] ?? Infinity]
    const own = marks.filter((mark) => middleX(mark) >= from && middleX(mark) < to)
    const part = glyphs.slice(start, places[index])
    if (part.every(isSpace)) return []
    const phrase = phraseOf(own.length > 0 ? own : marks)
    // Letters that touch are one mark, which then goes with only one of the parts.
    const span = { left: Math.max(line.left, from), right: Math.min(line.right, to) }
    return lineOf(own.length > 0 ? phrase : { ...phrase, ...span, marks: [] }, part, line.isExact)
  })
}

export function wordsOf(line: Line): Line[] {
  const starts = line.glyphs.flatMap((glyph, index) => (isSpace(glyph) ? index + 1 : []))
  return starts.length > 0 ? cut(line, starts) : [line]
}

/** One line of several that stand level, from the left. */
export function joined(parts: readonly Line[]): Line {
  const glyphs = parts.flatMap((part) => [
    { text: ' ', confidence: 100, left: part.left, right: part.left },
    ...part.glyphs,
  ])
  const phrase = { ...phraseOf(parts.flatMap(({ marks }) => marks)), ...around(parts) }
  return lineOf(
    phrase,
    glyphs,
    parts.every(({ isExact }) => isExact),
  )
}

export const textOf = (lines: readonly Reading[]) =>
  lines
    .map(({ text }) => text)
    .join(' ')
    .trim()
