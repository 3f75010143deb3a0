// Writes changed cells into a workbook's own XML, so that all else in it stays as it was.
import { format } from 'numfmt'
import { orUndefined } from '../../contract/errors.ts'
import { relationsFileOf, type Archive } from './archive.ts'
import { nameOf, rangeOf } from './references.ts'
import type { Cell, Sheet, Workbook } from './workbook.ts'
import {
  attribute,
  childOf,
  childrenOf,
  contentOf,
  escapeXml,
  parseXml,
  spliced,
  xmlOf,
  type Element,
  type Splice,
} from './xml.ts'

const [USUAL_WIDTH, WIDEST] = [8.43, 50]
/** What the schema puts before a workbook's `calcPr`. */
const BEFORE_CALCULATION = ['sheets', 'functionGroups', 'externalReferences', 'definedNames']

/** A sibling's or a child's tag, with the prefix that the file uses. */
const tagLike = ({ tag, name }: Element, other: string) => tag.slice(0, -name.length) + other
const replacing = ({ start, end }: Element, text: string): Splice => ({ start, end, text })
const inserting = (at: number, text: string): Splice => ({ start: at, end: at, text })

function change({ parts }: Archive, path: string, splicesFor: (root: Element, source: string) => Splice[]): void {
  const source = parts.get(path)?.toString()
  if (source) parts.set(path, Buffer.from(spliced(source, splicesFor(parseXml(source), source))))
}

/** Styles are only ever added. */
export class Styles {
  private readonly added = new Map<string, { from: number; numFmtId: number; index: number }>()

  constructor(private readonly workbook: Workbook) {}

  withFormat(from: number, numFmtId: number): number {
    const { formats } = this.workbook
    const code = numFmtId === 0 ? 'General' : 'yyyy-mm-dd'
    if (formats.length === 0 || formats[from] === code) return from
    const style = this.added.get(`${from} ${numFmtId}`) ?? { from, numFmtId, index: formats.push(code) - 1 }
    this.added.set(`${from} ${numFmtId}`, style)
    return style.index
  }

  save(): void {
    const { archive, formats } = this.workbook
    if (this.added.size === 0) return
    change(archive, archive.related(archive.main, 'styles')[0] ?? '', (root, source) =>
      childrenOf(root, 'cellXfs').map((list) => {
        const copies = [...this.added.values()].map(({ from, numFmtId }) => {
          const style = childrenOf(list, 'xf')[from]
          return xmlOf(
            tagLike(list, 'xf'),
            { ...style?.attributes, numFmtId, applyNumberFormat: 1 },
            style && contentOf(source, style),
          )
        })
        return replacing(
          list,
          xmlOf(list.tag, { ...list.attributes, count: formats.length }, contentOf(source, list) + copies.join('')),
        )
      }),
    )
  }
}

function cellXml({ root, source }: Sheet, cell: Cell, keepsFormula: boolean): string {
  const { value, formula, style, element, array } = cell
  const tag = (name: string) => tagLike(root, name)
  const old = keepsFormula ? childOf(element, 'f') : undefined
  const code = old
    ? source.slice(old.start, old.end)
    : formula
      ? xmlOf(tag('f'), { t: array && 'array', ref: array }, escapeXml(formula))
      : ''
  const type =
    typeof value === 'string'
      ? formula || !cell.isEdited
        ? 'str'
        : 'inlineStr'
      : typeof value === 'boolean'
        ? 'b'
        : typeof value === 'object'
          ? 'e'
          : undefined
  const text = escapeXml(
    String(typeof value === 'object' ? value.error : typeof value === 'boolean' ? Number(value) : value),
  )
  const stored =
    type === 'inlineStr'
      ? xmlOf(
          tag('is'),
          {},
          xmlOf(tag('t'), { 'xml:space': 'preserve' }, text.replace(/_(?=x[\dA-F]{4}_)/gi, '_x005F_')),
        )
      : xmlOf(tag('v'), {}, text)
  return xmlOf(
    tag('c'),
    { r: nameOf(cell), s: style || undefined, t: type, cm: old && element?.attributes.cm },
    code + (value === undefined ? '' : stored),
  )
}

/** A column that was empty is made wide enough, or its numbers would show as ###. */
function widthSplices({ root, source, cells }: Sheet, changed: Set<Cell>, { formats }: Workbook): Splice[] {
  const widths = new Map<number, number>()
  for (const cell of cells.values()) {
    const { column, value = '', style } = cell
    const shown =
      typeof value === 'object' ? value.error : (orUndefined(() => format(formats[style] ?? 'General', value)) ?? '')
    const wasFilled = childrenOf(cell.element).length > 0
    if (wasFilled || changed.has(cell))
      widths.set(column, Math.max(widths.get(column) ?? 0, wasFilled ? Infinity : Math.min(WIDEST, shown.length + 3)))
  }
  const list = childOf(root, 'cols')
  let columns = childrenOf(list, 'col').map(({ attributes }): Record<string, string | number> => attributes)
  const given = columns
  for (const [column, width] of widths) {
    const own = columns.find(({ min, max }) => Number(min) <= column && column <= Number(max))
    if (width === Infinity || width <= Number(own?.width ?? USUAL_WIDTH)) continue
    const rest = own
      ? [
          { ...own, min: Number(own.min), max: column - 1 },
          { ...own, min: column + 1, max: Number(own.max) },
        ].filter(({ min, max }) => min <= max)
      : []
    columns = [
      ...columns.filter((one) => one !== own),
      ...rest,
      { ...own, min: column, max: column, width, customWidth: 1 },
    ]
  }
  if (columns === given) return []
  const text = xmlOf(
    tagLike(root, 'cols'),
    {},
    columns
      .sort((a, b) => Number(a.min) - Number(b.min))
      .map((one) => xmlOf(tagLike(root, 'col'), one))
      .join(''),
  )
  return [list ? replacing(list, text) : inserting(childOf(root, 'sheetData')?.start ?? source.length, text)]
}

function sheetXml(sheet: Sheet, changed: Set<Cell>, workbook: Workbook): string {
  const { source, root, rows } = sheet
  const cells = [...sheet.cells.values()].sort((a, b) => a.row - b.row || a.column - b.column)
  const groupOf = ({ element }: Cell) => childOf(element, 'f')?.attributes.si
  // Those that shared a formula with an edited cell each get their own.
  const broken = new Set(cells.filter(({ isEdited }) => isEdited).map(groupOf))
  broken.delete(undefined)
  const isRewritten = (cell: Cell) => changed.has(cell) || broken.has(groupOf(cell))
  const lines = new Map([...rows].map(([number, row]) => [number, source.slice(row.start, row.end)]))
  const touched = new Map(cells.filter(isRewritten).map(({ row }) => [row, '']))
  for (const cell of cells.filter(({ row }) => touched.has(row))) {
    const { element, row, isEdited } = cell
    const kept =
      element && xmlOf(element.tag, { ...element.attributes, r: nameOf(cell) }, contentOf(source, element) || undefined)
    touched.set(
      row,
      touched.get(row) +
        (kept && !isRewritten(cell) ? kept : cellXml(sheet, cell, !isEdited && !broken.has(groupOf(cell)))),
    )
  }
  for (const [r, content] of touched)
    lines.set(r, xmlOf(tagLike(root, 'row'), { ...rows.get(r)?.attributes, r, spans: undefined }, content))
  const data = [...lines]
    .sort(([a], [b]) => a - b)
    .map(([, line]) => line)
    .join('')

  const extent = childrenOf(root, 'dimension').map((dimension) => {
    const [first = { row: 1, column: 1 }, last = { ...first }] = (rangeOf(attribute(dimension, 'ref')) ?? []).map(
      (place) => ({ ...place }),
    )
    for (const { row, column } of cells) {
      Object.assign(first, { row: Math.min(first.row, row), column: Math.min(first.column, column) })
      Object.assign(last, { row: Math.max(last.row, row), column: Math.max(last.column, column) })
    }
    return replacing(dimension, xmlOf(dimension.tag, { ref: `${nameOf(first)}:${nameOf(last)}` }))
  })
  const body = childrenOf(root, 'sheetData').map((old) => replacing(old, xmlOf(old.tag, old.attributes, data)))
  return spliced(source, [...extent, ...widthSplices(sheet, changed, workbook), ...body])
}

export function saveWorkbook(workbook: Workbook, changed: Set<Cell>, styles: Styles): Uint8Array {
  const { archive } = workbook
  const { main } = archive
  for (const sheet of workbook.sheets.filter(({ cells }) => [...cells.values()].some((cell) => changed.has(cell))))
    archive.parts.set(sheet.path, Buffer.from(sheetXml(sheet, changed, workbook)))
  styles.save()

  // Excel calls a file damaged when its list of formulas is out of date, and makes a missing one anew.
  for (const path of archive.related(main, 'calcChain')) archive.parts.delete(path)
  for (const path of ['[Content_Types].xml', relationsFileOf(main)]) {
    change(archive, path, (root) =>
      childrenOf(root)
        .filter(({ attributes }) => /calcChain/.test(attributes.Type ?? attributes.ContentType ?? ''))
        .map((one) => replacing(one, '')),
    )
  }
  change(archive, main, (root) => {
    const old = childOf(root, 'calcPr')
    const text = xmlOf(tagLike(root, 'calcPr'), { ...old?.attributes, fullCalcOnLoad: 1 })
    return [
      old
        ? replacing(old, text)
        : inserting(
            childrenOf(root).findLast(({ name }) => BEFORE_CALCULATION.includes(name))?.end ?? root.inner,
            text,
          ),
    ]
  })
  return archive.pack()
}
