import { basename, join } from 'node:path'
import type { Wreck } from '../agent/environment.ts'
import type { ChangeSet } from '../changes/change-set.ts'
import { InputError, messageOf } from '../contract/errors.ts'
import type { RunEvent, RunSetup, RunUpdate } from '../contract/run-events.ts'
import type { StoredRun } from '../contract/run-history.ts'
import type { RunRequest } from '../contract/run-request.ts'
import { isGoing, isResumable, spentBy, type RunState, type RunSummary } from '../contract/run-state.ts'
import { changesUnasked } from '../contract/settings.ts'
import type { Spent } from '../contract/spending.ts'
import { isNewerFormat, rethrowNewer } from '../platform/stored-format.ts'
import { Claims, type Claim } from './claims.ts'
import { conversationOf, NOTHING_EARLIER, type Earlier } from './conversation.ts'
import { History } from './history.ts'
import { Results } from './results.ts'
import { newRunId, RunStore, unknownRun } from './run-store.ts'
import { Run, type RunParts, type RunPlace } from './run.ts'
import { SavedWork } from './saved-work.ts'
import { followUpRequest, repeatedRequest, resumedRequest, type FollowUp } from './stored-request.ts'
import { watchFolders } from './watch-folders.ts'

const MAX_TERMINAL_READ = 4_000_000
const REACH_SANDBOX = 'Start Docker, or connect to where it ran, then start Botyard again'

/** The runs of a workspace: those that this process has going, and all the stored ones. */
export class Runs {
  readonly work: SavedWork
  readonly history: History
  readonly results: Results
  private readonly store: RunStore
  private readonly claims: Claims
  private readonly going = new Map<string, Run>()
  private readonly listeners = new Set<(update: RunUpdate) => void>()

  constructor(home: string) {
    this.store = new RunStore(join(home, 'runs'))
    this.claims = new Claims(join(home, 'active'))
    this.work = new SavedWork(this.store)
    this.history = new History(this.store, this.work)
    this.results = new Results(this.store, this.work, this.history)
  }

  async start(parts: RunParts): Promise<Run> {
    const { setup } = parts.plan
    const earlier = await this.carriedInto(setup)
    if (setup.request.resume) setup.spent = await this.spentBefore(setup.request.follows ?? '')
    const id = newRunId()
    const startedAt = Date.now()
    const claim = this.claims.take(id)
    const run = new Run(parts, {
      ...earlier,
      id,
      startedAt,
      folder: this.store.folderOf(id),
      stateFolder: claim.folder,
      held: this.work.heldFor(id, setup),
      publish: (update) => {
        if (update.kind === 'event') this.history.take(id, update.event)
        this.publish(update)
      },
      save: (remains, snapshot) => this.work.save(id, setup, startedAt, remains, snapshot),
      leave: (state) => (state === 'clean' ? this.claims.end(claim) : this.claims.release(claim)),
    })
    this.going.set(id, run)
    void run.finished.then(() => this.going.delete(id))
    return run
  }

  /** The runs that this process has going. */
  get goingIds(): string[] {
    return [...this.going.keys()]
  }

  stop(id: string): void {
    this.going.get(id)?.stop()
  }

  answer(id: string, callId: string, allowed: boolean): void {
    this.going.get(id)?.approvals.answer(callId, allowed)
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
  list(): Promise<RunSummary[]> {
    return this.history.summaries()
  }

  /** Tells when any process starts, ends or deletes a run. Returns the way to stop. */
  watch(onChange: () => void): () => void {
    return watchFolders([this.store.root, this.claims.root], onChange)
  }

  /** Only as much of the terminal's end as a window keeps. */
  read(id: string, after = { seq: 0, offset: 0 }): StoredRun {
    const events = this.store.events(id)
    const terminal = this.store.terminal(id)
    const terminalOffset = Math.max(after.offset, terminal.length - MAX_TERMINAL_READ)
    return {
      events: events.filter(({ seq }) => seq > after.seq),
      terminal: terminal.slice(terminalOffset),
      terminalOffset,
      elsewhere: events.at(-1)?.type !== 'run.finished' && !this.going.has(id),
    }
  }

  /** The same task afresh, or with `next`, a follow-up. */
  requestFrom(id: string, next?: FollowUp): RunRequest {
    const { setup } = this.store.state(id)
    if (!setup) throw unknownRun(id)
    return next ? followUpRequest(id, setup, next) : repeatedRequest(setup)
  }

  requestToResume(id: string): RunRequest {
    const { setup } = this.store.state(id)
    if (!setup) throw unknownRun(id)
    return resumedRequest(id, setup)
  }

  /** The run, and those that it follows. */
  async export(id: string, format: 'markdown' | 'json'): Promise<string> {
    const { asJson, asMarkdown } = await import('./transcript.ts')
    const runs = await Promise.all(
      this.history.idsUpTo(id).map(async (id) => ({
        id,
        events: this.store.events(id),
        terminal: this.store.terminal(id),
        changes: (await (await this.work.changes(id))?.list()) ?? [],
        outputs: await this.work.outputs(id),
      })),
    )
    return format === 'json' ? asJson(runs) : asMarkdown(runs)
  }

  /** Whether `recover` has a run to close. */
  anyOwnerDied(): Promise<boolean> {
    return this.claims.anyOwnerDied()
  }

  has(id: string): boolean {
    return this.store.has(id)
  }

  state(id: string): RunState {
    return this.store.state(id)
  }

  /** Rejects with the code `no-changes` for a run that kept none. */
  async changes(id: string): Promise<ChangeSet> {
    const state = this.requireFinished(id)
    const changes = await this.work.changes(id)
    if (changes) return changes
    throw new InputError('no-changes', `Run ${id} has no changes to review.`, whyNoChanges(state))
  }

  /** The state folder of every run that is going or still to be recovered, in any process. */
  stateFolders(): Promise<string[]> {
    return this.claims.stateFolders()
  }

  /** Saves the work of runs whose process died, and closes their logs. One that cannot be saved yet is kept. */
  async recover(wreckIn: (stateFolder: string) => Promise<Wreck | undefined>): Promise<void> {
    for (const claim of await this.claims.adoptAbandoned()) {
      const { runId } = claim
      let failure = await this.salvage(claim, wreckIn).catch((error: unknown) => ({ error }))
      // All of such a run is left for the Botyard that can read it.
      if (isNewerFormat(failure?.error))
        process.emitWarning(`Run ${runId} is not recovered: ${messageOf(failure?.error)}`)
      else if (this.store.has(runId))
        await this.store.closeInterrupted(runId).then(
          (event) => this.tell(runId, event),
          (error: unknown) => (failure = { error }),
        )
      await (failure ? this.claims.release(claim) : this.claims.end(claim))
    }
  }

  private async salvage({ runId, folder }: Claim, wreckIn: (stateFolder: string) => Promise<Wreck | undefined>) {
    const state = this.store.has(runId) ? this.store.state(runId) : undefined
    // One try is enough where no work is at stake: a host may never come back.
    const discard = (stateFolder: string) =>
      wreckIn(stateFolder)
        .then((wreck) => wreck?.remove())
        .catch(rethrowNewer)
    for (const child of await this.claims.childFoldersIn(folder)) await discard(child)
    if (!state?.setup || !state.startedAt || !state.readyAt || state.saved) return discard(folder)
    const wreck = await wreckIn(folder)
    if (!wreck) return
    const events = await this.work.save(runId, state.setup, state.startedAt, wreck.remains).catch((error: unknown) => {
      wreck.abandon?.()
      throw error
    })
    // A closed log stays closed, and its changes are found without it.
    if (isGoing(state.status)) for (const event of events) this.tell(runId, await this.store.append(runId, event))
    await wreck.remove()
  }

  private async carriedInto({ request, folder, access }: RunSetup): Promise<Pick<RunPlace, 'earlier' | 'seed'>> {
    if (request.follows === undefined) return { earlier: NOTHING_EARLIER }
    const { follows } = request
    const { setup, readyAt, saved } = this.requireFinished(follows)
    const isUnsaved = readyAt && !saved && (await this.stateFolders()).some((folder) => basename(folder) === follows)
    if (isUnsaved && access !== 'read-only') {
      const message = `The changes of run ${follows} are still in its sandbox.`
      throw new InputError('work-unsaved', message, `${REACH_SANDBOX} so that it can save them.`)
    }
    // Under either of two levels, what the earlier run did is in the folder.
    const isAlike = setup?.access === access || (changesUnasked(setup?.access) && changesUnasked(access))
    if (setup?.folder !== folder || !isAlike) {
      const hint = 'Give it the same folder and access, or start a new run.'
      throw new InputError(
        'bad-follow-up',
        `Run ${request.follows} worked on another folder, or with other access.`,
        hint,
      )
    }
    // Planted in a direct mount, what a child left for review would reach the folder unseen.
    const changes = access === 'review' ? await this.work.changesToCarry(request.follows) : undefined
    return { earlier: this.upTo(follows), seed: changes && (() => changes.pendingEntries()) }
  }

  /** An earlier run that has been deleted is forgotten. */
  private upTo(id?: string): Earlier {
    if (id === undefined || !this.store.has(id)) return NOTHING_EARLIER
    const events = this.store.events(id)
    const [first] = events
    return conversationOf(events, this.upTo(first?.type === 'run.started' ? first.setup.request.follows : undefined))
  }

  private async spentBefore(id: string): Promise<Spent> {
    const state = this.requireFinished(id)
    const refuse = (why: string, hint: string) => new InputError('not-resumable', `Run ${id} ${why}.`, hint)
    if (!isResumable(state)) {
      const why = state.status === 'done' ? 'has finished' : 'has used up its limits'
      throw refuse(why, `To ask for more, send it a follow-up (--follows ${id}).`)
    }
    const { lastId = id } = (await this.history.conversation(id)) ?? {}
    if (lastId !== id) throw refuse('has been carried on already', `Go on from run ${lastId}.`)
    return spentBy(state, Date.now())
  }

  private requireFinished(id: string): RunState {
    const state = this.store.state(id)
    if (isGoing(state.status))
      throw new InputError('run-going', `Run ${id} is still going.`, 'Wait for it, or stop it.')
    return state
  }

  private tell(runId: string, event?: RunEvent): void {
    if (event) this.publish({ runId, kind: 'event', event })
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

function whyNoChanges({ setup, readyAt }: RunState): string {
  if (!setup?.folder) return 'It had no folder.'
  if (setup.access === 'read-only') return 'It could only read. Give the bot review access to keep its changes.'
  if (setup.access === 'read-write') return 'It changed the folder directly.'
  return readyAt ? `They have not been saved. ${REACH_SANDBOX}.` : 'It ended before the bot began.'
}
