// just-bash reads a file whole. These go through a large one piece by piece, so that a log of any size can be searched.
import { parseArgs } from 'node:util'
import type { ExecResult } from 'just-bash'
import { messageOf, orUndefined } from '../../../contract/errors.ts'
import type { FileTree, Found } from '../file-tree.ts'
import { toBytes, toText } from '../lossless-text.ts'
import { MAX_DATA_BYTES, MAX_DATA_MB } from '../protocol.ts'
import { asOutput, failed, ifPossible, mend, pathOf, printed, splitArguments, type Context } from './command.ts'
import { toRegExp } from './posix-pattern.ts'

const PIECE_BYTES = 256 * 1024
const NEWLINE = 10

const flag = (short: string) => ({ type: 'boolean', short }) as const
const value = (short: string) => ({ type: 'string', short }) as const
const GREP_OPTIONS = {
  ...{ 'extended-regexp': flag('E'), 'fixed-strings': flag('F'), 'perl-regexp': flag('P'), 'ignore-case': flag('i') },
  ...{ 'invert-match': flag('v'), 'word-regexp': flag('w'), 'only-matching': flag('o'), count: flag('c') },
  ...{ 'line-number': flag('n'), quiet: flag('q'), text: flag('a'), 'no-filename': flag('h'), 'max-count': value('m') },
  ...{ 'after-context': value('A'), 'before-context': value('B'), context: value('C') },
  regexp: { ...value('e'), multiple: true },
} as const

async function largeFile(tree: FileTree, context: Context, names: string[]): Promise<Found | undefined> {
  const path = pathOf(context, names[0] ?? '')
  const stats = names.length === 1 ? await ifPossible(context.fs.stat(path)) : undefined
  return stats?.isFile && stats.size > MAX_DATA_BYTES ? tree.find(path, 'follow') : undefined
}

function* piecesOf(file: Found): Generator<Buffer> {
  for (let start = 0; start < file.stats.size; start += PIECE_BYTES) yield file.volume.read(file, start, PIECE_BYTES)
}

function* linesOf(file: Found): Generator<string> {
  let held: Buffer[] = []
  for (const piece of piecesOf(file)) {
    const end = piece.lastIndexOf(NEWLINE)
    if (end >= 0) yield* toText(Buffer.concat([...held, piece.subarray(0, end)])).split('\n')
    held = [...(end >= 0 ? [] : held), piece.subarray(end + 1)]
    if (held.length * PIECE_BYTES > MAX_DATA_BYTES) throw new Error(`a line is longer than ${MAX_DATA_MB} MB`)
  }
  const last = Buffer.concat(held)
  if (last.length > 0) yield toText(last)
}

export function wcCommand(tree: FileTree) {
  return mend('wc', async (args, original, context) => {
    const { options, operands } = splitArguments(args)
    const isCovered = options.length > 0 && options.every((option) => option === '-l' || option === '-c')
    const file = isCovered ? await largeFile(tree, context, operands) : undefined
    if (!file) return original(args)
    let lines = 0
    for (const piece of options.includes('-l') ? piecesOf(file) : []) {
      for (let at = piece.indexOf(NEWLINE); at >= 0; at = piece.indexOf(NEWLINE, at + 1)) lines++
    }
    const counts = [options.includes('-l') ? lines : [], options.includes('-c') ? file.stats.size : []].flat()
    return printed(`${counts.join(' ')} ${operands[0]}\n`)
  })
}

function parseGrep(args: string[]) {
  return orUndefined(() => parseArgs({ args, options: GREP_OPTIONS, allowPositionals: true }))
}

/** Nothing unless this is a search of one large file, with the usual options. */
export async function grepLargeFile(tree: FileTree, args: string[], context: Context): Promise<ExecResult | undefined> {
  const { values, positionals = [] } = parseGrep(args) ?? {}
  const patterns = values?.regexp ?? positionals.splice(0, 1)
  const file = values && (await largeFile(tree, context, positionals))
  if (!values || !file) return undefined
  try {
    return search(file, patterns, values)
  } catch (error) {
    return failed(`grep: ${messageOf(error)}\n`, 2)
  }
}

function search(file: Found, patterns: string[], given: NonNullable<ReturnType<typeof parseGrep>>['values']) {
  const syntax = (['fixed-strings', 'perl-regexp', 'extended-regexp'] as const).find((name) => given[name])
  const pattern = toRegExp(patterns, syntax, { ignoreCase: given['ignore-case'], wholeWords: given['word-regexp'] })
  const everyMatch = new RegExp(pattern, `${pattern.flags}g`)
  const most = given.quiet ? 1 : countFrom(given['max-count'], Infinity)
  const showsLines = !given.quiet && !given.count
  const [before = 0, after = 0] = [given['before-context'], given['after-context']].map((count) =>
    showsLines && !given['only-matching'] ? countFrom(count ?? given.context, 0) : 0,
  )

  const output = Buffer.allocUnsafe(MAX_DATA_BYTES)
  let [size, number, found, lastShown, showUntil] = [0, 0, 0, 0, 0]
  function show(text: string, at: number, mark: ':' | '-'): void {
    const gap = before + after > 0 && lastShown > 0 && at > lastShown + 1 ? '--\n' : ''
    const bytes = toBytes(`${gap}${given['line-number'] ? at + mark : ''}${text}\n`)
    if (size + bytes.length > output.length) {
      throw new Error(`the matches are more than ${MAX_DATA_MB} MB: count them with -c, or take fewer with -m`)
    }
    size += bytes.copy(output, size)
    lastShown = at
  }

  const recent: string[] = []
  for (const line of linesOf(file)) {
    if (++number > showUntil && found >= most) break
    if (found < most && pattern.test(line) !== Boolean(given['invert-match'])) {
      found++
      if (!showsLines) continue
      for (let at = Math.max(lastShown + 1, number - before); at < number; at++)
        show(recent[at % before] ?? '', at, '-')
      const parts = given['only-matching'] ? (line.match(everyMatch)?.filter(Boolean) ?? []) : [line]
      for (const part of parts) show(part, number, ':')
      showUntil = number + after
    } else if (number <= showUntil) {
      show(line, number, '-')
    }
    if (before > 0) recent[number % before] = line
  }
  const exitCode = found > 0 ? 0 : 1
  if (given.count && !given.quiet) return printed(`${found}\n`, exitCode)
  return { ...asOutput(output.subarray(0, size)), stderr: '', exitCode }
}

function countFrom(text: string | undefined, otherwise: number): number {
  if (text !== undefined && !/^\d+$/.test(text)) throw new Error(`${text} is not a count`)
  return text === undefined ? otherwise : Number(text)
}
