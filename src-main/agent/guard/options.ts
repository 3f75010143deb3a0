/** Only the options that take a value need listing, so that a value is never mistaken for a flag or a command. */
export interface OptionSyntax {
  /** As getopt writes them: `n:` takes a value, `i::` takes one only when it is attached. */
  short?: string
  long?: readonly string[]
  /** Options end at the first operand, as they do for a program that runs the rest of its line. */
  leading?: boolean
}

export interface Options {
  operands: string[]
  /** `--help` or `--version` in full, after which a program does nothing else. git reads `--h` as `--hard`. */
  asksForHelp: boolean
  /** Names keep their dashes. A long name also matches its abbreviations. */
  has(...names: string[]): boolean
  value(...names: string[]): string | undefined
}

const standsFor = (given: string, name: string) => given === name || (given.startsWith('--') && name.startsWith(given))

export function readOptions(args: readonly string[], { short = '', long = [], leading }: OptionSyntax = {}): Options {
  const given = new Map<string, string | undefined>()
  const operands: string[] = []
  let next = 0

  const readLong = (arg: string) => {
    const equals = arg.indexOf('=')
    if (equals >= 0) given.set(arg.slice(0, equals), arg.slice(equals + 1))
    else given.set(arg, long.some((name) => standsFor(arg, name)) ? args[next++] : undefined)
  }
  const readCluster = (arg: string) => {
    for (let at = 1; at < arg.length; at++) {
      const letter = arg.charAt(at)
      if (short.includes(`${letter}:`)) {
        given.set(`-${letter}`, arg.slice(at + 1) || (short.includes(`${letter}::`) ? undefined : args[next++]))
        return
      }
      given.set(`-${letter}`, undefined)
    }
  }

  while (next < args.length) {
    const arg = args[next++] ?? ''
    if (arg === '--') break
    if (arg.startsWith('--')) readLong(arg)
    else if (arg.startsWith('-') && arg !== '-') readCluster(arg)
    else {
      operands.push(arg)
      if (leading) break
    }
  }

  const find = (names: string[]) => [...given].find(([option]) => names.some((name) => standsFor(option, name)))
  return {
    operands: operands.concat(args.slice(next)),
    asksForHelp: given.has('--help') || given.has('--version'),
    has: (...names) => find(names) !== undefined,
    value: (...names) => find(names)?.[1],
  }
}

const runsCommand = /^-(exec|execdir|ok|okdir)$/
const takesValue = new RegExp(
  '^-(i?(l?name|path|wholename|regex)|regextype|x?type|fstype|m(ax|in)depth|[acm](min|time)|[ac]?newer|newer..|' +
    'size|perm|user|group|[ug]id|inum|links|samefile|used|context|printf|fprint[0f]?|fls|files0-from|D)$',
)

/** find's own tests and actions, kept apart from their values and from the commands that it runs. */
export function readFindExpression(args: readonly string[]): { primaries: Set<string>; commands: string[][] } {
  const primaries = new Set<string>()
  const commands: string[][] = []
  const endsCommand = (at: number) => args[at] === ';' || (args[at] === '+' && args[at - 1] === '{}')

  for (let at = 0; at < args.length; at++) {
    const arg = args[at] ?? ''
    primaries.add(arg)
    if (runsCommand.test(arg)) {
      const start = at + 1
      while (at < args.length && !endsCommand(at)) at++
      commands.push(args.slice(start, at))
    } else if (takesValue.test(arg)) {
      at += arg === '-fprintf' ? 2 : 1
    }
  }
  return { primaries, commands }
}
