import { Failure, unsupported } from '../../failures.ts'
import { formatted, fractionOf } from '../format.ts'

/** Text from outside the program, which is a number too if it looks like one. */
export class Input {
  constructor(readonly text: string) {}
}

/** `undefined` is both zero and empty. */
export type Value = number | string | Input | undefined

/** A variable, a field or an element. */
export interface Cell {
  value: Value
  array?: Map<string, Cell>
  /** The caller's variable, which becomes an array when this parameter does. */
  origin?: Cell
}

const NUMBER = /^[ \t\n\r\f\v]*[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?/i
const WHOLE_NUMBER = new RegExp(`${NUMBER.source}[ \\t\\n\\r\\f\\v]*$`, 'i')

export const isNumeric = (value: Value) =>
  value instanceof Input ? WHOLE_NUMBER.test(value.text) : typeof value !== 'string'

export function numberOf(value: Value): number {
  if (typeof value === 'number') return value
  return Number(NUMBER.exec(value instanceof Input ? value.text : (value ?? ''))?.[0] ?? 0)
}

/** `format` is for a number that is not whole. */
export function textOf(value: Value, format: Cell): string {
  if (typeof value !== 'number') return value instanceof Input ? value.text : (value ?? '')
  if (Number.isInteger(value)) return String(Number.isSafeInteger(value) ? value : BigInt(value))
  return sprintf(textOf(format.value, format), [value], format)
}

export const isTrue = (value: Value) =>
  isNumeric(value) ? numberOf(value) !== 0 : (value instanceof Input ? value.text : value) !== ''

export const lengthOf = (text: string) => text.length - (text.match(/[\ud800-\udbff]/g)?.length ?? 0)

export function sprintf(format: string, args: Value[], numberFormat: Cell): string {
  let at = 0
  function next(): Value {
    if (at === args.length) throw new Failure('not enough arguments to satisfy format string')
    return args[at++]
  }
  return formatted(format, {
    widthOf: lengthOf,
    real: () => fractionOf(numberOf(next())),
    integer() {
      const { isNegative, top, bottom } = fractionOf(numberOf(next()))
      return isNegative ? -top / bottom : top / bottom
    },
    text(conversion, precision) {
      const value = next()
      if (conversion === 'b') throw unsupported('The format %b')
      if (conversion === 'c' && isNumeric(value)) return String.fromCodePoint(Math.trunc(numberOf(value)))
      const text = textOf(value, numberFormat)
      if (conversion === 'c') return [...text][0] ?? '\0'
      return precision < text.length ? [...text].slice(0, precision).join('') : text
    },
  })
}

export function arrayOf(cell: Cell): Map<string, Cell> {
  if (cell.value !== undefined) throw new Failure('attempt to use a scalar as an array')
  return (cell.array ??= cell.origin ? arrayOf(cell.origin) : new Map<string, Cell>())
}

export function elementOf(cell: Cell, key: string): Cell {
  const array = arrayOf(cell)
  const element = array.get(key) ?? { value: undefined }
  array.set(key, element)
  return element
}

/** Awk promises no order, but programs count on whole numbers to come in theirs. */
export function keysOf(cell: Cell): string[] {
  const keys = [...arrayOf(cell).keys()]
  return keys.every((key) => /^(0|[1-9]\d*)$/.test(key)) ? keys.sort((a, b) => Number(a) - Number(b)) : keys
}
