// Turns awk's expressions into functions, as it reads them.
import { Failure, unsupported } from '../../failures.ts'
import { limited } from '../../streams.ts'
import { cellOf, functionsOf, LEFT_OUT, patternOf, type Expression } from './functions.ts'
import { unescaped, type Runtime } from './runtime.ts'
import { arrayOf, elementOf, Input, isNumeric, isTrue, numberOf, type Cell, type Value } from './values.ts'

const KEYWORD =
  /^(BEGIN|END|function|func|if|else|while|for|do|break|continue|next|nextfile|exit|return|delete|in|print|printf)$/
const BLANKS = /(?:[ \t\r]|\\\n|#[^\n]*)*/y
const LINES = /(?:\s|\\\n|#[^\n]*)*/y
export const NAME = /[a-zA-Z_]\w*/y

const checked = (divisor: number) => {
  if (divisor === 0) throw new Failure('division by zero attempted')
  return divisor
}
const ARITHMETIC: Record<string, (a: number, b: number) => number> = {
  ...{ '+': (a, b) => a + b, '-': (a, b) => a - b, '*': (a, b) => a * b, '/': (a, b) => a / checked(b) },
  ...{ '%': (a, b) => a % checked(b), '^': (a, b) => a ** b, '**': (a, b) => a ** b },
}
const calculate = (operator: string, a: Value, b: Value) => ARITHMETIC[operator]?.(numberOf(a), numberOf(b))
const ORDERS: Record<string, number[]> = { '<': [-1], '<=': [-1, 0], '==': [0], '!=': [-1, 1], '>=': [0, 1], '>': [1] }

export interface UserFunction {
  parameters: string[]
  body: () => Value
}

export class Expressions {
  at = 0
  /** Of the function that is being read. */
  parameters: string[] = []
  readonly functions = new Map<string, UserFunction>()
  readonly record: Expression
  private readonly builtIn: ReturnType<typeof functionsOf>
  /** The arguments of the function that is running. */
  private frame: Cell[] = []
  /** Where `>` and `|` send output elsewhere. */
  private isPrinting = false

  constructor(
    readonly source: string,
    private readonly runtime: Runtime,
  ) {
    this.record = this.field({ value: () => 0 })
    this.builtIn = functionsOf(runtime, this.record)
  }

  peek(pattern: RegExp): string | undefined {
    BLANKS.lastIndex = this.at
    BLANKS.test(this.source)
    pattern.lastIndex = this.at = BLANKS.lastIndex
    return pattern.exec(this.source)?.[0]
  }

  take(pattern: RegExp): string | undefined {
    const token = this.peek(pattern)
    this.at += token?.length ?? 0
    // A line may end after these.
    if (token && /^(,|&&|\|\||\{|\?|:|do|else)$/.test(token)) this.skipLines()
    return token
  }

  skipLines(): void {
    this.take(LINES)
  }

  expect(pattern: RegExp): string {
    const token = this.take(pattern)
    if (token === undefined) throw this.fault()
    return token
  }

  fault(): Error {
    return unsupported(`The syntax at "${this.source.slice(this.at, this.at + 30)}"`)
  }

  list(isPrinting = false): Expression[] {
    const outer = this.isPrinting
    this.isPrinting = isPrinting
    const list = [this.expression()]
    while (this.take(/,/y)) list.push(this.expression())
    this.isPrinting = outer
    return list
  }

  keyOf(list: Expression[]): () => string {
    return () =>
      list.map(({ value }) => this.runtime.text(value())).join(list.length > 1 ? this.runtime.textIn('SUBSEP') : '')
  }

  variable(name = this.expect(NAME)): () => Cell {
    const index = this.parameters.indexOf(name)
    if (KEYWORD.test(name) || Object.hasOwn(this.builtIn, name)) throw this.fault()
    if (index >= 0) return () => this.frame[index] as Cell
    const cell = this.runtime.variable(name)
    return () => cell
  }

  expression(): Expression {
    const test = this.logical(/\|\|/y, () => this.logical(/&&/y, () => this.membership()))
    if (!this.take(/\?/y)) return test
    const [yes, , no] = [this.expression(), this.expect(/:/y), this.expression()]
    return { value: () => (isTrue(test.value()) ? yes : no).value() }
  }

  concatenation(): Expression {
    const parts = [this.sum()]
    while (this.peek(/[\d."$(]|!(?![=~])|\+\+|--/y) ?? !KEYWORD.test(this.peek(NAME) ?? 'in')) parts.push(this.sum())
    const whole = (parts.length === 1 && parts[0]) || {
      value: () => parts.reduce((text, { value }) => limited(text + this.runtime.text(value())), ''),
    }
    return !this.isPrinting && this.take(/\|\s*getline\b/y) ? this.getline(whole) : whole
  }

  private chain(
    operators: RegExp,
    operand: () => Expression,
    join: (operator: string, a: Expression, b: Expression) => Value,
  ): Expression {
    let left = operand()
    for (let operator; (operator = this.take(operators));) {
      const [how, a, b] = [operator, left, operand()]
      left = { value: () => join(how, a, b) }
    }
    return left
  }

  private logical(operators: RegExp, operand: () => Expression): Expression {
    return this.chain(operators, operand, (operator, a, b) =>
      Number(operator === '&&' ? isTrue(a.value()) && isTrue(b.value()) : isTrue(a.value()) || isTrue(b.value())),
    )
  }

  private membership(): Expression {
    const { runtime } = this
    const comparison = () =>
      this.chain(
        this.isPrinting ? /[<=!]=|</y : /[<=!>]=|[<>]/y,
        () => this.concatenation(),
        (operator, left, right) => {
          const [a, b] = [left.value(), right.value()]
          const [x, y] = isNumeric(a) && isNumeric(b) ? [numberOf(a), numberOf(b)] : [runtime.text(a), runtime.text(b)]
          return Number(ORDERS[operator]?.includes(x < y ? -1 : x > y ? 1 : 0))
        },
      )
    const left = this.chain(/!?~/y, comparison, (operator, text, pattern) => {
      const subject = runtime.text(text.value())
      return Number(patternOf(runtime, pattern).test(subject) === (operator === '~'))
    })
    if (!this.take(/in\b/y)) return left
    const [key, array] = [this.keyOf(left.list ?? [left]), this.variable()]
    return { value: () => Number(arrayOf(array()).has(key())) }
  }

  private sum(): Expression {
    const join = (operator: string, a: Expression, b: Expression) => calculate(operator, a.value(), b.value())
    return this.chain(/\+(?!\+)|-(?!-)/y, () => this.chain(/[*/%]/y, () => this.unary(), join), join)
  }

  private unary(): Expression {
    const sign = this.take(/!|\+(?!\+)|-(?!-)/y)
    if (sign) {
      const { value } = this.unary()
      return { value: () => (sign === '!' ? Number(!isTrue(value())) : (sign === '-' ? -1 : 1) * numberOf(value())) }
    }
    const base = this.assignment()
    if (!this.take(/\^|\*\*/y)) return base
    const power = this.unary()
    return { value: () => calculate('^', base.value(), power.value()) }
  }

  private assignment(): Expression {
    const before = this.take(/\+\+|--/y)
    const target = this.primary()
    const step = before ?? (target.cell && this.take(/\+\+|--/y))
    if (step) {
      const value = () => {
        const cell = cellOf(target)
        const old = numberOf(cell.value)
        const next = (cell.value = old + (step === '++' ? 1 : -1))
        return before ? next : old
      }
      return { value }
    }
    const operator = target.cell && this.take(/(?:[-+*/%^]|\*\*)?=(?!=)/y)?.slice(0, -1)
    if (operator === undefined) return target
    const right = this.expression()
    return {
      value() {
        const [value, cell] = [right.value(), cellOf(target)]
        if (cell.array) throw new Failure('attempt to use an array as a scalar')
        return (cell.value = operator ? calculate(operator, cell.value, value) : value)
      },
    }
  }

  private field(index: Expression): Expression {
    const { runtime } = this
    const number = () => Math.trunc(numberOf(index.value()))
    function cell(): Cell {
      const at = number()
      return {
        get value() {
          return runtime.field(at)
        },
        set value(value) {
          runtime.setField(at, value)
        },
      }
    }
    return { value: () => runtime.field(number()), cell }
  }

  private primary(): Expression {
    const { runtime, record } = this
    if (this.peek(/0[x\d]/iy)) throw unsupported('A number with a leading zero')
    const literal = this.take(/(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|"(?:\\[^]|[^"\\\n])*"/iy)
    if (literal) {
      const value = literal[0] === '"' ? unescaped(literal.slice(1, -1)) : Number(literal)
      return { value: () => value }
    }
    const regex = this.take(/\/(?:\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\n])*\]|\\.|[^/\\\n])*\//y)
    if (regex) {
      const pattern = runtime.pattern(regex.slice(1, -1))
      return { pattern, value: () => Number(pattern.test(runtime.text(record.value()))) }
    }
    if (this.take(/\$/y)) return this.field(this.peek(/[-+!]/y) ? this.unary() : this.primary())
    if (this.take(/\(/y)) {
      const list = this.list()
      this.expect(/\)/y)
      if (list.length === 1 && list[0]) return { value: list[0].value }
      const fault = this.fault()
      return {
        list,
        value: () => {
          throw fault
        },
      }
    }
    const name = this.expect(NAME)
    if (LEFT_OUT.test(name)) throw unsupported(name)
    if (name === 'getline') return this.getline()
    const builtIn = Object.hasOwn(this.builtIn, name) ? this.builtIn[name] : undefined
    if (builtIn ?? this.source[this.at] === '(') {
      const args = this.take(/\(/y) && !this.take(/\)/y) ? this.list() : []
      if (args.length > 0) this.expect(/\)/y)
      return { value: () => (builtIn ? builtIn(...args) : this.call(name, args)) }
    }
    const variable = this.variable(name)
    if (this.take(/\[/y)) {
      const key = this.keyOf(this.list())
      this.expect(/\]/y)
      const cell = () => elementOf(variable(), key())
      return { cell, value: () => cell().value }
    }
    const value = () => {
      if (variable().array) throw new Failure(`attempt to use array ${name} in a scalar context`)
      return variable().value
    }
    return { cell: variable, value, isVariable: true }
  }

  private getline(command?: Expression): Expression {
    const target = (this.peek(/\$/y) ?? !KEYWORD.test(this.peek(NAME) ?? 'in')) ? this.primary() : this.record
    const file = command ?? (this.take(/<(?!=)/y) && this.primary())
    const { runtime } = this
    return {
      value() {
        const text = file ? runtime.recordFrom(runtime.text(file.value()), Boolean(command)) : runtime.nextRecord()
        if (typeof text === 'string') cellOf(target).value = new Input(text)
        return text === null ? -1 : Number(text !== undefined)
      },
    }
  }

  private call(name: string, args: Expression[]): Value {
    const called = this.functions.get(name)
    if (!called) throw new Failure(`function ${name} not defined`)
    const frame = called.parameters.map((_, index): Cell => {
      const origin = args[index]?.isVariable ? cellOf(args[index]) : undefined
      return origin ? { value: origin.value, array: origin.array, origin } : { value: args[index]?.value() }
    })
    const outer = this.frame
    this.frame = frame
    try {
      return called.body()
    } finally {
      this.frame = outer
    }
  }
}
