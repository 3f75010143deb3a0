// Which documents are of one kind, and which are one document twice.
import type { FormResult } from '../../contract/forms.ts'
import { plainOf } from '../../documents/common/plain-words.ts'

export const WORDING_LENGTH = 192
/** Two pages have one layout when they share this much of their wording. */
const SAME_LAYOUT = 0.17
/** Unrelated forms share less than this. */
const NEAR_MISS = 0.11
/** How many layouts a page is compared with, and how many pages of each, which keeps the time in line with the pages. */
const REMEMBERED = { layouts: 150, pages: 3 }
/** With fewer values than this, two people may well have written the same. */
const FEWEST_VALUES = 3

function likeness(a: string, b: string): number {
  let same = 0
  for (let index = 0; index < WORDING_LENGTH; index++) if (a.charCodeAt(index) === b.charCodeAt(index)) same++
  return same / WORDING_LENGTH
}

export const haveSameLayout = (a: string, b: string) => likeness(a, b) >= SAME_LAYOUT

const likenessTo = (wording: string, known: string[]) => Math.max(...known.map((other) => likeness(wording, other)))

/** A number for each wording, from 0, which those of one layout share. */
export function layoutsOf(wordings: readonly (string | undefined)[]): number[] {
  const layouts = new Map<number, string[]>()
  const joined = new Map<number, number>()
  const found = wordings.map((wording, index) => {
    if (wording === undefined) return index
    const [closest = { layout: index, known: [], alike: 1 }, ...others] = [...layouts]
      .map(([layout, known]) => ({ layout, known, alike: likenessTo(wording, known) }))
      .filter(({ alike }) => alike >= SAME_LAYOUT)
      .sort((a, b) => b.alike - a.alike)
    // Two copies of a form with little print may just miss each other, which a copy that is as like both shows.
    for (const { layout, known, alike } of others) {
      if (alike < closest.alike / 2 || known.every((other) => likenessTo(other, closest.known) < NEAR_MISS)) continue
      joined.set(layout, closest.layout)
      layouts.delete(layout)
      closest.known.push(...known)
    }
    // Set again, it becomes the newest.
    layouts.delete(closest.layout)
    layouts.set(closest.layout, [...closest.known, wording].slice(0, REMEMBERED.pages))
    if (layouts.size > REMEMBERED.layouts) layouts.delete(layouts.keys().next().value ?? -1)
    return closest.layout
  })
  const numbers = new Map<number, number>()
  return found.map((layout) => {
    while (joined.has(layout)) layout = joined.get(layout) ?? layout
    if (!numbers.has(layout)) numbers.set(layout, numbers.size)
    return numbers.get(layout) ?? 0
  })
}

/** The words of the first page that has any. */
export const wordingIn = ({ pages }: Pick<FormResult, 'pages'>) => pages.find(({ wording }) => wording)?.wording

/** The same for two readings with the same values. Nothing for one with too few to tell. */
export function contentKeyOf({ fields, tables = [] }: Pick<FormResult, 'fields' | 'tables'>): string | undefined {
  const values = [...fields, ...tables.flatMap(({ rows }) => rows.flat())]
    .map(({ value }, index) => (value === true ? `#${index}` : plainOf(value || '').replace(/[^\p{L}\p{N}]/gu, '')))
    .filter(Boolean)
  return values.length >= FEWEST_VALUES ? values.join(' ') : undefined
}

/** Gives, for each document that it is shown, the first that had the same content. */
export function twinFinder<Item>(): (key: string | undefined, item: Item) => Item | undefined {
  const firsts = new Map<string, Item>()
  return (key, item) => {
    if (key === undefined) return undefined
    const first = firsts.get(key)
    if (first === undefined) firsts.set(key, item)
    return first
  }
}

/** Such as "page 3" or "pages 3–5". */
export const pagesInWords = ([first, last]: readonly [number, number]) =>
  first === last ? `page ${first}` : `pages ${first}–${last}`

export const OTHER_KIND = 'Other forms'

/** What decides a document's kind. */
export interface KindSigns {
  /** Its template's name, or the fields that were asked of it. */
  name?: string
  wording?: string
}

export function kindSignsOf(result: FormResult): KindSigns {
  const { template, kind, asked } = result
  return asked ? { name: asked.join(', ') } : template ? { name: kind ?? template } : { wording: wordingIn(result) }
}

/** The name of each document's kind. Unknown layouts are numbered, but for those that only one document has. */
export function kindsOf(documents: readonly KindSigns[]): string[] {
  const layouts = layoutsOf(documents.map(({ name, wording }) => (name === undefined ? wording : undefined)))
  const counts = new Map<number, number>()
  for (const layout of layouts) counts.set(layout, (counts.get(layout) ?? 0) + 1)
  const shared = new Map(
    [...counts].filter(([, count]) => count > 1).map(([layout], index) => [layout, `Layout ${index + 1}`]),
  )
  return documents.map(({ name }, index) => name ?? shared.get(layouts[index] ?? -1) ?? OTHER_KIND)
}

/** Most of a result's size, which only a template needs. */
export const withoutPrint = (result: FormResult): FormResult => ({
  ...result,
  pages: result.pages.map(({ print, ...page }) => ({ ...page, landmarks: [] })),
})
