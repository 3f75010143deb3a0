// Reads a script of GNU sed's.
import { Failure, unsupported } from '../failures.ts'
import { CONTROLS, inCase, Pattern, withBytes } from './pattern.ts'

/** A pattern that is empty stands for the last one used. */
export type Address =
  | { kind: 'line'; first: number; step: number }
  | { kind: 'after'; count: number }
  | { kind: 'last' }
  | { kind: 'match'; pattern?: Pattern }

export interface Instruction {
  name: string
  from?: Address
  to?: Address
  isNegated: boolean
  /** A label, a file's name, an exit status, text to add, or the flags of `s`. */
  text: string
  pattern?: Pattern
  replace?: (match: RegExpExecArray) => string
  swaps?: Map<string, string>
  /** The instruction that a branch goes to, or that ends a block. */
  target?: number
}

export function parseSed(script: string, syntax: 'basic' | 'extended'): Instruction[] {
  let at = 0
  function take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = at
    const match = pattern.exec(script)
    if (match) at = pattern.lastIndex
    return match
  }
  const fault = (what: string) => new Failure(`-e expression, char ${at}: ${what}`, 1)

  function upTo(delimiter: string, isPattern: boolean): string {
    let text = ''
    for (
      let token;
      (token = take(isPattern ? /\[\^?\]?(?:\[:\w+:\]|[^\]\n])*\]|\\[^]|./uy : /\\[^]|./uy)?.[0]) !== delimiter;
    ) {
      if (token === undefined) throw fault('unterminated command')
      const isDelimiter = token === `\\${delimiter}`
      if (isDelimiter && /[.*[\]^$&]/.test(delimiter)) throw unsupported(`An escaped ${delimiter} as the delimiter`)
      text += isDelimiter ? delimiter : token
    }
    return text
  }
  const patternOf = (source: string, flags: string) => {
    if (/m/i.test(flags)) throw unsupported('The flag M')
    return source ? new Pattern([source], { tool: 'sed', syntax, ignoreCase: /i/i.test(flags) }) : undefined
  }

  function address(): Address | undefined {
    const [, first, step = '0'] = take(/(\d+)(?:~(\d+))?/y) ?? []
    if (first) return { kind: 'line', first: Number(first), step: Number(step) }
    if (take(/\$/y)) return { kind: 'last' }
    const delimiter = take(/\/|\\./uy)?.[0].replace('\\', '')
    return delimiter
      ? { kind: 'match', pattern: patternOf(upTo(delimiter, true), take(/[IM]*/y)?.[0] ?? '') }
      : undefined
  }

  function operandsOf(name: string): Partial<Instruction> {
    if (/[:btT]/.test(name)) return { text: take(/[ \t]*([^\s;}]*)/y)?.[1] }
    if (/[qQ]/.test(name)) return { text: take(/[ \t]*(\d*)/y)?.[1] }
    if (/[r#]/.test(name)) return { text: take(/[ \t]*(.*)/y)?.[1] }
    if (/[aic]/.test(name)) {
      const [, start, text = ''] = take(/[ \t]*(\\\n|\\|)((?:\\[^]|[^\n])*)/y) ?? []
      if (!text && !start) throw fault(`expected \\ after ${name}`)
      if (/^\\/.test(text) || /\\[cdox]/.test(text)) throw unsupported(`This escape in the text of ${name}`)
      return { text: text || start === '\\\n' ? `${unescaped(text)}\n` : '' }
    }
    if (!/[sy]/.test(name)) {
      if (/[{}=dDgGhHnNpPxzF]/.test(name)) return {}
      throw /[elRwWv]/.test(name) ? unsupported(`The command ${name}`) : fault(`unknown command: ${name}`)
    }
    const delimiter = take(/[^\\\n]/uy)?.[0] ?? '\n'
    const [left, right] = [upTo(delimiter, name === 's'), upTo(delimiter, false)]
    if (name === 'y') {
      const [from = [], to = []] = [left, right].map((text) => [...unescaped(withBytes(text, false, doubled))])
      if (from.length !== to.length) throw fault("strings for 'y' command are different lengths")
      return { swaps: new Map(from.map((character, index) => [character, to[index] ?? ''] as const).reverse()) }
    }
    const flags = take(/[gpiImM\d]*/y)?.[0] ?? ''
    return { text: flags, pattern: patternOf(left, flags), replace: replacer(right) }
  }

  const instructions: Instruction[] = []
  const open: Instruction[] = []
  while (take(/[\s;]*/y) && at < script.length) {
    const from = address()
    const [comma, count] = (from && take(/\s*,\s*(?:\+(\d+))?/y)) ?? []
    const to: Address | undefined = count ? { kind: 'after', count: Number(count) } : comma ? address() : undefined
    const [, negation, name] = take(/[ \t]*(!?)[ \t]*(.)/uy) ?? []
    if (!name || (comma && !to)) throw fault('missing command')
    if (from?.kind === 'line' && from.first + from.step === 0 && to?.kind !== 'match')
      throw fault('invalid usage of line address 0')
    if (to && /[qQ]/.test(name)) throw fault('command only uses one address')
    if (to?.kind === 'line' && to.step > 0) throw unsupported('A step in the second address')
    const instruction = { name, from, to, isNegated: Boolean(negation), text: '', ...operandsOf(name) }
    if (name === '{') open.push(instruction)
    else if (!take(/[ \t]*(?=[;\n}#]|$)/y)) throw unsupported(`What follows the command ${name} in ${script}`)
    if (name === '}') {
      const block = open.pop()
      if (!block) throw fault('unexpected }')
      block.target = instructions.length
    }
    instructions.push(instruction)
  }
  if (open.length > 0) throw fault('unmatched {')
  for (const branch of instructions.filter(({ name }) => /[btT]/.test(name))) {
    branch.target = branch.text
      ? instructions.findIndex(({ name, text }) => name === ':' && text === branch.text)
      : instructions.length
    if (branch.target < 0) throw new Failure(`can't find label for jump to ${branch.text}`, 1)
  }
  return instructions
}

const unescaped = (text: string) => text.replace(/\\([^])/g, (_, letter: string) => CONTROLS[letter] ?? letter)
const doubled = (text: string) => text.replace(/[\\&]/g, '\\$&')

function replacer(replacement: string): (match: RegExpExecArray) => string {
  const parts = withBytes(replacement, false, doubled).match(/\\[^]|&|[^\\&]+/g) ?? []
  const unknown = parts.find((part) => /^\\[cdo]$/.test(part))
  if (unknown) throw unsupported(`${unknown} in a replacement`)
  return (match) => {
    let [result, all, next] = ['', '\\E', '']
    for (const part of parts) {
      if (/^\\[ULE]$/.test(part)) all = part
      else if (/^\\[ul]$/.test(part)) next = part
      else {
        const group = part === '&' ? 0 : /^\\\d$/.test(part) ? Number(part[1]) : undefined
        if (group && group >= match.length) throw new Failure(`invalid reference ${part} on s command's RHS`, 1)
        let text = group === undefined ? unescaped(part) : (match[group] ?? '')
        if (all !== '\\E') text = inCase(text, all === '\\U')
        if (next && text) [text, next] = [text.replace(/^./su, (first) => inCase(first, next === '\\u')), '']
        result += text
      }
    }
    return result
  }
}
