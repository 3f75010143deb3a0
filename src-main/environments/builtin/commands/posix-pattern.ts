import { escapeRegExp } from '../../../platform/escape.ts'

const CLASSES: Record<string, string> = {
  ...{ alnum: 'a-zA-Z0-9', alpha: 'a-zA-Z', blank: ' \\t', cntrl: '\\0-\\x1f\\x7f', digit: '0-9', graph: '!-~' },
  ...{ lower: 'a-z', print: ' -~', punct: '!-/:-@\\[-`{-~', space: '\\s', upper: 'A-Z', xdigit: '0-9a-fA-F' },
}
/** A bracket expression, an escape, or one character. */
const TOKEN = /\[\^?\]?(?:\[:\w+:\]|[^\]])*\]|\\?[^]/g

type Syntax = 'fixed-strings' | 'perl-regexp' | 'extended-regexp' | undefined

/** What grep means by these patterns. With no syntax named, they are basic ones. */
export function toRegExp(patterns: string[], syntax: Syntax, how: { ignoreCase?: boolean; wholeWords?: boolean }) {
  const any = patterns.flatMap((pattern) => pattern.split('\n')).map((pattern) => `(?:${translate(pattern, syntax)})`)
  const source = how.wholeWords ? `(?<!\\w)(?:${any.join('|')})(?!\\w)` : any.join('|')
  return new RegExp(source, how.ignoreCase ? 'si' : 's')
}

function translate(pattern: string, syntax: Syntax): string {
  if (syntax === 'fixed-strings') return escapeRegExp(pattern)
  if (syntax === 'perl-regexp') {
    // JavaScript would take these for plain letters, and find nothing.
    const unknown = pattern.match(TOKEN)?.find((token) => /^\\[AEGHKQRXZhpPz]$|\[:\w+:\]/.test(token))
    if (unknown) throw new Error(`${unknown} is not supported in a file this large: use -E`)
    return pattern
  }
  return pattern.replace(TOKEN, (token, at: number) => {
    if (/^\[./s.test(token)) {
      const inside = token.slice(1, -1)
      return `[${inside.replace(/\[:(\w+):\]|[\\\]]/g, (part, name?: string) => CLASSES[name ?? ''] ?? `\\${part}`)}]`
    }
    if (token === '\\<') return '\\b(?=\\w)'
    if (token === '\\>') return '\\b(?<=\\w)'
    if (syntax) return token
    // In a basic pattern, it is the backslash that makes these special.
    if (/^\\?[(){}|+?]$/.test(token)) return token.length === 1 ? `\\${token}` : token.slice(1)
    const isFirst = /(^|\\[(|])$/.test(pattern.slice(0, at))
    const isLast = /^($|\\[)|])/.test(pattern.slice(at + 1))
    return { '*': isFirst, '^': !isFirst, $: !isLast }[token] ? `\\${token}` : token
  })
}
