import { readFindExpression, readOptions, type OptionSyntax } from './options.ts'
import { unknownText } from './words.ts'

/** Something that will run, with the text on its standard input where that is known. */
export type Launch = ({ words: readonly string[] } | { script: string }) & { input?: string | undefined }

type Wrapper = (args: readonly string[], input: string | undefined) => Launch[]

interface PrefixSyntax extends OptionSyntax {
  /** Operands that come before the command, such as timeout's duration. */
  ownOperands?: number
  /** Options with which the command is only looked up or not run at all. */
  inert?: readonly string[]
}

const leadingOptions = (args: readonly string[], syntax?: OptionSyntax) =>
  readOptions(args, { ...syntax, leading: true })

const scriptFrom = (script: string | undefined, input?: string): Launch[] => (script ? [{ script, input }] : [])

const isStandardInput = (path: string | undefined) => path === '/dev/stdin' || path === '/dev/fd/0'

function afterAssignments(words: readonly string[]): string[] {
  const start = words.findIndex((word) => word !== '-' && !word.includes('='))
  return start < 0 ? [] : words.slice(start)
}

/** A program that runs the rest of its line. */
function prefix({ ownOperands = 0, inert = [], ...syntax }: PrefixSyntax = {}): Wrapper {
  return (args, input) => {
    const options = leadingOptions(args, syntax)
    if (options.asksForHelp || options.has(...inert)) return []
    return [{ words: options.operands.slice(ownOperands), input }]
  }
}

const shell: Wrapper = (args, input) => {
  // `+e` and `+o name` are options too; `+n` is dropped because it is the opposite of `-n`.
  const dashed = args.map((arg) => (/^\+[a-zA-Z]+$/.test(arg) ? (/[oO]$/.test(arg) ? '-o' : '-e') : arg))
  const options = leadingOptions(dashed, { short: 'o:O:', long: ['--rcfile', '--init-file'] })
  if (options.asksForHelp || options.has('-n')) return []
  const first = options.operands.find((operand) => operand !== '-')
  if (options.has('-c')) return scriptFrom(first, input)
  return first === undefined || options.has('-s') || isStandardInput(first) ? scriptFrom(input) : []
}

const sudo: Wrapper = (args, input) => {
  const options = leadingOptions(args, {
    short: 'u:g:h:p:r:t:C:D:R:T:U:',
    long: [
      ...['--user', '--group', '--host', '--prompt', '--role', '--type'],
      ...['--close-from', '--chdir', '--chroot', '--command-timeout', '--other-user'],
    ],
  })
  if (options.asksForHelp || options.has('-l', '--list', '-V')) return []
  const words = afterAssignments(options.operands)
  return words.length === 0 && options.has('-s', '--shell', '-i', '--login') ? scriptFrom(input) : [{ words, input }]
}

const switchUser: Wrapper = (args, input) => {
  const options = readOptions(args, {
    short: 'c:s:g:G:u:w:',
    long: ['--command', '--shell', '--group', '--supp-group', '--user'],
  })
  if (options.has('-u', '--user')) return [{ words: options.operands, input }]
  return options.has('-c', '--command') ? scriptFrom(options.value('-c', '--command'), input) : scriptFrom(input)
}

const quoted = (word: string) => `'${word.replaceAll("'", "'\\''")}'`

const env: Wrapper = (args, input) => {
  const options = leadingOptions(args, { short: 'u:C:S:a:', long: ['--unset', '--chdir', '--split-string', '--argv0'] })
  const line = options.value('-S', '--split-string')
  if (line !== undefined) return scriptFrom(['env', line, ...options.operands.map(quoted)].join(' '), input)
  return [{ words: afterAssignments(options.operands), input }]
}

const xargs: Wrapper = (args) => {
  const options = leadingOptions(args, {
    short: 'a:d:E:I:L:n:P:s:e::i::l::',
    long: ['--arg-file', '--delimiter', '--max-args', '--max-procs', '--max-chars', '--process-slot-var'],
  })
  return [{ words: [...options.operands, unknownText] }]
}

const watch: Wrapper = (args) => {
  const options = leadingOptions(args, { short: 'n:q:d::', long: ['--interval', '--equexit'] })
  return options.has('-x', '--exec') ? [{ words: options.operands }] : scriptFrom(options.operands.join(' '))
}

const flock: Wrapper = (args, input) => {
  const { operands } = leadingOptions(args, { short: 'w:E:', long: ['--wait', '--timeout', '--conflict-exit-code'] })
  const words = operands.slice(1)
  return words[0] === '-c' || words[0] === '--command' ? scriptFrom(words[1], input) : [{ words, input }]
}

const parallel: Wrapper = (args) => {
  const { operands } = leadingOptions(args, { short: 'a:d:I:j:L:n:N:P:', long: ['--jobs', '--max-args', '--arg-file'] })
  const end = operands.findIndex((operand) => operand.startsWith(':::'))
  return scriptFrom((end < 0 ? operands : operands.slice(0, end)).join(' '))
}

/** git's subcommand and its arguments, without the options that come before them. */
export const gitSubcommand = (args: readonly string[]): string[] =>
  leadingOptions(args, { short: 'C:c:', long: ['--git-dir', '--work-tree', '--namespace', '--config-env'] }).operands

const git: Wrapper = (args) => {
  const [subcommand, ...rest] = gitSubcommand(args)
  const [action, ...words] = leadingOptions(rest).operands
  if (subcommand === 'bisect' && action === 'run') return [{ words }]
  if (subcommand !== 'submodule' || action !== 'foreach') return []
  const { operands } = leadingOptions(words)
  return operands.length === 1 ? scriptFrom(operands[0]) : [{ words: operands }]
}

const source: Wrapper = (args, input) => (isStandardInput(args[0]) ? scriptFrom(input) : [])

const wrappers = new Map<string, Wrapper>([
  ...['bash', 'sh', 'dash', 'ash', 'zsh', 'ksh'].map((name) => [name, shell] as const),
  ...['builtin', 'nohup', 'setsid', 'busybox', 'toybox', 'unbuffer'].map((name) => [name, prefix()] as const),
  ['command', prefix({ inert: ['-v', '-V'] })],
  ['exec', prefix({ short: 'a:' })],
  ['nice', prefix({ short: 'n:', long: ['--adjustment'] })],
  ['ionice', prefix({ short: 'c:n:', long: ['--class', '--classdata'] })],
  ['time', prefix({ short: 'f:o:', long: ['--format', '--output'] })],
  ['timeout', prefix({ short: 'k:s:', long: ['--kill-after', '--signal'], ownOperands: 1 })],
  ['stdbuf', prefix({ short: 'i:o:e:', long: ['--input', '--output', '--error'] })],
  ['chroot', prefix({ long: ['--userspec', '--groups'], ownOperands: 1 })],
  ['taskset', prefix({ ownOperands: 1 })],
  ['chrt', prefix({ ownOperands: 1 })],
  ['strace', prefix({ short: 'e:o:p:s:u:E:P:' })],
  ['sudo', sudo],
  ['doas', sudo],
  ['su', switchUser],
  ['runuser', switchUser],
  ['env', env],
  ['xargs', xargs],
  ['parallel', parallel],
  ['watch', watch],
  ['flock', flock],
  ['git', git],
  ['source', source],
  ['.', source],
  ['eval', (args, input) => scriptFrom(leadingOptions(args).operands.join(' '), input)],
  ['trap', (args) => scriptFrom(leadingOptions(args).operands.slice(0, -1)[0])],
  ['find', (args) => readFindExpression(args).commands.map((words) => ({ words }))],
])

/** What this program runs in its turn: nothing, unless it is a known wrapper. */
export const launchedBy = (program: string, args: readonly string[], input: string | undefined): Launch[] =>
  wrappers.get(program)?.(args, input) ?? []
