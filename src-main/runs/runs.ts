import { EventEmitter } from 'node:events'
import { basename, join } from 'node:path'
import type { ChangeSet } from '../changes/change-set.ts'
import { kindOf } from '../common/sandbox-kinds.ts'
import { InputError } from '../contract/errors.ts'
import type { RunUpdate } from '../contract/run-events.ts'
import type { StoredRun } from '../contract/run-history.ts'
import type { RunRequest } from '../contract/run-request.ts'
import { isGoing, progressOf, spentBy, type RunState } from '../contract/run-state.ts'
import { isResumable, shortfallOf } from '../contract/run-summary.ts'
import { changesUnasked } from '../contract/settings.ts'
import type { Spent } from '../contract/spending.ts'
import { warn } from '../platform/async.ts'
import { watchFolders } from '../platform/watch-folders.ts'
import { Admission, type AdmittedRun, type RunControls, type RunServices } from './admission.ts'
import { Claims } from './claims.ts'
import { confirmBroadFolders, pathsIn } from './consents.ts'
import { conversationOf, NOTHING_EARLIER, type Earlier } from './conversation.ts'
import { History } from './history.ts'
import { planRun, sandboxSpecOf, type Plan } from './plan.ts'
import { Recovery } from './recovery.ts'
import { repeatable, withOverrides } from './requests.ts'
import { Results } from './results.ts'
import { newRunId, RunStore, unknownRun } from './run-store.ts'
import { Run, type RunStart } from './run.ts'
import { SavedWork } from './saved-work.ts'
import { WarmSandboxes } from './warm-sandboxes.ts'

const MAX_TERMINAL_READ = 4_000_000
const START_SANDBOX = 'Start Docker, or connect to where it ran, then start Botyard again'

/** The runs of a workspace: those that this process has going, and all the stored ones. `update` tells of the former. */
export class Runs extends EventEmitter<{ update: [RunUpdate] }> {
  readonly work: SavedWork
  readonly history: History
  readonly results: Results
  private readonly store: RunStore
  private readonly claims: Claims
  private readonly recovery: Recovery
  private readonly warmSandboxes = new WarmSandboxes()
  private readonly going = new Map<string, Run>()

  constructor(private readonly services: RunServices) {
    super()
    const { home } = services.workspace
    this.store = new RunStore(join(home, 'runs'))
    this.claims = new Claims(join(home, 'active'))
    this.work = new SavedWork(this.store)
    this.history = new History(this.store, this.work, (id) => this.warmSandboxes.cool(id))
    this.results = new Results(this.store, this.work, this.history, services.documents)
    this.recovery = new Recovery(this.store, this.claims, this.work, services.sandboxes, (update) => this.tell(update))
  }

  /** Rejects, with nothing stored, when the request or a file that it names is wrong. */
  async start(request: RunRequest, controls: RunControls = {}): Promise<Run> {
    return this.begin(await this.admit(request, controls), controls)
  }

  /** The first half of `start`: checks a request and asks for its consents. */
  async admit(request: RunRequest, controls?: RunControls): Promise<AdmittedRun> {
    return (await Admission.of(this.services, request, controls)).admit()
  }

  async begin(admitted: AdmittedRun, controls: RunControls): Promise<Run> {
    const { follows = '', resume } = admitted.plan.request
    const carried = await this.carriedInto(admitted.plan)
    const spent = resume ? await this.spentBefore(follows) : undefined
    const id = newRunId()
    const claim = this.claims.take(id)
    // A resumed run is told that its sandbox is new.
    if (resume) this.warmSandboxes.cool(follows)
    const run = new Run(this.services, admitted, controls, {
      ...{ ...carried, spent, claim, folder: this.store.folderOf(id), work: this.work },
      warm: this.warmSandboxes.take(follows),
      keepWarm: controls.keepsWarm ? (warm) => this.warmSandboxes.keep(id, warm) : undefined,
      publish: (update, state) => {
        if (update.kind === 'event') this.history.take(id, state)
        this.tell(update, controls)
      },
      leave: (isClean) => (isClean ? this.claims.end(claim) : this.claims.release(claim)),
    })
    this.going.set(id, run)
    void run.finished.then(() => this.going.delete(id))
    return run
  }

  /** The system prompt that a run of this request would begin with. */
  async systemPrompt(request: Omit<RunRequest, 'task'>): Promise<string> {
    return (await import('./system-prompt.ts')).previewSystemPrompt(this.services, { ...request, task: 'None yet' })
  }

  /** Gets a sandbox ready for a run that is likely to come. Never rejects: what is wrong shows when it starts. */
  async warm(request: Omit<RunRequest, 'task'>): Promise<void> {
    const { workspace, sandboxes } = this.services
    try {
      const plan = await planRun(workspace, { ...request, task: 'None yet' })
      await confirmBroadFolders(pathsIn(plan))
      await (kindOf(plan.settings.sandbox).usesDocker ? sandboxes.warm(sandboxSpecOf(plan)) : sandboxes.cool())
    } catch {
      await sandboxes.cool()
    }
  }

  /** Resolves once the runs of dead processes are saved and closed. */
  recover(): Promise<void> {
    return this.recovery.recover()
  }

  /** Stops the runs that are going, and resolves when their sandboxes are gone. */
  async close(): Promise<void> {
    await Promise.all([this.stopAll().then(() => this.warmSandboxes.close()), this.recovery.close()])
  }

  /** The runs that this process has going. */
  get goingIds(): string[] {
    return [...this.going.keys()]
  }

  stop(id: string): void {
    this.going.get(id)?.stop()
  }

  /** False when the bot will take no further step, so the text should be a follow-up. */
  say(id: string, text: string): boolean {
    return this.going.get(id)?.dialogue.say(text) ?? false
  }

  isAttended(id: string): boolean {
    return this.going.get(id)?.dialogue.isAttended ?? false
  }

  answer(id: string, questionId: string, text: string): void {
    this.going.get(id)?.dialogue.settle(questionId, text)
  }

  /** Resolves when the run has ended, if this process has it going. */
  async ended(id: string): Promise<void> {
    await this.going.get(id)?.finished
  }

  /** Of a run that this process has going. They can be looked at, but not yet applied. */
  async changesSoFar(id: string): Promise<ChangeSet | undefined> {
    const run = this.going.get(id)
    return run?.changesSoFar.at(progressOf(run.state))
  }

  async stopAll(): Promise<void> {
    const runs = [...this.going.values()]
    for (const run of runs) run.stop()
    await Promise.all(runs.map((run) => run.finished))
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

  /** The same task afresh, on the same folder and with the same access. */
  requestToRepeat(id: string): RunRequest {
    const { setup } = this.state(id)
    if (!setup) throw unknownRun(id)
    return withOverrides(repeatable(setup.request), { folder: setup.folder, access: setup.access })
  }

  requestToResume(id: string): RunRequest {
    return { ...this.requestToRepeat(id), follows: id, resume: true }
  }

  /** The run, and those that it follows. */
  async export(id: string, format: 'markdown' | 'json'): Promise<string> {
    const { asJson, asMarkdown } = await import('./transcript.ts')
    const runs = await Promise.all(
      this.history.idsUpTo(id).map(async (id) => ({
        id,
        events: this.store.events(id),
        terminal: this.store.terminal(id),
        changes: (await this.work.changes(id))?.list() ?? [],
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
    return this.going.get(id)?.state ?? this.store.state(id)
  }

  /** For comparing files, also while the run is going. */
  async changesOnShow(id: string): Promise<ChangeSet> {
    return this.going.get(id)?.changesSoFar.last ?? this.changes(id)
  }

  /** Rejects with the code `no-changes` for a run that kept none. */
  async changes(id: string): Promise<ChangeSet> {
    const state = this.requireFinished(id)
    const changes = await this.work.changes(id)
    if (changes) return changes
    throw new InputError('no-changes', `Run ${id} has no changes to review.`, whyNoChanges(state))
  }

  private async carriedInto({ request, settings }: Plan): Promise<Pick<RunStart, 'earlier' | 'seed'>> {
    const { folder, access } = settings
    if (request.follows === undefined) return { earlier: NOTHING_EARLIER }
    const { follows } = request
    const { setup, readyAt, saved } = this.requireFinished(follows)
    const isUnsaved =
      readyAt && !saved && (await this.claims.stateFolders()).some((folder) => basename(folder) === follows)
    if (isUnsaved && access !== 'read-only') {
      const message = `The changes of run ${follows} are still in its sandbox.`
      throw new InputError('work-unsaved', message, `${START_SANDBOX} so that it can save them.`)
    }
    // Under either of two levels, what the earlier run did is in the folder.
    const isAlike = setup?.access === access || (changesUnasked(setup?.access) && changesUnasked(access))
    if (setup?.folder !== folder || !isAlike) {
      const hint = 'Give it the same folder and access, or start a new run.'
      throw new InputError('bad-follow-up', `Run ${follows} worked on another folder, or with other access.`, hint)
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
      const why = shortfallOf(state) === 'at-limit' ? 'has used up its limits' : 'has finished'
      throw refuse(why, `To ask for more, send it a follow-up (--follows ${id}).`)
    }
    const { lastId = id } = (await this.history.conversation(id)) ?? {}
    if (lastId !== id) throw refuse('has been carried on already', `Go on from run ${lastId}.`)
    return spentBy(state, Date.now())
  }

  /** A listener's fault must not leave a run without its closing event, nor keep the update from the others. */
  private tell(update: RunUpdate, { onEvent, onOutput }: RunControls = {}): void {
    const own = () => (update.kind === 'event' ? onEvent?.(update.event, update.runId) : onOutput?.(update.text))
    for (const listener of [...this.listeners('update'), own]) {
      try {
        listener(update)
      } catch (error) {
        warn(error)
      }
    }
  }

  private requireFinished(id: string): RunState {
    const state = this.store.state(id)
    if (isGoing(state.status))
      throw new InputError('run-going', `Run ${id} is still going.`, 'Wait for it, or stop it.')
    return state
  }
}

function whyNoChanges({ setup, readyAt }: RunState): string {
  if (!setup?.folder) return 'It had no folder.'
  if (setup.access === 'read-only') return 'It could only read. Give the bot review access to keep its changes.'
  if (setup.access === 'read-write') return 'It changed the folder directly.'
  return readyAt ? `They have not been saved. ${START_SANDBOX}.` : 'It ended before the bot began.'
}
