import { Budget } from '../agent/budget.ts'
import type { Entry, Environment, OpenedSandbox, Progress, Remains } from '../agent/environment.ts'
import { runAgent } from '../agent/loop.ts'
import type { Message, Model } from '../agent/model.ts'
import { assemblePrompt } from '../agent/prompt.ts'
import { Redactor } from '../agent/redactor.ts'
import { BotyardError, messageOf, toProblem, type Problem } from '../contract/errors.ts'
import { RUN_LOG_VERSION, type NewRunEvent, type Outcome, type RunUpdate } from '../contract/run-events.ts'
import type { RunResult } from '../contract/run-request.ts'
import type { FormAccess } from '../tools/read-form-tool.ts'
import { setUpTools, startOptionsFor } from '../tools/tool-needs.ts'
import { Approvals } from './approvals.ts'
import type { Plan } from './plan.ts'
import { RunLog } from './run-log.ts'
import type { Toolbox } from './toolbox.ts'

/** What a run is handed, so that it knows no provider and no environment by name. */
export interface RunParts {
  plan: Plan
  /** The workspace folder. */
  home: string
  model: { secrets: string[]; load(): Promise<Model> }
  openSandbox: (progress: Progress) => Promise<OpenedSandbox>
  readForm: FormAccess['read']
}

/** Where a run lives in the workspace, and what it carries on from. */
export interface RunPlace {
  id: string
  folder: string
  stateFolder: string
  history: Message[]
  seed?: AsyncIterable<Entry>
  publish: (update: RunUpdate) => void
  save: (remains: Remains) => Promise<NewRunEvent[]>
  /** `unsaved` leaves the sandbox to a later recovery. */
  leave: (state: 'clean' | 'unsaved') => Promise<void>
}

interface Ending {
  outcome: Outcome
  result?: string
  problem?: Problem
}

/** One run, from its first event to its last. */
export class Run {
  readonly id: string
  /** Never rejects. By the time it resolves, the work is saved and the sandbox is gone. */
  readonly finished: Promise<RunResult>
  readonly approvals: Approvals
  private readonly controller = new AbortController()
  private readonly redactor: Redactor
  private readonly budget: Budget
  private readonly log: RunLog
  private environment?: Environment
  private toolbox?: Toolbox
  private botHasWorked = false

  constructor(
    private readonly parts: RunParts,
    private readonly place: RunPlace,
  ) {
    const { plan, model } = parts
    const { id, folder, publish } = place
    this.id = id
    this.redactor = new Redactor([...model.secrets, ...plan.tools.flatMap(({ variables }) => Object.values(variables))])
    this.budget = new Budget(plan.setup, (reason) => this.controller.abort(reason))
    const onWriteError = (error: unknown) => {
      const message = `The run could not be saved: ${messageOf(error)}`
      this.controller.abort(new BotyardError('disk-failed', message, 'Free some disk space, then run again.'))
    }
    this.log = new RunLog({ runId: id, folder, redactor: this.redactor, publish, onWriteError })
    this.approvals = new Approvals(this.budget, this.log.emit, this.controller.signal)
    this.log.emit({ type: 'run.started', version: RUN_LOG_VERSION, setup: plan.setup })
    this.finished = this.live()
  }

  stop(): void {
    this.controller.abort(new BotyardError('stopped', 'Stopped'))
  }

  private async live(): Promise<RunResult> {
    let ending = await this.work().then(
      (result): Ending => ({ outcome: 'done', result }),
      (error: unknown): Ending => {
        // An SDK reports an abort in its own words, and the reason for it is ours.
        const problem = toProblem(this.controller.signal.reason ?? error)
        return { outcome: problem.code === 'stopped' ? 'stopped' : 'failed', problem }
      },
    )
    this.budget.stopClock()
    await this.toolbox?.close()

    const unsaved = await this.saveWork()
    if (unsaved && ending.outcome === 'done') ending = { ...ending, outcome: 'failed', problem: unsaved }
    else if (unsaved) this.log.progress.notice('warning', `${unsaved.message} ${unsaved.hint}`)
    else await this.removeSandbox()
    this.log.emit({ type: 'run.finished', ...ending })
    await this.place.leave(unsaved ? 'unsaved' : 'clean').catch(() => {})

    const masked = (text?: string) => (text === undefined ? null : this.redactor.text(text))
    const { outcome, result, problem } = ending
    return { status: outcome === 'done', result: masked(result), error: masked(problem?.message), runId: this.id }
  }

  private async work(): Promise<string> {
    const { plan, openSandbox } = this.parts
    const { signal } = this.controller
    const { emit, progress } = this.log
    for (const warning of plan.warnings) progress.notice('warning', warning)

    const { kind, environment, description } = await openSandbox(progress)
    this.environment = environment
    emit({ type: 'sandbox.chosen', kind })
    // The provider's SDK and the guard's parser load while the sandbox starts.
    const [model, { toolboxFor }] = await Promise.all([
      this.parts.model.load(),
      import('./toolbox.ts'),
      this.prepare(environment),
    ])
    this.botHasWorked = true
    emit({ type: 'sandbox.ready' })

    const system = assemblePrompt({
      botPrompt: plan.bot.prompt,
      sandbox: description,
      mount: plan.spec.mount,
      copiedPaths: plan.copies.map(({ sandboxPath }) => sandboxPath),
      network: kind === 'builtin' ? 'none' : plan.spec.network,
      tools: plan.tools.map(({ tool }) => tool.definition),
      followsUp: this.place.history.length > 0,
    })
    const { budget, redactor } = this
    const sandbox = { environment, progress, redactor }
    const forms = { read: this.parts.readForm, scratchFolder: this.place.stateFolder }
    this.toolbox = await toolboxFor({ plan, model, sandbox, forms, home: this.parts.home, signal })
    const { tools } = this.toolbox
    const approve = plan.setup.askBeforeCommands ? this.approvals.ask : undefined
    const agent = { model, tools, system, budget, signal, emit, approve, redact: redactor.text }
    budget.startClock()
    return runAgent(agent, plan.setup.request.task, this.place.history)
  }

  private async prepare(environment: Environment): Promise<void> {
    const { tools, copies } = this.parts.plan
    const { stateFolder, seed } = this.place
    const watch = { progress: this.log.progress, signal: this.controller.signal }
    await environment.start({ ...startOptionsFor(tools, copies), stateFolder, seed, ...watch })
    await setUpTools(environment, tools, watch)
  }

  /** Resolves to the reason, when it could not be saved. */
  private async saveWork(): Promise<Problem | undefined> {
    try {
      const remains = this.botHasWorked ? await this.environment?.halt?.() : undefined
      for (const event of remains ? await this.place.save(remains) : []) this.log.emit(event)
      return undefined
    } catch (error) {
      const message = `What the bot left in its sandbox could not be saved: ${messageOf(error)}`
      return { code: 'work-unsaved', message, hint: 'The sandbox is kept, and Botyard tries again at its next start.' }
    }
  }

  private async removeSandbox(): Promise<void> {
    await this.environment?.stop().catch((error: unknown) => {
      this.log.progress.notice('warning', `The sandbox will be removed at the next start: ${messageOf(error)}`)
    })
  }
}
