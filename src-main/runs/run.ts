import { existsSync } from 'node:fs'
import { Budget, type SharedBudget } from '../agent/budget.ts'
import type { Remains } from '../agent/environment.ts'
import type { Supplier } from '../agent/supplier.ts'
import { FolderSnapshot } from '../changes/snapshot.ts'
import { BotyardError, isDiskFull, toProblem, type Problem } from '../contract/errors.ts'
import { VERSIONS } from '../contract/format-versions.ts'
import type { NewRunEvent, Outcome, RunUpdate } from '../contract/run-events.ts'
import type { RunResult } from '../contract/run-request.ts'
import { holdsChanges } from '../contract/settings.ts'
import type { FormAccess } from '../tools/read-form-tool.ts'
import { Approvals } from './approvals.ts'
import { openingOf, taskOf, type Earlier } from './conversation.ts'
import type { HeldChanges } from './hand-over.ts'
import { narrowToFile } from './only-file.ts'
import type { Plan } from './plan.ts'
import { RunLog } from './run-log.ts'
import { Secrecy } from './secrecy.ts'
import type { RunModel, Specialist } from './team.ts'
import { Workplace, type OpenSandbox, type Seed } from './workplace.ts'
import { MEGABYTE, overWriteLimit } from './write-limit.ts'

/** What a run is handed, so that it knows no provider and no environment by name. */
export interface RunParts {
  plan: Plan
  /** The workspace folder. */
  home: string
  model: RunModel
  specialists: Specialist[]
  suppliers: Supplier[]
  openSandbox: OpenSandbox
  readForm: FormAccess['read']
  sharedBudget?: SharedBudget
  /** All that Botyard holds, whether or not this run uses them. Never rejects. */
  ownKeys: Promise<string[]>
}

/** Where a run lives in the workspace, and what it carries on from. */
export interface RunPlace {
  id: string
  startedAt: number
  folder: string
  stateFolder: string
  earlier: Earlier
  seed?: Seed
  held: HeldChanges
  publish: (update: RunUpdate) => void
  save: (remains: Remains, snapshot?: FolderSnapshot) => Promise<NewRunEvent[]>
  /** `unsaved` leaves the sandbox, or the closing of the log, to a later recovery. */
  leave: (state: 'clean' | 'unsaved') => Promise<void>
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
  /** Never rejects. By the time it resolves, the work is saved and the sandbox is gone. */
  readonly finished: Promise<RunResult>
  readonly approvals: Approvals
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
    private readonly parts: RunParts,
    private readonly place: RunPlace,
  ) {
    const { plan, specialists } = parts
    const { id, folder } = place
    this.id = id
    const bots = [parts, ...specialists]
    const variables = bots.flatMap(({ plan }) => plan.tools).flatMap(({ variables }) => Object.values(variables))
    const modelKeys = bots.flatMap(({ model }) => model?.secrets ?? [])
    this.secrecy = new Secrecy(plan, variables, modelKeys, parts.ownKeys)
    this.budget = new Budget(
      plan.setup,
      (reason) => this.controller.abort(reason),
      plan.setup.spent,
      parts.sharedBudget,
    )
    const onWriteError = (error: unknown) => {
      const message = `The run could not be saved in ${parts.home}: ${toProblem(error).message}`
      const remedy = isDiskFull(error) ? 'Free some space' : 'Check the disk'
      this.fail(new BotyardError('disk-failed', message, `${remedy}, then start Botyard again and resume the run.`))
    }
    const publish = (update: RunUpdate) => {
      place.publish(update)
      if (update.kind === 'event' && ENDS_OF_STEPS.includes(update.event.type)) this.requireFolder()
    }
    this.log = new RunLog({ runId: id, folder, redactor: this.secrecy.redactor, publish, onWriteError })
    this.approvals = new Approvals(this.log.emit, this.controller.signal)
    this.log.emit({ type: 'run.started', version: VERSIONS.runLog, setup: plan.setup })
    this.finished = this.live()
  }

  stop(): void {
    this.controller.abort(new BotyardError('stopped', 'Stopped'))
  }

  private fail(fault: BotyardError): void {
    this.fault ??= fault
    this.controller.abort(fault)
  }

  /** A sandbox outlives its folder, and the bot would go on with work that reaches nobody. */
  private requireFolder(): void {
    const { folder } = this.parts.plan.setup
    if (!folder || existsSync(folder)) return
    const hint = 'Put it back, or make an empty one there, then resume the run or review what it did.'
    this.fail(new BotyardError('folder-gone', `The folder ${folder} is no longer there.`, hint))
  }

  /** Moving a file in a private view of the folder copies it, so the folder's own size comes on top. */
  private limitWriting(bytes: number): void {
    const { maxWriteMb = Infinity } = this.parts.plan.setup
    if (bytes > maxWriteMb * MEGABYTE + (this.snapshot?.bytes ?? 0)) this.fail(overWriteLimit(maxWriteMb))
  }

  private async live(): Promise<RunResult> {
    let ending = await this.work().then(
      (result): Ending =>
        this.fault ? { outcome: 'failed', result, problem: toProblem(this.fault) } : { outcome: 'done', result },
      (error: unknown): Ending => {
        // An SDK reports an abort in its own words, and the reason for it is ours.
        const problem = toProblem(this.controller.signal.reason ?? error)
        return { outcome: problem.code === 'stopped' ? 'stopped' : 'failed', problem }
      },
    )

    this.secrecy.stop()
    this.secrecy.tell(this.log.progress)
    const unsaved = await this.saveWork()
    if (unsaved && ending.outcome === 'done') ending = { ...ending, outcome: 'failed', problem: unsaved }
    else if (unsaved) this.log.progress.notice('warning', `${unsaved.message} ${unsaved.hint}`)
    const isKept = unsaved?.code === 'work-unsaved'
    if (isKept) this.workplace?.sandbox.environment.abandon?.()
    const isGone = !isKept && ((await this.workplace?.remove()) ?? true)
    this.log.emit({ type: 'run.finished', ...ending })
    await this.place.leave(isGone && this.log.isAllStored ? 'clean' : 'unsaved').catch(() => {})

    const masked = (text?: string) => (text === undefined ? null : this.secrecy.redactor.text(text))
    const { outcome, result, problem } = ending
    return { status: outcome === 'done', result: masked(result), error: masked(problem?.message), runId: this.id }
  }

  private async work(): Promise<string> {
    const { plan, model, specialists: reach, suppliers, home, openSandbox, readForm } = this.parts
    const { stateFolder, seed, earlier, held } = this.place
    const { log, secrecy, approvals, budget } = this
    const { signal } = this.controller
    const { emit, progress } = log
    for (const warning of plan.warnings) progress.notice('warning', warning)

    const { folder, access, request } = plan.setup
    if (folder && (holdsChanges(access) || request.onlyFile !== undefined))
      this.snapshot = new FolderSnapshot(folder, this.place.startedAt, request.onlyFile)
    const site = { openSandbox, progress, stateFolder, onWritten: (bytes: number) => this.limitWriting(bytes) }
    const workplace = (this.workplace = await Workplace.open(await narrowToFile(plan, stateFolder), reach, site))
    emit({ type: 'sandbox.chosen', kind: workplace.sandbox.kind })
    // The provider's SDK and the guard's parser load while the sandbox starts.
    const [{ Crew }] = await Promise.all([import('./crew.ts'), model.load(), workplace.start(seed, signal)])
    const onReady = () => {
      this.botHasWorked = true
      emit({ type: 'sandbox.ready' })
    }
    const crew = new Crew({ runId: this.id, suppliers, home, log, secrecy, approvals, held, readForm, ...site })
    const start = { task: taskOf(plan.setup, earlier), opening: openingOf(plan.setup), history: earlier.messages }
    return crew.work({ ...start, plan: workplace.plan, model, reach, workplace, budget, signal, depth: 0, onReady })
  }

  /** Resolves to the reason, when it could not be saved. */
  private async saveWork(): Promise<Problem | undefined> {
    this.snapshot?.stop()
    try {
      const remains = this.botHasWorked ? await this.workplace?.halt() : undefined
      const events = remains ? await this.place.save(remains, this.snapshot) : []
      for (const event of events) this.log.emit(event)
      const isOverLimit = !this.fault && events.some((event) => event.type === 'work.saved' && event.overLimit)
      return isOverLimit ? toProblem(overWriteLimit(this.parts.plan.setup.maxWriteMb ?? 0)) : undefined
    } catch (error) {
      if (toProblem(error).code === 'work-lost') return toProblem(error)
      const message = `What the bot left in its sandbox could not be saved: ${toProblem(error).message}`
      const kept = 'The sandbox is kept, and Botyard tries again at its next start.'
      return { code: 'work-unsaved', message, hint: isDiskFull(error) ? `Free some space. ${kept}` : kept }
    }
  }
}
