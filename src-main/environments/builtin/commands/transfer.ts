import { posix } from 'node:path'
import { parseArgs } from 'node:util'
import { defineCommand, type Command, type ExecResult } from 'just-bash'
import { messageOf, orUndefined } from '../../../contract/errors.ts'
import { errorCode } from '../../../platform/files.ts'
import type { FileTree, Found } from '../file-tree.ts'
import { reasonOf } from '../fs-error.ts'
import { isDevice } from '../sandbox-fs.ts'
import { failed, printed, together, type Context } from './command.ts'

type Name = 'mv' | 'cp'
const flag = (short?: string) => ({ type: 'boolean', ...(short && { short }) }) as const

const COMMON = {
  force: flag('f'),
  interactive: flag('i'),
  'no-clobber': flag('n'),
  update: flag('u'),
  verbose: flag('v'),
  backup: flag('b'),
  'no-target-directory': flag('T'),
  'target-directory': { type: 'string', short: 't' },
  help: flag(),
} as const
const ALL = {
  ...COMMON,
  recursive: flag('r'),
  R: flag('R'),
  archive: flag('a'),
  preserve: flag('p'),
  'no-dereference': flag('P'),
  d: flag('d'),
} as const

const USAGE = {
  mv: 'Usage: mv [-bfinuvT] [-t DIRECTORY] SOURCE... DEST\n',
  cp: 'Usage: cp [-abdfinprRPuvT] [-t DIRECTORY] SOURCE... DEST\n',
}

const parse = (name: Name, args: string[]) =>
  parseArgs({ args, options: (name === 'cp' ? ALL : COMMON) as typeof ALL, allowPositionals: true, tokens: true })

/** just-bash's own take `photos/` for a file's name, and let one source overwrite another, so files were lost. */
export function transferCommands(tree: FileTree): Command[] {
  return (['mv', 'cp'] as const).map((name) =>
    defineCommand(name, async (args, context) => {
      try {
        return await new Transfer(name, tree, context, parse(name, args)).run()
      } catch (error) {
        return failed(`${name}: ${messageOf(error).split('. ')[0]}\n${USAGE[name]}`)
      }
    }),
  )
}

/** One call of `mv` or `cp`, with the refusals of GNU's. */
class Transfer {
  private readonly options: ReturnType<typeof parse>['values']
  private readonly operands: string[]
  private readonly keepsExisting: boolean
  private readonly created = new Set<string>()

  constructor(
    private readonly name: Name,
    private readonly tree: FileTree,
    private readonly context: Context,
    { values, positionals, tokens }: ReturnType<typeof parse>,
  ) {
    this.options = values
    this.operands = positionals
    // No one is there to answer -i. For mv the last of these decides.
    const choices = ['interactive', 'no-clobber', ...(name === 'mv' ? ['force'] : [])]
    const last = tokens.findLast((token) => token.kind === 'option' && choices.includes(token.name))
    this.keepsExisting = last?.kind === 'option' && last.name !== 'force'
  }

  async run(): Promise<ExecResult> {
    const { options } = this
    if (options.help) return printed(USAGE[this.name])
    const sources = [...this.operands]
    const last = options['target-directory'] ?? sources.pop()
    if (last === undefined) return this.refuse('missing file operand')
    if (sources.length === 0) return this.refuse(`missing destination file operand after '${last}'`)
    const found = this.look(last, 'follow')
    const goesInside = !options['no-target-directory'] && found?.stats.isDirectory()
    if (!goesInside && (sources.length > 1 || options['target-directory'] !== undefined)) {
      return this.refuse(`target '${last}': ${found ? 'Not a directory' : 'No such file or directory'}`)
    }
    const results: ExecResult[] = []
    for (const source of sources) {
      const target = goesInside ? `${last.replace(/\/+$/, '')}/${posix.basename(source)}` : last
      try {
        results.push(await this.transfer(source, target))
      } catch (error) {
        const verb = this.name === 'mv' ? 'move' : 'copy'
        results.push(this.refuse(`cannot ${verb} '${source}' to '${target}': ${reasonOf(errorCode(error))}`))
      }
    }
    return together(results)
  }

  private async transfer(source: string, target: string): Promise<ExecResult> {
    const { name, options, tree } = this
    const [sourcePath, targetPath] = [this.pathOf(source), this.pathOf(target)]
    if (name === 'cp' && [sourcePath, targetPath].some(isDevice)) {
      await this.context.fs.cp(sourcePath, targetPath)
      return printed()
    }
    const isRecursive = name === 'mv' || (options.recursive ?? options.R ?? options.archive)
    const keepsLink = (isRecursive ?? options['no-dereference'] ?? options.d) && !source.endsWith('/')
    const from = this.look(source, keepsLink ? 'keep' : 'follow')
    if (!from) return this.refuse(`cannot stat '${source}': No such file or directory`)
    const isFolder = from.stats.isDirectory()
    if (source.endsWith('/') && (!isFolder || (name === 'mv' && this.look(source, 'keep')?.path !== from.path))) {
      return this.refuse(`cannot stat '${source}': Not a directory`)
    }
    if (name === 'mv' && /^\.\.?$/.test(posix.basename(source))) {
      return this.refuse(`cannot move '${source}' to '${target}': Device or resource busy`)
    }
    if (isFolder && !isRecursive) return this.refuse(`-r not specified; omitting directory '${source}'`)
    if (target.endsWith('/') && !isFolder) {
      const what = name === 'mv' ? `move '${source}' to` : 'create regular file'
      return this.refuse(`cannot ${what} '${target}': Not a directory`)
    }

    const old = this.look(target, 'keep')
    if (old && !(name === 'cp' && isFolder && old.stats.isDirectory())) {
      if (!this.mayReplace(from, old)) return printed()
      const refusal = this.objection(from, old, `'${source}'`, `'${target}'`)
      if (refusal) return this.refuse(refusal)
      if (options.backup) tree.move(old, `${old.path}~`)
    }
    if (name === 'mv') tree.move(from, targetPath)
    else {
      const keepTimes = options.preserve ?? options.archive
      tree.copy(from, targetPath, { keepTimes, mayReplace: (...pair) => this.mayReplace(...pair) })
    }
    this.created.add(tree.locate(targetPath, 'keep').path)
    return printed(options.verbose ? `${name === 'mv' ? 'renamed ' : ''}'${source}' -> '${target}'\n` : '')
  }

  private mayReplace(from: Pick<Found, 'stats'>, old: Pick<Found, 'stats'>): boolean {
    return !this.keepsExisting && (!this.options.update || from.stats.mtimeMs > old.stats.mtimeMs)
  }

  private objection(from: Found, old: Found, source: string, target: string): string | undefined {
    const endOf = ({ path }: Found) => this.look(path, 'follow')?.path
    const [isLink, replacesLink] = [from.stats.isSymbolicLink(), old.stats.isSymbolicLink()]
    const isSame =
      from.path === old.path ||
      (isLink && !replacesLink && endOf(from) === old.path) ||
      (this.name === 'cp' && !isLink && endOf(old) === from.path)
    if (isSame) return `${source} and ${target} are the same file`
    if (from.stats.isDirectory() && !old.stats.isDirectory())
      return `cannot overwrite non-directory ${target} with directory ${source}`
    if (!from.stats.isDirectory() && old.stats.isDirectory())
      return `cannot overwrite directory ${target} with non-directory`
    if (this.created.has(old.path)) return `will not overwrite just-created ${target} with ${source}`
    if (this.name === 'cp' && !isLink && replacesLink && !endOf(old))
      return `not writing through dangling symlink ${target}`
    return undefined
  }

  /** Left as it is typed, since the tree follows `..` after a link as the system does. */
  private pathOf(name: string): string {
    return name === '' ? '/dev/null/none' : name.startsWith('/') ? name : `${this.context.cwd}/${name}`
  }

  private look(name: string, lastLink: 'follow' | 'keep'): Found | undefined {
    return orUndefined(() => this.tree.find(this.pathOf(name), lastLink))
  }

  private refuse(text: string): ExecResult {
    return failed(`${this.name}: ${text}\n`)
  }
}
