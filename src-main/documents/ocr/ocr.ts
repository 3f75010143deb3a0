import type { Box } from '../geometry.ts'
import type { Gray } from '../image/gray.ts'

/** One character that was read, and where it lies along its line. A space is one too. */
export interface Glyph {
  text: string
  /** From 0 to 100. */
  confidence: number
  left: number
  right: number
}

export interface Hints {
  /** No other characters are given. */
  only?: string
  /** About how many letters the line has, for when speed matters more than the last doubtful one. */
  letters?: number
}

/** What turns pictures of text into text. */
export interface Ocr {
  /** The confidence of its own from which a reading is seldom wrong. */
  sureFrom: number
  /** Where the lines of text are on an upright page. An engine that cannot tell gives none. */
  detect(page: Gray): Promise<Box[]>
  /** Reads one line of dark text on white, which has a margin around it. */
  recognise(line: Gray, hints?: Hints): Promise<Glyph[]>
}
