// The commands that change the shell itself.
import { posix } from 'node:path'
import { orUndefined } from '../../../contract/errors.ts'
import { Failure, Jump, unsupported } from '../failures.ts'
import { toText } from '../lossless-text.ts'
import type { Program } from '../process.ts'
import { echo, printf } from '../programs/format.ts'
import { countFrom, optionsOf } from '../programs/options.ts'
import { calculate } from './arithmetic.ts'
import { DECLARES, mapfile, read, unset } from './assignment.ts'
import { test } from './conditions.ts'
import type { Shell } from './shell.ts'

const LETTERS: Record<string, string> = {
  a: 'allexport',
  E: 'errtrace',
  e: 'errexit',
  f: 'noglob',
  u: 'nounset',
  x: 'xtrace',
}
const SHOPTS = ['dotglob', 'failglob', 'globstar', 'nocaseglob', 'nocasematch', 'nullglob']
const LEFT_OUT =
  'alias bg builtin caller compgen dirs disown enable fg getopts history jobs kill popd pushd times ulimit umask unalias'

function switchOption(shell: Shell, name: string, isOn: boolean, known: string[]): void {
  if (!known.includes(name)) throw unsupported(`The shell option ${name}`)
  if (isOn) shell.options.add(name)
  else shell.options.delete(name)
}

/** Takes them off the front of `args`, as `set` and `bash` do. Returns the letters that are left to the caller. */
export function takeOptions(shell: Shell, args: string[], others = ''): string {
  let taken = ''
  while (/^[-+]\w+$/.test(args[0] ?? '')) {
    const [sign, ...letters] = args.shift() ?? ''
    for (const letter of letters) {
      const name = letter === 'o' ? (args.shift() ?? '-o') : (LETTERS[letter] ?? `-${letter}`)
      if (others.includes(letter)) taken += letter
      else switchOption(shell, name, sign === '-', [...Object.values(LETTERS), 'pipefail'])
    }
  }
  return taken
}

const set: Program = ({ shell, args }) => {
  if (args.length === 0) throw unsupported('set without arguments')
  takeOptions(shell, args)
  if (args.length > 0) shell.args = [shell.args[0] ?? '', ...args.slice(args[0] === '--' ? 1 : 0)]
  return 0
}

const cd: Program = (process) => {
  const { shell } = process
  const { variables, tree } = shell
  const { has, operands } = optionsOf(process.args, 'L P')
  const [given = variables.get('HOME') ?? '', extra] = operands
  if (extra !== undefined) throw new Failure('too many arguments', 1)
  const name = given === '-' ? variables.get('OLDPWD') : given || '.'
  if (!name) throw new Failure('OLDPWD not set', 1)
  const logical = posix.resolve(shell.directory, name)
  // A folder that has been removed can still be left.
  const path = tree.has(shell.directory, 'follow') ? shell.pathOf(name) : logical
  const found = orUndefined(() => tree.find(path, 'follow'))
  if (!found?.stats.isDirectory())
    throw new Failure(`${name}: ${found ? 'Not a directory' : 'No such file or directory'}`, 1)
  variables.set('OLDPWD', shell.directory).isExported = true
  variables.set('PWD', (shell.directory = has('P') || !tree.has(logical, 'follow') ? found.path : logical))
  if (given === '-') process.print(`${shell.directory}\n`)
  return 0
}

const leave: Program = ({ shell, name, args: [count] }) => {
  if (name === 'exit' || name === 'return')
    throw new Jump(name, count === undefined ? shell.status : Number(calculate(shell, count)) & 0xff)
  if (shell.loops === 0) throw new Failure('only meaningful in a loop', 0)
  throw new Jump(name === 'break' ? name : 'continue', Math.min(shell.loops, countFrom(count ?? '1')))
}

/** Runs a function's body or a sourced file. */
export function withArguments(shell: Shell, args: string[] | undefined, run: () => number): number {
  const { args: outer, loops } = shell
  if (args) shell.args = [outer[0] ?? '', ...args]
  shell.loops = 0
  try {
    return run()
  } catch (error) {
    if (error instanceof Jump && error.kind === 'return') return error.count
    throw error
  } finally {
    if (args) shell.args = outer
    shell.loops = loops
  }
}

const source: Program = (process) => {
  const { shell } = process
  const [file = '', ...args] = process.args
  const script = toText(process.readAll(file))
  const outer = shell.variables.swap('BASH_SOURCE')
  shell.variables.setList('BASH_SOURCE', [file])
  try {
    return withArguments(shell, args.length > 0 ? args : undefined, () => shell.launcher.run(shell, script))
  } finally {
    shell.variables.swap('BASH_SOURCE', outer)
  }
}

/** `type`, `which` and `command -v`. */
const describe: Program = (process) => {
  const { shell, name: command } = process
  const { has, operands } = optionsOf(process.args, command === 'command' ? 'v' : command === 'type' ? 't' : 'a')
  if (operands.some((name) => /^(if|for|while|until|case|time|\[\[)$/.test(name)))
    throw unsupported('Asking about a keyword')
  const found = operands.filter((name) => {
    const kind =
      command === 'which'
        ? undefined
        : shell.functions.has(name)
          ? 'function'
          : BUILTINS.has(name) || DECLARES.test(name)
            ? 'builtin'
            : undefined
    const path = shell.launcher.locate(shell, name)
    if (!kind && !path) return command === 'type' && !has('t') && void process.warn(`${name}: not found`)
    const short = has('t') ? (kind ?? 'file') : kind ? name : path
    process.print(
      `${command !== 'type' || has('t') ? short : `${name} is ${kind === 'builtin' ? 'a shell builtin' : kind ? 'a function' : path}`}\n`,
    )
    return true
  })
  return Number(command === 'command' ? found.length === 0 : found.length < operands.length)
}

const trap: Program = ({ shell, args: [action, ...signals] }) => {
  // No signal ever comes, so only the end matters.
  if (signals.length === 0 || signals.some((signal) => /ERR|DEBUG|RETURN|PIPE|CHLD/i.test(signal)))
    throw unsupported('This trap')
  if (signals.some((signal) => /^(EXIT|0)$/i.test(signal))) shell.onExit = action === '-' ? undefined : action
  return 0
}

const leftOut: Program = ({ name }) => {
  throw unsupported(name)
}

/** These are programs too, as for `xargs echo`. */
export const SHARED: Record<string, Program> = {
  ...{ echo, printf, test, '[': test, true: () => 0, false: () => 1, which: describe },
  pwd(process) {
    const { directory, tree } = process.shell
    process.print(`${optionsOf(process.args, 'L P').has('P') ? tree.find(directory, 'follow').path : directory}\n`)
    return 0
  },
}

export const BUILTINS = new Map<string, Program>(
  Object.entries({
    ...Object.fromEntries(LEFT_OUT.split(' ').map((name) => [name, leftOut])),
    ...SHARED,
    ...{ ':': () => 0, hash: () => 0, cd, set, unset, read, mapfile, readarray: mapfile, source, '.': source, trap },
    ...{ exit: leave, return: leave, break: leave, continue: leave, type: describe, command: describe },
    eval: ({ shell, args }) => shell.launcher.run(shell, args.join(' ')),
    let: ({ shell, args }) => Number(!args.map((arg) => calculate(shell, arg)).at(-1)),
    shift({ shell, args }) {
      const count = countFrom(args[0] ?? '1')
      if (count >= shell.args.length) return 1
      shell.args = shell.args.toSpliced(1, count)
      return 0
    },
    shopt({ shell, args: [flag, ...names] }) {
      if (names.length === 0 || (flag !== '-s' && flag !== '-u')) throw unsupported('shopt without -s or -u')
      for (const name of names) switchOption(shell, name, flag === '-s', SHOPTS)
      return 0
    },
    wait({ args }) {
      if (args.length > 0) throw unsupported('Waiting for one job')
      return 0
    },
  } satisfies Record<string, Program>),
)
