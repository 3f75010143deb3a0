import { createInterface, type Interface } from 'node:readline'
import type { Question } from '../contract/run-events.ts'
import { onAbort } from '../platform/async.ts'
import { oneLine, report } from './output.ts'

/** Standard input, a line at a time. Lines that come early wait their turn, so a pipe works as a person would. */
export class Lines {
  readonly reader: Interface
  private readonly early: string[] = []
  private hasEnded = process.stdin.readableEnded
  private waiting?: (line?: string) => void
  /** Offered each line that a person types unasked. Returns whether it took it. */
  onTyped?: (line: string) => boolean

  constructor(history?: string[]) {
    const terminal = Boolean(history && process.stdin.isTTY && process.stderr.isTTY)
    this.reader = createInterface({ input: process.stdin, output: process.stderr, terminal, history, historySize: 200 })
    this.reader.on('line', (line) => {
      if (this.waiting) this.give(line)
      else if (!process.stdin.isTTY || !this.onTyped?.(line)) this.early.push(line)
    })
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
    return /^\s*y(es)?\s*$/i.test((await this.ask('Run this? [y/N] ', signal)) ?? '')
  }

  /** A number stands for that choice. */
  async answer({ text, choices, host }: Question, signal: AbortSignal): Promise<string | undefined> {
    report(`\n${text}\n${choices.map((choice, index) => `  ${index + 1}. ${oneLine(choice)}\n`).join('')}`)
    const typed = (await this.ask(host ? 'Type a number: ' : 'Your answer: ', signal))?.trim()
    const isNumbered = /^\d$/.test(typed ?? '') && !choices.includes(typed ?? '')
    const chosen = isNumbered
      ? choices[Number(typed) - 1]
      : host && /^y(es)?$/i.test(typed ?? '')
        ? choices[0]
        : undefined
    return chosen ?? (host && typed !== undefined ? choices.at(-1) : typed)
  }

  private ask(prompt: string, signal: AbortSignal): Promise<string | undefined> {
    // What a person typed before the question was shown is no answer to it.
    if (process.stdin.isTTY) this.early.length = 0
    const answer = this.next(prompt)
    return answer.finally(onAbort(signal, () => this.give()))
  }

  private give(line?: string): void {
    const { waiting } = this
    this.waiting = undefined
    waiting?.(line)
  }
}
