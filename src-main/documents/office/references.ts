// The names of cells, and those in formulas. Rows and columns count from 1.
export const [LAST_COLUMN, LAST_ROW] = [16_384, 1_048_576]

export interface Place {
  row: number
  column: number
}

export function lettersOf(column: number): string {
  return column <= 0 ? '' : lettersOf(Math.floor((column - 1) / 26)) + String.fromCharCode(65 + ((column - 1) % 26))
}

const columnOf = (letters: string) =>
  [...letters.toUpperCase()].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0)

export const nameOf = ({ row, column }: Place) => lettersOf(column) + row

export function placeOf(name: string): Place | undefined {
  const [, letters, row] = /^\$?([a-z]{1,3})\$?([1-9]\d*)$/i.exec(name.trim()) ?? []
  return letters && columnOf(letters) <= LAST_COLUMN && Number(row) <= LAST_ROW
    ? { row: Number(row), column: columnOf(letters) }
    : undefined
}

/** Its top left and bottom right. One cell is a range too. */
export function rangeOf(text = ''): [Place, Place] | undefined {
  const [first, last, more] = text.split(':').map(placeOf)
  const end = text.includes(':') ? last : first
  return first && end && !more && first.row <= end.row && first.column <= end.column ? [first, end] : undefined
}

export function isWithin({ row, column }: Place, range?: string): boolean {
  const [first, last] = rangeOf(range) ?? []
  return Boolean(
    first && last && row >= first.row && row <= last.row && column >= first.column && column <= last.column,
  )
}

/** Changes a formula outside its strings and the quoted names of sheets. */
export const outsideQuotes = (formula: string, change: (code: string) => string) =>
  formula.replace(/"[^"]*"|'[^']*'|[^"']+/g, (part) => (/^["']/.test(part) ? part : change(part)))

const REFERENCE =
  /(?<![\p{L}\d_.$])(?:\$?[a-z]{1,3}\$?\d+|\$?[a-z]{1,3}:\$?[a-z]{1,3}|\$?\d+:\$?\d+)(?![\p{L}\d_.(!])/giu

/** These take a range as it is. One that is missing here only costs a pair of braces around its formula. */
const TAKES_RANGES =
  /^(_xlfn\.)?((SUM|COUNT|AVERAGE|MIN|MAX)(A|IFS?|BLANK|PRODUCT)?|[VHX]?LOOKUP|X?MATCH|INDEX|OFFSET|SUBTOTAL|MEDIAN|LARGE|SMALL|PRODUCT|(RANK|STDEV|VAR|PERCENTILE|QUARTILE)[.A-Z]*|TEXTJOIN|CONCAT|AND|OR|ROWS|COLUMNS|X?NPV|X?IRR|NETWORKDAYS|WORKDAY)$/

/**
 * Whether it works on each cell of a range, as SUM(A1:A9*B1:B9) does. Unless such a formula is stored as an array
 * formula, Excel takes only the cell in the formula's own row. `names` are those of ranges, in lower case.
 */
export function worksOnArrays(formula: string, names: Set<string>): boolean {
  const code = formula.replace(/"[^"]*"/g, '0').replace(/'[^']*'|\s/g, '')
  const tokens = code.match(/[\p{L}\d_.$:!]+\(?|./gu) ?? []
  const calls: string[] = []
  return tokens.some((token, index) => {
    if (token.endsWith('(')) calls.push(token.slice(0, -1))
    if (token === ')') calls.pop()
    if (token.endsWith('(') || (!token.includes(':') && !names.has(token.toLowerCase()))) return false
    const isArgument = /[(,]$/.test(tokens[index - 1] ?? '') && /^[),]$/.test(tokens[index + 1] ?? '')
    return !isArgument || !TAKES_RANGES.test(calls.at(-1) ?? '')
  })
}

/** As when it is copied from one cell to another. */
export function shifted(formula: string, from: Place, to: Place): string {
  const move = (part: string, fixed: string, letters?: string, row?: string) =>
    fixed
      ? part
      : letters
        ? lettersOf(columnOf(letters) + to.column - from.column)
        : String(Number(row) + to.row - from.row)
  return outsideQuotes(formula, (code) =>
    code.replace(REFERENCE, (reference) => reference.replace(/(\$?)(?:([a-z]+)|(\d+))/gi, move)),
  )
}
