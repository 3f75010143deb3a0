import { dataTypeOf, suitsType } from '../common/data-types.ts'
import { isDate } from '../../documents/common/dates.ts'
import type { Cell } from '../../contract/forms.ts'
import { roleOf } from './headings.ts'
import { isFigure, numbersIn, shareOf } from './table.ts'

/** The most confidence that a cell keeps when the rest of its table speaks against it. */
const SUSPECT = 60
/** What most cells of a column have in common, the others should have too. */
const MOST = 0.6
/** How far a product may be from its amount: a price is rounded to the cent, and so is the amount. */
const ROUNDING = 0.0051

type Read = Pick<Cell, 'value' | 'confidence'>

/** Lowers the confidence of cells that do not suit their column, or where quantity times price is not the amount. */
export function checked<Item extends Read>(columns: readonly string[], rows: Item[][]): Item[][] {
  const suspects = new Set([
    ...columns.flatMap((heading, index) =>
      misfits(
        heading,
        rows.flatMap((row) => row[index] ?? []),
      ),
    ),
    ...miscounted(columns, rows),
  ])
  return rows.map((row) =>
    row.map((cell) => (suspects.has(cell) ? { ...cell, confidence: Math.min(SUSPECT, cell.confidence) } : cell)),
  )
}

const hasCents = (value: string) => /\d[.,]\d\d(?![.,]?\d)/.test(value)

function misfits(heading: string, cells: Read[]): Read[] {
  const filled = cells.filter(({ value }) => value !== '')
  const isUsual = (test: (value: string) => boolean) => shareOf(filled, ({ value }) => test(value)) >= MOST
  const isNumber = (value: string) => numbersIn(value).length > 0
  const tests = [isDate, isNumber, hasCents].filter(isUsual)
  const type = dataTypeOf(heading, '')
  // A tax letter or a unit may follow a figure, but hardly one that looks like a digit.
  const isWellFormed = (value: string) => suitsType(type, value) || (type === 'currency' && isNumber(value))
  const isGarbled = (value: string) => isUsual(isFigure) && /\d[OoIlSB]$/.test(value)
  const odd = filled.filter(
    ({ value }) => !tests.every((test) => test(value)) || !isWellFormed(value) || isGarbled(value),
  )
  // A lone "1" is what OCR misses most.
  const mayBeMissed = roleOf(heading) === 'quantity' && filled.length >= MOST * cells.length
  return [...odd, ...cells.filter(({ value }) => value === '' && mayBeMissed)]
}

function miscounted(columns: readonly string[], rows: Read[][]): Read[] {
  const roles = columns.map(roleOf)
  const places = [roles.indexOf('quantity'), roles.indexOf('price'), roles.indexOf('amount')]
  const sums = rows.flatMap((row) => {
    const cells = places.flatMap((index) => row[index] ?? [])
    const [quantities = [], prices = [], amounts = []] = cells.map(({ value }) => numbersIn(value))
    if (quantities.length * prices.length * amounts.length === 0) return []
    const others = row.filter((cell) => !cells.includes(cell)).flatMap(({ value }) => numbersIn(value))
    const agrees = quantities.some((quantity) =>
      prices
        .flatMap((price) => adjusted(quantity * price, others))
        .some((product) => amounts.some((amount) => Math.abs(product - amount) <= ROUNDING * (1 + quantity))),
    )
    return { cells, agrees }
  })
  // Where no row of several agrees, the price is for a hundred or for a month, and nothing was misread.
  const isReckonedSo = sums.length === 1 || sums.some(({ agrees }) => agrees)
  return isReckonedSo ? sums.flatMap(({ cells, agrees }) => (agrees ? [] : cells)) : []
}

/** A product as it is, and after a discount and a tax from the row's other cells, each an amount or a percentage. */
function adjusted(product: number, others: number[]): number[] {
  const once = (value: number) => [
    value,
    ...others.flatMap((other) =>
      [other, -other, (value * other) / 100, (-value * other) / 100].map((by) => value + by),
    ),
  ]
  return once(product).flatMap(once)
}
