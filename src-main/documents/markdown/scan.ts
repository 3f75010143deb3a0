import { flatten } from '../flatten/flatten.ts'
import { findLayout } from '../layout/layout.ts'
import type { Ocr } from '../ocr/ocr.ts'
import type { SourcePage } from '../open/document.ts'
import { isLegible } from '../text.ts'
import { markdownOf } from './placed-text.ts'
import { paragraphs } from './table.ts'

/** A line with a letter that is less sure than this is marked. */
const DOUBTFUL = 50

export async function scanToMarkdown(page: SourcePage, ocr: Ocr): Promise<string> {
  const { lines, tickBoxes } = await findLayout(await flatten(page, ocr), ocr, true)
  const items = lines
    .filter((line) => isLegible(line) || line.text.length > 2)
    .map(({ left, top, right, bottom, text, confidence }) => ({
      left,
      top,
      right,
      bottom,
      text: confidence < DOUBTFUL ? `${text} [?]` : text,
    }))
  const notes = [
    items.length > 0 ? 'Read with OCR.' : 'OCR found no text.',
    items.some(({ text }) => text.endsWith('[?]')) && 'What is followed by [?] may be misread.',
    tickBoxes.length > 1 && 'Its tick boxes are not shown: read it as a form for those.',
  ]
  return paragraphs([`[${notes.filter(Boolean).join(' ')}]`, markdownOf(items)])
}
