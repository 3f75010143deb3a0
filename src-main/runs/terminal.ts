import { stripVTControlCharacters } from 'node:util'
import type { RedactingStream, Redactor } from '../agent/redactor.ts'

const ROOMY = [1_000_000, 64_000] as const
const TIGHT = [2000, 2000] as const
/** Past this many characters in a run, each command keeps only its very ends. */
const ROOMY_UNTIL = 16_000_000

/** Lays out commands and their output as a terminal would show them: masked, and cut to a size that a window can take. */
export class Terminal {
  private section?: RedactingStream
  private length = 0
  private atLineStart = true

  constructor(
    private readonly redactor: Redactor,
    private readonly onText: (text: string) => void,
  ) {}

  prompt(command: string): void {
    this.heading(`\x1b[1;32m$\x1b[0m \x1b[1m`, command)
  }

  remark(text: string): void {
    this.heading('\x1b[90m# ', text)
  }

  output(text: string): void {
    const [head, tail] = this.length < ROOMY_UNTIL ? ROOMY : TIGHT
    this.section ??= this.redactor.ends(head, tail)
    this.write(this.section.push(text))
  }

  endOutput(): void {
    if (!this.section) return
    this.write(this.section.end())
    this.section = undefined
    if (!this.atLineStart) this.write('\n')
  }

  private heading(style: string, text: string): void {
    this.endOutput()
    const plain = this.redactor.text(stripVTControlCharacters(text.trim())).replace(/[^\P{Cc}\t\n]/gu, '\uFFFD')
    this.write(`\x1b[0m${style}${plain}\x1b[0m\n`)
  }

  private write(text: string): void {
    if (!text) return
    this.length += text.length
    this.atLineStart = text.endsWith('\n')
    this.onText(text)
  }
}
