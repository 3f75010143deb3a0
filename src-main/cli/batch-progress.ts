import { clearScreenDown, moveCursor } from 'node:readline'
import pLimit from 'p-limit'
import type { Batches } from '../batches/batches.ts'
import type { BatchControls } from '../batches/round.ts'
import { kindOf, unenforced } from '../common/sandbox-kinds.ts'
import { describeBudget, describeCounts, describeTally, formatCost } from '../common/words.ts'
import type { Batch, BatchItem } from '../contract/batches.ts'
import type { RunEvent } from '../contract/run-events.ts'
import type { SandboxInUse } from '../contract/settings.ts'
import { deferred } from '../platform/async.ts'
import type { ApprovalRequest } from '../runs/approvals.ts'
import { Lines } from './lines.ts'
import { oneLine, plain, report, reportNotice } from './output.ts'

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
  /** The items share one keyboard. */
  private readonly oneAtATime = pLimit(1)
  private isAsking = false
  private lines?: Lines
  private readonly shown = deferred()

  constructor(private readonly batches: Batches) {}

  /** A run may begin before the batch is shown. */
  readonly controls: BatchControls = {
    onEvent: (event) => (this.id ? this.take(event) : void this.shown.promise.then(() => this.take(event))),
    approve: (request, signal) => this.oneAtATime(() => this.shown.promise.then(() => this.ask(request, signal))),
  }

  show(id: string): void {
    const { items, counts, botName, concurrency, budget } = this.batches.read(id)
    this.id = id
    this.nameWidth = Math.min(WIDEST_NAME, Math.max(...items.map(({ name }) => name.length)))
    for (const { name, status, runId } of items) if (hasEnded(status)) this.ended.set(name, runId)
    const within = describeBudget(budget) && `, within ${describeBudget(budget)}`
    report(`Batch ${id}: ${botName}, ${concurrency} at once${within}. ${describeCounts(counts)}.\n`)
    this.shown.resolve()
    this.timer = setInterval(() => this.draw(), REDRAW_MS)
  }

  end(): void {
    clearInterval(this.timer)
    this.lines?.reader.close()
    this.isAsking = false
    this.draw()
    this.erase()
  }

  private take(event: RunEvent): void {
    if (event.type === 'notice') this.once(event.text, () => reportNotice(event.level, event.text))
    if (event.type === 'preparation.started' && event.preparation.stage !== 'setup') {
      const line = `Preparing: ${oneLine(event.preparation.label)}\n`
      this.once(line, () => report(line))
    }
    if (event.type === 'sandbox.chosen') this.once(event.kind, () => this.describeSandbox(event.kind))
  }

  private describeSandbox(kind: SandboxInUse): void {
    report(`Runs in: ${kindOf(kind).label}\n`)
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

  private async ask({ runId, summary }: ApprovalRequest, signal: AbortSignal): Promise<boolean> {
    if (signal.aborted) return false
    const item = this.batches.read(this.id ?? '').items.find((item) => item.runId === runId)
    this.erase()
    this.isAsking = true
    report(`${oneLine(item?.name ?? runId)}\n$ ${summary.split('\n').map(oneLine).join('\n')}\n`)
    return (this.lines ??= new Lines()).allowsCall(signal).finally(() => (this.isAsking = false))
  }

  private draw(): void {
    if (!this.id || this.isAsking) return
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
    const time = seconds(spent.milliseconds).padStart(7)
    return [status.padEnd(7), oneLine(name).padEnd(this.nameWidth), time, cost.padStart(8), cut].join('  ').trimEnd()
  }
}

const hasEnded = (status: BatchItem['status']) => status === 'done' || status === 'failed'
const seconds = (milliseconds: number) => `${(milliseconds / 1000).toFixed(1)} s`
