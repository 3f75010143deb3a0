import { appendFileSync, closeSync, mkdirSync, openSync } from 'node:fs'
import { join } from 'node:path'
import { stripVTControlCharacters } from 'node:util'
import type { Progress } from '../agent/environment.ts'
import type { RedactingStream, Redactor } from '../agent/redactor.ts'
import type { NewRunEvent, Observation, RunEvent, RunUpdate } from '../contract/run-events.ts'
import { AppendLog } from '../platform/append-log.ts'
import { EVENTS_FILE, TERMINAL_FILE } from './run-store.ts'

const BATCH_MS = 12

/** Only these hold free text. Masking the rest could break an event whose type or status happens to be a secret. */
const TEXT_KEYS = new Set('task prompt text label arguments summary result message hint correction host'.split(' '))

const REMARKS: Partial<Record<Observation['status'], string>> = { 'timed-out': 'Timed out', denied: 'Not allowed' }

type Delta = Extract<NewRunEvent, { type: 'reply.delta' }>

export interface RunLogOptions {
  runId: string
  folder: string
  redactor: Redactor
  publish: (update: RunUpdate) => void
  /** The disk refused a write. Updates are still published. */
  onWriteError: (error: unknown) => void
}

/** Redacts, appends, then publishes. Writes are synchronous, so what a listener has seen survives a crash. */
export class RunLog {
  private readonly events: AppendLog
  private readonly terminalFile: number
  private readonly terminal: Terminal
  private readonly deltaStreams: Record<Delta['part'], RedactingStream>
  private seq = 0
  private terminalLength = 0
  private waitingText = ''
  private waitingDeltas = { reasoning: '', text: '' }
  private timer?: NodeJS.Timeout
  private flushedAt = 0
  private closed = false
  /** False once it has closed with an event that the disk refused. */
  isAllStored = true

  constructor(private readonly options: RunLogOptions) {
    const { folder, redactor } = options
    mkdirSync(folder, { recursive: true, mode: 0o700 })
    this.events = new AppendLog(join(folder, EVENTS_FILE))
    this.terminalFile = openSync(join(folder, TERMINAL_FILE), 'ax')
    this.deltaStreams = { reasoning: redactor.stream(), text: redactor.stream() }
    this.terminal = new Terminal(redactor, (text) => {
      this.waitingText += text
      this.flushSoon()
    })
  }

  readonly progress: Progress = {
    notice: (level, text) => this.emit({ type: 'notice', level, text }),
    begin: (preparation) => {
      this.emit({ type: 'preparation.started', preparation })
      return (status) => this.emit({ type: 'preparation.finished', status })
    },
    output: (text) => {
      if (!this.closed) this.terminal.output(text)
    },
  }

  /** `run.finished` closes the log, and anything later is dropped. */
  readonly emit = (event: NewRunEvent): void => {
    if (this.closed) return
    if (event.type === 'reply.delta') {
      this.waitingDeltas[event.part] += this.deltaStreams[event.part].push(event.text)
      this.flushSoon()
      return
    }
    this.waitingDeltas.reasoning += this.deltaStreams.reasoning.end()
    this.waitingDeltas.text += this.deltaStreams.text.end()
    this.terminal.endOutput()
    this.mirror(event)
    this.flush()
    this.closed = event.type === 'run.finished'
    this.append(event)
    if (!this.closed) return
    this.isAllStored = this.events.isAllStored
    this.events.close()
    closeSync(this.terminalFile)
  }

  private mirror(event: NewRunEvent): void {
    if (event.type === 'call.started') this.terminal.prompt(event.summary)
    if (event.type === 'child.started') this.terminal.remark(`${event.child.name} takes over`)
    if (event.type === 'child.finished') this.terminal.remark('Back to the bot that delegated')
    if (event.type === 'preparation.started') {
      const { label, index } = event.preparation
      if (index === undefined) this.terminal.remark(label)
      else this.terminal.prompt(label)
    }
    if (event.type === 'call.finished' && event.observation.status !== 'ok') {
      const { status, exitCode, text } = event.observation
      if (exitCode !== undefined) this.terminal.remark(`Exit code ${exitCode}`)
      else this.terminal.remark(REMARKS[status] ?? text.replace(/\nALTERNATIVE: .*/s, '').replaceAll('\n', ' '))
    }
  }

  /** Text that comes after a pause goes out at once. Only a stream is batched. */
  private flushSoon(): void {
    this.timer ??= setTimeout(() => this.flush(), Math.max(0, this.flushedAt + BATCH_MS - performance.now()))
  }

  private flush(): void {
    clearTimeout(this.timer)
    this.timer = undefined
    this.flushedAt = performance.now()
    for (const part of ['reasoning', 'text'] as const) {
      const text = this.waitingDeltas[part]
      this.waitingDeltas[part] = ''
      if (text) this.append({ type: 'reply.delta', part, text })
    }
    const text = this.waitingText
    if (!text) return
    this.waitingText = ''
    this.attempt(() => appendFileSync(this.terminalFile, text))
    this.options.publish({ runId: this.options.runId, kind: 'terminal', offset: this.terminalLength, text })
    this.terminalLength += text.length
  }

  private append(event: NewRunEvent): void {
    const { runId, redactor, publish } = this.options
    const line = JSON.stringify({ ...event, seq: ++this.seq, at: Date.now() }, (key, value: unknown) =>
      typeof value === 'string' && TEXT_KEYS.has(key) ? redactor.text(value) : value,
    )
    this.attempt(() => this.events.append(line))
    publish({ runId, kind: 'event', event: JSON.parse(line) as RunEvent })
  }

  private attempt(write: () => void): void {
    try {
      write()
    } catch (error) {
      this.options.onWriteError(error)
    }
  }
}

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
