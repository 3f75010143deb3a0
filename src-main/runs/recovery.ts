import { setTimeout } from 'node:timers/promises'
import { messageOf } from '../contract/errors.ts'
import type { NewRunEvent, RunUpdate } from '../contract/run-events.ts'
import type { Sandboxes } from '../environments/sandboxes.ts'
import { warn } from '../platform/async.ts'
import { isNewerFormat, rethrowNewer } from '../platform/stored-format.ts'
import type { Claim, Claims } from './claims.ts'
import type { RunStore } from './run-store.ts'
import type { SavedWork } from './saved-work.ts'

const SWEEP_DELAY_MS = 1000
const INTERRUPTED = { code: 'interrupted', message: 'Botyard closed while this run was going.', hint: 'Run it again.' }

/** Saves the work of runs whose process died, and closes their logs. One that cannot be saved yet is kept. */
export class Recovery {
  private readonly closing = new AbortController()
  private tidying: Promise<unknown> = Promise.resolve()

  constructor(
    private readonly store: RunStore,
    private readonly claims: Claims,
    private readonly work: SavedWork,
    private readonly sandboxes: Sandboxes,
    private readonly publish: (update: RunUpdate) => void,
  ) {}

  /** Resolves once those runs are saved and closed. Their containers go in the background. Never rejects. */
  async recover(): Promise<void> {
    const recovered = this.tidying.then(() => this.closeAbandoned()).catch(warn)
    // The sweep waits a moment, or until closing, so that it does not slow the first run.
    const later = () => setTimeout(SWEEP_DELAY_MS, undefined, { signal: this.closing.signal }).catch(() => {})
    // Without Docker there is nothing to sweep.
    const sweep = () => this.sandboxes.sweep(() => this.claims.stateFolders()).catch(() => {})
    this.tidying = recovered.then(later).then(sweep)
    await recovered
  }

  close(): Promise<unknown> {
    this.closing.abort()
    return this.tidying
  }

  private async closeAbandoned(): Promise<void> {
    for (const claim of await this.claims.adoptAbandoned()) {
      const { runId } = claim
      let failure = await this.salvage(claim).catch((error: unknown) => ({ error }))
      try {
        // All of such a run is left for the Botyard that can read it.
        if (isNewerFormat(failure?.error)) warn(`Run ${runId} is not recovered: ${messageOf(failure?.error)}`)
        else if (this.store.has(runId))
          this.append(runId, { type: 'run.finished', outcome: 'interrupted', problem: INTERRUPTED })
      } catch (error) {
        failure = { error }
      }
      await (failure ? this.claims.release(claim) : this.claims.end(claim))
    }
  }

  private async salvage({ runId, folder }: Claim) {
    const state = this.store.has(runId) ? this.store.state(runId) : undefined
    // One try is enough where no work is at stake: a host may never come back.
    const remove = async (stateFolder: string) => (await this.sandboxes.findAbandoned(stateFolder))?.remove()
    const discard = (stateFolder: string) => remove(stateFolder).catch(rethrowNewer)
    for (const child of await this.claims.childFoldersIn(folder)) await discard(child)
    if (!state?.setup || !state.startedAt || !state.readyAt || state.saved) return discard(folder)
    const sandbox = await this.sandboxes.findAbandoned(folder)
    if (!sandbox) return
    const events = await this.work
      .save(runId, state.setup, state.startedAt, sandbox.remains)
      .catch((error: unknown) => {
        sandbox.abandon?.()
        throw error
      })
    // A closed log stays closed, and its changes are found without it.
    for (const event of events) this.append(runId, event)
    await sandbox.remove()
  }

  private append(runId: string, added: NewRunEvent): void {
    const event = this.store.append(runId, added)
    if (event) this.publish({ runId, kind: 'event', event })
  }
}
