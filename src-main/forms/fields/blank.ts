import type { Box } from '../../documents/geometry.ts'
import type { Blob } from '../../documents/image/blobs.ts'
import type { Layout } from '../../documents/layout/layout.ts'
import { isBold, type Phrase } from '../../documents/layout/phrases.ts'
import type { TextReader } from '../../documents/text.ts'

import { answerScore } from './wording.ts'

export type Text = Phrase<Blob>

/** A place to write in. */
export interface Blank extends Box {
  kind: 'tick' | 'comb' | 'box' | 'line' | 'placeholder'
  /** From 0 to 1: how sure it is that this is a field. */
  certainty: number
  /** What is written there. */
  written: Text[]
  /** For a comb. */
  cells?: number
  /** Set when its own shape tells which text is its label. */
  label?: string
}

export interface Sheet {
  layout: Layout
  reader: TextReader
}

export const answerScoreOf = (sheet: Sheet, phrases: readonly Text[]) =>
  answerScore(textOf(sheet, phrases)) - (phrases.every(isBold) ? 1.2 : 0)

export const textOf = ({ reader }: Sheet, phrases: readonly Text[]) =>
  phrases
    .map((phrase) => reader.read(phrase).text)
    .join(' ')
    .trim()
