// Assignments, and the commands that set variables.
import type { Assignment, Word } from 'unbash'
import { Failure, unsupported } from '../failures.ts'
import { toText } from '../lossless-text.ts'
import type { Process, Program } from '../process.ts'
import { countFrom, optionsOf } from '../programs/options.ts'
import { limited } from '../streams.ts'
import { calculate, keyIn } from './arithmetic.ts'
import { separatorSet, type Expansion } from './expansion.ts'
import type { Shell } from './shell.ts'

/** An assignment whose words have been expanded. It has `items` for an array, and neither for a bare name. */
export interface Setting {
  name: string
  appends?: boolean
  subscript?: string
  value?: string
  items?: { subscript?: string; value: string }[]
}

export function settingOf(expansion: Expansion, { name, value, index, append }: Assignment): Setting {
  const known = { name, appends: append, subscript: index && expansion.text(index) }
  if (value.type === 'Word') return { ...known, value: expansion.assigned(value) }
  function itemsOf(word: Word): NonNullable<Setting['items']> {
    const [, subscript, value = ''] =
      (/^\[.+\]=/s.test(word.text) && /^\[(.+?)\]=(.*)$/s.exec(expansion.text(word))) || []
    return subscript ? [{ subscript, value }] : expansion.fields(word).map((value) => ({ value }))
  }
  return { ...known, items: value.elements.flatMap(itemsOf) }
}

export function assign(shell: Shell, { name, appends, subscript, value, items }: Setting): void {
  if (/^(RANDOM|SECONDS)$/.test(name)) throw unsupported(`Setting ${name}`)
  const variable = shell.variables.own(name)
  function put(key: string, text: string, old = ''): void {
    variable.values.set(
      key,
      variable.isInteger ? String(calculate(shell, old) + calculate(shell, text)) : limited(old + text),
    )
  }
  if ((items ?? subscript) !== undefined && variable.kind === 'text') variable.kind = 'list'
  if (shell.options.has('allexport')) variable.isExported = true
  if (value !== undefined) {
    const key = subscript === undefined ? '0' : keyIn(shell, name, subscript)
    put(key, value, appends ? variable.values.get(key) : '')
  }
  if (!items) return
  if (!appends) variable.values.clear()
  let last = -1
  for (const key of variable.values.keys()) last = Math.max(last, Number(key))
  for (const item of items) {
    if (variable.kind === 'table' && !item.subscript) throw unsupported(`An item without a key in ${name}`)
    const key = item.subscript ? keyIn(shell, name, item.subscript) : String(last + 1)
    put(key, item.value)
    last = Number(key)
  }
}

export const DECLARES = /^(declare|typeset|local|export|readonly)$/

export function declare(shell: Shell, command: string, args: (string | Setting)[]): number {
  const { variables } = shell
  const flags = args.filter((arg) => typeof arg === 'string').filter((arg) => /^[-+]/.test(arg) && arg !== '--')
  const operands = args.filter((arg) => arg !== '--' && !flags.includes(arg as string))
  if (command === 'export' && flags.join() === '-f' && operands.length > 0) {
    const names = operands.filter((name): name is string => shell.functions.has(name as string))
    shell.exportedFunctions = new Set([...shell.exportedFunctions, ...names])
    if (names.length < operands.length) throw new Failure('not a function', 1)
    return 0
  }
  if (operands.length === 0 || flags.some((flag) => !/^-[aAgirx]+$/.test(flag)))
    throw unsupported([command, ...flags].join(' '))
  const has = (letter: string) => flags.join('').includes(letter)
  const frame = variables.frames.at(-1)
  if (command === 'local' && !frame) throw new Failure('can only be used in a function', 1)
  for (const operand of operands) {
    const [name = '', value] = typeof operand === 'string' ? operand.split(/=(.*)/s) : [operand.name]
    if (frame && !frame.has(name) && !has('g') && command !== 'export' && command !== 'readonly') {
      frame.set(
        name,
        variables.swap(name, { kind: 'text', values: new Map(), isExported: variables.find(name)?.isExported }),
      )
    }
    const variable = variables.own(name)
    if (has('a') || has('A')) variable.kind = has('A') ? 'table' : 'list'
    variable.isInteger ||= has('i')
    assign(shell, typeof operand === 'string' ? { name, value } : operand)
    variable.isExported ||= has('x') || command === 'export'
    variable.isReadOnly = has('r') || command === 'readonly'
  }
  return 0
}

export const unset: Program = ({ shell, args }) => {
  const { has, operands } = optionsOf(args, 'f v')
  for (const [, name = '', subscript] of operands.map((operand) => /^(.*?)(?:\[(.*)\])?$/s.exec(operand) ?? [])) {
    if (/[$@*'"]/.test(subscript ?? '')) throw unsupported(`unset ${name}[${subscript}]`)
    if (has('f') || (!has('v') && !shell.variables.find(name))) shell.functions.delete(name)
    else if (subscript) shell.variables.own(name).values.delete(keyIn(shell, name, subscript))
    else if (shell.variables.own(name)) shell.variables.swap(name)
  }
  return 0
}

/** Up to the delimiter, and no byte further. */
function readLine({ shell }: Process, number: number, delimiter: string): { text: string; isWhole: boolean } {
  const stream = shell.stream(number)
  const pieces: Buffer[] = []
  for (let piece, end = -1; end < 0 && (piece = stream.read(512)).length > 0;) {
    end = piece.indexOf(delimiter)
    pieces.push(end < 0 ? piece : piece.subarray(0, end))
    if (end < 0) continue
    stream.position -= piece.length - end - 1
    return { text: toText(Buffer.concat(pieces)).replaceAll('\0', ''), isWhole: true }
  }
  return { text: toText(Buffer.concat(pieces)).replaceAll('\0', ''), isWhole: false }
}

function delimiterOf(given = '\n'): string {
  if (/^[^\0-\x7f]/.test(given)) throw unsupported(`The delimiter ${given}`)
  return given.charAt(0) || '\0'
}

export const read: Program = (process) => {
  const { shell } = process
  const { has, last, operands } = optionsOf(process.args, 'r s a= d= u= p=')
  const next = () => readLine(process, countFrom(last('u')?.value ?? '0'), delimiterOf(last('d')?.value))
  let { text, isWhole } = next()
  while (!has('r') && isWhole && /(?<!\\)(\\\\)*\\$/.test(text)) {
    const more = next()
    ;[text, isWhole] = [text.slice(0, -1) + more.text, more.isWhole]
  }
  const separators = shell.variables.get('IFS') ?? ' \t\n'
  const [blank, other] = [
    separatorSet(separators.replace(/[^ \t\n]/g, '')),
    separatorSet(separators.replace(/[ \t\n]/g, '')),
  ]
  const field = new RegExp(`^((?:${has('r') ? '' : '\\\\.|'}(?!${blank}|${other}).)*)${blank}*${other}?${blank}*`, 'su')
  const plain = (value: string) => (has('r') ? value : value.replace(/\\(.?)/gs, '$1'))
  let rest = text.replace(new RegExp(`^${blank}+`, 'u'), '')
  function take(isLast: boolean): string {
    const [whole = '', value = ''] = field.exec(rest) ?? []
    if (isLast && whole !== rest) return plain(rest.replace(new RegExp(`(?<!${blank})${blank}+$`, 'u'), ''))
    rest = rest.slice(whole.length)
    return plain(value)
  }
  const list = last('a')?.value
  if (list) {
    const values = []
    while (rest !== '') values.push(take(false))
    shell.variables.setList(list, values)
  } else if (operands.length === 0) shell.variables.set('REPLY', plain(text))
  else
    for (const [index, name] of operands.entries()) assign(shell, { name, value: take(index === operands.length - 1) })
  return Number(!isWhole)
}

export const mapfile: Program = (process) => {
  const { has, last, operands } = optionsOf(process.args, 't d=')
  const delimiter = delimiterOf(last('d')?.value)
  const lines = [...process.lines(process.pieces('-'), delimiter)]
  const values = lines.map((line) =>
    (has('t') && line.endsWith(delimiter) ? line.slice(0, -1) : line).replace(/\0.*/s, ''),
  )
  process.shell.variables.setList(operands[0] ?? 'MAPFILE', values)
  return 0
}
