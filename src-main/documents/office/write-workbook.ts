import type { Cell } from 'write-excel-file/node'
import { counted } from '../../common/words.ts'
import { InputError } from '../../contract/errors.ts'
import { amountReadings, hasCurrency } from '../common/amounts.ts'
import { dateReadings, isDate } from '../common/dates.ts'
import { plainText, tokensOf } from './markdown-source.ts'
import { dateCell, freeSheetName, sheetWith, textCell, workbookOf } from './new-workbook.ts'

/** Digits that name something, and are not to be summed. */
const CODE = /^(0\d|\+|\d{13})/
const wordsOf = (text: string) => text.replace(/[^\p{L}\d]/gu, '')
const only = <Item>(items: Item[]) => (new Set(items).size === 1 ? items[0] : undefined)

/** Other ways to write a time stay text, since a date alone would lose it. */
function momentCell(text: string): Cell | undefined {
  const [, day, time, seconds] = /^(\S{10})[ T]((?:[01]\d|2[0-3]):[0-5]\d)(:[0-5]\d)?$/.exec(text) ?? []
  if (!day || !dateCell(day) || !isDate(day)) return undefined
  const format = `yyyy-mm-dd hh:mm${seconds ? ':ss' : ''}`
  return { value: new Date(`${day}T${time}${seconds ?? ''}Z`), type: Date, format }
}

/** A column's clear values show how its others are meant. Without one, 1,234 is English. */
function columnOf(texts: string[]): Cell[] {
  const bare = (text: string) => text.replace(/\s?%$/, '')
  const marks = texts.flatMap((text) => only(amountReadings(bare(text)).map(({ mark }) => mark)) ?? [])
  const datesIn = (text: string) => (isDate(text) ? dateReadings(text).filter(({ year }) => year.length === 4) : [])
  const usualOrder = only(texts.flatMap((text) => only(datesIn(text).map(({ order }) => order)) ?? []))
  const hasCodes = texts.some((text) => CODE.test(text) && /^\+?[\d ]+$/.test(text))
  return texts.map((text) => {
    if (text === '') return null
    if (/\d:\d\d|\d\s?[ap]\.?m\b/i.test(text)) return momentCell(text) ?? textCell(text)
    const dates = datesIn(text)
    const iso = (some: typeof dates) =>
      only(
        some.map(({ year, month, day }) => [year, month, day].map((part) => String(part).padStart(2, '0')).join('-')),
      )
    const date = dateCell(iso(dates) ?? iso(dates.filter(({ order }) => order === usualOrder)))
    if (date) return date
    const readings = hasCodes || /\d[ '’]\d{1,2}\b/.test(text) ? [] : amountReadings(bare(text))
    // 1.200 € is far more often twelve hundred than English.
    const usualMark = marks.length > 0 ? only(marks) : hasCurrency(text) && /\d\.\d/.test(text) ? undefined : '.'
    const plain = only(readings.map(({ plain }) => plain)) ?? readings.find(({ mark }) => mark === usualMark)?.plain
    if (plain === undefined || plain.replace(/\D/g, '').length > 15) return textCell(text)
    const decimals = (plain.split('.')[1] ?? '').replace(/./g, '0').replace(/^0/, '.0')
    if (text !== bare(text)) return { value: Number(`${plain}e-2`), type: Number, format: `0${decimals}%` }
    const [before = '', after = ''] = hasCurrency(text) ? text.replace(/[-+()−"]/g, '').split(/[.,]?\d(?:.*\d)?/) : []
    const isGrouped = Boolean(before || after) || text.replace(/\D/g, '').length + 1 < text.replace(/^-/, '').length
    return {
      value: Number(plain),
      type: Number,
      format: `${before && `"${before}"`}${isGrouped ? '#,##0' : '0'}${decimals}${after && `"${after}"`}`,
    }
  })
}

/** A sheet for each table, named by the heading above it. Other text goes to a last sheet. */
export async function writeWorkbook(markdown: string): Promise<{ bytes: Uint8Array; report: string }> {
  const taken = new Set(['notes'])
  const [sheets, notes, report] = [[] as ReturnType<typeof sheetWith>[], [] as string[], [] as string[]]
  /** `headingAt` is its place among the notes, where it stays unless a sheet's name holds all of it. */
  let [heading, headingAt] = ['', -1]
  for (const token of tokensOf(markdown)) {
    if (token.type === 'heading') {
      heading = plainText(token.tokens)
      headingAt = notes.push(heading) - 1
    } else if (token.type !== 'table')
      notes.push(
        ...plainText([token])
          .split('\n')
          .filter((line) => line.trim()),
      )
    else {
      const [labels = [], ...rows] = [token.header, ...token.rows].map((row) =>
        row.map(({ tokens }) => plainText(tokens).trim()),
      )
      const overfull = token.raw.split('\n').find(
        (line) =>
          line
            .trim()
            .replace(/^\||\|$/g, '')
            .split(/(?<!\\)\|/).length > labels.length,
      )
      if (overfull)
        throw new InputError(
          'bad-table',
          `This row has more cells than its table has columns: ${overfull}`,
          'Write a | within a cell as \\|.',
        )
      const columns = labels.map((_, index) => columnOf(rows.map((row) => row[index] ?? '')))
      const name = freeSheetName(heading, 'Table', taken)
      if (headingAt >= 0 && wordsOf(name).startsWith(wordsOf(heading))) notes.splice(headingAt, 1)
      headingAt = -1
      sheets.push(
        sheetWith(
          name,
          labels,
          rows,
          rows.map((_, row) => columns.map((cells) => cells[row])),
        ),
      )
      const kindsIn = (cells: Cell[]) => [
        ...new Set(
          cells.flatMap((cell) =>
            cell && typeof cell === 'object' && 'type' in cell
              ? cell.type === Date
                ? 'dates'
                : cell.type === Number
                  ? 'numbers'
                  : 'text'
              : [],
          ),
        ),
      ]
      report.push(
        `The sheet "${name}" has ${counted(rows.length, 'row')} below its headings: ${labels.map((label, index) => `${label} (${kindsIn(columns[index] ?? []).join(' and ') || 'empty'})`).join(', ')}.`,
      )
    }
  }
  if (sheets.length === 0)
    throw new InputError(
      'no-table',
      'The Markdown has no table.',
      'Give one, with a row of headings and a row of | --- | below it.',
    )
  if (notes.length > 0) {
    sheets.push(
      sheetWith(
        'Notes',
        ['Notes'],
        notes.map((note) => [note]),
        notes.map((note) => [textCell(note)]),
      ),
    )
    report.push('The other text is on the sheet "Notes".')
  }
  return { bytes: await workbookOf(sheets), report: report.join('\n') }
}
