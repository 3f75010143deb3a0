// The ink on a copy that the blank form lacks and that no field took.
import type { FlatPage } from '../../documents/flatten/flatten.ts'
import { around, grown, heightOf, sharedArea, TEXT, widthOf } from '../../documents/geometry.ts'
import type { Blob } from '../../documents/image/blobs.ts'
import { findPhrases, type Phrase } from '../../documents/layout/phrases.ts'
import { readLines } from '../../documents/layout/read-lines.ts'
import type { Shapes } from '../../documents/layout/shapes.ts'
import type { Ocr } from '../../documents/ocr/ocr.ts'
import { isOnPage, type Stray } from '../loose.ts'
import type { Overlay } from './added.ts'

/** Less than this is dirt: the height of a phrase, and its ink in square text heights. */
const LEAST = { height: 0.55 * TEXT, ink: 0.15 * TEXT * TEXT }
/** A mark this large is a circle, a stamp or a signature, though it is in no phrase. */
const LARGE_MARK = 2 * TEXT
/** A new line this long underlines something or strikes it out. */
const STROKE = 3 * TEXT
/** Below this confidence the ink reads as nothing. */
const LEGIBLE = 50

export async function leftOver(
  page: FlatPage,
  shapes: Shapes,
  taken: Set<Blob>,
  overlay: Overlay,
  ocr: Ocr,
): Promise<{ strays: Stray[]; marks: Blob[] }> {
  const marks = shapes.marks.filter((mark) => !taken.has(mark) && !overlay.isOnPrint(mark))
  const isWriting = (phrase: Phrase<Blob>) =>
    phrase.size >= LEAST.height && phrase.marks.reduce((sum, { area }) => sum + area, 0) >= LEAST.ink
  const phrases = findPhrases(marks).filter((phrase) => isWriting(phrase) && isOnPage(shapes, phrase))
  const lines = await readLines(shapes, phrases, page.characters, ocr)

  const strokes = [
    ...marks.filter((mark) => Math.min(widthOf(mark), heightOf(mark)) >= LARGE_MARK),
    ...shapes.horizontals.filter((rule) => widthOf(rule) >= STROKE && !overlay.hasRule(rule)),
  ].filter((box) => isOnPage(shapes, box) && !phrases.some((phrase) => sharedArea(grown(phrase, 0.5 * TEXT), box) > 0))
  const found = [
    ...lines.map((line) => ({ text: line.confidence >= LEGIBLE ? line.text : '', ...around([line]) })),
    ...strokes.map((box) => ({ text: '', ...around([box]) })),
  ]
  return { strays: found.sort((a, b) => a.top - b.top), marks: phrases.flatMap((phrase) => phrase.marks) }
}
