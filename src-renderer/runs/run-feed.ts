import type { IpcOutput } from '../../src-main/contract/ipc.ts'
import type { RunUpdate } from '../../src-main/contract/run-events.ts'
import { emptyRun, reduceRun, type RunState } from '../../src-main/contract/run-state.ts'

interface Viewer {
  onState(state: RunState): void
  onTerminal(text: string): void
}

/** Joins a run's stored log to its live updates, which begin earlier and may overlap it. Nothing is shown twice. */
export class RunFeed {
  #state = emptyRun
  #terminalEnd = 0
  #early: RunUpdate[] | undefined = []

  constructor(private readonly viewer: Viewer) {}

  takeStored({ events, terminal }: IpcOutput<'runs.read'>): void {
    this.#show(events.reduce(reduceRun, emptyRun))
    this.#write(0, terminal)
    const early = this.#early ?? []
    this.#early = undefined
    for (const update of early) this.takeLive(update)
  }

  takeLive(update: RunUpdate): void {
    if (this.#early) this.#early.push(update)
    else if (update.kind === 'event') this.#show(reduceRun(this.#state, update.event))
    else this.#write(update.offset, update.text)
  }

  #show(state: RunState): void {
    this.#state = state
    this.viewer.onState(state)
  }

  #write(offset: number, text: string): void {
    const unseen = text.slice(Math.max(0, this.#terminalEnd - offset))
    if (!unseen) return
    this.#terminalEnd = offset + text.length
    this.viewer.onTerminal(unseen)
  }
}
