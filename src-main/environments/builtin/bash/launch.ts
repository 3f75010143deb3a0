// Finds and starts programs and scripts.
import { posix } from 'node:path'
import { orUndefined } from '../../../contract/errors.ts'
import { describeError, Failure, Jump, Refusal, unsupported } from '../failures.ts'
import { toText } from '../lossless-text.ts'
import { Process, type Program } from '../process.ts'
import { optionsOf } from '../programs/options.ts'
import { PROGRAMS } from '../programs/programs.ts'
import { SHARED, takeOptions } from './builtins.ts'
import type { Shell } from './shell.ts'
import { Variables } from './variables.ts'

export const PATH = '/usr/local/bin:/usr/bin:/bin'
const AT_START = { IFS: ' \t\n', PATH, HOSTNAME: 'sandbox', OSTYPE: 'linux-gnu' }
/** GNU's leave a file at the line where they stopped, for the next command to go on from. */
const STOP_EARLY = /^(head|sed|[ef]?grep)$/

/** Docker's sandbox has these, so a script may count on them, as in `fold a >b; mv b a`. */
const LEFT_OUT = `b2sum basenc chgrp chown csplit diff3 dir factor flock fmt fold getopt install link mkfifo
  nice nohup perl pr sdiff sha224sum sha384sum shred stdbuf sum tsort zdiff zgrep`.split(/\s+/)

/** Makes it a new shell, with only these variables. */
export function startWith(
  shell: Shell,
  exported: Record<string, string>,
  unexported: Record<string, string> = {},
): void {
  shell.variables = new Variables()
  for (const [name, value] of Object.entries({ ...AT_START, ...unexported })) shell.variables.set(name, value)
  for (const [name, value] of Object.entries({ ...exported, PWD: shell.directory })) {
    if (/^[a-z_]\w*$/i.test(name)) shell.variables.set(name, value).isExported = true
  }
  for (const name of shell.functions.keys()) if (!shell.exportedFunctions.has(name)) shell.functions.delete(name)
  shell.options.clear()
  shell.isTested = false
}

const bash: Program = (process) =>
  process.shell.inChild((child) => {
    const args = [...process.args]
    startWith(child, child.variables.plain(true))
    const letters = takeOptions(child, args, 'cls')
    if (args[0] === '--') args.shift()
    if (/^-./.test(args[0] ?? '')) throw unsupported(`${process.name} ${args[0]}`)
    const file = letters.includes('s') ? undefined : args.shift()
    const script = letters.includes('c') ? (file ?? '') : toText(process.readAll(file ?? '-'))
    child.args =
      letters.includes('c') && args.length > 0
        ? args
        : [letters.includes('c') ? process.name : (file ?? process.name), ...args]
    if (file && !letters.includes('c')) child.variables.setList('BASH_SOURCE', [file])
    return child.launcher.run(child, script)
  })

const env: Program = (process) =>
  process.shell.inChild((child) => {
    const { args } = process
    const end = [...args, ''].findIndex((arg, index) => !/^-|^\w+=/.test(arg) && args[index - 1] !== '-u')
    const { has, all, operands } = optionsOf(args.slice(0, end), 'i u=')
    const kept = Object.entries(has('i') ? {} : child.variables.plain(true)).filter(
      ([name]) => !all('u').some(({ value }) => value === name),
    )
    const variables = Object.fromEntries([
      ...kept,
      ...operands.map((pair) => pair.split(/=(.*)/s, 2) as [string, string]),
    ])
    if (has('i')) child.exportedFunctions = new Set()
    startWith(child, variables)
    if (end < args.length) return launch(child, args.slice(end))
    for (const pair of Object.entries(variables)) process.print(`${pair.join('=')}\n`)
    return 0
  })

const printenv: Program = (process) => {
  const variables = new Map(Object.entries(process.shell.variables.plain(true)))
  for (const name of process.args) if (variables.has(name)) process.print(`${variables.get(name)}\n`)
  return process.args.length === 0 ? env(process) : Number(!process.args.every((name) => variables.has(name)))
}

const ALL = new Map(Object.entries({ ...PROGRAMS, ...SHARED, bash, sh: bash, env, printenv }))

export function locate(shell: Shell, name: string): string | undefined {
  const paths = name.includes('/')
    ? [name]
    : (shell.variables.get('PATH') ?? PATH).split(':').map((folder) => `${folder || '.'}/${name}`)
  return paths.find(
    (path) => programAt(path) ?? orUndefined(() => shell.tree.find(shell.pathOf(path), 'follow').stats.isFile()),
  )
}

const programAt = (path: string) => ALL.get(/^(?:\/usr)?\/bin\/(.*)$/.exec(path)?.[1] ?? '')

export function launch(shell: Shell, [name = '', ...args]: string[]): number {
  const path = locate(shell, name)
  const program = path && programAt(path)
  if (program) return shell.inChild((child) => runProgram(child, program, [posix.basename(path), ...args]))
  if (!path) {
    if (LEFT_OUT.includes(name)) throw unsupported(name)
    shell.warn(`${name}: ${name.includes('/') ? 'No such file or directory' : 'command not found'}`)
    return 127
  }
  const file = shell.tree.find(shell.pathOf(path), 'follow')
  const start = toText(file.volume.read(file, 0, 256))
  // Windows keeps no bit that allows running.
  if ((!(file.stats.mode & 0o111) && process.platform !== 'win32') || start.includes('\0')) {
    shell.warn(`${name}: ${start.includes('\0') ? 'cannot execute binary file' : 'Permission denied'}`)
    return 126
  }
  const [, interpreter = '/bin/bash', option] = /^#! *([^ \n]+) *([^\n]*)/.exec(start) ?? []
  return launch(shell, [interpreter, ...(option ? [option] : []), path, ...args])
}

export function runProgram(shell: Shell, program: Program, [name = '', ...args]: string[]): number {
  const running = new Process(shell, name, args)
  const input = shell.streams.get(0)
  const position = input?.position
  try {
    const status = program(running)
    running.flush()
    return status
  } catch (error) {
    if (error instanceof Jump) throw error
    if (error instanceof Refusal) throw Object.assign(error, { from: error.from ?? name })
    running.warn(describeError(error))
    return error instanceof Failure ? error.status : /^(awk|gawk|[ef]?grep|diff|ls)$/.test(name) ? 2 : 1
  } finally {
    running.closeAll()
    if (input?.file && input.position !== position && STOP_EARLY.test(name)) {
      input.read = () => {
        throw unsupported(`Reading on from where ${name} stopped`)
      }
    }
  }
}
