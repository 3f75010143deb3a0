// Decides where each document of a file begins.
import { layoutsOf } from '../common/kinds.ts'
import type { Cues } from './cues.ts'

/** Sheets whose shapes differ by more than this share are of different paper. */
const OTHER_SHAPE = 0.05

export interface PiledPage extends Partial<Cues> {
  isBlank: boolean
  /** The template that it fits, and which of its pages it is. */
  match?: { template: number; page: number }
  wording?: string
  /** Something is filled in on it. */
  hasAnswers: boolean
  /** Its width by its height, as it lies in the file. */
  shape: number
}

interface Page extends PiledPage {
  index: number
  /** The same for pages that look alike. */
  layout: string
}

/** The first and last page of each document, counting from 0. Only blank pages lie between them. */
export function splitPile(pile: readonly PiledPage[]): [number, number][] {
  const layouts = layoutsOf(pile.map(({ wording }) => wording))
  const pages = pile
    .map((page, index) => ({ ...page, index, layout: JSON.stringify(page.match ?? layouts[index]) }))
    .filter(({ isBlank }) => !isBlank)
  // Weaker signs count only once the file is known to hold several documents.
  const sure = documentsOf(pages, false)
  const documents = sure.length > 1 ? documentsOf(pages, true) : sure
  if (documents.length === 0) return [[0, pile.length - 1]]
  return documents.map((some) => [some[0]?.index ?? 0, some.at(-1)?.index ?? 0])
}

function documentsOf(pages: Page[], isPile: boolean): Page[][] {
  const documents: Page[][] = []
  for (const page of pages) {
    const open = documents.at(-1)
    if (open && !startsAnew(page, open, pages, isPile)) open.push(page)
    else documents.push([page])
  }
  // A cover or a sheet of instructions is no document by itself.
  const isExtra = (some: Page[]) =>
    some.every(
      (page) =>
        !page.hasAnswers && !page.match && pages.every((other) => other === page || other.layout !== page.layout),
    )
  const whole: Page[][] = []
  for (const some of documents) {
    const last = whole.at(-1)
    if (last && !isPile && (isExtra(some) || isExtra(last))) last.push(...some)
    else whole.push([...some])
  }
  return whole
}

function startsAnew(page: Page, open: Page[], all: Page[], isPile: boolean): boolean {
  const last = open.at(-1) ?? page
  if (page.match) return startsByTemplate(page.match, open, all)

  const { number, reference } = page
  if (number && number.page - 1 === last.number?.page && number.of === last.number.of) return false
  const ownReference = open.find((other) => other.reference)?.reference
  if (reference && ownReference)
    return reference !== ownReference || (page.layout === last.layout && number?.page === 1)
  if (number?.page === 1 || (last.number && last.number.page === last.number.of)) return true
  if (page.layout === open[0]?.layout) return !number || number.page === open[0].number?.page

  // Only a first page goes without a number, unless OCR missed one.
  const next = all[all.indexOf(page) + 1]
  if (!number && last.number && next?.number?.page === last.number.page + 2) return false
  const looksFirst = Boolean(page.hasTitle) && page.hasAnswers
  if (looksFirst && last.number) return true
  const goesOn = !last.number && number?.page === open.length + 1
  if (goesOn && !looksFirst) return false

  // A later page always follows the same one, and a first page follows whatever came before.
  const countOf = (layout: string) => all.filter((other) => other.layout === layout).length
  const together = all.filter((other, index) => other.layout === page.layout && all[index - 1]?.layout === last.layout)
  const share = together.length / Math.max(countOf(page.layout), countOf(last.layout))
  if (together.length > 1 && share > (looksFirst ? 0.7 : 0.5)) return false
  if (countOf(page.layout) > 1) return true

  if (goesOn) return false
  if (looksFirst && (number || Math.abs(page.shape / last.shape - 1) > OTHER_SHAPE)) return true
  return isPile && Boolean(page.hasTitle || number || reference || (page.hasAnswers && !ownReference))
}

function startsByTemplate(match: NonNullable<Page['match']>, open: Page[], all: Page[]): boolean {
  const earlier = open.findLast((page) => page.match)?.match
  if (earlier?.template !== match.template) return true
  // The pages of a file's only copy may be in any order.
  const used = all.flatMap((page) => (page.match?.template === match.template ? page.match.page : []))
  return match.page <= earlier.page && new Set(used).size < used.length
}

/** Which of a document's pages, counting from 0, may begin another: each looks like a first page, and nothing ties it. */
export function doubtfulStarts(pages: readonly PiledPage[]): number[] {
  const first = pages.findIndex(({ isBlank }) => !isBlank)
  if (!pages[first]?.hasTitle || !pages[first].hasAnswers) return []
  return pages.flatMap(({ hasTitle, hasAnswers, match, number, reference }, index) =>
    index > first && hasTitle && hasAnswers && !match && !number && !reference ? index : [],
  )
}
