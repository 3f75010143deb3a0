// An awk program's variables, its record and its files.
import { orUndefined } from '../../../../contract/errors.ts'
import { toBytes, toText } from '../../lossless-text.ts'
import { Failure, unsupported } from '../../failures.ts'
import type { Process } from '../../process.ts'
import { Pipe, type Stream } from '../../streams.ts'
import { CONTROLS, Pattern, withBytes } from '../pattern.ts'
import { arrayOf, elementOf, Input, numberOf, textOf, type Cell, type Value } from './values.ts'

const DEFAULTS = {
  FS: ' ',
  OFS: ' ',
  ORS: '\n',
  RS: '\n',
  SUBSEP: '\x1c',
  CONVFMT: '%.6g',
  OFMT: '%.6g',
  NR: 0,
  FNR: 0,
  RSTART: 0,
  RLENGTH: -1,
  FILENAME: '',
}
const OF_GAWK =
  /^(IGNORECASE|FIELDWIDTHS|PROCINFO|RT|BINMODE|ARGIND|ERRNO|SYMTAB|FUNCTAB|LINT|PREC|ROUNDMODE|BEGINFILE|ENDFILE)$/
/** V8 ends the whole process for an array that is too long. */
const MAX_FIELDS = 10_000_000
const ASSIGNMENT = /^([a-z_]\w*)=(.*)$/is

export function unescaped(text: string): string {
  const known: Record<string, string> = { ...CONTROLS, b: '\b', '\n': '' }
  return withBytes(text, true, (bytes) => bytes.replaceAll('\\', '\\\\')).replace(
    /\\([^])/g,
    (_, letter: string) => known[letter] ?? letter,
  )
}

export class Runtime {
  private readonly variables = new Map<string, Cell>(Object.entries(DEFAULTS).map(([name, value]) => [name, { value }]))
  private readonly numberFormat = this.variable('CONVFMT')
  private readonly patterns = new Map<string, Pattern>()
  private readonly inputs = new Map<string, Iterator<string, void>>()
  private readonly outputs = new Map<string, Stream>()
  /** What was printed to each command, which runs when it is closed. */
  private readonly commands = new Map<string, Pipe>()
  /** gawk's own output waits in a buffer while a command is open. */
  private held = ''
  private record: Value = ''
  private fields?: Value[]
  /** The separator as it was when the record was read. */
  private separator = ' '
  private splitsByContent = false
  private current?: Iterator<string, void>
  private nextArgument = 1
  private hasReadFile = false

  constructor(readonly process: Process) {
    const accessor = (get: () => Value, set: (value: Value) => void) =>
      Object.defineProperty({} as Cell, 'value', { get, set })
    this.variables.set(
      'NF',
      accessor(
        () => this.split().length,
        (count) => this.rebuild(numberOf(count)),
      ),
    )
    for (const name of ['FS', 'FPAT']) {
      let held = this.variable(name).value
      this.variables.set(
        name,
        accessor(
          () => held,
          (value) => {
            this.split()
            ;[held, this.splitsByContent] = [value, name === 'FPAT']
          },
        ),
      )
    }
    for (const [name, value] of Object.entries(process.shell.variables.plain(true)))
      elementOf(this.variable('ENVIRON'), name).value = new Input(value)
  }

  variable(name: string): Cell {
    if (OF_GAWK.test(name)) throw unsupported(name)
    const cell = this.variables.get(name) ?? { value: undefined }
    this.variables.set(name, cell)
    return cell
  }

  readonly text = (value: Value) => textOf(value, this.numberFormat)
  readonly textIn = (name: string) => this.text(this.variables.get(name)?.value)

  /** Returns whether the text was an assignment, as in `-v name=value`. */
  assign(text: string): boolean {
    const [, name, value = ''] = ASSIGNMENT.exec(text) ?? []
    if (name) this.variable(name).value = new Input(unescaped(value))
    return Boolean(name)
  }

  pattern(source: string): Pattern {
    const pattern = this.patterns.get(source) ?? new Pattern([source], { tool: 'awk', syntax: 'extended' })
    if (this.patterns.size < 1000) this.patterns.set(source, pattern)
    return pattern
  }

  field(index: number): Value {
    if (index < 0) throw new Failure(`attempt to access field ${index}`)
    return index === 0 ? this.record : (this.split()[index - 1] ?? new Input(''))
  }

  setField(index: number, value: Value): void {
    if (index < 0) throw new Failure(`attempt to access field ${index}`)
    if (index === 0) {
      ;[this.record, this.fields, this.separator] = [
        value,
        undefined,
        this.textIn(this.splitsByContent ? 'FPAT' : 'FS'),
      ]
      return
    }
    this.split()[index - 1] = value
    this.rebuild(this.split().length)
  }

  partsOf(text: string, separator: string | Pattern): string[] {
    if (text === '') return []
    if (separator === ' ') return text.match(/[^ \t\n]+/g) ?? []
    if (separator === '') return [...text]
    if (typeof separator === 'string' && [...separator].length === 1) return text.split(separator)
    const parts: string[] = []
    let done = 0
    for (const { 0: match, index } of (typeof separator === 'string' ? this.pattern(separator) : separator).matches(
      text,
    )) {
      if (match === '') continue
      parts.push(text.slice(done, index))
      done = index + match.length
    }
    return [...parts, text.slice(done)]
  }

  /** From the files that the command line names. */
  nextRecord(): string | undefined {
    while (this.current ?? this.openNext()) {
      const { value } = this.current?.next() ?? {}
      if (value !== undefined) {
        for (const counter of [this.variable('NR'), this.variable('FNR')]) counter.value = numberOf(counter.value) + 1
        return value
      }
      this.current = undefined
    }
    return undefined
  }

  skipFile(): void {
    this.current?.return?.()
    this.current = undefined
  }

  /** `null` when the file cannot be read. */
  recordFrom(name: string, isCommand: boolean): string | undefined | null {
    const input =
      this.inputs.get(name) ??
      (isCommand ? this.outputOf(name) : orUndefined(() => this.recordsOf(this.process.pieces(name))))
    if (input) this.inputs.set(name, input)
    return input ? (input.next().value ?? undefined) : null
  }

  write(text: string, how?: string, target = ''): void {
    if (how === '|') {
      const pipe = this.commands.get(target) ?? new Pipe()
      this.commands.set(target, pipe)
      pipe.write(toBytes(text))
    } else if (how && target !== '-' && target !== '/dev/stdout') {
      const output = this.outputs.get(target) ?? this.process.open(target, how === '>' ? 'replace' : 'append')
      this.outputs.set(target, output)
      output.write(toBytes(text))
    } else if (this.commands.size > 0) this.held += text
    else this.process.print(text)
  }

  close(name: string): number {
    const [input, output, pipe] = [this.inputs.get(name), this.outputs.get(name), this.commands.get(name)]
    for (const streams of [this.inputs, this.outputs, this.commands]) streams.delete(name)
    input?.return?.()
    if (output) this.process.close(output)
    const status = pipe ? this.process.spawn(['sh', '-c', name], { input: pipe }) : (input ?? output) ? 0 : -1
    if (this.commands.size === 0) {
      this.process.print(this.held)
      this.held = ''
    }
    return status
  }

  finish(): void {
    for (const command of [...this.commands.keys()].reverse()) this.close(command)
  }

  private outputOf(command: string): Generator<string, void> {
    const output = new Pipe()
    this.process.spawn(['sh', '-c', command], { output })
    return this.recordsOf([output.read(Infinity)])
  }

  private split(): Value[] {
    if (this.fields) return this.fields
    const [text, { separator }] = [this.text(this.record), this]
    const lines = this.textIn('RS') === '' && separator.length === 1 ? text.split('\n') : [text]
    const parts =
      this.splitsByContent && text
        ? Array.from(this.pattern(separator).matches(text), ([match]) => match)
        : lines.flatMap((line) => this.partsOf(line, separator))
    return (this.fields = parts.map((part) => new Input(part)))
  }

  private rebuild(length: number): void {
    if (length > MAX_FIELDS) throw unsupported(`A record of ${length} fields`)
    const fields = this.split()
    this.fields = Array.from({ length }, (_, index) => fields[index] ?? new Input(''))
    this.record = new Input(this.fields.map(this.text).join(this.textIn('OFS')))
  }

  private openNext(): boolean {
    let file: string | undefined
    while (!file && this.nextArgument < numberOf(this.variable('ARGC').value)) {
      const argument = this.text(arrayOf(this.variable('ARGV')).get(String(this.nextArgument++))?.value)
      if (!this.assign(argument)) file = argument
    }
    if (!file && this.hasReadFile) return false
    this.hasReadFile = true
    this.current = this.recordsOf(this.process.pieces((file ||= '-')))
    ;[this.variable('FILENAME').value, this.variable('FNR').value] = [file, 0]
    return true
  }

  private *recordsOf(pieces: Iterable<Buffer>): Generator<string, void> {
    const separator = this.textIn('RS')
    const isSimple = /^[\0-\x7f]$/.test(separator)
    const whole = isSimple ? '' : toText(this.process.whole(pieces))
    const parts = separator === '' ? whole.replace(/^\n+|\n+$/g, '').split(/\n\n+/) : this.partsOf(whole, separator)
    if (parts.at(-1) === '') parts.pop()
    for (const record of isSimple ? this.process.lines(pieces, separator) : parts) {
      if (this.textIn('RS') !== separator) throw unsupported('Changing RS within a file')
      yield isSimple && record.endsWith(separator) ? record.slice(0, -1) : record
    }
  }
}
