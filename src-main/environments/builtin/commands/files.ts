import { posix } from 'node:path'
import { defineCommand, type ExecResult } from 'just-bash'
import { messageOf } from '../../../contract/errors.ts'
import { COLOUR, failed, ifPossible, mend, pathOf, printed, splitArguments, together, type Context } from './command.ts'

/** just-bash's follows a link, so it cannot remove one that dangles or leads to a folder, and -f hides every failure. */
const rm = mend('rm', async (args, original, context) => {
  const { options, operands } = splitArguments(args)
  const isKnown = options.every((option) => /^(-[rRfv]|--(recursive|force|verbose))$/.test(option))
  if (!isKnown || operands.length === 0) return original(args)
  const has = (...names: string[]) => names.some((name) => options.includes(name))
  const results: ExecResult[] = []
  for (const name of operands) {
    const refuse = (reason: string) => results.push(failed(`rm: cannot remove '${name}': ${reason}\n`))
    const path = pathOf(context, name)
    const stats = await ifPossible(context.fs.lstat(path))
    if (!stats) {
      if (!has('-f', '--force')) refuse('No such file or directory')
    } else if (name.endsWith('/') && !stats.isDirectory) refuse('Not a directory')
    else if (stats.isDirectory && !has('-r', '-R', '--recursive')) refuse('Is a directory')
    else if (/^\.\.?$/.test(posix.basename(name))) refuse("Refusing to remove '.' or '..'")
    else {
      await context.fs.rm(path, { recursive: true }).then(
        () => has('-v', '--verbose') && results.push(printed(`removed '${name}'\n`)),
        (error: unknown) => refuse(messageOf(error)),
      )
    }
  }
  return together(results)
})

const realpath = defineCommand('realpath', async (args, context) => {
  const { options, operands } = splitArguments(args)
  if (options.length > 0 || operands.length === 0) return failed('usage: realpath FILE...\n')
  const resolve = async (name: string) => {
    const path = await ifPossible(context.fs.realpath(pathOf(context, name)))
    return path ? printed(`${path}\n`) : failed(`realpath: ${name}: No such file or directory\n`)
  }
  return together(await Promise.all(operands.map(resolve)))
})

const cmp = defineCommand('cmp', async (args, context) => {
  const { options, operands } = splitArguments(args)
  if (options.some((option) => option !== '-s') || operands.length !== 2)
    return failed('usage: cmp [-s] FILE1 FILE2\n', 2)
  const [a, b] = await Promise.all(operands.map((name) => ifPossible(context.fs.readFileBuffer(pathOf(context, name)))))
  if (!a || !b) return failed(`cmp: ${operands[a ? 1 : 0]}: cannot be read\n`, 2)
  if (Buffer.compare(a, b) === 0) return printed()
  const at = a.findIndex((byte, index) => byte !== b[index])
  return printed(options.length > 0 ? '' : `${operands.join(' ')} differ: byte ${(at < 0 ? a.length : at) + 1}\n`, 1)
})

/** Adds -r. */
const diff = mend('diff', (args, original, context) => {
  const { options, operands } = splitArguments(args)
  const others = options.filter((option) => option !== '-r' && option !== '--recursive')
  const [left, right] = operands
  if (others.length === options.length || !left || !right || operands.length > 2) return original(args)

  async function compare(a: string, b: string): Promise<ExecResult[]> {
    const [inA, inB] = await Promise.all([namesIn(context, a), namesIn(context, b)])
    if (!inA || !inB) {
      const result = await original([...others, '--', a, b])
      const heading = result.stdout && !others.includes('-q') ? `diff ${[...options, a, b].join(' ')}\n` : ''
      return [printed(heading), result]
    }
    const results: ExecResult[] = []
    for (const name of [...new Set([...inA, ...inB])].sort()) {
      if (inA.has(name) && inB.has(name)) results.push(...(await compare(posix.join(a, name), posix.join(b, name))))
      else results.push(printed(`Only in ${inA.has(name) ? a : b}: ${name}\n`, 1))
    }
    return results
  }
  return compare(left, right).then(together)
})

async function namesIn(context: Context, folder: string): Promise<Set<string> | undefined> {
  const names = await ifPossible(context.fs.readdir(pathOf(context, folder)))
  return names && new Set(names)
}

/** There is no colour here, and the option is not known. */
const ls = mend('ls', (args, original) => original(args.filter((arg) => !COLOUR.test(arg))))

/** just-bash's takes a folder for the link's own name, and with -f removes a file to link it to itself. */
const ln = mend('ln', async (args, original, context) => {
  const { options, operands } = splitArguments(args)
  const [targets, last = ''] = [operands.slice(0, -1), operands.at(-1)]
  const real = (name: string) => ifPossible(context.fs.realpath(pathOf(context, name)))
  const isInto = !options.includes('-n') && (await ifPossible(context.fs.stat(pathOf(context, last))))?.isDirectory
  if (targets.length === 0 || (targets.length > 1 && !isInto)) return original(args)
  const results: ExecResult[] = []
  for (const target of targets) {
    const link = isInto ? `${last.replace(/\/$/, '')}/${posix.basename(target)}` : last
    const entry = posix.join((await real(posix.dirname(link))) ?? '', posix.basename(link))
    if ((await real(target)) === entry && options.some((option) => option === '-f' || option === '--force'))
      results.push(failed(`ln: '${target}' and '${link}' are the same file\n`))
    else results.push(await original([...options, '--', target, link]))
  }
  return together(results)
})

export const fileCommands = [rm, ln, realpath, cmp, diff, ls]
