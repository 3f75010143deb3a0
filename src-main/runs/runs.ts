import { join } from 'node:path'
import type { RunEvent, RunUpdate } from '../contract/run-events.ts'
import type { RunState, RunSummary } from '../contract/run-state.ts'
import { Claims } from './claims.ts'
import { newRunId, RunStore } from './run-store.ts'
import { Run, type RunParts } from './run.ts'

/** The runs of a workspace: those that this process has going, and all the stored ones. */
export class Runs {
  private readonly store: RunStore
  private readonly claims: Claims
  private readonly going = new Map<string, Run>()
  private readonly listeners = new Set<(update: RunUpdate) => void>()

  constructor(home: string) {
    this.store = new RunStore(join(home, 'runs'))
    this.claims = new Claims(join(home, 'active'))
  }

  start(parts: RunParts): Run {
    const id = newRunId()
    const run = new Run(parts, this.claims.take(id), this.store.folderOf(id), (update) => this.publish(update))
    this.going.set(id, run)
    void run.finished.then(() => this.going.delete(id))
    return run
  }

  stop(id: string): void {
    this.going.get(id)?.stop()
  }

  async stopAll(): Promise<void> {
    const runs = [...this.going.values()]
    for (const run of runs) run.stop()
    await Promise.all(runs.map((run) => run.finished))
  }

  /** Returns the way to stop listening. */
  subscribe(listener: (update: RunUpdate) => void): () => void {
    this.listeners.add(listener)
    return () => this.listeners.delete(listener)
  }

  /** Newest first. */
  async list(): Promise<RunSummary[]> {
    const summaries: RunSummary[] = []
    for (const id of await this.store.ids()) {
      const summary = await this.store.summary(id)
      if (summary) summaries.push(summary)
    }
    return summaries
  }

  read(id: string): { events: RunEvent[]; terminal: string } {
    return { events: this.store.events(id), terminal: this.store.terminal(id) }
  }

  state(id: string): RunState {
    return this.store.state(id)
  }

  private publish(update: RunUpdate): void {
    for (const listener of this.listeners) {
      try {
        listener(update)
      } catch (error) {
        // A listener's fault must not leave a run without its closing event.
        process.emitWarning(error as Error)
      }
    }
  }
}
