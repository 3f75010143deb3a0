import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { Budget } from '../agent/budget.ts'
import { Unfinished } from '../agent/wrap-up.ts'
import { FolderSnapshot, untilEditsLookLate } from '../changes/snapshot.ts'
import { kindOf } from '../common/sandbox-kinds.ts'
import { BotyardError, isDiskFull, messageOf, stopped, toProblem, type Problem } from '../contract/errors.ts'
import { VERSIONS } from '../contract/format-versions.ts'
import type { Outcome, RunSetup, RunUpdate } from '../contract/run-events.ts'
import type { RunResult } from '../contract/run-request.ts'
import { emptyRun, reduceRun, type RunState } from '../contract/run-state.ts'
import { holdsChanges } from '../contract/settings.ts'
import type { Spent } from '../contract/spending.ts'
import { onAbort, unlessAborted } from '../platform/async.ts'
import type { AdmittedRun, RunControls, RunServices } from './admission.ts'
import { ChangesSoFar } from './changes-so-far.ts'
import type { Claim } from './claims.ts'
import { openingOf, taskOf, type Earlier } from './conversation.ts'
import { Dialogue } from './dialogue.ts'
import { gitWarningFor, PROJECT_NOTES, projectNotesIn, topOf } from './first-look.ts'
import type { Plan } from './plan.ts'
import { RunLog } from './run-log.ts'
import { setupOf } from './run-setup.ts'
import type { SavedWork } from './saved-work.ts'
import { Secrecy } from './secrecy.ts'
import { discard, type WarmSandbox } from './warm-sandboxes.ts'
import { narrowToFile, Workplace, type Seed } from './workplace.ts'
import { MEGABYTE, overWriteLimit } from './write-limit.ts'

/** Where a run is stored, and what it carries on from. */
export interface RunStart {
  claim: Claim
  folder: string
  earlier: Earlier
  seed?: Seed
  /** By the run that this one resumes. */
  spent?: Spent
  /** That of the run which this one follows. It is this run's to use or discard. */
  warm?: WarmSandbox
  /** Takes over its sandbox and its claim when it has ended. */
  keepWarm?: (warm: WarmSandbox) => void
  work: SavedWork
  publish: (update: RunUpdate, state: RunState) => void
  /** Unless `isClean`, the sandbox or the closing of the log is left to a later recovery. */
  leave: (isClean: boolean) => Promise<void>
}

interface Ending {
  outcome: Outcome
  result?: string
  problem?: Problem
}

const ENDS_OF_STEPS = ['reply.finished', 'call.finished']

/** One run, from its first event to its last. */
export class Run {
  readonly id: string
  /** Never rejects. By the time it resolves, the work is saved, and the sandbox is gone or halted. */
  readonly finished: Promise<RunResult>
  /** What its events add up to so far. */
  state = emptyRun
  readonly dialogue: Dialogue
  readonly changesSoFar: ChangesSoFar
  private readonly setup: RunSetup
  private readonly startedAt = Date.now()
  private readonly controller = new AbortController()
  private readonly secrecy: Secrecy
  private readonly budget: Budget
  private readonly log: RunLog
  private workplace?: Workplace
  private snapshot?: FolderSnapshot
  private botHasWorked = false
  /** Fails the run even when the bot has its answer. */
  private fault?: BotyardError

  constructor(
    private readonly services: RunServices,
    private readonly admitted: AdmittedRun,
    private readonly controls: RunControls,
    private readonly start: RunStart,
  ) {
    const { plan, specialists } = admitted
    const { home } = services.workspace
    this.id = start.claim.runId
    this.setup = { ...setupOf(admitted), spent: start.spent }
    const bots = [admitted, ...specialists]
    const variables = bots.flatMap(({ plan }) => plan.tools).flatMap(({ variables }) => Object.values(variables))
    const modelKeys = bots.flatMap(({ model }) => model?.secrets ?? [])
    this.secrecy = new Secrecy(plan, variables, modelKeys, services.providers.allKeys(plan.config))
    const onTimeUp = (reason: BotyardError) => this.controller.abort(reason)
    this.budget = new Budget(plan.settings, onTimeUp, start.spent, controls.sharedBudget)
    const onWriteError = (error: unknown) => {
      const message = `The run could not be saved in ${home}: ${toProblem(error).message}`
      const remedy = isDiskFull(error) ? 'Free some space' : 'Check the disk'
      this.fail(new BotyardError('disk-failed', message, `${remedy}, then start Botyard again and resume the run.`))
    }
    const publish = (update: RunUpdate) => {
      if (update.kind === 'event') this.state = reduceRun(this.state, update.event)
      start.publish(update, this.state)
      if (update.kind === 'event' && ENDS_OF_STEPS.includes(update.event.type)) this.requireFolder()
    }
    const { redactor } = this.secrecy
    this.log = new RunLog({ runId: this.id, folder: start.folder, redactor, publish, onWriteError })
    this.dialogue = new Dialogue(this.log.emit, redactor.text, controls.answer)
    this.changesSoFar = new ChangesSoFar(join(start.claim.folder, 'so-far'), (store) => this.recordSoFar(store))
    this.log.emit({ type: 'run.started', version: VERSIONS.runLog, setup: this.setup })
    const stopListening = onAbort(controls.signal, () => this.stop())
    this.finished = this.live().finally(stopListening)
  }

  stop(): void {
    this.controller.abort(stopped())
  }

  private fail(fault: BotyardError): void {
    this.fault ??= fault
    this.controller.abort(fault)
  }

  /** A sandbox outlives its folder, and the bot would go on with work that reaches nobody. */
  private requireFolder(): void {
    const { folder } = this.setup
    if (!folder || existsSync(folder)) return
    const hint = 'Put it back, or make an empty one there, then resume the run or review what it did.'
    this.fail(new BotyardError('folder-gone', `The folder ${folder} is no longer there.`, hint))
  }

  /** Moving a file in a private view of the folder copies it, so the folder's own size comes on top. */
  private limitWriting(bytes: number): void {
    const { maxWriteMb = Infinity } = this.setup
    if (bytes > maxWriteMb * MEGABYTE + (this.snapshot?.bytes ?? 0)) this.fail(overWriteLimit(maxWriteMb))
  }

  private async live(): Promise<RunResult> {
    let ending = await this.work().then(
      (result): Ending =>
        this.fault ? { outcome: 'failed', result, problem: toProblem(this.fault) } : { outcome: 'done', result },
      (error: unknown): Ending => {
        // An SDK reports an abort in its own words, and the reason for it is ours.
        const problem = toProblem(this.controller.signal.reason ?? error)
        const result = error instanceof Unfinished ? error.result : undefined
        return { outcome: problem.code === 'stopped' ? 'stopped' : 'failed', result, problem }
      },
    )

    this.dialogue.end()
    if (this.start.warm) await discard(this.start.warm)
    this.secrecy.stop()
    this.secrecy.tell(this.log.emit)
    const unsaved = await this.saveWork()
    if (unsaved && ending.outcome === 'done') ending = { ...ending, outcome: 'failed', problem: unsaved }
    else if (unsaved) this.log.progress.notice('warning', `${unsaved.message} ${unsaved.hint}`)
    const isKept = unsaved?.code === 'work-unsaved'
    if (isKept) this.workplace?.sandbox.environment.abandon?.()
    const { workplace, start } = this
    const staysWarm =
      start.keepWarm && workplace?.sandbox.environment.restart && this.state.saved && !unsaved && !this.fault
    const isGone = !isKept && !staysWarm && ((await workplace?.remove()) ?? true)
    const leave = (isClean: boolean) => start.leave(isClean && this.log.isAllStored)
    // Whoever hears of the end may send a follow-up at once.
    if (staysWarm) start.keepWarm?.({ sandbox: workplace.sandbox, shape: workplace.shape, leave })
    this.log.emit({ type: 'run.finished', ...ending })
    if (!staysWarm) await leave(isGone).catch(() => {})

    const masked = (text?: string) => (text === undefined ? null : this.secrecy.redactor.text(text))
    const { outcome, result, problem } = ending
    return { status: outcome === 'done', result: masked(result), error: masked(problem?.message), runId: this.id }
  }

  private async work(): Promise<string> {
    const { plan, model, specialists, suppliers, openSandbox } = this.admitted
    const { claim, seed, earlier } = this.start
    const stateFolder = claim.folder
    const { id: runId, services, log, secrecy, budget, dialogue } = this
    const { signal } = this.controller
    const { emit, progress } = log
    for (const warning of plan.warnings) progress.notice('warning', warning)

    const { folder, access, request } = this.setup
    if (folder && access !== 'read-only') await untilEditsLookLate(folder, this.startedAt, signal)
    if (folder && (holdsChanges(access) || request.onlyFile !== undefined))
      this.snapshot = new FolderSnapshot(folder, this.startedAt, request.onlyFile)
    const onWritten = (bytes: number) => this.limitWriting(bytes)
    const openNetwork = async (own: Plan) =>
      new (await import('./run-network.ts')).RunNetwork(own, { workspace: services.workspace, log, dialogue })
    const options = { openSandbox, progress, stateFolder, onWritten, openNetwork }
    const workplace = (this.workplace = await Workplace.open(
      await narrowToFile(plan, stateFolder),
      specialists,
      options,
    ))
    emit({ type: 'sandbox.chosen', kind: workplace.sandbox.kind, remote: workplace.sandbox.remote })
    const waiting = new Promise<void>((resolve) => (workplace.onWaiting = resolve))
    const starting = workplace.startAfter(this.start.warm, seed, signal)
    this.start.warm = undefined
    if (workplace.sandbox.kind === 'docker') await Promise.race([waiting, starting])
    // The provider's SDK and the guard's parser load while the sandbox starts.
    const [{ Crew }] = await Promise.all([import('./crew.ts'), model.load(), starting])
    const onReady = () => {
      this.botHasWorked = true
      emit({ type: 'sandbox.ready' })
    }
    const held = this.start.work.heldFor(runId, this.setup)
    const crew = new Crew({
      runId,
      services,
      suppliers,
      log,
      secrecy,
      approve: this.controls.approve,
      dialogue,
      held,
      ...options,
    })
    const first = [openingOf(request), await this.lookAtFolder(workplace)].filter(Boolean).join('\n\n')
    const opening = { task: taskOf(request, earlier), opening: first, history: earlier.messages }
    const job = { plan: workplace.plan, model, specialists, workplace, budget, signal, depth: 0, onReady }
    return crew.work({ ...opening, ...job })
  }

  /** Resolves to what follows the task in a conversation's first message. */
  private async lookAtFolder({ plan: { mount }, sandbox }: Workplace): Promise<string | undefined> {
    if (!mount) return undefined
    const { emit, progress } = this.log
    const notes = await projectNotesIn(mount).catch((error: unknown) => {
      progress.notice('warning', `The bot is not given ${PROJECT_NOTES}. ${messageOf(error)}`)
    })
    // The notes may quote a key from the files beside them.
    if (notes) await unlessAborted(this.secrecy.nearby, this.controller.signal)
    if (this.start.earlier.messages.length > 0) return undefined
    if (notes) progress.notice('info', `The bot is given the folder's ${PROJECT_NOTES}, as notes on the project.`)
    const warning = kindOf(sandbox.kind).hasSystem && (await gitWarningFor(mount))
    if (warning) progress.notice('warning', warning)
    const seen = [await topOf(mount), warning && `[${warning}]`].filter(Boolean).join('\n')
    const text = sandbox.environment.relocate?.(seen) ?? seen
    emit({ type: 'folder.shown', text })
    return text
  }

  private async recordSoFar(store: string) {
    const remains = this.botHasWorked ? this.workplace?.sandbox.environment.peek?.() : undefined
    const recording = remains && (await this.start.work.recordingOf(this.setup, this.startedAt, remains, this.snapshot))
    return recording && (await import('../changes/record.ts')).recordSoFar(store, recording)
  }

  /** Resolves to the reason, when it could not be saved. */
  private async saveWork(): Promise<Problem | undefined> {
    this.snapshot?.stop()
    try {
      await this.changesSoFar.close()
      const remains = this.botHasWorked ? await this.workplace?.halt() : undefined
      const events = remains
        ? await this.start.work.save(this.id, this.setup, this.startedAt, remains, this.snapshot)
        : []
      for (const event of events) this.log.emit(event)
      const isOverLimit = !this.fault && events.some((event) => event.type === 'work.saved' && event.overLimit)
      return isOverLimit ? toProblem(overWriteLimit(this.setup.maxWriteMb ?? 0)) : undefined
    } catch (error) {
      if (toProblem(error).code === 'work-lost') return toProblem(error)
      const message = `What the bot left in its sandbox could not be saved: ${toProblem(error).message}`
      const kept = 'The sandbox is kept, and Botyard tries again at its next start.'
      return { code: 'work-unsaved', message, hint: isDiskFull(error) ? `Free some space. ${kept}` : kept }
    }
  }
}
