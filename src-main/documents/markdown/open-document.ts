// The text, sheets and slides of LibreOffice.
import { InputError } from '../../contract/errors.ts'
import { lettersOf, nameOf } from '../office/references.ts'
import { attribute, childOf, childrenOf, descendants, textIn, type Element } from '../office/xml.ts'
import { gridOf, hiddenIn, type FilledCell } from './sheets.ts'
import { paragraphs, tableOf } from './table.ts'

/** A few bytes can say that a cell is repeated a million times. */
const MOST_CELLS = 1_000_000
const UNSEEN = ['forms', 'sequence-decls', 'note-citation', 'binary-data', 'date', 'creator']

const countIn = (element: Element, name: string) => Number(attribute(element, name) ?? 1)

/** A check box or a list of a form. */
function fieldOf(field: Element): string {
  const valuesOf = (name: string) =>
    childrenOf(field).flatMap((one) => (attribute(one, 'name') === name ? (attribute(one, 'value') ?? '') : []))
  if (attribute(field, 'type')?.endsWith('CHECKBOX')) return valuesOf('Checkbox_Checked')[0] === 'true' ? '☒' : '☐'
  return valuesOf('Dropdown_ListEntry')[Number(valuesOf('Dropdown_Selected')[0] ?? 0)] ?? ''
}

function lineOf(node: Element | string): string {
  if (typeof node === 'string') return node.replace(/\s+/g, ' ')
  if (node.name === 'annotation' || node.name === 'note')
    return ` [${node.name === 'note' ? 'Note' : 'Comment'}: ${blocksIn(node).replace(/\s+/g, ' ')}]`
  // A frame or a shape has paragraphs of its own.
  if (node.name === 'frame' || childOf(node, 'p')) return ` ${blocksIn(node)} `
  if (node.name === 'fieldmark') return fieldOf(node)
  return (
    { s: ' ', tab: '\t', 'line-break': '\n', 'ruby-text': '', 'page-number': '' }[node.name] ??
    node.children.map(lineOf).join('')
  )
}

const cellsIn = (row: Element) => childrenOf(row).filter(({ name }) => name.endsWith('table-cell'))

export function blocksIn(parent?: Element): string {
  const blocks = childrenOf(parent).map((node) => {
    if (UNSEEN.includes(node.name)) return ''
    if (node.name === 'tracked-changes')
      return childrenOf(node).length > 0 && '[It has tracked changes, which are shown as if they were accepted.]'
    if (node.name === 'object') return '[A chart, an equation or another object, which is not shown]'
    if (node.name === 'p' || node.name === 'annotation') return lineOf(node).trim()
    if (node.name === 'h') return `${'#'.repeat(Math.min(6, countIn(node, 'outline-level')))} ${lineOf(node).trim()}`
    // An object or a table has a picture of itself beside it.
    if (node.name === 'image') return !childOf(parent, 'object') && !childOf(parent, 'table') && '[Picture]'
    if (node.name === 'notes') return blocksIn(node).replace(/^./s, '[Notes] $&')
    if (node.name === 'list')
      return childrenOf(node)
        .map((item) => `${item.attributes.number ?? '-'} ${blocksIn(item).replace(/\n+/g, '\n  ')}`)
        .join('\n')
    return node.name === 'table'
      ? tableOf(descendants(node, 'table-row').map((row) => cellsIn(row).map(blocksIn)))
      : blocksIn(node)
  })
  return paragraphs([parent?.name === 'page' && parent.attributes.hidden && '[This slide is hidden.]', ...blocks])
}

/** With all of its digits, as in a workbook of Excel. */
function valueIn(cell: Element): string {
  const shown = childrenOf(cell, 'p').map(lineOf).join('\n').trim()
  const [type, value] = [attribute(cell, 'value-type'), attribute(cell, 'value')]
  // A code keeps its zeros, and an error or a truth value may have a number beside it.
  if (type === 'error' || /^(0\d+|TRUE|FALSE)$/.test(shown)) return shown
  if (type === 'percentage' && value) return `${Number((100 * Number(value)).toPrecision(15))}%`
  return attribute(cell, 'date-value')?.replace('T', ' ') ?? value ?? shown
}

function formulaIn(cell: Element): string | undefined {
  return attribute(cell, 'formula')
    ?.replace(/^\w+:/, '')
    .replace(/"[^"]*"|\[\$?\.?([^\]]*)\]/g, (text, range?: string) => range?.replace(':.', ':') ?? text)
}

/** Each with the first and last number that it stands for. */
function numbered(elements: Element[], repeats: string) {
  let last = 0
  return elements.map((element) => ({ element, first: last + 1, last: (last += countIn(element, repeats)) }))
}

const rowsIn = (table: Element) => numbered(descendants(table, 'table-row'), 'number-rows-repeated')

export function cellsOf(table: Element): (FilledCell & { element: Element })[] {
  const cells: ReturnType<typeof cellsOf> = []
  for (const line of rowsIn(table)) {
    for (const { element, first, last } of numbered(cellsIn(line.element), 'number-columns-repeated')) {
      const formula = formulaIn(element)
      const others = childrenOf(element).filter(({ name }) => name !== 'p')
      const text = [valueIn(element), formula && `(${formula})`, ...others.map((one) => lineOf(one).trim())]
        .filter(Boolean)
        .join(' ')
      if (!text) continue
      if (cells.length + (last - first + 1) * (line.last - line.first + 1) > MOST_CELLS)
        throw new InputError('file-too-large', `A sheet has more than ${MOST_CELLS} cells.`, 'Split it.')
      for (let row = line.first; row <= line.last; row++)
        for (let column = first; column <= last; column++) cells.push({ row, column, text, element })
    }
  }
  return cells
}

export function tableToMarkdown(table: Element): string {
  const cells = cellsOf(table)
  const hiddenOf = (lines: ReturnType<typeof numbered>) => {
    const hidden = lines.filter(({ element }) => (attribute(element, 'visibility') ?? 'visible') !== 'visible')
    return (number: number) => hidden.some(({ first, last }) => first <= number && number <= last)
  }
  const currencies = new Set(
    cells.flatMap(({ element, column }) => {
      const shown = attribute(element, 'value') && textIn(childOf(element, 'p'))
      const sign = attribute(element, 'currency') ?? shown?.match(/\p{Sc}/u)?.[0]
      return sign ? `${lettersOf(column)} (${sign})` : []
    }),
  )
  const merged = cells.flatMap(({ element, row, column }) => {
    const [down, across] = [countIn(element, 'number-rows-spanned'), countIn(element, 'number-columns-spanned')]
    const last = { row: row + down - 1, column: column + across - 1 }
    return down * across > 1 ? `${nameOf({ row, column })}:${nameOf(last)}` : []
  })
  return paragraphs([
    table.attributes.hidden && '[This sheet is hidden.]',
    gridOf(cells),
    hiddenIn(cells, {
      row: hiddenOf(rowsIn(table)),
      column: hiddenOf(numbered(descendants(table, 'table-column'), 'number-columns-repeated')),
    }),
    currencies.size > 0 && `[Columns with amounts: ${[...currencies].join(', ')}]`,
    merged.length > 0 && `[Merged: ${merged.join(', ')}]`,
    blocksIn(childOf(table, 'shapes')),
  ])
}
