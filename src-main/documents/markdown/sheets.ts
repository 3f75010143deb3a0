import { counted } from '../../common/words.ts'
import { lettersOf } from '../office/references.ts'
import { isOn, isTextNumber, textNumbersIn, type Sheet, type Workbook } from '../office/workbook.ts'
import { attribute, childOf, childrenOf, descendants, textIn } from '../office/xml.ts'
import { linesIn } from './slides.ts'
import { paragraphs, tableOf } from './table.ts'

export interface FilledCell {
  row: number
  column: number
  text: string
}

/** With the letters and numbers by which a cell is named. Empty rows and columns are left out. */
export function gridOf(cells: FilledCell[]): string {
  const ascending = (numbers: number[]) => [...new Set(numbers)].sort((a, b) => a - b)
  const columns = new Map(ascending(cells.map(({ column }) => column)).map((column, index) => [column, index + 1]))
  const rows = new Map(ascending(cells.map(({ row }) => row)).map((row) => [row, [String(row)]]))
  if (rows.size * columns.size > 50 * cells.length)
    return cells.map(({ row, column, text }) => `${lettersOf(column)}${row}: ${text}`).join('\n')
  for (const { row, column, text } of cells) (rows.get(row) ?? [])[columns.get(column) ?? 0] = text
  return cells.length === 0
    ? '[No cells are filled in.]'
    : tableOf([['', ...[...columns.keys()].map(lettersOf)], ...rows.values()])
}

/** `mark` goes before a number that is stored as text, so that a review shows when one has become so. */
export const filledCells = (workbook: Workbook, { cells }: Sheet, mark = "'"): FilledCell[] =>
  Array.from(cells.values(), (cell) => ({
    ...{ row: cell.row, column: cell.column },
    text: (!cell.formula && isTextNumber(cell.value) ? mark : '') + workbook.describe(cell),
  })).filter(({ text }) => text)

/** Names those that hold something, with neighbours joined as in 3–7. */
export function hiddenIn(cells: FilledCell[], isHidden: Record<'row' | 'column', (number: number) => boolean>): string {
  const notes = (['row', 'column'] as const).map((kind) => {
    const nameOf = kind === 'row' ? String : lettersOf
    const hidden = new Set([...new Set(cells.map((cell) => cell[kind]))].filter(isHidden[kind]).sort((a, b) => a - b))
    const lasts = [...hidden].filter((number) => !hidden.has(number + 1))
    const spans = [...hidden]
      .filter((number) => !hidden.has(number - 1))
      .map((first, index) => [...new Set([first, lasts[index] ?? first])].map((one) => nameOf(one)).join('–'))
    return spans.length > 0 && `[Hidden ${kind}s: ${spans.join(', ')}]`
  })
  return paragraphs(notes)
}

export function sheetToMarkdown(workbook: Workbook, sheet: Sheet): string {
  const { archive } = workbook
  const cells = filledCells(workbook, sheet, '')
  const drawings = archive.related(sheet.path, 'drawing')
  const charts = drawings.flatMap((path) => archive.related(path, 'chart'))
  const shapes = drawings.flatMap((path) => descendants(archive.xml(path), 'sp', 'pic', 'Fallback'))
  const pictures = shapes.filter(({ name }) => name === 'pic')
  const boxes = shapes.filter(({ name }) => name === 'sp').map(linesIn)
  const hiddenColumns = childrenOf(childOf(sheet.root, 'cols')).filter((one) => isOn(one, 'hidden'))
  const targets = new Map(archive.relationsOf(sheet.path).map(({ id, target }) => [id, target]))
  const links = childrenOf(childOf(sheet.root, 'hyperlinks')).flatMap((link) => {
    const target = targets.get(attribute(link, 'id'))
    return target ? `[Link in ${attribute(link, 'ref')}] ${target}` : []
  })
  const merged = descendants(sheet.root, 'mergeCell').map((one) => attribute(one, 'ref'))
  const comments = archive.related(sheet.path, 'comments').flatMap((path) => descendants(archive.xml(path), 'comment'))
  // Values are given bare, and a currency is often only in the format.
  const currencies = new Set(
    [...sheet.cells.values()].flatMap(({ value, style, column }) => {
      const code =
        typeof value === 'number' ? (workbook.formats[style] ?? '').replace(/\[\$([^\]-]*)[^\]]*\]/g, '$1') : ''
      return /\p{Sc}|\b(?!YYY|MMM|DDD)[A-Z]{3}\b/u.exec(code)?.map((sign) => `${lettersOf(column)} (${sign})`) ?? []
    }),
  )
  return paragraphs([
    sheet.isHidden && '[This sheet is hidden.]',
    charts.length > 0 && `[It has ${counted(charts.length, 'chart')}.]`,
    pictures.length > 0 && `[It has ${counted(pictures.length, 'picture')}.]`,
    gridOf(cells),
    hiddenIn(cells, {
      row: (row) => isOn(sheet.rows.get(row), 'hidden'),
      column: (at) => hiddenColumns.some(({ attributes: { min, max } }) => Number(min) <= at && at <= Number(max)),
    }),
    currencies.size > 0 && `[Columns with amounts: ${[...currencies].join(', ')}]`,
    textNumbersIn(sheet),
    merged.length > 0 && `[Merged: ${merged.join(', ')}]`,
    comments
      .map((comment) => `[Comment on ${attribute(comment, 'ref')}] ${descendants(comment, 't').map(textIn).join('')}`)
      .join('\n'),
    ...boxes.map((text) => text && `[Text box] ${text}`),
    links.join('\n'),
  ])
}
