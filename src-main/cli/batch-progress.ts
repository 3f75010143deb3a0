import { clearScreenDown, moveCursor } from 'node:readline'
import type { Batches } from '../wiring/batches.ts'
import { describeBudget, describeCounts, type Batch, type BatchItem } from '../contract/batches.ts'
import type { RunEvent } from '../contract/run-events.ts'
import { SANDBOX_LABELS, unenforced } from '../contract/sandbox-kinds.ts'
import { describeTally, formatCost } from '../contract/spending.ts'
import type { Engine } from '../engine.ts'
import { Lines } from './lines.ts'
import { oneLine, plain, report } from './output.ts'
import { reportNotice } from './progress.ts'

const REDRAW_MS = 250
const WIDEST_NAME = 32
const LONGEST_ENDING = 80

/**
 * A line on standard error for each item that ends. On a terminal, the items at work and the totals are
 * redrawn below those lines.
 */
export class BatchProgress {
  private id?: string
  private nameWidth = 0
  private timer?: NodeJS.Timeout
  private drawnLines = 0
  /** The run in which each item was last seen to end. */
  private readonly ended = new Map<string, string | undefined>()
  private readonly said = new Set<string>()
  private readonly early: (() => void)[] = []
  /** The latest command of each run, and the call of it that waits for an answer. */
  private readonly calls = new Map<string, { command: string; waiting?: string }>()
  private questions: Promise<void> = Promise.resolve()
  private askingFor?: string
  private lines?: Lines

  constructor(
    private readonly engine: Engine,
    private readonly batches: Batches,
  ) {
    engine.runs.subscribe((update) => {
      if (update.kind !== 'event') return
      const take = () => this.take(update.runId, update.event)
      if (this.id) take()
      else this.early.push(take)
    })
  }

  show(id: string): void {
    const { items, counts, botName, concurrency, budget } = this.batches.read(id)
    this.id = id
    this.nameWidth = Math.min(WIDEST_NAME, Math.max(...items.map(({ name }) => name.length)))
    for (const { name, status, runId } of items) if (hasEnded(status)) this.ended.set(name, runId)
    const within = describeBudget(budget) && `, within ${describeBudget(budget)}`
    report(`Batch ${id}: ${botName}, ${concurrency} at once${within}. ${describeCounts(counts)}.\n`)
    for (const take of this.early.splice(0)) take()
    this.timer = setInterval(() => this.draw(), REDRAW_MS)
  }

  end(): void {
    clearInterval(this.timer)
    this.lines?.reader.close()
    this.askingFor = undefined
    this.draw()
    this.erase()
  }

  private take(runId: string, event: RunEvent): void {
    if (event.type === 'notice') this.once(event.text, () => reportNotice(event.level, event.text))
    if (event.type === 'preparation.started' && event.preparation.stage !== 'setup') {
      const line = `Preparing: ${oneLine(event.preparation.label)}\n`
      this.once(line, () => report(line))
    }
    if (event.type === 'sandbox.chosen') this.once(event.kind, () => this.describeSandbox(event.kind))
    if (event.type === 'call.started') this.calls.set(runId, { command: event.summary })
    if (event.type === 'approval.requested') {
      this.calls.set(runId, { command: this.calls.get(runId)?.command ?? '', waiting: event.callId })
      this.questions = this.questions.then(() => this.ask(runId, event.callId))
    }
    if (event.type === 'approval.resolved' || event.type === 'run.finished') {
      this.calls.delete(runId)
      if (this.askingFor === runId) this.lines?.withdraw()
    }
  }

  private describeSandbox(kind: keyof typeof SANDBOX_LABELS): void {
    report(`Runs in: ${SANDBOX_LABELS[kind]}\n`)
    const gaps = unenforced(kind, this.batches.read(this.id ?? '')).join(' ')
    if (gaps) this.once(gaps, () => reportNotice('warning', gaps))
  }

  /** What every item would say is said for the first. */
  private once(text: string, say: () => void): void {
    if (this.said.has(text)) return
    this.said.add(text)
    this.erase()
    say()
  }

  /** One question at a time, since the items share one keyboard. */
  private async ask(runId: string, callId: string): Promise<void> {
    const { command = '', waiting } = this.calls.get(runId) ?? {}
    if (waiting !== callId) return
    const item = this.batches.read(this.id ?? '').items.find((item) => item.runId === runId)
    this.erase()
    this.askingFor = runId
    report(`${oneLine(item?.name ?? runId)}\n$ ${command.split('\n').map(oneLine).join('\n')}\n`)
    this.lines ??= new Lines()
    const allowed = await this.lines.allowsCall()
    this.askingFor = undefined
    this.engine.runs.answer(runId, callId, allowed)
  }

  private draw(): void {
    if (!this.id || this.askingFor) return
    const batch = this.batches.read(this.id)
    this.erase()
    for (const item of batch.items) {
      const { name, status, runId } = item
      if (!hasEnded(status) || (this.ended.has(name) && this.ended.get(name) === runId)) continue
      this.ended.set(name, runId)
      report(`${this.row(item)}\n`)
    }
    if (process.stderr.isTTY && process.env.TERM !== 'dumb') this.drawLive(batch)
  }

  private drawLive({ items, counts, spent }: Batch): void {
    const running = items
      .filter(({ status }) => status === 'running')
      .slice(0, Math.max(0, (process.stderr.rows || 24) - 3))
    const totals = `${describeCounts(counts)}. ${seconds(spent.milliseconds)}, ${describeTally(spent)}`
    const lines = [...running.map((item) => this.row(item)), totals]
    // With wrapping off, each takes one line however wide its characters are.
    process.stderr.write(`\x1b[?7l${plain(lines.join('\n'))}\n\x1b[?7h`)
    this.drawnLines = lines.length
  }

  private erase(): void {
    if (this.drawnLines === 0) return
    moveCursor(process.stderr, 0, -this.drawnLines)
    clearScreenDown(process.stderr)
    this.drawnLines = 0
  }

  private row({ name, status, spent, result, error }: BatchItem): string {
    const ending = (error ?? result ?? '').replace(/\s+/g, ' ').trim()
    const cut = error || ending.length <= LONGEST_ENDING ? ending : `${ending.slice(0, LONGEST_ENDING - 1)}…`
    const cost = spent.cost === undefined ? '' : formatCost(spent)
    return [
      status.padEnd(7),
      oneLine(name).padEnd(this.nameWidth),
      seconds(spent.milliseconds).padStart(7),
      cost.padStart(8),
      cut,
    ]
      .join('  ')
      .trimEnd()
  }
}

const hasEnded = (status: BatchItem['status']) => status === 'done' || status === 'failed'
const seconds = (milliseconds: number) => `${(milliseconds / 1000).toFixed(1)} s`
