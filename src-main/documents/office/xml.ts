import { SaxesParser } from 'saxes'

/** Names have no prefix, since each program chooses its own. */
export interface Element {
  name: string
  /** With its prefix. */
  tag: string
  attributes: Record<string, string>
  children: (Element | string)[]
  /** Where it starts, where its content starts, and where it ends in the source. */
  start: number
  inner: number
  end: number
}

const local = (name: string) => name.slice(name.indexOf(':') + 1)

/** The parser knows no entities but XML's own, so a file cannot make it fetch or multiply anything. */
export function parseXml(source: string): Element {
  const parser = new SaxesParser({ xmlns: false })
  const top: Element = { name: '', tag: '', attributes: {}, children: [], start: 0, inner: 0, end: source.length }
  const open = [top]
  parser.on('opentag', ({ name: tag, attributes }) => {
    const inner = parser.position
    const element = {
      name: local(tag),
      tag,
      attributes,
      children: [],
      start: source.lastIndexOf('<', inner - 1),
      inner,
      end: inner,
    }
    open.at(-1)?.children.push(element)
    open.push(element)
  })
  parser.on('closetag', () => Object.assign(open.pop() ?? {}, { end: parser.position }))
  for (const event of ['text', 'cdata'] as const) parser.on(event, (text) => open.at(-1)?.children.push(text))
  parser.write(source).close()
  return childrenOf(top)[0] ?? top
}

export const childrenOf = (parent: Element | undefined, name?: string) =>
  (parent?.children ?? []).filter(
    (child): child is Element => typeof child !== 'string' && (!name || child.name === name),
  )

export const childOf = (parent: Element | undefined, name: string) => childrenOf(parent, name)[0]

/** The outermost ones. */
export function descendants(parent: Element | undefined, ...names: string[]): Element[] {
  return childrenOf(parent).flatMap((child) => (names.includes(child.name) ? child : descendants(child, ...names)))
}

export function attribute(element: Element | undefined, name: string): string | undefined {
  return Object.entries(element?.attributes ?? {}).findLast(([key]) => local(key) === name)?.[1]
}

export function textIn(node: Element | string | undefined): string {
  return typeof node === 'string' ? node : (node?.children.map(textIn).join('') ?? '')
}

/** XML has no way to write the other control characters. */
export const escapeXml = (text: string) =>
  text
    .replace(/[^\P{Cc}\t\n\r]|\p{Cs}|[\ufffe\uffff]/gu, '')
    .replace(/[<>&"]/g, (character) => `&#${character.charCodeAt(0)};`)

export function xmlOf(tag: string, attributes: Record<string, string | number | undefined>, content?: string): string {
  const given = Object.entries(attributes).map(([key, value]) =>
    value === undefined ? '' : ` ${key}="${escapeXml(String(value))}"`,
  )
  return `<${tag}${given.join('')}${content === undefined ? '/>' : `>${content}</${tag}>`}`
}

/** The source of what is between its tags. */
export const contentOf = (source: string, { inner, end }: Element) =>
  inner === end ? '' : source.slice(inner, source.lastIndexOf('<', end - 1))

export interface Splice {
  start: number
  end: number
  text: string
}

/** All else stays byte for byte. */
export function spliced(source: string, splices: Splice[]): string {
  let [result, done] = ['', 0]
  for (const { start, end, text } of splices.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    result += source.slice(done, start) + text
    done = end
  }
  return result + source.slice(done)
}
