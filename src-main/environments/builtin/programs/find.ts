// find and xargs, which run other commands.
import { posix } from 'node:path'
import { orUndefined } from '../../../contract/errors.ts'
import { toBytes, toText } from '../lossless-text.ts'
import { Failure, unsupported } from '../failures.ts'
import { countFrom, optionsOf } from './options.ts'
import { Process, type Program } from '../process.ts'
import { Pipe } from '../streams.ts'
import { runPackaged } from './packaged.ts'

const WITHOUT_VALUE = /^([!()]|-(not|a|and|o|or|print0?|prune|depth|delete|empty|true|false|quit|L|P))$/
const WITH_VALUE = /^-(i?name|i?path|i?wholename|i?regex|regextype|type|m(ax|in)depth|size|mtime|mmin|newer)$/
const EXEC = /^-exec(dir)?$/
const FORMAT = /^([^%\\]|\\[nt0\\]|%%|%-?\d*[fhpPsyd]|%T[YmdHMF@+])*$/

/** Takes one -exec or -execdir off the front of `given`. */
function takeCommand(given: string[]) {
  const end = given.findIndex((one, at) => one === ';' || (one === '+' && given[at - 1] === '{}'))
  if (end < 2) throw new Failure("missing argument to `-exec'", 1)
  const [action, ...words] = given.splice(0, end + 1)
  const [isBatch, isInFolder] = [words.pop() === '+', action === '-execdir']
  if (isBatch && isInFolder) throw unsupported('-execdir … +')
  return { words, isBatch, isInFolder }
}

/** Returns whether it ended well. */
function runOn(process: Process, { words, isInFolder }: ReturnType<typeof takeCommand>, path: string): boolean {
  const name = isInFolder ? `./${posix.basename(path)}${path.endsWith('/') ? '/' : ''}` : path
  const filled = words.map((word) => word.replaceAll('{}', () => name))
  return (
    process.spawn(isInFolder ? ['sh', '-c', 'cd -- "$0" && exec "$@"', posix.dirname(path), ...filled] : filled) === 0
  )
}

/** As `%T@` and `%T+` give it, with ten decimals. */
function timeOf(process: Process, path: string, form: string): string {
  const { mtimeMs } = process.tree.find(process.pathOf(path), process.args.includes('-L') ? 'follow' : 'keep').stats
  const seconds = Math.floor(mtimeMs / 1000)
  const whole = form === '@' ? seconds : new Date(seconds * 1000).toISOString().slice(0, 19).replace('T', '+')
  return `${whole}.${String(Math.floor((mtimeMs - seconds * 1000) * 1000)).padStart(6, '0')}0000`
}

/** The packaged find cannot start a command, so it marks where each would run, and they run when it has ended. */
export const find: Program = (process) => {
  const given = [...process.args]
  const mark = `\x01${Math.random()}`
  /** What to do with the path at each kind of mark. */
  const actions: ((path: string, depth: number) => void)[] = []
  const marked = (action: (typeof actions)[number]) => `${mark}${actions.push(action) - 1} %d %p${mark}`
  /** Folders that a command has moved or removed, which GNU's find would not have got into. */
  const gone: string[] = []
  function noticingLoss(path: string, depth: number, work: () => unknown): void {
    const isFolder = () => orUndefined(() => process.tree.find(process.pathOf(path), 'keep').stats.isDirectory())
    const deepest = args.includes('-maxdepth') ? Number(args[args.lastIndexOf('-maxdepth') + 1]) : Infinity
    const goesIn = isFolder() && depth < deepest && !args.includes('-depth') && !args.includes('-prune')
    work()
    if (!goesIn || isFolder()) return
    gone.push(path.replace(/\/?$/, '/'))
    process.warn(`'${path}': No such file or directory`)
  }
  const batches: { words: string[]; paths: string[] }[] = []
  const [args, references]: [string[], string[]] = [[], []]
  for (let word; (word = given.shift()) !== undefined;) {
    if (EXEC.test(word)) {
      given.unshift(word)
      const command = takeCommand(given)
      if (command.isBatch) {
        const paths: string[] = []
        batches.push({ words: command.words, paths })
        args.push(
          '-printf',
          marked((path) => paths.push(path)),
        )
        continue
      }
      // Its status comes too late for the search, so only actions may depend on it.
      const chain = [command]
      const isNegated = /^(!|-not)$/.test(args.at(-1) ?? '')
      while (!isNegated && EXEC.test(given[0] ?? '')) chain.push(takeCommand(given))
      const end = isNegated ? undefined : { '-print': '\n', '-print0': '\0' }[given.join(' ')]
      if (given.splice(0).length > (end ? 1 : 0) || chain.some(({ isBatch }) => isBatch))
        throw unsupported('Anything but another, or -print, after -exec … ;')
      args.push(
        '-printf',
        marked((path, depth) =>
          noticingLoss(
            path,
            depth,
            () => chain.every((one) => runOn(process, one, path)) && end && process.print(path + end),
          ),
        ),
      )
    } else if (word === '-printf') {
      const format = given.shift() ?? ''
      if (!FORMAT.test(format)) throw unsupported(`-printf ${format}`)
      args.push(
        word,
        format.replace(/%%|%T([@+])/g, (all, form?: string) =>
          form ? marked((path) => process.print(timeOf(process, path, form))) : all,
        ),
      )
    } else if (word === '-newermt') {
      const reference = `/tmp/.find${args.length}`
      if (process.spawn(['touch', '-d', given.shift() ?? '', reference]) !== 0) return 1
      references.push(reference)
      args.push('-newer', reference)
    } else if (WITH_VALUE.test(word)) {
      args.push(word, ...given.splice(0, 1))
    } else if (word === '' || (word.startsWith('-') && !WITHOUT_VALUE.test(word)))
      throw unsupported(word || 'An empty name')
    else args.push(word)
  }
  if (actions.length > 0 && args.includes('-delete')) throw unsupported('-delete together with -exec, %T@ or %T+')
  // A folder that a command empties would not be seen to be empty.
  if (actions.length > batches.length && args.includes('-depth') && args.includes('-empty'))
    throw unsupported('-depth -empty with -exec, in place of -delete,')
  if (args.includes('-prune') && args.some((arg) => arg === '-delete' || arg === '-depth'))
    throw unsupported('-prune together with -delete or -depth')
  // It looks at a folder's time only after it has emptied it.
  const isTimed = args.some((arg) => /^-(mtime|mmin|newer)$/.test(arg))
  if (isTimed && args.includes('-delete') && !args.join(' ').includes('-type f '))
    throw unsupported('-delete by time, without -type f,')
  const [output, errors] = [new Pipe(), new Pipe()]
  let status = process.shell.inChild((child) => {
    if (actions.length > 0) child.streams.set(1, output)
    child.streams.set(2, errors)
    return runPackaged(new Process(child, 'find', args), 'findutils', args)
  })
  for (const path of references) process.tree.remove(process.tree.find(path, 'keep'))
  // It can fail to delete and still end well.
  for (const line of toText(errors.read(Infinity)).split('\n').filter(Boolean)) {
    process.warn(line)
    status = 1
  }

  for (const [index, part] of toText(output.read(Infinity)).split(mark).entries()) {
    const [, action, depth, path = ''] = /^(\d+) (\d+) (.*)$/s.exec(part) ?? []
    if (index % 2 === 0) process.print(part)
    else if (!gone.some((folder) => path.startsWith(folder))) actions[Number(action)]?.(path, Number(depth))
  }
  if (gone.length > 0) status = 1
  for (const { words, paths } of batches.filter(({ paths }) => paths.length > 0)) {
    if (process.spawn([...words.slice(0, -1), ...paths]) !== 0) status = 1
  }
  return status
}

const XARGS_OPTIONS = '0,null d,delimiter= I= n,max-args= L= r,no-run-if-empty P,max-procs='

export const xargs: Program = (process) => {
  let end = 0
  while (process.args[end]?.startsWith('-'))
    end += /^-([0r]*[dInLP]|-(delimiter|max-args|max-procs))$/.test(process.args[end] ?? '') ? 2 : 1
  const { has, last, all } = optionsOf(process.args.slice(0, end), XARGS_OPTIONS)
  if (new Set(all('I', 'n', 'L').map(({ name }) => name)).size > 1) throw unsupported('More than one of -I, -n and -L')
  const command = end < process.args.length ? process.args.slice(end) : ['echo']
  const given = has('0') ? '\0' : last('d')?.value
  const delimiter = { '\\n': '\n', '\\t': '\t', '\\0': '\0' }[given ?? ''] ?? given
  if (delimiter !== undefined && toBytes(delimiter).length !== 1) throw unsupported(`The delimiter ${delimiter}`)
  const items = toText(process.readAll('-')).split(delimiter ?? '\n')
  if (items.some((item) => item.includes('\0'))) throw unsupported('A NUL in the input, without -0,')
  if (items.at(-1) === '') items.pop()
  if (has('L') && !delimiter && items.some((line) => /[ \t]$/.test(line)))
    throw unsupported('-L with a line that ends in a blank')
  const lines = items.map((line) => (delimiter ? [line] : wordsIn(line, has('I')))).filter((words) => words.length > 0)
  const groups = has('L') ? lines : lines.flat().map((word) => [word])
  const size = has('I') ? 1 : countFrom(last('n', 'L')?.value ?? String(groups.length || 1))
  if (size === 0) throw new Failure('the count must be at least 1', 1)

  let status = 0
  for (let at = 0; at < Math.max(groups.length, has('r', 'I') ? 0 : 1); at += size) {
    const [words, placeholder] = [groups.slice(at, at + size).flat(), last('I')?.value]
    const filled = command.map((word, index) =>
      placeholder && index > 0 ? word.replaceAll(placeholder, () => words[0] ?? '') : word,
    )
    const ending = process.spawn(placeholder ? filled : [...command, ...words])
    if (ending === 255 || ending === 127) return ending === 255 ? 124 : ending
    if (ending !== 0) status = 123
  }
  return status
}

function wordsIn(line: string, isOneWord: boolean): string[] {
  const quoted = /'([^']*)'|"([^"]*)"|\\(.)/gs
  if (/['"\\]/.test(line.replace(quoted, '')))
    throw new Failure('unmatched quote; by default quotes are special to xargs unless you use the -0 option', 1)
  const words = line.match(isOneWord ? /[^ \t].*/gs : /(?:'[^']*'|"[^"]*"|\\.|[^ \t])+/gs) ?? []
  return words.map((word) => word.replace(quoted, '$1$2$3'))
}
