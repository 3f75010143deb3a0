// The regular expressions of grep, sed and awk, as JavaScript's.
import { ESCAPED_BYTE, ESCAPED_RANGE, toText } from '../lossless-text.ts'
import { Failure, unsupported } from '../failures.ts'
import { limited } from '../streams.ts'

const SPACE = String.raw`\t-\r \u1680\u2000-\u2006\u2008-\u200a\u2028\u2029\u205f\u3000`
const WORD = String.raw`\p{Alphabetic}\p{Nd}_`
const CLASSES: Record<string, string> = {
  ...{ alpha: String.raw`\p{Alphabetic}`, alnum: String.raw`\p{Alphabetic}\p{Nd}`, digit: '0-9', xdigit: '0-9a-fA-F' },
  ...{ upper: String.raw`\p{Uppercase}`, lower: String.raw`\p{Lowercase}`, cntrl: String.raw`\p{Cc}\u2028\u2029` },
  ...{ space: SPACE, blank: String.raw`\t \u1680\u2000-\u2006\u2008-\u200a\u205f\u3000` },
  punct: String.raw`\p{P}\p{S}\p{No}\p{Cf}\u0300-\u0344\xa0\u2007\u202f`,
  graph: String.raw`\p{L}\p{M}\p{N}\p{P}\p{S}\p{Cf}\xa0\u2007\u202f`,
  print: String.raw`\p{L}\p{M}\p{N}\p{P}\p{S}\p{Cf}\p{Zs}`,
}
const [START, END] = [`(?<![${WORD}])(?=[${WORD}])`, `(?<=[${WORD}])(?![${WORD}])`]
/** A byte that is not UTF-8 is no character, and only itself matches it. */
const anyBut = (set: string) => `[^${set}${ESCAPED_RANGE}]`
const SETS: Record<string, string> = { w: `[${WORD}]`, W: anyBut(WORD), s: `[${SPACE}]`, S: anyBut(SPACE) }
const EDGES: Record<string, string> = { '<': START, '>': END, b: `(?:${START}|${END})`, B: `(?!${START}|${END})` }
export const CONTROLS: Record<string, string> = { a: '\x07', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' }

export type Syntax = 'fixed' | 'basic' | 'extended' | 'perl'
export interface PatternOptions {
  /** Each knows other escapes. */
  tool: 'grep' | 'sed' | 'awk'
  syntax: Syntax
  ignoreCase?: boolean
  whole?: 'word' | 'line'
}

const literal = (text: string) =>
  text.replace(/[^\w ]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`)

export class Pattern {
  private readonly source: string
  private readonly flags: string
  private readonly search: RegExp
  /** POSIX takes the longest match, and JavaScript the first. They can differ only in these patterns. */
  private readonly mayBeLonger: boolean
  private readonly longer = new Map<number, RegExp>()

  constructor(patterns: string[], options: PatternOptions) {
    const { syntax, ignoreCase, whole } = options
    const sources = patterns.map((one) =>
      syntax === 'fixed' ? literal(one) : syntax === 'perl' ? fromPerl(one) : fromPosix(one, options),
    )
    if (sources.slice(1).some((source) => /\\\d/.test(source)))
      throw unsupported('A back-reference in a second pattern')
    const any = sources.length === 0 ? '[]' : `(?:${sources.join('|')})`
    const word = syntax === 'perl' ? '\\w' : WORD
    this.source = { word: `(?<![${word}])${any}(?![${word}])`, line: `^${any}$`, part: any }[whole ?? 'part']
    this.flags = ignoreCase ? 'sui' : 'su'
    this.mayBeLonger = syntax !== 'perl' && /\||\)[*+?{]/.test(any)
    try {
      this.search = new RegExp(this.source, `${this.flags}g`)
    } catch {
      throw unsupported(`The pattern ${patterns.join(' ')}`)
    }
  }

  test(text: string): boolean {
    this.search.lastIndex = 0
    return this.search.test(text)
  }

  exec(text: string, from = 0): RegExpExecArray | null {
    this.search.lastIndex = from
    let match = this.search.exec(text)
    for (let longer = this.mayBeLonger ? match : null; longer;) {
      match = longer
      const rest = [...text.slice(match.index + match[0].length)].length
      if (rest === 0) break
      const regex = this.longer.get(rest) ?? new RegExp(`${this.source}(?!.{${rest}})`, `${this.flags}y`)
      if (this.longer.size < 1000) this.longer.set(rest, regex)
      regex.lastIndex = match.index
      longer = regex.exec(text)
    }
    return match
  }

  /** An empty match right after another is none. */
  *matches(text: string): Generator<RegExpExecArray> {
    for (let from = 0, lastEnd = -1, match; from <= text.length && (match = this.exec(text, from));) {
      const end = match.index + match[0].length
      if (end > lastEnd) yield match
      lastEnd = end
      from = match[0] ? end : end + ((text.codePointAt(end) ?? 0) > 0xffff ? 2 : 1)
    }
  }

  /** Leaves a match as it is when `replacement` returns nothing. */
  replace(text: string, replacement: (match: RegExpExecArray, count: number) => string | undefined): string {
    let [result, done, count] = ['', 0, 0]
    for (const match of this.matches(text)) {
      result += text.slice(done, match.index) + (replacement(match, ++count) ?? match[0])
      done = match.index + match[0].length
    }
    return limited(result + text.slice(done))
  }
}

/** Turns each run of `\xHH`, or of awk's `\OOO`, into its text. */
export function withBytes(text: string, octal: boolean, quote: (text: string) => string): string {
  const runs = octal ? /(?:\\x[\da-fA-F]{1,2}|\\[0-7]{1,3})+|\\./gs : /(?:\\x[\da-fA-F]{1,2})+|\\./gs
  return text.replace(runs, (run) => {
    if (!(octal ? /^\\(x[\da-fA-F]|[0-7])/ : /^\\x[\da-fA-F]/).test(run)) return run
    const codes = run.split('\\').slice(1)
    return quote(
      toText(Buffer.from(codes.map((code) => (code[0] === 'x' ? parseInt(code.slice(1), 16) : parseInt(code, 8))))),
    )
  })
}

const POSIX_TOKEN = /\[\^?\]?(?:\[([:.=]).+?\1\]|[^\]])*\]|\\?./gsu
const AWK_TOKEN = /\[\^?\]?(?:\[([:.=]).+?\1\]|\\.|[^\]])*\]|\\?./gsu

function fromPosix(given: string, { tool, syntax }: PatternOptions): string {
  const plain = (text: string) => {
    if (/[\\^$.*[\]+?(){}|]/.test(text)) throw unsupported('A special character that is given by its code')
    return text
  }
  const pattern = tool === 'grep' ? given : withBytes(given, tool === 'awk', plain)
  const isBasic = syntax === 'basic'
  // In a basic pattern, it is the backslash that makes these special. From here on, all are written as extended ones.
  const tokens = (pattern.match(tool === 'awk' ? AWK_TOKEN : POSIX_TOKEN) ?? []).map((token) =>
    isBasic && /^\\?[(){}|+?]$/.test(token) ? (token.length === 1 ? `\\${token}` : token.slice(1)) : token,
  )
  const parts: string[] = []
  for (let at = 0; at < tokens.length; at++) {
    const [token = '', before = '('] = [tokens[at], parts.at(-1)]
    const isFirst = before === '(' || before === '|'
    const interval = token === '{' && /^\{(\d*)(,\d*)?\}/.exec(tokens.slice(at, at + 14).join(''))
    if (token === '*' && isBasic && (isFirst || before === '^')) parts.push(literal(token))
    else if (interval || /^[*+?]$/.test(token)) {
      // JavaScript would read a second one as "as few as possible".
      if (isFirst || /^[*+?{^]/.test(before))
        throw unsupported(`The pattern ${given}, in which ${token} repeats no one thing,`)
      parts.push(interval ? `{${interval[1] || 0}${interval[2] ?? ''}}` : token)
      if (interval) at += interval[0].length - 1
    } else if (token === '^') parts.push(isBasic && !isFirst ? literal(token) : token)
    else if (token === '$') parts.push(isBasic && !/^[)|]$/.test(tokens[at + 1] ?? ')') ? literal(token) : token)
    else if (/^[()|]$/.test(token)) parts.push(token)
    else if (token === '.') parts.push(anyBut(''))
    else if (token === '[' || token === '\\' || (token === '{' && (isBasic || tool === 'sed')))
      throw new Failure(`the pattern ${given} has an unmatched ${token}`)
    else if (token[0] === '[') parts.push(fromBracket(token, tool))
    else parts.push(token[0] === '\\' ? fromEscape(token.slice(1), tool) : literal(token))
  }
  return parts.join('')
}

function fromEscape(letter: string, tool: PatternOptions['tool']): string {
  const edge = tool === 'awk' ? ({ b: '', y: 'b' }[letter] ?? letter) : letter
  const control = tool === 'grep' ? undefined : CONTROLS[letter]
  const known = SETS[letter] ?? EDGES[edge] ?? (control && literal(control))
  if (known) return known
  if (/[1-9]/.test(letter)) return `(?:\\${letter})`
  if (/[\w`']/.test(letter)) throw unsupported(`\\${letter} in a pattern`)
  return literal(letter)
}

function fromBracket(token: string, tool: PatternOptions['tool']): string {
  if (/^\[:\w+:\]$/.test(token) || ESCAPED_BYTE.test(token)) throw unsupported(`The set ${token}`)
  const isNegated = token[1] === '^'
  const item = {
    grep: /\[([:.=]).+?\1\]|./gsu,
    sed: /\[([:.=]).+?\1\]|\\[afnrtv\\]|./gsu,
    awk: /\[([:.=]).+?\1\]|\\?./gsu,
  }[tool]
  const items = token.slice(isNegated ? 2 : 1, -1).match(item) ?? []
  const set = items.map((one, index) => {
    if (one === '-' && index > 0 && index < items.length - 1) {
      if (/[^\0-\x7f]/.test(`${items[index - 1]}${items[index + 1]}`))
        throw unsupported(`A range beyond ASCII, as in ${token},`)
      return one
    }
    if (/^\\./.test(one) && (CONTROLS[one.slice(1)] ?? /\W/.test(one.slice(1))))
      return literal(CONTROLS[one.slice(1)] ?? one.slice(1))
    const known = [...one].length === 1 ? literal(one) : CLASSES[/^\[:(\w+):\]$/.exec(one)?.[1] ?? '']
    if (!known) throw unsupported(`${one} in a set`)
    return known
  })
  return isNegated ? anyBut(set.join('')) : `[${set.join('')}]`
}

/** What JavaScript does not know of Perl's it refuses. What follows `\K` becomes the group `kept`. */
function fromPerl(pattern: string): string {
  let depth = 0
  let [isKept, hasBranches] = [false, false]
  const piece = (token: string, isInSet: boolean): string => {
    const space = '\\t-\\r '
    if (/^\\[^\p{L}\d]$/u.test(token)) return literal(token.slice(1))
    if (token === '\\s') return isInSet ? space : `[${space}]`
    if (token === '\\S' && !isInSet) return anyBut(space)
    if (/^\\x\{/.test(token)) return `\\u${token.slice(2)}`
    if (/^\\[vuS]$/.test(token)) throw unsupported(`${token} in a Perl pattern`)
    return /^[[\]]$/.test(token) ? literal(token) : token
  }
  const source = pattern.replace(/\[\^?\]?(?:\\.|[^\]])*\]|\\[xpP]\{\w+\}|\{\d+(?:,\d*)?\}|\\?./gsu, (token) => {
    if (/^\[./s.test(token)) {
      if (token.includes('[:')) throw unsupported('A named class in a Perl pattern')
      const set = token.replace(/^\[\^?|\]$/g, '').replace(/\\[xpP]\{\w+\}|\\?./gsu, (one) => piece(one, true))
      return token[1] === '^' ? anyBut(set) : `[${set}]`
    }
    depth += Number(token === '(') - Number(token === ')')
    hasBranches ||= token === '|' && depth === 0
    if (token === '\\K' && depth === 0 && !isKept) return ((isKept = true), '(?<kept>')
    return token === '.' ? anyBut('') : /^[{}]$/.test(token) ? literal(token) : piece(token, false)
  })
  if (isKept && (hasBranches || /\\\d/.test(source))) throw unsupported(`The pattern ${pattern}`)
  return isKept ? `${source})` : source
}

/** A shell's pattern. With `isLazy`, it matches as little as it can. */
export function globSource(glob: string, isLazy = false): string {
  return glob.replace(/\[[!^]?\]?(?:\[:\w+:\]|\\.|[^\]])*\]|\*+|\\?./gsu, (token) => {
    if (/^\[[!^]?\]$/.test(token)) return literal(token)
    if (/^\[./s.test(token)) return fromBracket(token.replace(/^\[!/, '[^'), 'awk')
    return token[0] === '*' ? `.*${isLazy ? '?' : ''}` : token === '?' ? '.' : literal(token.replace(/^\\(?=.)/s, ''))
  })
}

export const globOf = (glob: string, ignoreCase = false) =>
  new RegExp(`^${globSource(glob)}$`, ignoreCase ? 'sui' : 'su')

/** One character for one, as the C library does it, so that ß stays. */
export const inCase = (text: string, isUpper: boolean) =>
  text.replace(/./gsu, (character) => {
    const other = isUpper ? character.toUpperCase() : character.toLowerCase()
    return other.length === character.length ? other : character
  })
