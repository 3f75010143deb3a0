import type { FileTree } from '../file-tree.ts'
import { toText } from '../lossless-text.ts'
import { COLOUR, ifPossible, mend, pathOf } from './command.ts'
import { grepLargeFile, wcCommand } from './large-files.ts'

const HIGH_ESCAPES = /\\\\|(?:\\x[89a-f][\da-f]|\\0?[23][0-7]{2})+/gi

/** just-bash takes an escape such as \303 for a character, where bash means a byte. */
function withHighBytes(text: string): string {
  const byteOf = (escape: string) => (/^x/i.test(escape) ? parseInt(escape.slice(1), 16) : parseInt(escape, 8))
  return text.replace(HIGH_ESCAPES, (run) =>
    run === '\\\\' ? run : toText(Buffer.from(run.split('\\').slice(1).map(byteOf))),
  )
}

const printf = mend('printf', (args, original) => {
  const format = args[0] === '-v' ? 2 : args[0] === '--' ? 1 : 0
  return original(args.map((arg, index) => (index === format ? withHighBytes(arg) : arg)))
})

const echo = mend('echo', (args, original) => original(/^-n?en?$/.test(args[0] ?? '') ? args.map(withHighBytes) : args))

/** just-bash's takes `-i.bak` and makes no backup. */
const sed = mend('sed', async (args, original, context) => {
  const suffix = args.map((arg) => /^(?:-i|--in-place=)([.~_].*)$/.exec(arg)?.[1]).find(Boolean)
  if (!suffix) return original(args)
  for (const [index, name] of args.entries()) {
    const isFile = args[index - 1] !== '-f' && (await ifPossible(context.fs.stat(pathOf(context, name))))?.isFile
    if (isFile) await context.fs.cp(pathOf(context, name), pathOf(context, name + suffix))
  }
  return original(args.map((arg) => (arg === `--in-place=${suffix}` ? '-i' : arg)))
})

const GREP_VALUE_FOLLOWS = /^(-[a-zA-Z]*[efmABC]|--(include|exclude|exclude-dir|regexp|file|max-count))$/

/** With -r and no file, just-bash's finds nothing where GNU's searches the current folder. */
const grepIn = (tree: FileTree) =>
  mend('grep', async (args, original, context) => {
    const isValue = (index: number) => GREP_VALUE_FOLLOWS.test(args[index - 1] ?? '')
    const isOption = (arg: string, index: number) =>
      /^-./.test(arg) && !isValue(index) && !args.slice(0, index).includes('--')
    const options = args.filter(isOption)
    const operands = args.filter((arg, index) => !isOption(arg, index) && !isValue(index))
    const isRecursive = options.some((option) => /^(-[a-zA-Z]*[rR]|--recursive)/.test(option))
    const hasPattern = options.some((option) => /^(-[a-zA-Z]*[ef]$|--regexp|--file(=|$))/.test(option))
    const known = args.filter((arg, index) => !(isOption(arg, index) && COLOUR.test(arg)))
    const streamed = await grepLargeFile(tree, known, context)
    if (streamed) return streamed
    return original(isRecursive && operands.length === (hasPattern ? 0 : 1) ? [...known, '.'] : known)
  })

/** Nothing is wrong with these but the cost of piping their output, which `mend` takes care of. */
const wordy = ['awk', 'cut', 'find', 'jq', 'rg', 'seq', 'sort', 'tr', 'uniq', 'yes'].map((name) =>
  mend(name, (args, original) => original(args)),
)

export const textCommands = (tree: FileTree) => [printf, echo, sed, grepIn(tree), wcCommand(tree), ...wordy]
