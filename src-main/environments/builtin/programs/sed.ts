import { posix } from 'node:path'
import { orUndefined } from '../../../contract/errors.ts'
import { errorCode } from '../../../platform/files.ts'
import { reasonOf } from '../fs-error.ts'
import { toBytes, toText } from '../lossless-text.ts'
import { Failure, unsupported } from '../failures.ts'
import { optionsOf } from './options.ts'
import type { Process, Program } from '../process.ts'
import { limited } from '../streams.ts'
import type { Pattern } from './pattern.ts'
import { parseSed, type Address, type Instruction } from './sed-script.ts'

const OPTIONS = 'n,quiet,silent e,expression= f,file= E,r,regexp-extended s,separate z,null-data u,unbuffered in-place='
const FLUSH_AT = 256 * 1024

interface Line {
  text: string
  file: string
}

export const sed: Program = (process) => {
  // The suffix of -i is optional, and so must be joined to it.
  const args = process.args.flatMap((arg, index) => {
    const [, flags, suffix] = /^(?:-([nErszu]*)i|--in-place$)(.*)$/.exec(arg) ?? []
    const isValue = /^-[a-zA-Z]*[ef]$/.test(process.args[index - 1] ?? '')
    return suffix === undefined || isValue ? arg : [...(flags ? [`-${flags}`] : []), `--in-place=${suffix}`]
  })
  const { has, all, last, operands } = optionsOf(args, OPTIONS)
  const scripts = all('e', 'f').map(({ name, value }) => (name === 'e' ? value : toText(process.readAll(value))))
  const script = scripts.length > 0 ? scripts.join('\n') : operands.shift()
  if (script === undefined) throw new Failure('no script was given', 1)
  const suffix = last('in-place')?.value
  if (suffix !== undefined && operands.length === 0) throw new Failure('no input files', 4)
  if (/[*/]/.test(suffix ?? '')) throw unsupported('A backup name with * or /')

  // With -u, GNU's leaves the rest of a pipe to the next command.
  if (has('u') && /q/i.test(script)) throw unsupported('-u in a script that may quit')

  const separator = has('z') ? '\0' : '\n'
  const editor = new Editor(
    process,
    parseSed(script, has('E') ? 'extended' : 'basic'),
    separator,
    has('n') || /^#n$/m.exec(script)?.index === 0,
  )
  let status = 0
  function* linesOf(files: string[]): Generator<Line, void> {
    for (const file of files) {
      try {
        for (const text of process.lines(process.pieces(file), separator)) yield { text, file }
      } catch (error) {
        // What was read of the file must not take its place.
        if (!errorCode(error) || suffix !== undefined) throw error
        process.warn(`can't read ${file}: ${reasonOf(errorCode(error))}`)
        status = 2
      }
    }
  }
  const files = operands.length > 0 ? operands : ['-']
  for (const some of has('s', 'in-place') ? files.map((file) => [file]) : [files]) {
    const edit = (write: (text: string) => void) => editor.run(linesOf(some), write)
    editor.startFile(suffix !== undefined)
    if (suffix === undefined) edit((text) => process.print(text))
    else if (!editInPlace(process, some[0] ?? '', suffix, edit)) status = 2
    if (editor.status !== undefined) break
  }
  return editor.status || status
}

/** The file is replaced in one step, and only once all of it has been read. */
function editInPlace(
  process: Process,
  file: string,
  suffix: string,
  edit: (write: (text: string) => void) => void,
): boolean {
  const { tree } = process
  const path = process.pathOf(file)
  const old = orUndefined(() => tree.find(path, 'follow'))
  if (!old?.stats.isFile()) {
    process.warn(`can't read ${file}: ${old ? 'not a regular file' : reasonOf('ENOENT')}`)
    return false
  }
  tree.makeFolders('/tmp')
  const draft = posix.join('/tmp', `sed${Math.random().toString(36).slice(2)}`)
  const output = process.open(draft, 'replace')
  try {
    let pending = ''
    edit((text) => {
      if ((pending += text).length < FLUSH_AT) return
      output.write(toBytes(pending))
      pending = ''
    })
    output.write(toBytes(pending))
    process.close(output)
    if (suffix) tree.copy(tree.find(path, 'keep'), path + suffix, { keepTimes: true })
    const written = tree.find(draft, 'keep')
    written.volume.setMode(written, old.stats.mode)
    tree.move(tree.find(draft, 'keep'), path)
    return true
  } finally {
    process.close(output)
    if (tree.has(draft, 'keep')) tree.remove(tree.find(draft, 'keep'))
  }
}

class Editor {
  /** Set by `q`. */
  status?: number
  private hold = ''
  private holdHasEnd = true
  private lastPattern?: Pattern
  private lacksEnd = false

  constructor(
    private readonly process: Process,
    private readonly instructions: Instruction[],
    private readonly separator: string,
    private readonly isQuiet: boolean,
  ) {}

  /** For a file that is edited apart from the others. A line end that one output lacks is not owed to another. */
  startFile(hasOwnOutput: boolean): void {
    this.hold = ''
    if (hasOwnOutput) this.lacksEnd = false
  }

  run(lines: Iterator<Line, void>, write: (text: string) => void): void {
    const { instructions, separator, isQuiet, process } = this
    /** The ranges that have begun, each with the line at which it did. */
    const ranges = new Map(
      instructions.flatMap((one) =>
        one.from?.kind === 'line' && one.from.first + one.from.step === 0 ? [[one, 0]] : [],
      ),
    )
    const ended = new Set<Instruction>()
    let upcoming = lines.next().value
    let [space, file, number, hasEnd, hasReplaced] = ['', '', 0, true, false]
    let appended: string[] = []

    const put = (text: string, lacksEnd = false) => {
      write(this.lacksEnd ? separator + text : text)
      this.lacksEnd = lacksEnd
    }
    const show = (text = space) => put(hasEnd ? text + separator : text, !hasEnd)
    const flush = () => {
      for (const text of appended) put(text)
      appended = []
    }
    function next(): string {
      const { text = '', file: name = '' } = upcoming ?? {}
      ;[upcoming, file, hasEnd, hasReplaced] = [lines.next().value, name, text.endsWith(separator), false]
      number++
      return hasEnd ? text.slice(0, -1) : text
    }
    const patternOf = (pattern = this.lastPattern) => {
      if (!pattern) throw new Failure('no previous regular expression', 1)
      return (this.lastPattern = pattern)
    }
    function fits(address: Address): boolean {
      if (address.kind === 'match') return patternOf(address.pattern).test(space)
      if (address.kind !== 'line') return !upcoming
      return address.step > 0
        ? number >= address.first && (number - address.first) % address.step === 0
        : number === address.first
    }
    function isSelected(instruction: Instruction): boolean {
      const { from, to } = instruction
      if (!from || !to) return !from || fits(from)
      const start = ranges.get(instruction)
      // A line that was passed over still starts its range.
      const isOnce = from.kind === 'line' && from.step === 0
      if (start === undefined && !(isOnce ? number >= from.first && !ended.has(instruction) : fits(from))) return false
      const end = to.kind === 'line' ? to.first : to.kind === 'after' ? (start ?? number) + to.count : undefined
      const isOver = end === undefined ? (start !== undefined || to.kind === 'last') && fits(to) : number >= end
      if (isOver) ended.add(instruction)
      if (isOver) ranges.delete(instruction)
      else ranges.set(instruction, start ?? number)
      return to.kind !== 'line' || number <= to.first || (start === undefined && fits(from))
    }
    function substitute({ pattern, text: flags, replace }: Instruction): void {
      const [nth, isGlobal] = [Number(/\d+/.exec(flags)?.[0] ?? 1), flags.includes('g')]
      let isChanged = false
      space = patternOf(pattern).replace(space, (match, count) =>
        count === nth || (isGlobal && count > nth) ? ((isChanged = true), replace?.(match)) : undefined,
      )
      hasReplaced ||= isChanged
      if (isChanged && flags.includes('p')) show()
    }

    const cycle = (): 'print' | 'delete' | 'again' => {
      for (let at = 0, instruction; (instruction = instructions[at]); at++) {
        const { name, text, target = 0, swaps } = instruction
        if (isSelected(instruction) === instruction.isNegated) {
          if (name === '{') at = target
          continue
        }
        const firstEnd = name === 'D' || name === 'P' ? space.indexOf(separator) : -1
        switch (name) {
          case 's':
            substitute(instruction)
            break
          case 'y':
            space = space.replace(/./gsu, (character) => swaps?.get(character) ?? character)
            break
          case 'p':
            show()
            break
          case 'P':
            if (firstEnd < 0) show()
            else put(space.slice(0, firstEnd + 1))
            break
          case '=':
            put(`${number}${separator}`)
            break
          case 'F':
            put(`${file}${separator}`)
            break
          case 'i':
            put(text)
            break
          case 'a':
            appended.push(text)
            break
          case 'r':
            appended.push(toText(orUndefined(() => process.readAll(text)) ?? Buffer.alloc(0)))
            break
          case 'c':
            if (!ranges.has(instruction)) put(text)
            return 'delete'
          case 'd':
            return 'delete'
          case 'D':
            space = space.slice(firstEnd + 1)
            return firstEnd < 0 ? 'delete' : 'again'
          case 'g':
            ;[space, hasEnd] = [this.hold, this.holdHasEnd]
            break
          case 'G':
            ;[space, hasEnd] = [limited(space + separator + this.hold), this.holdHasEnd]
            break
          case 'h':
            ;[this.hold, this.holdHasEnd] = [space, hasEnd]
            break
          case 'H':
            ;[this.hold, this.holdHasEnd] = [limited(this.hold + separator + space), hasEnd]
            break
          case 'x':
            ;[space, hasEnd, this.hold, this.holdHasEnd] = [this.hold, this.holdHasEnd, space, hasEnd]
            break
          case 'z':
            space = ''
            break
          case 'n':
          case 'N':
            if (!upcoming) return 'print'
            if (name === 'n' && !isQuiet) show()
            flush()
            space = limited((name === 'N' ? space + separator : '') + next())
            break
          case 'q':
          case 'Q':
            this.status = Number(text)
            if (name === 'Q') appended = []
            return name === 'q' ? 'print' : 'delete'
          case 'b':
            at = target
            break
          case 't':
          case 'T':
            if (hasReplaced === (name === 't')) at = target
            hasReplaced = false
        }
      }
      return 'print'
    }

    for (let ending = 'print'; (ending === 'again' || upcoming) && this.status === undefined;) {
      if (ending !== 'again') space = next()
      ending = cycle()
      if (ending === 'print' && !isQuiet) show()
      if (ending === 'print' && this.status !== undefined) put('')
      flush()
    }
  }
}
