// Decides what an edit does to a workbook's cells, or why it must not be made.
import { getFormatInfo } from 'numfmt'
import { InputError, orUndefined } from '../../contract/errors.ts'
import { calculate, isSame, isUnknown, resultsIn } from './calculate.ts'
import { isWithin, nameOf, outsideQuotes, rangeOf, shifted, worksOnArrays, type Place } from './references.ts'
import { saveWorkbook, Styles } from './save-workbook.ts'
import { DAYS_TO_1904, isOn, textNumbersIn, type Cell, type Sheet, type Value, type Workbook } from './workbook.ts'
import { attribute, childOf, descendants, textIn } from './xml.ts'

export type CellInput = string | number | boolean | null
export interface WorkbookEdit {
  sheet?: string
  /** By the name of a cell or a range. */
  cells: Record<string, CellInput>
}

const [MOST_EDITED, MOST_CALCULATED, MOST_REPORTED, LONGEST_TEXT] = [50_000, 300_000, 60, 32_767]
const [GENERAL, SHORT_DATE, DAYS_TO_1970] = [0, 14, 25_569]
/** These would send data away, or start a program, when the user opens the file. */
const REACHES_OUT = /[|[\\]|\b(WEBSERVICE|FILTERXML|HYPERLINK|IMAGE|RTD|DDE|CALL|EXEC|REGISTER[.\w]*|IMPORT\w+)\s*\(/i
/** These fill several cells, which a file records in another way. */
const SPILLS = /\b(FILTER|SORT(BY)?|UNIQUE|SEQUENCE|TRANSPOSE|TEXTSPLIT|[HV]STACK|LET|LAMBDA)\s*\(/i
/** A file must name the functions that came after Excel 2007 with a prefix. */
const NEWER =
  /(?<![\w.])(CONCAT|DAYS|IFNA|IFS|ISOWEEKNUM|M(AX|IN)IFS|NUMBERVALUE|SWITCH|TEXT(JOIN|AFTER|BEFORE)|X(LOOKUP|MATCH|OR)|UNICHAR|(?!NETWORKDAYS|WORKDAY|ERROR)[A-Z]+\.[A-Z.]+)(?=\()/g

const refusal = (message: string, hint: string) => new InputError('workbook-refused', message, hint)

function sheetIn({ sheets, archive }: Workbook, wanted?: string): Sheet {
  const shown = sheets.filter(({ isHidden }) => !isHidden)
  const sheet = wanted === undefined ? shown[0] : sheets.find(({ name }) => name.toLowerCase() === wanted.toLowerCase())
  const names = sheets.map(({ name }) => JSON.stringify(name)).join(', ')
  if (!sheet) throw refusal(`There is no sheet "${wanted}".`, `Its sheets are ${names}. No sheet can be added.`)
  if (!childOf(sheet.root, 'sheetData'))
    throw refusal(`"${sheet.name}" is a chart, and has no cells.`, `Its sheets are ${names}.`)
  if ([...archive.parts.keys()].some((path) => path.startsWith('_xmlsignatures/')))
    throw refusal(
      'The workbook is signed, and a change would break its signature.',
      'Ask the user for a copy without one.',
    )
  if (isOn(childOf(sheet.root, 'sheetProtection'), 'sheet'))
    throw refusal(`The sheet "${sheet.name}" is protected.`, 'Ask the user to remove the protection.')
  return sheet
}

/** Gives a check of a cell that is to be set. */
function guardFor({ archive }: Workbook, sheet: Sheet): (place: Place) => void {
  const merged = descendants(childOf(sheet.root, 'mergeCells'), 'mergeCell').map((one) => attribute(one, 'ref'))
  const arrays = [...sheet.cells.values()]
    .map(({ element }) => childOf(element, 'f'))
    .filter((one) => /array|dataTable/.test(one?.attributes.t ?? '') && one?.attributes.ref?.includes(':'))
  const tables = archive
    .related(sheet.path, 'table')
    .map((path) => archive.xml(path))
    .filter((table) => attribute(table, 'headerRowCount') !== '0')
  return (place) => {
    const name = nameOf(place)
    const range = merged.find((one) => isWithin(place, one) && !one?.startsWith(`${name}:`))
    if (range) throw refusal(`${name} is hidden in the merged cells ${range}.`, 'Set the first of them.')
    const array = arrays.map((one) => attribute(one, 'ref')).find((one) => isWithin(place, one))
    if (array) throw refusal(`${name} is a part of the array formula in ${array}.`, 'Use other cells.')
    if (
      tables.some(
        (table) => isWithin(place, attribute(table, 'ref')) && rangeOf(attribute(table, 'ref'))?.[0].row === place.row,
      )
    )
      throw refusal(
        `${name} is a heading of a table, and formulas know the column by it.`,
        'Leave it, or ask the user to rename it.',
      )
  }
}

function formulaOf(input: string): string {
  const code = input.replace(/"[^"]*"/g, '""')
  const [unsafe, spilling] = [REACHES_OUT.exec(code), SPILLS.exec(code)]
  if (unsafe)
    throw refusal(
      `${input} has ${unsafe[0]}, which may reach outside the workbook.`,
      'Refer to cells, as in Sheet1!A1.',
    )
  if (spilling)
    throw refusal(
      `${input} uses ${spilling[1]}, which cannot be stored here.`,
      'Use a formula with one value for each cell.',
    )
  // The engine that works out the values closes them by itself, and Excel calls such a file damaged.
  const bare = code.replace(/'[^']*'/g, '')
  let depth = 0
  if ([...bare].some((sign) => (depth += Number(sign === '(') - Number(sign === ')')) < 0) || depth > 0)
    throw refusal(`The brackets of ${input} do not pair up.`, 'Close each one that is opened.')
  if (/@|\d#/.test(bare))
    throw refusal(`${input} has an @ or #, which cannot be stored here.`, 'Name the cells, as in A1.')
  return outsideQuotes(input.slice(1), (part) =>
    part.replace(/[a-z][\w.]*(?=\()/gi, (name) => name.toUpperCase()).replace(NEWER, '_xlfn.$1'),
  )
}

function refuseMistakes(values: Map<Cell, Value>, mistakes: RegExp): void {
  for (const [cell, value] of values) {
    if (!cell.isEdited || typeof value !== 'object' || !mistakes.test(value.error)) continue
    throw refusal(
      `=${cell.formula} in ${nameOf(cell)} gives ${value.error}.`,
      value.error === '#SPILL!'
        ? 'Use a formula with one value for each cell, as in {"C2:C9": "=A2*B2"}.'
        : 'Use English names and commas, and no reference to the cell itself.',
    )
  }
}

/** As if it were typed in. */
function valueOf(input: CellInput, isText: boolean, { countsFrom1904 }: Workbook): { value?: Value; isDate?: boolean } {
  if (typeof input !== 'string' || input === '') return { value: input === '' ? undefined : (input ?? undefined) }
  if (input.length > LONGEST_TEXT)
    throw refusal(`A cell holds at most ${LONGEST_TEXT} characters.`, 'Shorten the text.')
  if (isText || input.startsWith("'")) return { value: input.replace(/^'/, '') }
  if (/^-?(0|[1-9]\d{0,11})(\.\d+)?$/.test(input)) return { value: Number(input) }
  const isDate =
    /^(19[1-9]|2\d\d)\d-\d\d-\d\d$/.test(input) && orUndefined(() => new Date(input).toISOString())?.startsWith(input)
  return isDate
    ? { value: Date.parse(input) / 86_400_000 + DAYS_TO_1970 - (countsFrom1904 ? DAYS_TO_1904 : 0), isDate }
    : { value: input }
}

export function editWorkbook(workbook: Workbook, edit: WorkbookEdit): { bytes: Uint8Array; report: string } {
  const sheet = sheetIn(workbook, edit.sheet)
  const [guard, styles, old] = [guardFor(workbook, sheet), new Styles(workbook), new Map(sheet.cells)]
  const isSmall = workbook.sheets.reduce((sum, { cells }) => sum + cells.size, 0) <= MOST_CALCULATED
  const canCalculate = isSmall && !workbook.countsFrom1904
  const before = canCalculate ? calculate(workbook) : new Map<Cell, Value>()
  const edited = new Map<string, Cell>()
  const infoOf = (style: number) => orUndefined(() => getFormatInfo(workbook.formats[style] ?? 'General'))

  /** A new cell looks like the one above it or to its left, unless that format would misstate its value. */
  function styleFor({ row, column }: Place, isDate = false): number {
    const [own, above, left] = [
      [row, column],
      [row - 1, column],
      [row, column - 1],
    ].map(([row = 0, column = 0]) => old.get(nameOf({ row, column })))
    const isBeside = !own && left && (above?.value ?? above?.formula) === undefined
    const style = (own ?? (isBeside ? left : (above ?? edited.get(nameOf({ row: row - 1, column })))))?.style ?? 0
    const { isDate: showsDate = false, isPercent, isText, maxDecimals = 0 } = infoOf(style) ?? {}
    if (isDate) return showsDate ? style : styles.withFormat(style, SHORT_DATE)
    if (showsDate && (isBeside || !(own ?? above))) return styles.withFormat(style, GENERAL)
    return isBeside && (isPercent || isText || maxDecimals < 2) ? styles.withFormat(style, GENERAL) : style
  }

  const formatAt = (name: string) => workbook.formats[(edited.get(name) ?? old.get(name))?.style ?? 0] ?? 'General'
  /** As Excel tells by a formula's form: a date's cell or function, with some days added or taken away. */
  function givesDate(formula: string, place: Place): boolean {
    if (formatAt(nameOf(place)) !== 'General') return false
    const isDated = (term: string) => /^(DATE|EDATE|EOMONTH|WORKDAY|TODAY)$/.test(term) || /yy/i.test(formatAt(term))
    let form = formula.toUpperCase().replace(/"[^"]*"|[\s$]/g, '')
    while (/\w\([^()]*\)/.test(form)) form = form.replace(/(?<=\w)\([^()]*\)/g, '')
    const [first = '', ...days] = form.split(/[+-]/)
    return isDated(first) && days.every((term) => /^\w+$/.test(term) && !isDated(term))
  }
  const rangeNames = new Set(
    descendants(workbook.root, 'definedName').flatMap((one) =>
      textIn(one).includes(':') ? (attribute(one, 'name')?.toLowerCase() ?? []) : [],
    ),
  )

  for (const [name, input] of Object.entries(edit.cells)) {
    const [first, last] = rangeOf(name) ?? []
    if (!first || !last)
      throw refusal(`"${name}" names no cell.`, 'Write it as D1, or a range as D2:D20. The sheet is named apart.')
    if (edited.size + (last.row - first.row + 1) * (last.column - first.column + 1) > MOST_EDITED)
      throw refusal(`At most ${MOST_EDITED} cells are set at once.`, 'Name only the rows that hold data.')
    const formula = typeof input === 'string' && /^=./s.test(input) ? formulaOf(input) : undefined
    const isArray = formula && worksOnArrays(formula, rangeNames)
    for (let row = first.row; row <= last.row; row++) {
      for (let column = first.column; column <= last.column; column++) {
        const place = { row, column }
        guard(place)
        const own = formula && shifted(formula, first, place)
        const { value, isDate } = own
          ? { value: undefined, isDate: givesDate(own, place) }
          : valueOf(input, infoOf(styleFor(place))?.isText ?? false, workbook)
        const cell = {
          ...place,
          value,
          formula: own,
          array: isArray ? nameOf(place) : undefined,
          style: styleFor(place, isDate),
        }
        edited.set(nameOf(place), { ...cell, isEdited: true, element: old.get(nameOf(place))?.element })
      }
    }
  }
  for (const [name, cell] of edited) sheet.cells.set(name, cell)

  const changed = new Set(edited.values())
  // By themselves, so that no other cell's error is laid at their door.
  refuseMistakes(calculate(workbook, { only: changed }), /^#(ERROR!|NAME\?|CIRC!)$/)
  const results = workbook.sheets.flatMap((one) => [...resultsIn(one)])
  const hasHiddenRows = workbook.sheets.some(({ rows }) => [...rows.values()].some((row) => isOn(row, 'hidden')))
  // The calculator is believed only where it agreed with the program that saved the file. That one fills in the rest.
  const doubted = new Set(
    results.flatMap(([cell, holder]) => {
      const known = before.get(cell)
      const differs = !cell.isEdited && (isUnknown(known) || (cell.value !== undefined && !isSame(known, cell.value)))
      return differs || (hasHiddenRows && /\b(SUBTOTAL|AGGREGATE)\(/i.test(cell.formula ?? '')) ? holder : []
    }),
  )
  const after = canCalculate ? calculate(workbook) : before
  // A value that comes out otherwise with their stored values rests on them, and is in doubt too.
  const control = canCalculate && doubted.size > 0 ? calculate(workbook, { fixed: doubted }) : after
  refuseMistakes(control, /^#(CIRC|SPILL)!$/)
  for (const [cell, holder] of results) {
    const found = after.get(cell)
    const value = doubted.has(holder) || isUnknown(found) || !isSame(found, control.get(cell)) ? undefined : found
    if (isSame(value, cell.value)) continue
    cell.value = value
    changed.add(cell)
  }

  const lines = workbook.sheets.flatMap((one) =>
    [...one.cells]
      .filter(([, cell]) => changed.has(cell))
      .map(([name, cell]) => `${one === sheet ? '' : `${one.name}!`}${name}: ${workbook.describe(cell) || 'empty'}`),
  )
  const shown =
    lines.length > MOST_REPORTED
      ? [...lines.slice(0, MOST_REPORTED - 10), `[${lines.length - MOST_REPORTED} more]`, ...lines.slice(-10)]
      : lines
  const isWaiting = [...changed].some(({ formula, value }) => formula && value === undefined)
  const report = [
    `On the sheet "${sheet.name}", these cells are now:`,
    ...shown,
    ...([...edited.values()].some(({ formula }) => formula) ? [textNumbersIn(sheet) ?? []].flat() : []),
    ...(isWaiting ? ['A formula without a value gets one when the workbook is opened.'] : []),
  ]
  return { bytes: saveWorkbook(workbook, changed, styles), report: report.join('\n') }
}
