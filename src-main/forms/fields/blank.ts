import { heightOf, middleX, sharedHeight, TEXT, widthOf, type Box } from '../../documents/geometry.ts'
import { isHandwritten } from '../../documents/handwriting.ts'
import type { Layout } from '../../documents/layout/layout.ts'
import { isBold } from '../../documents/layout/phrases.ts'
import type { Widget } from '../../documents/open/document.ts'
import { textOf, type Line } from '../../documents/text.ts'
import { answerScore, isAside } from './wording.ts'

/** A place that holds an answer, or is there to take one. */
export interface Blank extends Box {
  /** `text` has nothing drawn: it is known by its label. */
  kind: 'tick' | 'comb' | 'box' | 'line' | 'placeholder' | 'text'
  /** From 0 to 1: how sure it is that this is a field. */
  certainty: number
  /** What is written there. */
  written: Line[]
  /** For a comb. */
  cells?: number
  /** Set when its own shape tells which text is its label. */
  label?: string
  /** Something is printed just before it. */
  isAsked?: boolean
  /** Where it starts, when it goes on over several ruled lines. */
  firstLine?: Box
  /** Set when a PDF declares it. */
  widget?: Widget
}

/** It was put on the page after the form was made. */
export const isAdded = (line: Line) => Boolean(line.isComment) || (isHandwritten(line) && !isAside(line.text))

/** Above 0 when the lines look like an answer, and below when like the form's own print. */
export function answerScoreOf({ isHeavy }: Layout, lines: readonly Line[]): number {
  const score = answerScore(textOf(lines))
  const width = (some: readonly Line[]) => some.reduce((sum, line) => sum + widthOf(line), 0)
  if (width(lines.filter(isAdded)) > 0.5 * width(lines)) return Math.max(1, score)
  const isLargeNumber = /^\d{2,}$/.test(textOf(lines)) && lines.every(({ size }) => size > 1.2 * TEXT)
  return score - (!isHeavy && !isLargeNumber && lines.every(isBold) ? 1.2 : 0)
}

/** The characters that lie in a box of one line. */
export function textIn({ lines }: Layout, box: Box): string {
  return lines
    .filter((line) => sharedHeight(line, box) > 0.5 * Math.min(heightOf(line), heightOf(box)))
    .sort((a, b) => a.left - b.left)
    .map(({ glyphs }) => glyphs.filter((glyph) => middleX({ ...box, ...glyph }) > box.left && glyph.left < box.right))
    .map((glyphs) => glyphs.map(({ text }) => text).join(''))
    .join(' ')
    .trim()
}
