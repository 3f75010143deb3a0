// The text, sheets and slides of LibreOffice.
import { InputError } from '../../contract/errors.ts'
import { attribute, childrenOf, descendants, type Element } from '../office/xml.ts'
import { gridOf, type FilledCell } from './sheets.ts'
import { paragraphs, tableOf } from './table.ts'

/** A few bytes can say that a cell is repeated a million times. */
const MOST_CELLS = 1_000_000
const UNSEEN = ['tracked-changes', 'forms', 'sequence-decls', 'note-citation', 'binary-data', 'date', 'creator']

const countIn = (element: Element, name: string) => Number(attribute(element, name) ?? 1)

function lineOf(node: Element | string): string {
  if (typeof node === 'string') return node.replace(/\s+/g, ' ')
  if (node.name === 'annotation' || node.name === 'note')
    return ` [${node.name === 'note' ? 'Note' : 'Comment'}: ${blocksIn(node).replace(/\s+/g, ' ')}]`
  if (node.name === 'frame') return ` ${blocksIn(node)} `
  return { s: ' ', tab: '\t', 'line-break': '\n' }[node.name] ?? node.children.map(lineOf).join('')
}

const cellsIn = (row: Element) => childrenOf(row).filter(({ name }) => name.endsWith('table-cell'))

export function blocksIn(parent?: Element): string {
  const blocks = childrenOf(parent).map((node) => {
    if (UNSEEN.includes(node.name)) return ''
    if (node.name === 'p') return lineOf(node).trim()
    if (node.name === 'h') return `${'#'.repeat(Math.min(6, countIn(node, 'outline-level')))} ${lineOf(node).trim()}`
    if (node.name === 'image') return '[Picture]'
    if (node.name === 'notes') return blocksIn(node).replace(/^./s, '[Notes] $&')
    if (node.name === 'list')
      return childrenOf(node)
        .map((item) => `- ${blocksIn(item).replace(/\n+/g, '\n  ')}`)
        .join('\n')
    return node.name === 'table'
      ? tableOf(descendants(node, 'table-row').map((row) => cellsIn(row).map(blocksIn)))
      : blocksIn(node)
  })
  return paragraphs(blocks)
}

export function cellsOf(table: Element): FilledCell[] {
  const cells: FilledCell[] = []
  let row = 1
  for (const line of descendants(table, 'table-row')) {
    const down = countIn(line, 'number-rows-repeated')
    let column = 1
    for (const cell of cellsIn(line)) {
      const across = countIn(cell, 'number-columns-repeated')
      const exact =
        attribute(cell, 'value-type') === 'percentage'
          ? undefined
          : (attribute(cell, 'date-value') ?? attribute(cell, 'value'))
      const formula = attribute(cell, 'formula')
        ?.replace(/^\w+:/, '')
        .replace(/\[\$?\.?([^\]]*)\]/g, (_, range: string) => range.replace(':.', ':'))
      const text = `${exact ?? blocksIn(cell)}${formula ? ` (${formula})` : ''}`
      if (text && cells.length + across * down > MOST_CELLS)
        throw new InputError('file-too-large', `A sheet has more than ${MOST_CELLS} cells.`, 'Split it.')
      for (let index = 0; text && index < across * down; index++)
        cells.push({ row: row + Math.floor(index / across), column: column + (index % across), text })
      column += across
    }
    row += down
  }
  return cells
}

export const tableToMarkdown = (table: Element) => gridOf(cellsOf(table))
