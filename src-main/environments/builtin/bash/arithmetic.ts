import { parse, type ArithmeticExpression } from 'unbash'
import { Failure, unsupported } from '../failures.ts'
import type { Shell } from './shell.ts'

const MAX_DEPTH = 100
const truth = (value: boolean) => (value ? 1n : 0n)

function divisor(value: bigint): bigint {
  if (value === 0n) throw new Failure('division by 0', 1)
  return value
}

function power(base: bigint, exponent: bigint): bigint {
  if (exponent < 0n) throw new Failure('exponent less than 0', 1)
  return exponent === 0n ? 1n : BigInt.asIntN(64, power(base, exponent / 2n) ** 2n * (exponent % 2n ? base : 1n))
}

const OPERATORS: Record<string, (a: bigint, b: bigint) => bigint> = {
  ...{ '+': (a, b) => a + b, '-': (a, b) => a - b, '*': (a, b) => a * b, '**': power, ',': (_, b) => b },
  ...{ '/': (a, b) => a / divisor(b), '%': (a, b) => a % divisor(b) },
  ...{ '<<': (a, b) => a << (b & 63n), '>>': (a, b) => a >> (b & 63n), '&': (a, b) => a & b, '|': (a, b) => a | b },
  ...{ '^': (a, b) => a ^ b, '==': (a, b) => truth(a === b), '!=': (a, b) => truth(a !== b) },
  ...{
    '<': (a, b) => truth(a < b),
    '<=': (a, b) => truth(a <= b),
    '>': (a, b) => truth(a > b),
    '>=': (a, b) => truth(a >= b),
  },
}

function numberIn(text: string): bigint {
  const [, base = /^0x/i.test(text) ? '16' : text.startsWith('0') ? '8' : '10', digits = ''] =
    /^(?:(\d+)#|0x)?(.*)$/is.exec(text) ?? []
  const values = [...digits].map((digit) => parseInt(digit, Number(base)))
  if (digits === '' || values.some(Number.isNaN)) throw new Failure(`${text}: not a whole number in base ${base}`, 1)
  return values.reduce((sum, value) => sum * BigInt(base) + BigInt(value), 0n)
}

/** The key that a subscript means, once its parameters have been expanded. */
export function keyIn(shell: Shell, name: string, subscript: string): string {
  if (shell.variables.find(name)?.kind === 'table') {
    if (subscript === '') throw new Failure(`${name}: bad array subscript`, 1)
    return subscript
  }
  const index = Number(calculate(shell, subscript))
  const key = index < 0 ? Number(shell.variables.entriesOf(name).at(-1)?.[0] ?? -1) + 1 + index : index
  if (key < 0) throw new Failure(`${name}: bad array subscript`, 1)
  return String(key)
}

/** Of text whose parameters have been expanded. */
export function calculate(shell: Shell, text: string, depth = 0): bigint {
  if (/^\s*(-?[1-9]\d{0,17}|0)?\s*$/.test(text)) return BigInt(text)
  const { commands, errors } = parse(`((${text}))`)
  const command = commands[0]?.command
  const expression =
    command?.type === 'ArithmeticCommand' && commands.length === 1 && !errors ? command.expression : undefined
  // The parser passes over what it cannot read.
  if (!expression || expression.end - 2 < text.trimEnd().length || depth > MAX_DEPTH)
    throw new Failure(`${text}: syntax error in expression`, 1)
  return evaluate(shell, expression, (word) => word, depth)
}

export function evaluate(shell: Shell, top: ArithmeticExpression, expand: (word: string) => string, depth = 0): bigint {
  function placeOf(node: ArithmeticExpression) {
    const text = node.type === 'ArithmeticWord' ? expand(node.value) : ''
    const [, name, subscript] = /^([a-z_]\w*)(?:\[(.+)\])?$/is.exec(text) ?? []
    if (!name) throw new Failure(`${text}: syntax error in expression`, 1)
    const key = subscript === undefined ? '0' : keyIn(shell, name, subscript.replace(/^'(.*)'$/s, '$1'))
    return {
      get() {
        const value =
          name === 'RANDOM' || name === 'SECONDS' ? String(dynamic(name)) : shell.variables.find(name)?.values.get(key)
        if (value === undefined && !subscript && shell.options.has('nounset'))
          throw new Failure(`${name}: unbound variable`, 127)
        return calculate(shell, value ?? '', depth + 1)
      },
      set(value: bigint) {
        const variable = shell.variables.own(name)
        if (subscript && variable.kind === 'text') variable.kind = 'list'
        variable.values.set(key, String(BigInt.asIntN(64, value)))
        return value
      },
    }
  }
  function exact(node: ArithmeticExpression): bigint {
    if (node.type === 'ArithmeticGroup') return valueOf(node.expression)
    if (node.type === 'ArithmeticTernary') return valueOf(valueOf(node.test) ? node.consequent : node.alternate)
    if (node.type === 'ArithmeticCommandExpansion') return calculate(shell, expand(node.text), depth + 1)
    if (node.type === 'ArithmeticWord') {
      if (node.value.startsWith('$') && expand(node.value) !== node.value)
        return calculate(shell, expand(node.value), depth + 1)
      return /^\d/.test(node.value) ? numberIn(expand(node.value)) : placeOf(node).get()
    }
    const { operator } = node
    if (node.type === 'ArithmeticUnary') {
      if (operator.length === 2) {
        const place = placeOf(node.operand)
        const old = place.get()
        const next = place.set(old + (operator === '++' ? 1n : -1n))
        return node.prefix ? next : old
      }
      const value = valueOf(node.operand)
      return { '-': -value, '~': ~value, '!': truth(!value) }[operator] ?? value
    }
    const { left, right } = node
    if (operator === '&&') return truth(Boolean(valueOf(left) && valueOf(right)))
    if (operator === '||') return truth(Boolean(valueOf(left) || valueOf(right)))
    if (operator === '=') return placeOf(left).set(valueOf(right))
    const [plain, assigning] = [OPERATORS[operator], OPERATORS[operator.slice(0, -1)]]
    if (plain) return plain(valueOf(left), valueOf(right))
    if (!assigning) throw unsupported(`The operator ${operator}`)
    const place = placeOf(left)
    return place.set(assigning(place.get(), valueOf(right)))
  }
  const valueOf = (node: ArithmeticExpression): bigint => BigInt.asIntN(64, exact(node))
  return valueOf(top)
}

export const dynamic = (name: 'RANDOM' | 'SECONDS') =>
  Math.floor(name === 'RANDOM' ? Math.random() * 32768 : performance.now() / 1000)
