// find and xargs, which run other commands.
import { toBytes, toText } from '../lossless-text.ts'
import { Failure, unsupported } from '../failures.ts'
import { countFrom, optionsOf } from './options.ts'
import { Process, type Program } from '../process.ts'
import { Pipe } from '../streams.ts'
import { runPackaged } from './packaged.ts'

const WITHOUT_VALUE = /^([!()]|-(not|a|and|o|or|print0?|prune|depth|delete|empty|true|false|quit|L|P))$/
const WITH_VALUE = /^-(i?name|i?path|i?wholename|i?regex|regextype|type|m(ax|in)depth|size|mtime|mmin|newer|printf)$/
const FORMAT = /^([^%\\]|\\[nt0\\]|%%|%-?\d*[fhpPsyd]|%T[YmdHMF])*$/

/** The packaged find cannot start a command, so it marks where each would run, and they run when it has ended. */
export const find: Program = (process) => {
  const given = [...process.args]
  const mark = `\x01${Math.random()}`
  const commands: { words: string[]; isBatch: boolean; paths: string[] }[] = []
  const [args, references]: [string[], string[]] = [[], []]
  for (let word; (word = given.shift()) !== undefined;) {
    if (word === '-exec') {
      const end = given.findIndex((one, at) => one === ';' || (one === '+' && given[at - 1] === '{}'))
      if (end < 1) throw new Failure("missing argument to `-exec'", 1)
      const words = given.splice(0, end + 1)
      const isBatch = words.pop() === '+'
      if (!isBatch && given.length > 0) throw unsupported('Anything after -exec … ;')
      args.push('-printf', `${mark}${commands.push({ words, isBatch, paths: [] }) - 1} %p${mark}`)
    } else if (word === '-newermt') {
      const reference = `/tmp/.find${args.length}`
      if (process.spawn(['touch', '-d', given.shift() ?? '', reference]) !== 0) return 1
      references.push(reference)
      args.push('-newer', reference)
    } else if (WITH_VALUE.test(word)) {
      if (word === '-printf' && !FORMAT.test(given[0] ?? '')) throw unsupported(`-printf ${given[0]}`)
      args.push(word, ...given.splice(0, 1))
    } else if (word === '' || (word.startsWith('-') && !WITHOUT_VALUE.test(word)))
      throw unsupported(word || 'An empty name')
    else args.push(word)
  }
  if (commands.length > 0 && args.includes('-delete')) throw unsupported('-delete together with -exec')
  if (args.includes('-prune') && args.some((arg) => arg === '-delete' || arg === '-depth'))
    throw unsupported('-prune together with -delete or -depth')
  // It looks at a folder's time only after it has emptied it.
  const isTimed = args.some((arg) => /^-(mtime|mmin|newer)$/.test(arg))
  if (isTimed && args.includes('-delete') && !args.join(' ').includes('-type f '))
    throw unsupported('-delete by time, without -type f,')
  const [output, errors] = [new Pipe(), new Pipe()]
  let status = process.shell.inChild((child) => {
    if (commands.length > 0) child.streams.set(1, output)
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
    const [command, path] = [index % 2 ? commands[parseInt(part)] : undefined, part.slice(part.indexOf(' ') + 1)]
    if (!command) process.print(part)
    else if (command.isBatch) command.paths.push(path)
    else process.spawn(command.words.map((word) => word.replaceAll('{}', () => path)))
  }
  for (const { words, paths } of commands.filter(({ paths }) => paths.length > 0)) {
    if (process.spawn([...words.slice(0, -1), ...paths]) !== 0) status = 1
  }
  return status
}

const XARGS_OPTIONS = '0,null d,delimiter= I= n,max-args= L= r,no-run-if-empty P,max-procs='

export const xargs: Program = (process) => {
  let end = 0
  while (process.args[end]?.startsWith('-')) end += /^-[0r]*[dInLP]$/.test(process.args[end] ?? '') ? 2 : 1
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
