import { counted } from '../../common/words.ts'
import { lettersOf } from '../office/references.ts'
import { textNumbersIn, type Sheet, type Workbook } from '../office/workbook.ts'
import { attribute, descendants, textIn } from '../office/xml.ts'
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

export const filledCells = (workbook: Workbook, { cells }: Sheet): FilledCell[] =>
  Array.from(cells.values(), (cell) => ({ row: cell.row, column: cell.column, text: workbook.describe(cell) })).filter(
    ({ text }) => text,
  )

export function sheetToMarkdown(workbook: Workbook, sheet: Sheet): string {
  const { archive } = workbook
  const charts = archive.related(sheet.path, 'drawing').flatMap((path) => archive.related(path, 'chart'))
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
    gridOf(filledCells(workbook, sheet)),
    currencies.size > 0 && `[Columns with amounts: ${[...currencies].join(', ')}]`,
    textNumbersIn(sheet),
    merged.length > 0 && `[Merged: ${merged.join(', ')}]`,
    comments
      .map((comment) => `[Comment on ${attribute(comment, 'ref')}] ${descendants(comment, 't').map(textIn).join('')}`)
      .join('\n'),
  ])
}
