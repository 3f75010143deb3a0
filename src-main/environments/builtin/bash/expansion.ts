// Turns the words of a command into its arguments.
import { parse, type ParameterExpansionPart, type ParsedScript, type Word, type WordPart } from 'unbash'
import { Failure, unsupported } from '../failures.ts'
import { toText } from '../lossless-text.ts'
import { unescaped } from '../programs/format.ts'
import { globOf, globSource, inCase } from '../programs/pattern.ts'
import { limited, Pipe } from '../streams.ts'
import { calculate, dynamic, keyIn } from './arithmetic.ts'
import { expandBraces, expandGlob, type Token } from './patterns.ts'
import type { Shell } from './shell.ts'

/** Only what an expansion gave is split into fields, and what was quoted is no pattern. A `gap` lies between the items of `$@`. */
interface Piece {
  text: string
  kind: 'typed' | 'quoted' | 'expanded' | 'gap'
}

type Parameter = Pick<ParameterExpansionPart, 'parameter' | 'text'> & Partial<ParameterExpansionPart>
const FIRST_SUBSTITUTION = 63

const joined = (pieces: Piece[]) => limited(pieces.map(({ text }) => text).join(''))
const escaped = (pieces: Piece[], special: RegExp) =>
  pieces.map(({ text, kind }) => (kind === 'quoted' ? text.replace(special, '\\$&') : text)).join('')
const globIn = (pieces: Piece[]) => escaped(pieces, /[\\*?[\]!^-]/g)

function tokensOf({ parts, text }: { parts?: readonly WordPart[]; text: string }): Token[] {
  return (parts ?? [text]).flatMap((part): Token[] => {
    if (typeof part === 'string') return [part]
    if (part.type !== 'Literal' && part.type !== 'Glob' && part.type !== 'BraceExpansion') return [part]
    const inner = part.type === 'Literal' ? undefined : part.parts
    return inner ? [part.text.charAt(0), ...tokensOf({ parts: inner, text: '' }), part.text.slice(-1)] : [part.text]
  })
}

/** One command's expansions. */
/** Any other name after a `~` is no user's, and stays as it is. */
const OTHER_HOME = /^~(root|bot|nobody|daemon|www-data|[-+]\d*|\d+)(\/|$)/

export class Expansion {
  /** What to do when the command has ended, for its `<(…)` and `>(…)`. */
  readonly afterwards: (() => void)[] = []

  constructor(private readonly shell: Shell) {}

  fields(word: Word): string[] {
    const tokens = tokensOf(word)
    const hasBraces = tokens.some((token) => typeof token === 'string' && token.includes('{'))
    const single = (token: Token): Token[] => (typeof token === 'string' ? (token.match(/\\?./gsu) ?? []) : [token])
    return (hasBraces ? expandBraces(tokens.flatMap(single)) : [tokens])
      .flatMap((some) => this.split(this.unquoted(some)))
      .flatMap((field) => expandGlob(this.shell, globIn(field), joined(field)))
  }

  /** A `~` counts after each colon too, as in `PATH=$PATH:~/bin`. */
  assigned(word: Word): string {
    const parts: Token[][] = [[]]
    for (const token of tokensOf(word)) {
      const [first = '', ...rest] = typeof token === 'string' ? token.split(/(?<=(?<!\\):)(?=~)/) : [token]
      parts.at(-1)?.push(first)
      parts.push(...rest.map((text) => [text]))
    }
    return joined(parts.flatMap((tokens) => this.unquoted(tokens)))
  }

  /** One text, and no names of files. */
  text(word: Word): string {
    return joined(this.unquoted(tokensOf(word)))
  }

  glob(word: Word): string {
    return globIn(this.unquoted(tokensOf(word)))
  }

  regex(word: Word): string {
    return escaped(
      tokensOf(word).flatMap((token) =>
        typeof token === 'string' ? { text: token, kind: 'typed' } : this.part(token, false),
      ),
      /[\\^$.*+?()[\]{}|]/g,
    )
  }

  /** As the text of a here-document is. */
  document(text: string): string {
    if (!/[$`\\]/.test(text)) return text
    const { commands, errors } = parse(`<<\x01\n${text}\x02\n\x01`)
    const redirect = commands[0]?.command.type === 'Command' ? commands[0].command.redirects[0] : undefined
    if (redirect?.type !== 'HereDoc' || errors) throw new Failure(`${text}: ${errors?.[0]?.message ?? 'syntax error'}`)
    const { parts, text: plain } = redirect.body
    return (parts ? joined(this.quoted(parts)) : plain.replace(/\\([$`\\])|\\\n/g, '$1')).slice(0, -2)
  }

  number(text: string): bigint {
    return calculate(this.shell, this.document(text).replaceAll('"', ''))
  }

  private unquoted(tokens: Token[]): Piece[] {
    const home = this.shell.variables.get('HOME') ?? '~'
    return tokens.flatMap((token, index) => {
      if (typeof token !== 'string') return this.part(token, false)
      if (index === 0 && OTHER_HOME.test(token)) throw unsupported(token)
      const next = tokens[1] ?? '/'
      const isHome =
        index === 0 && (token.startsWith('~/') || (token === '~' && typeof next === 'string' && next.startsWith('/')))
      return (token.match(isHome ? /^~|\\.|[^\\]+|\\/gsu : /\\.|[^\\]+|\\/gsu) ?? []).flatMap(
        (text, at): Piece | [] => {
          if (isHome && at === 0) return { text: home, kind: 'quoted' }
          return text === '\\\n'
            ? []
            : text[0] === '\\'
              ? { text: text.slice(1) || text, kind: 'quoted' }
              : { text, kind: 'typed' }
        },
      )
    })
  }

  private quoted(parts: readonly WordPart[]): Piece[] {
    return parts.length === 0 ? [{ text: '', kind: 'quoted' }] : parts.flatMap((part) => this.part(part, true))
  }

  private part(part: WordPart, isQuoted: boolean): Piece[] {
    const given = (text: string): Piece[] => [{ text, kind: isQuoted ? 'quoted' : 'expanded' }]
    switch (part.type) {
      case 'Literal':
      case 'SingleQuoted':
        return [{ text: part.value, kind: 'quoted' }]
      case 'Glob':
      case 'BraceExpansion':
        return this.quoted(
          tokensOf({ parts: [part], text: '' }).map((token) =>
            typeof token === 'string' ? { ...part, type: 'Literal', value: token } : token,
          ),
        )
      case 'AnsiCQuoted':
        return [{ text: unescaped(part.text.slice(2, -1), 'format').replace(/\0.*/s, ''), kind: 'quoted' }]
      case 'DoubleQuoted':
      case 'LocaleString':
        return this.quoted(part.parts)
      case 'SimpleExpansion':
        return this.parameter({ parameter: part.text.slice(1), text: part.text }, isQuoted)
      case 'ParameterExpansion':
        return this.parameter(part, isQuoted)
      case 'ArithmeticExpansion':
        return given(String(this.number(part.text.replace(/^\$(?:\(\((.*)\)\)|\[(.*)\])$/s, '$1$2'))))
      case 'CommandExpansion':
        return given(
          toText(this.outputOf(part.script, true).read(Infinity))
            .replaceAll('\0', '')
            .replace(/(?<!\n)\n+$/, ''),
        )
      case 'ProcessSubstitution':
        return [{ text: this.substitution(part.operator, part.script), kind: 'quoted' }]
      case 'ExtendedGlob':
        throw unsupported(part.text)
    }
  }

  private outputOf(script: ParsedScript | undefined, isCommand: boolean): Pipe {
    const { shell } = this
    const [pipe, only] = [new Pipe(), script?.commands.length === 1 ? script.commands[0]?.command : undefined]
    const file =
      only?.type === 'Command' &&
      !only.name &&
      only.prefix.length === 1 &&
      only.redirects[0]?.operator === '<' &&
      only.redirects[0].target
    const status = shell.inChild((child) => {
      child.streams.set(1, pipe)
      if (isCommand) child.options.delete('errexit')
      return file
        ? child.launcher.launch(child, ['cat', '--', ...this.fields(file)])
        : child.launcher.run(child, script ?? '')
    })
    if (isCommand) shell.status = shell.substituted = status
    return pipe
  }

  private substitution(direction: '<' | '>', script?: ParsedScript): string {
    const { shell } = this
    const pipe = direction === '<' ? this.outputOf(script, false) : new Pipe()
    const streams = new Map(shell.streams).set(0, pipe)
    let number = FIRST_SUBSTITUTION
    while (shell.streams.has(number)) number++
    shell.streams.set(number, pipe)
    this.afterwards.push(() => {
      shell.streams.delete(number)
      if (direction === '>')
        shell.inChild((child) => child.launcher.run(Object.assign(child, { streams }), script ?? ''))
    })
    return `/dev/fd/${number}`
  }

  private valueOf(name: string, index?: Word): string | undefined {
    const { shell } = this
    if (/^\d+$/.test(name)) return shell.args[Number(name)]
    if (name === 'RANDOM' || name === 'SECONDS') return String(dynamic(name))
    if (name === 'OSTYPE') return shell.variables.get(name) ?? 'linux-gnu'
    const special = new Map([
      ['?', shell.status],
      ['#', shell.args.length - 1],
      ['$', 1],
      ['!', 2],
      ['UID', 0],
      ['EUID', 0],
    ]).get(name)
    if (special !== undefined) return String(special)
    if (!/^[a-z_]\w*$/i.test(name)) throw unsupported(`$${name}`)
    return shell.variables.find(name)?.values.get(index ? keyIn(shell, name, this.text(index)) : '0')
  }

  private parameter(part: Parameter, isQuoted: boolean): Piece[] {
    const { shell } = this
    const { parameter, prefix, index, operation, text } = part
    const all = [parameter, index?.text].find((one) => one === '@' || one === '*')
    const name = prefix === '!' && !all ? (this.valueOf(parameter, index) ?? '') : parameter
    const one = all ? undefined : this.valueOf(name, name === parameter ? index : undefined)
    const entries = !all
      ? []
      : index
        ? shell.variables.entriesOf(name)
        : shell.args.slice(1).map((arg, at) => [String(at + 1), arg])
    let values = all
      ? entries.map(([key = '', value = '']) => (prefix === '!' ? key : value))
      : one === undefined
        ? []
        : [one]
    if (
      (prefix === '#' || (operation && operation.type !== 'Default')) &&
      !shell.isUtf8 &&
      /[^\0-\x7f]/.test(values.join(''))
    )
      throw unsupported('Text beyond ASCII, in a locale other than C.UTF-8,')

    if (operation?.type === 'Default') {
      const { operator, operand } = operation
      const isMissing = operator.startsWith(':') ? values.join(' ') === '' : values.length === 0
      if (isMissing === !operator.endsWith('+')) {
        const pieces = isQuoted
          ? this.quoted(
              operand.parts ?? [{ type: 'Literal', value: operand.value, text: operand.text, pos: 0, end: 0 }],
            )
          : this.unquoted(tokensOf(operand))
        if (operator.endsWith('?')) throw new Failure(`${name}: ${joined(pieces) || 'parameter null or not set'}`, 127)
        if (!operator.endsWith('='))
          return pieces.map((piece) => (piece.kind === 'typed' ? { ...piece, kind: 'expanded' } : piece))
        if (index) throw unsupported(text)
        shell.variables.set(name, (values = [joined(pieces)])[0] ?? '')
      }
    } else if (!all && one === undefined && shell.options.has('nounset'))
      throw new Failure(`${name}: unbound variable`, 127)
    else if (operation?.type === 'Slice') {
      if (all && index && entries.some(([key], at) => key !== String(at)))
        throw unsupported(`${text}, of an array with gaps,`)
      const items = !all ? [...(one ?? '')] : index ? values : shell.args
      const [offset = 0, length = Infinity] = [operation.offset, operation.length].map(
        (word) => word && Number(this.number(word.text)),
      )
      const start = offset < 0 ? items.length + offset : offset
      const end = length < 0 ? items.length + length : start + length
      if (length < 0 && start >= 0 && start <= items.length && (all ?? end < start))
        throw new Failure(`${length}: substring expression < 0`, 1)
      const slice = start < 0 ? [] : items.slice(start, Math.max(0, end))
      values = all ? slice : [slice.join('')]
    } else if (operation) values = values.map(this.changer(operation, text))

    const kind = isQuoted ? 'quoted' : 'expanded'
    if (prefix === '#') return [{ text: String(all ? values.length : [...(one ?? '')].length), kind }]
    if (!all || (all === '*' && isQuoted))
      return [{ text: values.join([...(shell.variables.get('IFS') ?? ' ')][0] ?? ''), kind }]
    return values.flatMap((value, at): Piece[] => [
      ...(at > 0 ? [{ text: ' ', kind: 'gap' } as const] : []),
      { text: value, kind },
    ])
  }

  private changer(operation: NonNullable<Parameter['operation']>, text: string): (value: string) => string {
    const { operator } = operation
    if (operation.type === 'Remove') {
      const source = globSource(this.glob(operation.operand), operator === '#')
      const pattern = new RegExp({ '%': `^(.*)${source}$`, '%%': `()${source}$` }[operator] ?? `^()${source}`, 'su')
      return (value) => value.replace(pattern, '$1')
    }
    if (operation.type === 'Replace') {
      const source = globSource(this.glob(operation.pattern))
      const pieces = this.unquoted(tokensOf(operation.replacement))
      const pattern = new RegExp(
        { '/#': `^${source}`, '/%': `${source}$` }[operator] ?? (source ? `(?:^|(?!$))${source}` : '[]'),
        operator === '//' ? 'gsu' : 'su',
      )
      const replacement = (match: string) =>
        pieces
          .map(({ text, kind }) =>
            kind === 'quoted' ? text : text.replace(/\\([\\&])|&/g, (_, plain?: string) => plain ?? match),
          )
          .join('')
      return (value) => value.replace(pattern, replacement)
    }
    if (operation.type !== 'CaseModification') throw unsupported(text)
    const pattern = globOf((operation.operand && this.glob(operation.operand)) || '?')
    return (value) =>
      value.replace(operator.length === 2 ? /./gsu : /^./su, (one) =>
        pattern.test(one) ? inCase(one, operator[0] === '^') : one,
      )
  }

  private split(pieces: Piece[]): Piece[][] {
    const separators = this.shell.variables.get('IFS') ?? ' \t\n'
    const fields: Piece[][] = []
    let field: Piece[] | undefined
    /** Blanks have just ended a field, so another separator next to them ends none. */
    let isAfterBlank = false
    const end = (isForced: boolean) => {
      if (field ?? isForced) fields.push(field ?? [])
      field = undefined
    }
    for (const piece of pieces) {
      const parts =
        piece.kind === 'expanded' ? piece.text.split(new RegExp(`(${separatorSet(separators)})`, 'u')) : [piece.text]
      for (const [at, text] of parts.entries()) {
        if (piece.kind === 'gap') end(false)
        else if (at % 2 === 1) {
          const isBlank = /[ \t\n]/.test(text)
          const wasAfterBlank: boolean = isAfterBlank
          isAfterBlank = isBlank && (wasAfterBlank || field !== undefined)
          end(!isBlank && !wasAfterBlank)
        } else if (text !== '' || piece.kind === 'quoted') {
          ;(field ??= []).push({ ...piece, text })
          isAfterBlank = false
        }
      }
    }
    end(false)
    return fields
  }
}

export const separatorSet = (characters: string) => `[${characters.replace(/[\\\]^-]/g, '\\$&')}]`
