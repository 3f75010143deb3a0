import { appendFileSync, closeSync, mkdirSync, openSync, writeSync } from 'node:fs'
import { join } from 'node:path'
import type { Progress } from '../agent/environment.ts'
import type { RedactingStream, Redactor } from '../agent/redactor.ts'
import type { NewRunEvent, Observation, RunEvent, RunUpdate } from '../contract/run-events.ts'
import { EVENTS_FILE, TERMINAL_FILE } from './run-store.ts'
import { Terminal } from './terminal.ts'

const BATCH_MS = 12

/** Only these hold free text. Masking the rest could break an event whose type or status happens to be a secret. */
const TEXT_KEYS = new Set(['task', 'text', 'label', 'arguments', 'summary', 'result', 'message', 'hint', 'correction'])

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
  private readonly eventsFile: number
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
  /** Tried again with the next event, so that a disk that was full for a moment leaves no gap. */
  private unwritten = Buffer.alloc(0)

  constructor(private readonly options: RunLogOptions) {
    const { folder, redactor } = options
    mkdirSync(folder, { recursive: true, mode: 0o700 })
    this.eventsFile = openSync(join(folder, EVENTS_FILE), 'ax')
    this.terminalFile = openSync(join(folder, TERMINAL_FILE), 'ax')
    this.deltaStreams = { reasoning: redactor.stream(), text: redactor.stream() }
    this.terminal = new Terminal(redactor, (text) => {
      this.waitingText += text
      this.flushSoon()
    })
  }

  get isAllStored(): boolean {
    return this.unwritten.length === 0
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
    if (this.closed) for (const file of [this.eventsFile, this.terminalFile]) closeSync(file)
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
    this.unwritten = Buffer.concat([this.unwritten, Buffer.from(`${line}\n`)])
    this.attempt(() => {
      while (!this.isAllStored) this.unwritten = this.unwritten.subarray(writeSync(this.eventsFile, this.unwritten))
    })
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
