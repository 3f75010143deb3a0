import { middleX, sharedHeight, heightOf, type Box } from '../../documents/geometry.ts'
import type { Layout } from '../../documents/layout/layout.ts'
import { isBold } from '../../documents/layout/phrases.ts'
import type { Widget } from '../../documents/open/document.ts'
import { textOf, type Line } from '../../documents/text.ts'
import { answerScore } from './wording.ts'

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
  /** Set when a PDF declares it. */
  widget?: Widget
}

export const answerScoreOf = (lines: readonly Line[]) => answerScore(textOf(lines)) - (lines.every(isBold) ? 1.2 : 0)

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
