// Awk's built-in functions.
import { Failure, unsupported } from '../../failures.ts'
import { toBytes } from '../../lossless-text.ts'
import { inCase, type Pattern } from '../pattern.ts'
import type { Runtime } from './runtime.ts'
import { arrayOf, elementOf, Input, isNumeric, lengthOf, numberOf, sprintf, type Cell, type Value } from './values.ts'

export interface Expression {
  value: () => Value
  /** Set when it can be assigned to. */
  cell?: () => Cell
  isVariable?: boolean
  /** Set for `/pattern/`. */
  pattern?: Pattern
  /** Set for `(a, b)`. */
  list?: Expression[]
}

export function cellOf({ cell }: Expression): Cell {
  if (!cell) throw new Failure('a variable is needed where a value was given')
  return cell()
}

export const patternOf = (runtime: Runtime, { pattern, value }: Expression) =>
  pattern ?? runtime.pattern(runtime.text(value()))

const MATHS = ['sin', 'cos', 'atan2', 'exp', 'log', 'sqrt'] as const
export const LEFT_OUT =
  /^(patsplit|strtonum|strftime|systime|mktime|isarray|typeof|and|or|xor|compl|[lr]shift|s?rand|switch)$/

/** `record` stands for `$0`. Each function is given its arguments unevaluated. */
export function functionsOf(runtime: Runtime, record: Expression): Record<string, (...args: Expression[]) => Value> {
  const given = (argument?: Expression) => {
    if (!argument) throw new Failure('a function was given too few arguments')
    return argument
  }
  const text = (argument?: Expression) => runtime.text(given(argument).value())
  const number = (argument?: Expression) => numberOf(given(argument).value())
  const substitute =
    (most: number) =>
    (pattern?: Expression, replacement?: Expression, target = record) => {
      const [regex, template, cell] = [patternOf(runtime, given(pattern)), text(replacement), cellOf(target)]
      let count = 0
      const expand = (match: string) =>
        template.replace(
          /\\\\\\&|\\\\\\\\|\\\\&|\\&|&/g,
          (part) => ({ '&': match, '\\&': '&', '\\\\&': `\\${match}` })[part] ?? part.slice(2),
        )
      const result = regex.replace(runtime.text(cell.value), ([match]) =>
        count < most ? (count++, expand(match)) : undefined,
      )
      if (count > 0) cell.value = result
      return count
    }
  /** Numbers come before texts. */
  const order = (a: Value, b: Value) =>
    Number(isNumeric(b)) - Number(isNumeric(a)) ||
    (isNumeric(a) ? numberOf(a) - numberOf(b) : toBytes(runtime.text(a)).compare(toBytes(runtime.text(b))))
  const sort =
    (pick: (entry: [string, Cell]) => Value) =>
    (source?: Expression, target = source, how?: Expression) => {
      if (how) throw unsupported('An order for asort')
      const values = [...arrayOf(cellOf(given(source)))].map(pick).sort(order)
      if (values.includes(undefined)) throw unsupported('Sorting an element that has no value')
      const cell = cellOf(given(target))
      arrayOf(cell).clear()
      for (const [index, value] of values.entries()) elementOf(cell, String(index + 1)).value = value
      return values.length
    }
  return {
    ...Object.fromEntries(
      MATHS.map((name) => [
        name,
        (...args: Expression[]) => Math[name](number(args[0]), args[1] ? number(args[1]) : NaN),
      ]),
    ),
    int: (value) => Math.trunc(number(value)),
    length: (value = record) =>
      (value.isVariable && cellOf(value).array?.size) ||
      (value.isVariable && cellOf(value).array ? 0 : lengthOf(text(value))),
    tolower: (value) => inCase(text(value), false),
    toupper: (value) => inCase(text(value), true),
    sprintf: (format, ...args) =>
      sprintf(
        text(format),
        args.map(({ value }) => value()),
        runtime.variable('CONVFMT'),
      ),
    close: (name) => runtime.close(text(name)),
    fflush: () => 0,
    system: (command) => runtime.process.spawn(['sh', '-c', text(command)]),
    asort: sort(([, { value }]) => value),
    asorti: sort(([key]) => key),
    sub: substitute(1),
    gsub: substitute(Infinity),
    index(whole, part) {
      const all = text(whole)
      const at = all.indexOf(text(part))
      return at < 0 ? 0 : lengthOf(all.slice(0, at)) + 1
    },
    substr(value, from, count?: Expression) {
      const [all, start, length] = [text(value), number(from), count ? number(count) : Infinity]
      const first = Math.max(0, Math.trunc(start) - 1)
      const end = first + Math.max(0, Math.trunc(length))
      return lengthOf(all) === all.length ? all.slice(first, end) : [...all].slice(first, end).join('')
    },
    split(value, array, separator?: Expression, more?: Expression) {
      if (more) throw unsupported("split's fourth argument")
      const parts = runtime.partsOf(
        text(value),
        separator ? (separator.pattern ?? text(separator)) : runtime.textIn('FS'),
      )
      const cell = cellOf(given(array))
      arrayOf(cell).clear()
      for (const [index, part] of parts.entries()) elementOf(cell, String(index + 1)).value = new Input(part)
      return parts.length
    },
    match(value, pattern, groups?: Expression) {
      const all = text(value)
      const match = patternOf(runtime, given(pattern)).exec(all)
      if (groups) arrayOf(cellOf(groups)).clear()
      for (const [index, group] of groups && match ? match.entries() : []) {
        if (groups && (group as string | undefined) !== undefined)
          elementOf(cellOf(groups), String(index)).value = new Input(group)
      }
      runtime.variable('RLENGTH').value = match ? lengthOf(match[0]) : -1
      return (runtime.variable('RSTART').value = match ? lengthOf(all.slice(0, match.index)) + 1 : 0)
    },
    gensub(pattern, replacement, which, target = record) {
      const [regex, template, how] = [patternOf(runtime, given(pattern)), text(replacement), text(which)]
      const expand = (match: RegExpExecArray) =>
        template.replace(/\\([^])|&/g, (_, letter: string = '0') =>
          /\d/.test(letter) ? (match[Number(letter)] ?? '') : letter,
        )
      return regex.replace(text(target), (match, count) =>
        /^g/i.test(how) || count === Math.max(1, numberOf(how)) ? expand(match) : undefined,
      )
    },
  }
}
