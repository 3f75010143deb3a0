// Reads and changes a tool's text in place, so that its comments stay. The text need not be a valid tool yet.
import { isCollection, isMap, isNode, isScalar, isSeq, parseDocument, Scalar, type Document } from 'yaml'

export type YamlPath = readonly (string | number)[]

const write = (document: Document) => document.toString({ lineWidth: 0, flowCollectionPadding: false })
const isBlank = (node: unknown) => node === undefined || node === null || (isScalar(node) && node.value === null)

/** As it was typed, so `1.10` is not 1.1. `undefined` when something other than text is there. */
export function textAt(document: Document, path: YamlPath): string | undefined {
  const node = document.getIn(path, true)
  if (isBlank(node)) return ''
  if (!isScalar(node)) return undefined
  return typeof node.value === 'string' ? node.value : node.source
}

/** `undefined` when something other than a list is there. */
export function itemsAt(document: Document, key: string): unknown[] | undefined {
  const node = document.get(key, true)
  if (isBlank(node)) return []
  return isSeq(node) ? node.items : undefined
}

/** `undefined` when the text is too broken to be changed in place. */
export function readDocument(text: string): Document | undefined {
  const document: Document = parseDocument(text)
  if (document.errors.length > 0) return undefined
  if (isScalar(document.contents) && document.contents.value === null) document.contents = null
  return document.contents === null || isMap(document.contents) ? document : undefined
}

function edit(text: string, change: (document: Document) => void): string {
  const document = readDocument(text)
  if (!document) return text
  change(document)
  return write(document)
}

export function setValue(text: string, path: YamlPath, value: string | number): string {
  const withStyle = (type?: Scalar.Type) =>
    edit(text, (document) => {
      const before = document.getIn(path, true)
      document.setIn(path, Object.assign(new Scalar(value), remarksOn(before), { type }))
    })
  if (typeof value === 'number') return withStyle()
  const readable = withStyle(value.includes('\n') ? Scalar.BLOCK_LITERAL : undefined)
  // A block cannot hold every text: blank lines at its end run into those that follow it.
  const reread = readDocument(readable)
  return reread && textAt(reread, path) === value ? readable : withStyle(Scalar.QUOTE_DOUBLE)
}

export function addItem(text: string, key: string, item: unknown): string {
  return edit(text, (document) => {
    const before = document.get(key, true)
    const list = isSeq(before) ? before : Object.assign(document.createNode([]), remarksOn(before))
    if (list.items.length === 0) list.flow = false
    list.items.push(document.createNode(item))
    document.set(key, list)
  })
}

export function removeItem(text: string, key: string, index: number): string {
  return edit(text, (document) => document.deleteIn([key, index]))
}

export function moveItemUp(text: string, key: string, index: number): string {
  return edit(text, (document) => {
    const list = document.get(key, true)
    if (!isSeq(list) || index < 1) return
    // The comment above a first item is parsed as the list's own.
    const [first] = list.items
    if (isNode(first) && list.commentBefore && !list.flow) {
      first.commentBefore = list.commentBefore
      list.commentBefore = undefined
    }
    list.items.splice(index - 1, 0, ...list.items.splice(index, 1))
  })
}

function remarksOn(node: unknown) {
  if (!isScalar(node) && !isCollection(node)) return {}
  const { comment, commentBefore, spaceBefore, anchor } = node
  return { comment, commentBefore, spaceBefore, anchor }
}

/** The `src` of each file to copy, by its place in the list. */
export function sourcesIn(text: string): string[] {
  const document = readDocument(text)
  const items = (document && itemsAt(document, 'files_to_copy')) ?? []
  return items.map((_, index) => (document && textAt(document, ['files_to_copy', index, 'src'])) ?? '')
}

export function nameIn(text: string): string | undefined {
  const document = readDocument(text)
  return (document && textAt(document, ['name'])?.trim()) || undefined
}

export function isExternalIn(text: string): boolean {
  const document = readDocument(text)
  return document !== undefined && textAt(document, ['tool_type']) === 'external'
}
