import { format, getFormatInfo, isDateFormat } from 'numfmt'
import { orUndefined } from '../../contract/errors.ts'
import type { Archive } from './archive.ts'
import { nameOf, placeOf, shifted, type Place } from './references.ts'
import { attribute, childOf, childrenOf, descendants, parseXml, textIn, type Element } from './xml.ts'

/** The formats that a workbook need not spell out. The rest of them are dates of other calendars. */
const USUAL_FORMATS: Record<number, string> = {
  ...{
    0: 'General',
    1: '0',
    2: '0.00',
    3: '#,##0',
    4: '#,##0.00',
    5: '#,##0',
    6: '#,##0',
    7: '#,##0.00',
    8: '#,##0.00',
  },
  ...{ 9: '0%', 10: '0.00%', 11: '0.00E+00', 12: '# ?/?', 13: '# ??/??', 18: 'h:mm', 19: 'h:mm:ss', 20: 'h:mm' },
  ...{ 21: 'h:mm:ss', 22: 'yyyy-mm-dd h:mm', 37: '#,##0', 38: '#,##0', 39: '#,##0.00', 40: '#,##0.00', 41: '#,##0' },
  ...{
    42: '#,##0',
    43: '#,##0.00',
    44: '#,##0.00',
    45: 'mm:ss',
    46: '[h]:mm:ss',
    47: 'mm:ss.0',
    48: '0.0E+0',
    49: '@',
  },
}
/** The days between the two dates from which workbooks count. */
export const DAYS_TO_1904 = 1462
const MOST_NAMED = 20

export type Value = string | number | boolean | { error: string }

export interface Cell extends Place {
  /** A formula's is the one that was last calculated, if any. */
  value?: Value
  formula?: string
  style: number
  /** As the file has it. */
  element?: Element
  isEdited?: boolean
  /** The cells that its formula fills, if that is an array formula. */
  array?: string
}

export interface Sheet {
  name: string
  path: string
  isHidden: boolean
  source: string
  root: Element
  /** By their names. */
  cells: Map<string, Cell>
  rows: Map<number, Element>
}

export const isOn = (element: Element | undefined, name: string) => /^(1|true)$/.test(attribute(element, name) ?? '')

/** Excel writes what XML cannot hold in this way. */
const stringIn = (item?: Element) =>
  childrenOf(item)
    .map((part) => textIn(part.name === 'r' ? childOf(part, 't') : part.name === 't' ? part : ''))
    .join('')
    .replace(/_x([\dA-F]{4})_/gi, (_, code: string) => String.fromCharCode(parseInt(code, 16)))

export class Workbook {
  readonly root?: Element
  readonly sheets: Sheet[]
  readonly countsFrom1904: boolean
  /** The number format of each style. */
  readonly formats: string[]

  constructor(readonly archive: Archive) {
    const { main } = archive
    this.root = archive.xml(main)
    this.countsFrom1904 = isOn(childOf(this.root, 'workbookPr'), 'date1904')
    const styles = archive.xml(archive.related(main, 'styles')[0])
    const own = new Map(
      childrenOf(childOf(styles, 'numFmts')).map((one) => [attribute(one, 'numFmtId'), attribute(one, 'formatCode')]),
    )
    this.formats = childrenOf(childOf(styles, 'cellXfs'), 'xf').map((style) => {
      const id = attribute(style, 'numFmtId') ?? '0'
      return own.get(id) ?? USUAL_FORMATS[Number(id)] ?? (Number(id) < 82 ? 'yyyy-mm-dd' : 'General')
    })
    const strings = childrenOf(archive.xml(archive.related(main, 'sharedStrings')[0]), 'si').map(stringIn)
    const relations = archive.relationsOf(main)
    this.sheets = descendants(this.root, 'sheet').map((entry) => {
      const path = relations.find(({ id }) => id === attribute(entry, 'id'))?.path ?? ''
      const source = archive.text(path)
      const root = parseXml(source || '<none/>')
      const isHidden = (attribute(entry, 'state') ?? 'visible') !== 'visible'
      return { name: attribute(entry, 'name') ?? '', path, isHidden, source, root, ...gridOf(root, strings) }
    })
  }

  /** With all of its digits, and a date as in ISO 8601, whatever the cell shows. */
  textOf({ value = '', style }: Cell): string {
    if (typeof value !== 'number')
      return typeof value === 'object' ? value.error : typeof value === 'boolean' ? String(value).toUpperCase() : value
    const code = this.formats[style] ?? 'General'
    const plain = (number: number) => String(Number(number.toPrecision(15)))
    if (isDateFormat(code) && value >= 0) {
      const time = Math.round(value * 86_400) % 60 === 0 ? 'hh:mm' : 'hh:mm:ss'
      if (!/[yd]|mmm|^m+$/i.test(code.replace(/"[^"]*"|\[[^\]]*\]/g, '')))
        return format(time.replace('hh', '[hh]'), value)
      return format(
        Number.isInteger(value) ? 'yyyy-mm-dd' : `yyyy-mm-dd ${time}`,
        value + (this.countsFrom1904 ? DAYS_TO_1904 : 0),
      )
    }
    if (orUndefined(() => getFormatInfo(code).isPercent)) return `${plain(100 * value)}%`
    return /^00+$/.test(code) && Number.isInteger(value) ? format(code, value) : plain(value)
  }

  /** Its value, and the formula that gives it. */
  describe(cell: Cell): string {
    const formula = cell.formula && `=${cell.formula.replaceAll('_xlfn.', '')}`
    return formula
      ? cell.value === undefined
        ? formula
        : `${this.textOf(cell)} (${formula})`.trim()
      : this.textOf(cell)
  }
}

function gridOf(root: Element, strings: string[]): Pick<Sheet, 'cells' | 'rows'> {
  const [cells, rows, shared] = [new Map<string, Cell>(), new Map<number, Element>(), new Map<string, Cell>()]
  let row = 0
  for (const line of childrenOf(childOf(root, 'sheetData'), 'row')) {
    rows.set((row = Number(line.attributes.r ?? row + 1)), line)
    let column = 0
    for (const element of childrenOf(line, 'c')) {
      column = placeOf(element.attributes.r ?? '')?.column ?? column + 1
      const source = childOf(element, 'f')
      const cell: Cell = {
        row,
        column,
        element,
        style: Number(element.attributes.s ?? 0),
        value: valueOf(element, strings),
        formula: textIn(source) || undefined,
        array: source?.attributes.t === 'array' ? source.attributes.ref : undefined,
      }
      // Cells that share a formula have it written in the first of them alone.
      const group = source?.attributes.t === 'shared' ? source.attributes.si : undefined
      const first = group === undefined ? undefined : shared.get(group)
      if (first?.formula) cell.formula ??= shifted(first.formula, first, cell)
      else if (group !== undefined) shared.set(group, cell)
      cells.set(nameOf(cell), cell)
    }
  }
  return { cells, rows }
}

function valueOf(cell: Element, strings: string[]): Value | undefined {
  const [type, stored] = [cell.attributes.t, childOf(cell, 'v')]
  const text = textIn(stored)
  if (type === 'inlineStr') return stringIn(childOf(cell, 'is'))
  if (!stored || (text === '' && type !== 'str')) return undefined
  if (type === 's') return strings[Number(text)] ?? ''
  return type === 'b'
    ? text === '1'
    : type === 'e'
      ? { error: text }
      : type === 'str' || type === 'd'
        ? text
        : Number(text)
}

/** Codes such as 00417 are meant as text. */
export const isTextNumber = (value?: Value) =>
  typeof value === 'string' &&
  /^[\s(-]*\p{Sc}?\s*-?(?!0\d)\d[\d.,'\s]*[\p{Sc}%)]?\s*$/u.test(value) &&
  !/\.\d\d?\./.test(value)

/** They look like any other number, and make a sum wrong with no error. */
export function textNumbersIn({ cells }: Sheet): string | undefined {
  const names = [...cells].flatMap(([name, { value }]) => (isTextNumber(value) ? name : []))
  const more = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : ''
  return names.length > 0
    ? `[Stored as text, so SUM and its like leave them out: ${names.slice(0, MOST_NAMED).join(', ')}${more}]`
    : undefined
}
