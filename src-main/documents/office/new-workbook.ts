// What every workbook that Botyard makes has in common.
import writeExcelFile, { type Cell } from 'write-excel-file/node'
import { firstFree } from '../../common/names.ts'

/** Excel calls a file with a longer cell or a longer name of a sheet damaged. */
const [MAX_CELL_LENGTH, MAX_NAME_LENGTH] = [32_767, 31]
const WIDTH = { least: 8, most: 50 }
/** Excel has no dates before March 1900 that other programs agree on. */
const DATE = /^(?!1[0-8]|1900)\d{4}-\d\d-\d\d$/

/** The Text format keeps it text even after someone edits the cell. */
export const textCell = (text: string) => ({
  value: text.slice(0, MAX_CELL_LENGTH),
  type: String,
  format: '@',
  ...(text.length > WIDTH.most && { wrap: true }),
})

export const dateCell = (iso = '') =>
  DATE.test(iso) ? { value: new Date(iso), type: Date, format: 'yyyy-mm-dd' } : undefined

/** `taken` holds names in lower case, and gains this one. */
export function freeSheetName(wanted: string, otherwise: string, taken: Set<string>): string {
  const stem =
    wanted
      .replace(/[\\/?*[\]:'\p{Cc}]+/gu, ' ')
      .trim()
      .slice(0, MAX_NAME_LENGTH - 4)
      .replace(/\p{Cs}/u, '')
      .trim() || otherwise
  // Excel keeps that name for itself.
  const name = firstFree(stem, (name) => /^history$/i.test(name) || taken.has(name.toLowerCase()), ' ')
  taken.add(name.toLowerCase())
  return name
}

/** `texts` is what `body` shows, by which the columns are sized. */
export function sheetWith(name: string, labels: string[], texts: (string | boolean)[][], body: Cell[][]) {
  const heading = labels.map((label): Cell => ({ ...textCell(label), fontWeight: 'bold' }))
  const columns = labels.map((label, index) => {
    const longest = texts.reduce((most, row) => Math.max(most, String(row[index]).length), label.length)
    return { width: Math.min(WIDTH.most, Math.max(WIDTH.least, longest + 4)) }
  })
  return { data: [heading, ...body], sheet: name, columns, stickyRowsCount: 1 }
}

export const workbookOf = (sheets: ReturnType<typeof sheetWith>[]): Promise<Uint8Array> =>
  writeExcelFile(sheets, { fontFamily: 'Calibri', fontSize: 11 }).toBuffer()
