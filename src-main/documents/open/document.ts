import type { DataType } from '../../contract/forms.ts'
import type { Box } from '../geometry.ts'
import type { Gray } from '../image/gray.ts'
import type { Character } from '../text.ts'

/** A field that a fillable PDF declares. */
export interface Widget extends Box {
  name: string
  tooltip: string
  value: string | boolean
  type?: DataType
  maxLength?: number
  /** From 0 to 100. Set when the file contradicts itself about the value. */
  confidence?: number
}

export interface Annotation extends Box {
  text: string
}

/** Boxes are in the pixels of `image`, which is at about 200 dpi. */
export interface SourcePage {
  image: Gray
  /** Drawn by a program, so it is not skewed. */
  isDrawn: boolean
  /** A PDF's visible text. */
  characters: Character[]
  widgets: Widget[]
  /** What was typed onto a PDF as comments. It is drawn on `image` too, and is not among the characters. */
  annotations: Annotation[]
  /** The page afresh from its source, at least `scale` times as large as `image` and not much more. */
  atScale(scale: number): Gray
}

/** What a PDF's page says by itself. */
export interface PageText {
  phrases: Annotation[]
  /** Text that runs up or down the page. */
  turned: string[]
  /** It shows more than this, as a scan does. */
  isPartial: boolean
}

export interface FormDocument {
  pageCount: number
  /** Counting from 0. */
  page(index: number): SourcePage
  /** A PDF's, which is far quicker than `page`. */
  text?(index: number): PageText
  /** A PDF's page in its own colours, with four bytes a pixel. */
  colours?(index: number): Gray
  /** A picture's page in its own colours, where it can be had so. */
  jpeg?(index: number): Uint8Array
  close(): void
}
