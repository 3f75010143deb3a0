import { posix } from 'node:path'
import { parseArgs } from 'node:util'
import { messageOf, orUndefined } from '../../../contract/errors.ts'
import { errorCode } from '../../../platform/files.ts'
import type { Found } from '../file-tree.ts'
import { reasonOf } from '../fs-error.ts'
import { unsupported } from '../failures.ts'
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
  parents: flag(),
} as const

const USAGE = {
  mv: 'Usage: mv [-bfinuvT] [-t DIRECTORY] SOURCE... DEST',
  cp: 'Usage: cp [-abdfinprRPuvT] [--parents] [-t DIRECTORY] SOURCE... DEST',
}

const NUMBERED = /^--backup=(numbered|t)$/

const parse = (name: Name, args: string[]) =>
  parseArgs({ args, options: (name === 'cp' ? ALL : COMMON) as typeof ALL, allowPositionals: true, tokens: true })

/** The packaged ones lose files where GNU's refuse, and know no modes. */
export const transfer =
  (name: Name): Program =>
  (process) => {
    let parsed
    try {
      parsed = parse(
        name,
        process.args.map((arg) => (NUMBERED.test(arg) ? '-b' : arg)),
      )
    } catch (error) {
      throw unsupported(`The option ${/'(-.*?)'/.exec(messageOf(error))?.[1]}, given in this way,`)
    }
    return new Transfer(name, process, parsed).run()
  }

/** One call of `mv` or `cp`, with the refusals of GNU's. */
class Transfer {
  private readonly options: ReturnType<typeof parse>['values']
  private readonly operands: string[]
  private readonly keepsExisting: boolean
  private readonly readsAnswer: boolean
  private readonly created = new Set<string>()

  constructor(
    private readonly name: Name,
    private readonly process: Process,
    { values, positionals, tokens }: ReturnType<typeof parse>,
  ) {
    this.options = values
    this.operands = positionals
    // With no input, nothing answers -i. For mv the last of these decides.
    const choices = ['interactive', 'no-clobber', ...(name === 'mv' ? ['force'] : [])]
    const last = tokens.findLast((token) => token.kind === 'option' && choices.includes(token.name))
    this.keepsExisting = last?.kind === 'option' && last.name !== 'force'
    const input = process.shell.streams.get(0)
    this.readsAnswer = last?.kind === 'option' && last.name === 'interactive' && Boolean(input?.file ?? input?.size)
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
    if (!goesInside && options.parents) return this.refuse('with --parents, the destination must be a directory')
    if (!goesInside && (sources.length > 1 || options['target-directory'] !== undefined)) {
      return this.refuse(`target '${last}': ${found ? 'Not a directory' : 'No such file or directory'}`)
    }
    const results: number[] = []
    for (const source of sources) {
      const base = options.parents ? source : posix.basename(source).replace(/^\.\.$/, '.')
      const target = goesInside ? `${last.replace(/\/+$/, '')}/${base.replace(/^\/+/, '')}` : last
      try {
        if (options.parents && this.look(source, 'keep')) this.makeParents(target)
        results.push(this.transfer(source, target))
      } catch (error) {
        if (!errorCode(error)) throw error
        const verb = this.name === 'mv' ? 'move' : 'copy'
        results.push(this.refuse(`cannot ${verb} '${source}' to '${target}': ${reasonOf(errorCode(error))}`))
      }
    }
    return results.includes(1) ? 1 : 0
  }

  private makeParents(target: string): void {
    const { options, process } = this
    if (options.verbose ?? options.preserve ?? options.archive)
      throw unsupported('--parents together with -a, -p or -v')
    process.tree.makeFolders(posix.dirname(process.pathOf(target)))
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
    let backup = ''
    if (old && !(name === 'cp' && isFolder && old.stats.isDirectory())) {
      if (!this.mayReplace(from, old)) return 0
      const refusal = this.objection(from, old, `'${source}'`, `'${target}'`)
      if (refusal) return this.refuse(refusal)
      if (options.backup) {
        backup = this.backupSuffix(old)
        if (old.path + backup === from.path) return this.refuse(`backing up '${target}' might destroy source`)
        tree.move(old, old.path + backup)
      }
    } else if (old && options.backup) throw unsupported('-b for a copy into a folder that exists')
    // The path as it was typed may lead through what is being moved.
    const { path } = tree.locate(targetPath, 'keep')
    const report = (below = '') => {
      const [before, after] = [source, target].map((one) => (below ? one.replace(/\/+$/, '') + below : one))
      const note = backup && ` (backup: '${target}${backup}')`
      if (options.verbose) this.say(`${name === 'mv' ? 'renamed ' : ''}'${before}' -> '${after}'${note}\n`)
    }
    if (name === 'mv') {
      tree.move(from, path)
      report()
    } else {
      tree.copy(from, path, {
        keepTimes: options.preserve ?? options.archive,
        mayReplace: (...pair) => this.mayReplace(...pair),
        onCopy(one, to) {
          // The copy is a new file, so what is written to the old one would be lost.
          if (to.own && [...process.shell.streams.values()].some(({ file }) => file?.path === to.path))
            throw unsupported(`Copying over ${to.path} while it is open`)
          report(one.path.slice(from.path.length))
        },
      })
    }
    this.created.add(path)
    return 0
  }

  private backupSuffix({ path, parent }: Found): string {
    const prefix = `${posix.basename(path)}.~`
    const names = parent?.volume.list(parent).filter(({ name }) => name.startsWith(prefix)) ?? []
    const last = Math.max(0, ...names.map(({ name }) => Number(/^(\d+)~$/.exec(name.slice(prefix.length))?.[1] ?? 0)))
    return last > 0 || this.process.args.some((arg) => NUMBERED.test(arg)) ? `.~${last + 1}~` : '~'
  }

  private mayReplace(from: Pick<Found, 'stats'>, old: Pick<Found, 'stats'>): boolean {
    if (this.readsAnswer) throw unsupported('Answering -i')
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
    if (this.created.has(old.path) && !this.process.args.some((arg) => NUMBERED.test(arg)))
      return `will not overwrite just-created ${target} with ${source}`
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
