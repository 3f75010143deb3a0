import { randomUUID } from 'node:crypto'
import { EventEmitter, once } from 'node:events'
import type { InteractiveShell } from '../agent/environment.ts'
import { stopped, toProblem } from '../contract/errors.ts'
import type { SessionEvent, TerminalSize } from '../contract/workbench.ts'

/** One verification or trial of a tool, whose events wait until its one reader takes them. */
export class WorkbenchSession {
  readonly id = randomUUID()
  /** Never rejects. By the time it resolves, the sandbox is gone. */
  readonly finished: Promise<void>
  private readonly controller = new AbortController()
  private readonly changes = new EventEmitter()
  private events: SessionEvent[] = []
  private shell?: InteractiveShell
  private size?: TerminalSize

  constructor(work: (session: WorkbenchSession) => Promise<void>) {
    this.finished = work(this).then(
      () => this.emit({ type: 'ended' }),
      (error: unknown) => this.emit({ type: 'ended', problem: toProblem(this.signal.reason ?? error) }),
    )
  }

  get signal(): AbortSignal {
    return this.controller.signal
  }

  emit(event: SessionEvent): void {
    const last = this.events.at(-1)
    if (event.type === 'output' && last?.type === 'output') last.text += event.text
    else this.events.push(event)
    this.changes.emit('added')
  }

  /** Waits until there is at least one. */
  async next(): Promise<SessionEvent[]> {
    if (this.events.length === 0) await once(this.changes, 'added')
    const { events } = this
    this.events = []
    this.changes.emit('taken')
    return events
  }

  /** Resolves when the reader has caught up, and rejects on `stop`. */
  async caughtUp(): Promise<void> {
    if (this.events.length > 0) await once(this.changes, 'taken', { signal: this.signal })
  }

  attach(shell: InteractiveShell): void {
    this.shell = shell
    if (this.size) shell.resize(this.size)
    this.emit({ type: 'ready' })
  }

  type(text: string): void {
    this.shell?.write(text)
  }

  resize(size: TerminalSize): void {
    this.size = size
    this.shell?.resize(size)
  }

  stop(): void {
    this.controller.abort(stopped())
  }
}
