// A page's text apart from its ink, which is small enough to leave a worker.
import { edgesOf, grown, type Box } from '../documents/geometry.ts'
import type { Glyph } from '../documents/ocr/ocr.ts'
import type { Line } from '../documents/text.ts'
import { plainOf } from '../documents/common/plain-words.ts'

/** `text`, `plain` and `glyphs` are of one length, so that a match in one has its place in the others. */
export interface TextLine extends Box {
  size: number
  text: string
  plain: string
  glyphs: Glyph[]
}

/** A part of a line. */
export interface Span extends Box {
  line: TextLine
  start: number
  end: number
  text: string
  /** That of its weakest letter or digit. */
  confidence: number
}

export function textLineOf(line: Pick<Line, keyof Box | 'size' | 'glyphs'>): TextLine {
  const glyphs = line.glyphs.flatMap((glyph) => glyph.text.split('').map((text) => ({ ...glyph, text })))
  const text = glyphs.map(({ text }) => text).join('')
  const plain = glyphs.map(({ text }) => plainOf(text)[0] ?? text).join('')
  return { ...edgesOf(line), size: line.size, text, plain, glyphs }
}

export function spanOf(line: TextLine, start = 0, end = line.text.length): Span {
  const glyphs = line.glyphs.slice(start, end)
  const judged = glyphs.filter(({ text }) => /[\p{L}\p{N}]/u.test(text))
  const { top, bottom, size } = line
  // OCR tells only about where a character is.
  const near = grown({ left: glyphs[0]?.left ?? 0, right: glyphs.at(-1)?.right ?? 0, top, bottom }, 0.3 * size, 0)
  return {
    left: start === 0 ? line.left : Math.max(line.left, near.left),
    right: end === line.text.length ? line.right : Math.min(line.right, near.right),
    top,
    bottom,
    line,
    start,
    end,
    text: line.text.slice(start, end),
    confidence: Math.min(100, ...judged.map(({ confidence }) => confidence)),
  }
}
