import { createInterface, type Interface } from 'node:readline'
import { onAbort } from '../platform/async.ts'

/** Standard input, a line at a time. Lines that come early wait their turn, so a pipe works as a person would. */
export class Lines {
  readonly reader: Interface
  private readonly early: string[] = []
  private hasEnded = process.stdin.readableEnded
  private waiting?: (line?: string) => void

  constructor(history?: string[]) {
    const terminal = Boolean(history && process.stdin.isTTY && process.stderr.isTTY)
    this.reader = createInterface({ input: process.stdin, output: process.stderr, terminal, history, historySize: 200 })
    this.reader.on('line', (line) => (this.waiting ? this.give(line) : this.early.push(line)))
    this.reader.on('close', () => {
      this.hasEnded = true
      this.give()
    })
  }

  /** Nothing once the input has ended, or the question is withdrawn. */
  next(prompt: string): Promise<string | undefined> {
    if (this.hasEnded) process.stderr.write(prompt)
    else {
      this.reader.setPrompt(prompt)
      this.reader.prompt()
    }
    if (this.early.length > 0 || this.hasEnded) return Promise.resolve(this.early.shift())
    return new Promise((resolve) => (this.waiting = resolve))
  }

  /** When the input has ended, or the question is over, the answer is no. */
  async allowsCall(signal: AbortSignal): Promise<boolean> {
    // What a person typed before the question was shown is no answer to it.
    if (process.stdin.isTTY) this.early.length = 0
    const answer = this.next('Run this? [y/N] ')
    const stopListening = onAbort(signal, () => this.give())
    return /^\s*y(es)?\s*$/i.test((await answer.finally(stopListening)) ?? '')
  }

  private give(line?: string): void {
    const { waiting } = this
    this.waiting = undefined
    waiting?.(line)
  }
}
