// Awk's statements and rules, and the command that runs them.
import { toText } from '../../lossless-text.ts'
import { Failure } from '../../failures.ts'
import { optionsOf } from '../options.ts'
import type { Program } from '../../process.ts'
import { Expressions, NAME } from './expressions.ts'
import type { Expression } from './functions.ts'
import { Runtime, unescaped } from './runtime.ts'
import { arrayOf, elementOf, Input, isTrue, keysOf, numberOf, sprintf, textOf, type Value } from './values.ts'

type Jump = 'break' | 'continue' | 'return' | 'next' | 'nextfile' | 'exit'
type Statement = () => Jump | undefined

/** Carries `next` or `exit` out of a function. */
class Leaving extends Error {
  constructor(readonly jump: Jump) {
    super()
  }
}

const ENDS = /[;\n}]|$/y

function runAll(statements: Statement[]): Jump | undefined {
  for (const statement of statements) {
    const jump = statement()
    if (jump) return jump
  }
  return undefined
}

class Script {
  readonly begin: Statement[] = []
  readonly main: Statement[] = []
  readonly end: Statement[] = []
  status = 0
  private returned: Value
  private readonly input: Expressions

  constructor(
    source: string,
    private readonly runtime: Runtime,
  ) {
    const input = (this.input = new Expressions(source, runtime))
    for (this.skipEnds(); input.at < source.length; this.skipEnds()) {
      if (input.take(/BEGIN\b/y)) this.begin.push(this.block())
      else if (input.take(/END\b/y)) this.end.push(this.block())
      else if (input.take(/func(tion)?\b/y)) this.definition()
      else this.main.push(this.rule())
    }
  }

  private skipEnds(): void {
    do this.input.skipLines()
    while (this.input.take(/;/y))
  }

  private definition(): void {
    const { input } = this
    const name = input.expect(NAME)
    const parameters = input.expect(/\([\w\s,]*\)/y).match(/\w+/g) ?? []
    input.parameters = parameters
    input.skipLines()
    const statements = this.block()
    input.parameters = []
    const body = () => {
      const jump = statements()
      if (jump && jump !== 'return') throw new Leaving(jump)
      return jump && this.returned
    }
    input.functions.set(name, { parameters, body })
  }

  private rule(): Statement {
    const { input } = this
    const [from, to, more] = input.peek(/\{/y) ? [] : input.list()
    if (more ?? input.peek(/[{;\n]|$/y) === undefined) throw input.fault()
    const action = input.peek(/\{/y) ? this.block() : this.printer('print', [])
    let isInside = false
    return () => {
      if (from && !isInside && !isTrue(from.value())) return undefined
      if (to) isInside = !isTrue(to.value())
      return action()
    }
  }

  private block(): Statement {
    const statements: Statement[] = []
    this.input.expect(/\{/y)
    for (this.skipEnds(); !this.input.take(/\}/y); this.skipEnds()) statements.push(this.statement())
    return () => runAll(statements)
  }

  private condition(): () => boolean {
    const [, { value }] = [this.input.expect(/\(/y), this.input.expression(), this.input.expect(/\)/y)]
    return () => isTrue(value())
  }

  private statement(): Statement {
    const { input } = this
    input.skipLines()
    if (input.peek(/\{/y)) return this.block()
    if (input.take(/;/y)) return () => undefined
    if (input.take(/if\b/y)) {
      const [test, yes, after] = [this.condition(), this.statement(), input.at]
      this.skipEnds()
      const no = input.take(/else\b/y) ? this.statement() : undefined
      if (!no) input.at = after
      return () => (test() ? yes() : no?.())
    }
    if (input.take(/while\b/y)) return loop(this.condition(), this.statement())
    if (input.take(/for\b/y)) return this.forLoop()
    const statement = this.simple()
    if (input.peek(ENDS) === undefined) throw input.fault()
    return statement
  }

  private forLoop(): Statement {
    const { input } = this
    input.expect(/\(/y)
    if (input.peek(/\w+\s+in\s+\w+\s*\)/y)) {
      const [key, , array, , body] = [
        input.variable(),
        input.take(/in/y),
        input.variable(),
        input.take(/\)/y),
        this.statement(),
      ]
      return () => {
        const keys = keysOf(array()).values()
        const next = () => {
          const { value, done } = keys.next()
          if (!done) key().value = value
          return !done
        }
        return loop(next, body)()
      }
    }
    const [start, test, step] = [/;/y, /;/y, /\)/y].map((end) => {
      input.skipLines()
      const part = input.peek(end) ? undefined : input.expression()
      input.expect(end)
      return part
    })
    const repeat = loop(() => !test || isTrue(test.value()), this.statement(), step?.value)
    return () => (start?.value(), repeat())
  }

  private simple(): Statement {
    const { input } = this
    const word = input.take(/(do|printf?|delete|break|continue|next|nextfile|exit|return)\b/y)
    if (word === 'do') {
      const [body, , , test] = [this.statement(), this.skipEnds(), input.expect(/while\b/y), this.condition()]
      return () => {
        let rounds = 0
        return loop(() => rounds++ === 0 || test(), body)()
      }
    }
    if (word === 'print' || word === 'printf') {
      const given = input.peek(/[;\n}>|]|$/y) === undefined ? input.list(true) : []
      const how = input.take(/>>|>|\|/y)
      return this.printer(
        word,
        (given.length === 1 && given[0]?.list) || given,
        how,
        how ? input.concatenation() : undefined,
      )
    }
    if (word === 'delete') {
      const array = input.variable()
      const key = input.take(/\[/y) && input.keyOf(input.list())
      if (key) input.expect(/\]/y)
      return () => void (key ? arrayOf(array()).delete(key()) : arrayOf(array()).clear())
    }
    const operand =
      !word || (/exit|return/.test(word) && input.peek(ENDS) === undefined) ? input.expression() : undefined
    return () => {
      const value = operand?.value()
      if (word === 'return') this.returned = value
      if (word === 'exit' && operand) this.status = numberOf(value) & 0xff
      return word as Jump | undefined
    }
  }

  private printer(word: string, given: Expression[], how?: string, target?: Expression): Statement {
    const { runtime } = this
    const args = given.length > 0 ? given : [this.input.record]
    const [printFormat, textFormat] = [runtime.variable('OFMT'), runtime.variable('CONVFMT')]
    return () => {
      const values = args.map(({ value }) => value())
      const text =
        word === 'printf'
          ? sprintf(runtime.text(values[0]), values.slice(1), textFormat)
          : values.map((value) => textOf(value, printFormat)).join(runtime.textIn('OFS')) + runtime.textIn('ORS')
      return void runtime.write(text, how, target && runtime.text(target.value()))
    }
  }
}

function loop(test: () => boolean, body: Statement, step?: () => unknown): Statement {
  return () => {
    for (; test(); step?.()) {
      const jump = body()
      if (jump && jump !== 'continue') return jump === 'break' ? undefined : jump
    }
    return undefined
  }
}

export const awk: Program = (process) => {
  const { all, operands } = optionsOf(process.args, 'F,field-separator= v,assign= f,file=')
  const files = all('f').map(({ value }) => toText(process.readAll(value)))
  const source = files.length > 0 ? files.join('\n') : operands.shift()
  if (source === undefined) throw new Failure('no program was given')
  const runtime = new Runtime(process)
  for (const { name, value } of all('F', 'v')) {
    if (name === 'F') runtime.variable('FS').value = unescaped(value)
    else if (!runtime.assign(value)) throw new Failure(`-v needs name=value, and not ${value}`)
  }
  for (const [index, operand] of ['awk', ...operands].entries())
    elementOf(runtime.variable('ARGV'), String(index)).value = new Input(operand)
  runtime.variable('ARGC').value = operands.length + 1

  const script = new Script(source, runtime)
  function run(statements: Statement[]): Jump | undefined {
    try {
      return runAll(statements)
    } catch (error) {
      if (error instanceof Leaving) return error.jump
      throw error
    }
  }
  let jump = run(script.begin)
  const readsInput = script.main.length + script.end.length > 0
  for (let record; readsInput && jump !== 'exit' && (record = runtime.nextRecord()) !== undefined;) {
    runtime.setField(0, new Input(record))
    jump = run(script.main)
    if (jump === 'nextfile') runtime.skipFile()
  }
  run(script.end)
  runtime.finish()
  return script.status
}
