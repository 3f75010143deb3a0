import { posix } from 'node:path'
import { orUndefined } from '../../../contract/errors.ts'
import { errorCode } from '../../../platform/files.ts'
import { reasonOf } from '../fs-error.ts'
import { ESCAPED_BYTE } from '../lossless-text.ts'
import { Failure } from '../failures.ts'
import { countFrom, optionsOf, type Options } from './options.ts'
import type { Process, Program } from '../process.ts'
import { globOf, Pattern, type Syntax } from './pattern.ts'

const OPTIONS = `E,extended-regexp F,fixed-strings G,basic-regexp P,perl-regexp e,regexp= f,file= i,ignore-case
  v,invert-match w,word-regexp x,line-regexp c,count l,files-with-matches L,files-without-match m,max-count=
  o,only-matching q,quiet,silent s,no-messages H,with-filename h,no-filename n,line-number Z,null A,after-context=
  B,before-context= C,context= a,text I r,recursive include= exclude= exclude-dir= no-group-separator line-buffered`
const SYNTAXES: Record<string, Syntax> = { E: 'extended', F: 'fixed', G: 'basic', P: 'perl' }

export const grep =
  (...preset: string[]): Program =>
  (process) => {
    const args = process.args.filter((arg) => !/^--colou?r(=never|=auto)?$/.test(arg))
    return new Search(process, optionsOf([...preset, ...args], `${OPTIONS} R,dereference-recursive`)).run()
  }

class Search {
  private readonly pattern: Pattern
  private readonly files: string[]
  private hasMatched = false
  private hasFailed = false
  private hasPrinted = false

  constructor(
    private readonly process: Process,
    private readonly options: Options,
  ) {
    const { has, all, operands } = options
    const syntaxes = new Set(all(...Object.keys(SYNTAXES)).map(({ name }) => SYNTAXES[name]))
    if (syntaxes.size > 1) throw new Failure('conflicting matchers specified')
    if (!has('e', 'f') && operands.length === 0) throw new Failure('no pattern was given')
    const given = has('e', 'f') ? all('e', 'f') : [{ name: 'e', value: operands[0] ?? '' }]
    const patterns = given.flatMap(({ name, value }) =>
      name === 'e'
        ? value.split('\n')
        : [...process.lines(process.pieces(value))].map((line) => line.replace(/\n$/, '')),
    )
    const whole = has('x') ? 'line' : has('w') ? 'word' : undefined
    this.pattern = new Pattern(patterns, {
      tool: 'grep',
      syntax: [...syntaxes][0] ?? 'basic',
      ignoreCase: has('i'),
      whole,
    })
    this.files = operands.slice(has('e', 'f') ? 0 : 1)
  }

  run(): number {
    const { files, options } = this
    if (files.length === 0) this.visit(options.has('r', 'R') ? '' : '-', [])
    for (const file of files) this.visit(file, [])
    return this.hasMatched && options.has('q') ? 0 : this.hasFailed ? 2 : this.hasMatched ? 0 : 1
  }

  /** `above` holds the folders that led to it. */
  private visit(name: string, above: string[]): void {
    const { process, options } = this
    const follows = above.length === 0 || options.has('R')
    const path = process.pathOf(name === '' && this.files.length === 0 ? '.' : name)
    const found = name === '-' ? undefined : orUndefined(() => process.tree.find(path, follows ? 'follow' : 'keep'))
    try {
      if (found?.stats.isDirectory() && options.has('r', 'R')) {
        if (above.includes(found.path) || (name && this.filterOf(name, above, 'exclude-dir'))) return
        for (const entry of found.volume.list(found))
          this.visit(name === '' ? entry.name : `${name.replace(/\/+$/, '')}/${entry.name}`, [...above, found.path])
      } else if (above.length === 0 || (found?.stats.isFile() ?? name.includes('\ufffd'))) {
        const filter =
          this.filterOf(name, above, 'include', 'exclude') ??
          options.all('include', 'exclude').slice(0, 1).map(opposite)[0]
        if (found && found.path === process.shell.streams.get(1)?.file?.path && !options.has('q', 'l', 'L', 'c')) {
          process.warn(`${name}: input file is also the output`)
          this.hasFailed = true
        } else if (name === '-' || !found || filter !== 'exclude') this.search(name, above.length > 0)
      }
    } catch (error) {
      if (!errorCode(error)) throw error
      if (!options.has('s')) process.warn(`${name}: ${reasonOf(errorCode(error))}`)
      this.hasFailed = true
    }
  }

  /** The last of these options that names the file. */
  private filterOf(name: string, above: string[], ...kinds: string[]): string | undefined {
    const parts = name.split('/')
    const names = above.length > 0 ? [posix.basename(name)] : parts.map((_, index) => parts.slice(index).join('/'))
    const fits = (glob: string) => names.some((one) => globOf(glob.replace(/\/+$/, '')).test(one))
    return this.options.all(...kinds).findLast(({ value }) => fits(value))?.name
  }

  private search(file: string, isBelow: boolean): void {
    const { process, pattern } = this
    const { has, last } = this.options
    const name = file === '-' ? '(standard input)' : file
    const isNamed = (last('H', 'h')?.name ?? (isBelow || this.files.length > 1 ? 'H' : 'h')) === 'H'
    const nameWith = (mark: string) => name + (has('Z') ? '\0' : mark)
    const listing = last('l', 'L')?.name
    const [isInverted, showsParts, isNumbered] = ['v', 'o', 'n'].map((option) => has(option))
    const isText = last('a', 'I')?.name === 'a'
    const showsLines = !has('q', 'c') && !listing
    const most = Math.min(has('m') ? countFrom(last('m')?.value ?? '') : Infinity, has('q') || listing ? 1 : Infinity)
    const [before = 0, after = 0] = ['B', 'A'].map((side) => countFrom((last(side) ?? last('C'))?.value ?? '0'))
    const separator = has('A', 'B', 'C') && !has('no-group-separator') ? '--\n' : ''
    const state = { isBinary: false, isHidden: false }
    let [number, count, lastShown, showUntil] = [0, 0, -1, 0]

    const show = (line: string, at: number, mark: ':' | '-') => {
      if (this.hasPrinted && at !== lastShown + 1) process.print(separator)
      ;[this.hasPrinted, lastShown] = [true, at]
      const hasParts = (mark === ':') !== isInverted
      const parts = showsParts
        ? [...(hasParts ? pattern.matches(line) : [])].map((match) => match.groups?.kept ?? match[0]).filter(Boolean)
        : [line]
      for (const part of parts) {
        if (!isText && ESCAPED_BYTE.test(part)) state.isHidden = true
        else process.print(`${isNamed ? nameWith(mark) : ''}${isNumbered ? at + mark : ''}${part}\n`)
      }
    }
    function* piecesOf(pieces: Iterable<Buffer>) {
      for (const piece of pieces) {
        state.isBinary ||= !isText && piece.includes(0)
        yield state.isBinary ? Buffer.from(piece.map((byte) => byte || 10)) : piece
      }
    }

    const recent: string[] = []
    for (const whole of process.lines(piecesOf(process.pieces(file)))) {
      if ((++number > showUntil && count >= most) || (state.isBinary && has('I'))) break
      const line = whole.endsWith('\n') ? whole.slice(0, -1) : whole
      if (count < most && pattern.test(line) !== isInverted) {
        count++
        if (!showsLines) continue
        if (state.isBinary) {
          state.isHidden = true
          break
        }
        for (let at = Math.max(lastShown + 1, number - before, 1); at < number; at++)
          show(recent[at % before] ?? '', at, '-')
        show(line, number, ':')
        showUntil = number + after
      } else if (number <= showUntil) {
        show(line, number, '-')
      }
      if (before > 0) recent[number % before] = line
    }
    this.hasMatched ||= count > 0
    if (state.isHidden && !has('I')) process.warn(`${name}: binary file matches`)
    if (has('q') || (most === 0 && listing !== 'L')) return
    if (listing && count > 0 === (listing === 'l')) process.print(nameWith('\n'))
    if (has('c') && !listing) process.print(`${isNamed ? nameWith(':') : ''}${count}\n`)
  }
}

/** A file that no filter names is treated the other way than the first filter's files. */
const opposite = ({ name }: { name: string }) => (name === 'include' ? 'exclude' : 'include')
