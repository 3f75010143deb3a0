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
}

/** Boxes are in the pixels of `image`, which is at about 200 dpi. */
export interface SourcePage {
  image: Gray
  /** Drawn by a program, so it is not skewed. */
  isDrawn: boolean
  characters: Character[]
  widgets: Widget[]
}

export interface FormDocument {
  pageCount: number
  /** Counting from 0. */
  page(index: number): SourcePage
  close(): void
}
