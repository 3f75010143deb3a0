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

/** What turns pictures of text into text. */
export interface Ocr {
  readsHandwriting: boolean
  /** Where the lines of text are on an upright page. An engine that cannot tell gives none. */
  detect(page: Gray): Promise<Box[]>
  /** Reads one line of dark text on white, which has a margin around it. With `only`, it gives no other characters. */
  recognise(line: Gray, only?: string): Promise<Glyph[]>
}
