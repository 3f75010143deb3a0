import { posix } from 'node:path'
import { parseArgs } from 'node:util'
import { messageOf, orUndefined } from '../../../contract/errors.ts'
import { errorCode } from '../../../platform/files.ts'
import type { Found } from '../file-tree.ts'
import { reasonOf } from '../fs-error.ts'
import { Failure } from '../failures.ts'
import type { Process, Program } from '../process.ts'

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
  mv: 'Usage: mv [-bfinuvT] [-t DIRECTORY] SOURCE... DEST',
  cp: 'Usage: cp [-abdfinprRPuvT] [-t DIRECTORY] SOURCE... DEST',
}

const parse = (name: Name, args: string[]) =>
  parseArgs({ args, options: (name === 'cp' ? ALL : COMMON) as typeof ALL, allowPositionals: true, tokens: true })

/** The packaged ones lose files where GNU's refuse, and know no modes. */
export const transfer =
  (name: Name): Program =>
  (process) => {
    let parsed
    try {
      parsed = parse(name, process.args)
    } catch (error) {
      throw new Failure(`${messageOf(error).split('. ')[0]}\n${USAGE[name]}`, 1)
    }
    return new Transfer(name, process, parsed).run()
  }

/** One call of `mv` or `cp`, with the refusals of GNU's. */
class Transfer {
  private readonly options: ReturnType<typeof parse>['values']
  private readonly operands: string[]
  private readonly keepsExisting: boolean
  private readonly created = new Set<string>()

  constructor(
    private readonly name: Name,
    private readonly process: Process,
    { values, positionals, tokens }: ReturnType<typeof parse>,
  ) {
    this.options = values
    this.operands = positionals
    // No one is there to answer -i. For mv the last of these decides.
    const choices = ['interactive', 'no-clobber', ...(name === 'mv' ? ['force'] : [])]
    const last = tokens.findLast((token) => token.kind === 'option' && choices.includes(token.name))
    this.keepsExisting = last?.kind === 'option' && last.name !== 'force'
  }

  run(): number {
    const { options } = this
    if (options.help) return this.say(`${USAGE[this.name]}\n`)
    const sources = [...this.operands]
    const last = options['target-directory'] ?? sources.pop()
    if (last === undefined) return this.refuse('missing file operand')
    if (sources.length === 0) return this.refuse(`missing destination file operand after '${last}'`)
    const found = this.look(last, 'follow')
    const goesInside = !options['no-target-directory'] && found?.stats.isDirectory()
    if (!goesInside && (sources.length > 1 || options['target-directory'] !== undefined)) {
      return this.refuse(`target '${last}': ${found ? 'Not a directory' : 'No such file or directory'}`)
    }
    const results: number[] = []
    for (const source of sources) {
      const target = goesInside ? `${last.replace(/\/+$/, '')}/${posix.basename(source)}` : last
      try {
        results.push(this.transfer(source, target))
      } catch (error) {
        const verb = this.name === 'mv' ? 'move' : 'copy'
        results.push(this.refuse(`cannot ${verb} '${source}' to '${target}': ${reasonOf(errorCode(error))}`))
      }
    }
    return results.includes(1) ? 1 : 0
  }

  private transfer(source: string, target: string): number {
    const { name, options, process } = this
    const { tree } = process
    const [sourcePath, targetPath] = [process.pathOf(source), process.pathOf(target)]
    if (name === 'cp' && [sourcePath, targetPath].some((path) => process.shell.deviceAt(path))) {
      const [pieces, file] = [process.pieces(sourcePath), process.open(target, 'replace')]
      for (const piece of pieces) file.write(piece)
      return 0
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
      if (!this.mayReplace(from, old)) return 0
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
    return this.say(options.verbose ? `${name === 'mv' ? 'renamed ' : ''}'${source}' -> '${target}'\n` : '')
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

  private look(name: string, lastLink: 'follow' | 'keep'): Found | undefined {
    return orUndefined(() => this.process.tree.find(this.process.pathOf(name), lastLink))
  }

  private say(text: string): number {
    this.process.print(text)
    return 0
  }

  private refuse(text: string): number {
    this.process.warn(text)
    return 1
  }
}
