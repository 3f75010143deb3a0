// Some of an OpenDocument file's meaning is only in its styles: numbers of clauses, raised digits, and what is hidden.
import { attribute, childOf, childrenOf, textIn, type Element } from '../office/xml.ts'
import { numeral } from './word-numbers.ts'

const FORMATS: Record<string, string> = {
  '': 'none',
  a: 'lowerLetter',
  A: 'upperLetter',
  i: 'lowerRoman',
  I: 'upperRoman',
}
const [DEEPEST, LONGEST_CHAIN] = [10, 20]

/** The numbers that a list, or the outline, has reached at each level. */
type Counts = (number | undefined)[]

function nextNumber(style: Element | undefined, counts: Counts, depth: number, start?: string): string | undefined {
  const levelAt = (at: number) => childrenOf(style).find((level) => attribute(level, 'level') === `${at + 1}`)
  const firstAt = (at: number) => Number(attribute(levelAt(at), 'start-value') ?? 1)
  const level = levelAt(depth)
  counts[depth] = start ? Number(start) : (counts[depth] ?? firstAt(depth) - 1) + 1
  counts.length = depth + 1
  if (!attribute(level, 'num-format')) return undefined
  const numbers = Array.from(counts, (count, at) =>
    numeral(count ?? firstAt(at), FORMATS[attribute(levelAt(at), 'num-format') ?? '']),
  )
  const shown = numbers.slice(-Number(attribute(level, 'display-levels') ?? 1)).filter(Boolean)
  return `${attribute(level, 'num-prefix') ?? ''}${shown.join('.')}${attribute(level, 'num-suffix') ?? ''}`
}

/** Writes those into the text of `body`, and gives a sheet or slide that is hidden the attribute `hidden`. */
export function applyStyles(body: Element, sheets: (Element | undefined)[]): void {
  const named = (kind: string) =>
    new Map(
      sheets
        .flatMap((sheet) => childrenOf(sheet).filter(({ name }) => name.endsWith('styles')))
        .flatMap((group) => childrenOf(group, kind))
        .map((style) => [attribute(style, 'name'), style]),
    )
  const [styles, listStyles, [outline]] = [named('style'), named('list-style'), [...named('outline-style').values()]]
  const [lists, headings] = [new Map<unknown, Counts>(), [] as Counts]

  function propertyOf(element: Element, group: string, name: string): string | undefined {
    let style = styles.get(attribute(element, 'style-name'))
    for (let depth = 0; style && depth < LONGEST_CHAIN; depth++) {
      const value = attribute(group ? childOf(style, group) : style, name)
      if (value !== undefined) return value
      style = styles.get(attribute(style, 'parent-style-name'))
    }
    return undefined
  }

  function visitList(list: Element, depth: number, style?: Element, counts?: Counts): void {
    const own = listStyles.get(attribute(list, 'style-name')) ?? style
    const earlier = attribute(list, 'continue-list') ?? (attribute(list, 'continue-numbering') === 'true' && own)
    const reached = counts ?? lists.get(earlier) ?? []
    if (!counts) for (const key of [attribute(list, 'id') ?? own, own]) lists.set(key, reached)
    for (const item of childrenOf(list)) {
      const [first] = childrenOf(item).filter(({ name }) => name !== 'soft-page-break')
      const isNumbered = item.name === 'list-item' && first && first.name !== 'list' && depth < DEEPEST
      const number = isNumbered && nextNumber(own, reached, depth, attribute(item, 'start-value'))
      if (number) item.attributes.number = number
      for (const child of childrenOf(item)) {
        if (child.name === 'list') visitList(child, depth + 1, own, reached)
        else visit(child, true)
      }
    }
  }

  function visit(element: Element, isInList = false): void {
    const { name, children } = element
    if (name === 'list') return visitList(element, 0)
    for (const child of childrenOf(element)) visit(child)
    const isRaised = /^(super|[1-9])/.test(propertyOf(element, 'text-properties', 'text-position') ?? '')
    if (name === 'span' && isRaised && /^[-−+]?\d/.test(textIn(element))) children.unshift('^')
    if (propertyOf(element, 'text-properties', 'display') === 'none' && textIn(element).trim())
      element.children = ['[Hidden: ', ...children, ']']
    const isHidden =
      propertyOf(element, 'table-properties', 'display') === 'false' ||
      propertyOf(element, 'drawing-page-properties', 'visibility') === 'hidden'
    if (isHidden) element.attributes.hidden = 'true'
    const isInOutline = name === 'h' && !isInList && propertyOf(element, '', 'list-style-name') !== ''
    if (!isInOutline || attribute(element, 'is-list-header') === 'true') return
    const depth = Math.min(DEEPEST, Number(attribute(element, 'outline-level')) || 1) - 1
    const number = nextNumber(outline, headings, Math.max(0, depth), attribute(element, 'start-value'))
    if (number) element.children.unshift(`${number} `)
  }
  visit(body)
}
