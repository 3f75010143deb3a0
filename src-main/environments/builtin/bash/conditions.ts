// `test`, `[` and `[[`.
import type { TestExpression } from 'unbash'
import { orUndefined } from '../../../contract/errors.ts'
import { Failure, unsupported } from '../failures.ts'
import { toBytes } from '../lossless-text.ts'
import type { Program } from '../process.ts'
import { globOf, Pattern } from '../programs/pattern.ts'
import { calculate, keyIn } from './arithmetic.ts'
import type { Expansion } from './expansion.ts'
import type { Shell } from './shell.ts'

const UNARY = /^-[a-hknoprstuvwxzGLNORS]$/
const BINARY = /^(==?|!=|[<>]|-(eq|ne|[lg][te]|nt|ot|ef))$/

const look = (shell: Shell, name: string, lastLink: 'follow' | 'keep' = 'follow') =>
  orUndefined(() => shell.tree.find(shell.pathOf(name), lastLink))

function unary(shell: Shell, operator: string, text: string): boolean {
  if (operator === '-z' || operator === '-n') return (text === '') === (operator === '-z')
  const [, name, subscript] = (operator === '-v' && /^(\w+)(?:\[([^$`@*'"\\[\]]+)\])?$/.exec(text)) || []
  if (name) return shell.variables.find(name)?.values.has(subscript ? keyIn(shell, name, subscript) : '0') ?? false
  const stats = look(shell, text, /[Lh]/.test(operator) ? 'keep' : 'follow')?.stats
  const found = text.endsWith('/') && !stats?.isDirectory() ? undefined : stats
  const exists = Boolean(found ?? shell.deviceAt(text))
  const answers: Record<string, unknown> = {
    ...{
      e: exists,
      a: exists,
      r: exists,
      w: exists,
      t: false,
      f: found?.isFile(),
      d: found?.isDirectory(),
      s: found?.size,
    },
    ...{
      L: found?.isSymbolicLink(),
      h: found?.isSymbolicLink(),
      x: found && (found.isDirectory() || found.mode & 0o111),
    },
  }
  if (!(operator.slice(1) in answers)) throw unsupported(`The test ${operator} ${text}`)
  return Boolean(answers[operator.slice(1)])
}

function binary(
  shell: Shell,
  left: string,
  operator: string,
  right: string,
  numberOf: (text: string) => bigint,
): boolean {
  if (/^-(nt|ot|ef)$/.test(operator)) {
    const [a, b] = [look(shell, left), look(shell, right)]
    const age = (a?.stats.mtimeMs ?? -Infinity) - (b?.stats.mtimeMs ?? -Infinity)
    return operator === '-ef' ? a !== undefined && a.path === b?.path : operator === '-nt' ? age > 0 : age < 0
  }
  const order = operator.startsWith('-')
    ? Number(numberOf(left) - numberOf(right))
    : toBytes(left).compare(toBytes(right))
  return (order < 0 ? /!=|<|ne|l/ : order > 0 ? /!=|>|ne|g/ : /^=|eq|[lg]e/).test(operator)
}

export function holds(shell: Shell, expansion: Expansion, node: TestExpression): boolean {
  const inner = (operand: TestExpression) => holds(shell, expansion, operand)
  if (node.type === 'TestGroup') return inner(node.expression)
  if (node.type === 'TestNot') return inner(node.operand) === (node.negations.length % 2 === 0)
  if (node.type === 'TestLogical')
    return node.operator === '&&' ? node.operands.every(inner) : node.operands.some(inner)
  if (node.type === 'TestUnary') return unary(shell, node.operator, expansion.text(node.operand))
  const [left, { operator, right }] = [expansion.text(node.left), node]
  if (/^(==?|!=)$/.test(operator))
    return globOf(expansion.glob(right), shell.options.has('nocasematch')).test(left) === (operator !== '!=')
  if (operator !== '=~') return binary(shell, left, operator, expansion.text(right), (text) => calculate(shell, text))
  if (/\\\w/.test(right.text)) throw unsupported(`The escape in ${right.text}`)
  const match = new Pattern([expansion.regex(right)], {
    tool: 'grep',
    syntax: 'extended',
    ignoreCase: shell.options.has('nocasematch'),
  }).exec(left)
  shell.variables.setList(
    'BASH_REMATCH',
    Array.from<string | undefined, string>(match ?? [], (group) => group ?? ''),
  )
  return match !== null
}

function integerIn(text: string): bigint {
  if (!/^[ \t]*[-+]?\d+[ \t]*$/.test(text)) throw new Failure(`${text}: integer expression expected`)
  return BigInt(text)
}

export const test: Program = ({ shell, name, args: given }) => {
  if (name === '[' && given.at(-1) !== ']') throw new Failure("missing `]'")
  const args = name === '[' ? given.slice(0, -1) : [...given]
  function term(): boolean {
    const [first = '', second = '', third = ''] = args
    if (args.length === 0) throw new Failure('argument expected')
    if (args.length >= 3 && BINARY.test(second))
      return (args.splice(0, 3), binary(shell, first, second, third, integerIn))
    args.shift()
    if (args.length === 0 || (args.length === 2 && /^-[ao]$/.test(second))) return first !== ''
    if (first === '!') return !term()
    if (UNARY.test(first)) return unary(shell, first, args.shift() ?? '')
    if (first !== '(') return first !== ''
    const value = either()
    if (args.shift() !== ')') throw new Failure("`)' expected")
    return value
  }
  function chain(operator: string, operand: () => boolean): boolean[] {
    const values = [operand()]
    while (args[0] === operator && args.shift()) values.push(operand())
    return values
  }
  const either = () => chain('-o', () => chain('-a', term).every(Boolean)).some(Boolean)
  const value = args.length > 0 && either()
  if (args.length > 0) throw new Failure(`${args[0]}: unexpected argument`)
  return Number(!value)
}
