import { rm } from 'node:fs/promises'
import pLimit from 'p-limit'
import type { ChangeSet } from '../changes/change-set.ts'

/** What a running bot has changed, to look at. It is recorded only when someone asks, and once for each step. */
export class ChangesSoFar {
  private readonly inTurn = pLimit(1)
  private readonly stores: string[] = []
  private latest?: { step: number; changes?: ChangeSet }
  private isClosed = false

  /** `record` fills the store that it is given. The stores' names begin with `prefix`. */
  constructor(
    private readonly prefix: string,
    private readonly record: (store: string) => Promise<ChangeSet | undefined>,
  ) {}

  get last(): ChangeSet | undefined {
    return this.latest?.changes
  }

  /** A command may change the files while they are read, and then the last recording stands. */
  at(step: number): Promise<ChangeSet | undefined> {
    return this.inTurn(async () => {
      if (this.isClosed || step <= (this.latest?.step ?? 0)) return this.last
      const store = `${this.prefix}-${step}`
      const changes = await this.record(store).catch(() => undefined)
      if (changes) this.latest = { step, changes }
      // The one before may still be on show.
      const old = changes ? (this.stores.push(store), this.stores.splice(0, this.stores.length - 2)) : [store]
      for (const folder of old) await rm(folder, { recursive: true, force: true })
      return this.last
    })
  }

  /** Resolves when nothing reads the sandbox any more. */
  async close(): Promise<void> {
    this.isClosed = true
    await this.inTurn(() => {})
  }
}
