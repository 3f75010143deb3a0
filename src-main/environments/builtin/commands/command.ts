import { bytesOutput, defineCommand, stdoutKind, unsafeBytesFromLatin1 } from 'just-bash'
import type { Command, ExecResult, ResolvedCommandContext } from 'just-bash'
import { toBytes } from '../lossless-text.ts'

const LONG_OUTPUT = 64 * 1024

export type Context = ResolvedCommandContext
type Original = (args: string[]) => Promise<ExecResult>

export const COLOUR = /^--colou?r(=\w+)?$/

export const ifPossible = <Value>(attempt: Promise<Value>) => attempt.catch(() => undefined)
export const printed = (stdout = '', exitCode = 0): ExecResult => ({ stdout, stderr: '', exitCode })
export const failed = (stderr: string, exitCode = 1): ExecResult => ({ stdout: '', stderr, exitCode })
export const asOutput = (bytes: Buffer) => bytesOutput(unsafeBytesFromLatin1(bytes.toString('latin1')))
export const pathOf = (context: Context, name: string) => context.fs.resolvePath(context.cwd, name)

/** Takes the place of one of just-bash's commands, and can still call it. */
export function mend(
  name: string,
  run: (args: string[], original: Original, context: Context) => Promise<ExecResult>,
): Command {
  return defineCommand(name, async (args, context) => {
    if (!context.origCommand) throw new Error(`just-bash has no ${name}`)
    const result = await run(args, context.origCommand, context)
    // For a pipe just-bash would encode it a character at a time, which takes 30 times its size in memory.
    const isLongText = result.stdout.length > LONG_OUTPUT && stdoutKind(result) === 'text'
    return isLongText ? { ...result, ...asOutput(toBytes(result.stdout)) } : result
  })
}

/** For a command none of whose options takes a separate value. `-rf` comes as `-r` and `-f`. */
export function splitArguments(args: string[]): { options: string[]; operands: string[] } {
  const end = args.includes('--') ? args.indexOf('--') : args.length
  const isOption = (arg: string) => /^-./.test(arg)
  const before = args.slice(0, end)
  return {
    options: before
      .filter(isOption)
      .flatMap((arg) => (arg[1] === '-' ? arg : [...arg.slice(1)].map((letter) => `-${letter}`))),
    operands: [...before.filter((arg) => !isOption(arg)), ...args.slice(end + 1)],
  }
}

export function together(results: ExecResult[]): ExecResult {
  return {
    stdout: results.map(({ stdout }) => stdout).join(''),
    stderr: results.map(({ stderr }) => stderr).join(''),
    exitCode: results.reduce((worst, { exitCode }) => Math.max(worst, exitCode), 0),
  }
}
