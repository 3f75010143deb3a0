import type { RunUpdate } from '../../src-main/contract/run-events.ts'
import type { StoredRun } from '../../src-main/contract/run-history.ts'
import { emptyRun, reduceRun, type RunState } from '../../src-main/contract/run-state.ts'

interface Viewer {
  onState(state: RunState): void
  onTerminal(text: string): void
}

const LEFT_OUT = '\x1b[90m# Earlier output is not shown. The JSON export has it.\x1b[0m\n'

/** Joins a run's stored log to its live updates, which begin earlier and may overlap it. Nothing is shown twice. */
export class RunFeed {
  #state = emptyRun
  #terminalEnd = 0
  #early: RunUpdate[] | undefined = []

  constructor(private readonly viewer: Viewer) {}

  /** How far it has got. */
  get place() {
    return { seq: this.#state.seq, offset: this.#terminalEnd }
  }

  takeStored({ events, terminal, terminalOffset }: StoredRun): void {
    this.#show(events.reduce(reduceRun, this.#state))
    this.#write(terminalOffset, terminal)
    const early = this.#early ?? []
    this.#early = undefined
    for (const update of early) this.takeLive(update)
  }

  takeLive(update: RunUpdate): void {
    if (this.#early) this.#early.push(update)
    else if (update.kind === 'terminal') this.#write(update.offset, update.text)
    // After a gap, which only recovering another process's run can leave, the next read brings all of it.
    else if (update.event.seq === this.#state.seq + 1) this.#show(reduceRun(this.#state, update.event))
  }

  #show(state: RunState): void {
    this.#state = state
    this.viewer.onState(state)
  }

  #write(offset: number, text: string): void {
    const unseen = text.slice(Math.max(0, this.#terminalEnd - offset))
    if (!unseen) return
    if (offset > this.#terminalEnd) this.viewer.onTerminal(LEFT_OUT)
    this.#terminalEnd = offset + text.length
    this.viewer.onTerminal(unseen)
  }
}
