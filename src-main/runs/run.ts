import { rm } from 'node:fs/promises'
import { Budget } from '../agent/budget.ts'
import type { Environment, Progress } from '../agent/environment.ts'
import { runAgent } from '../agent/loop.ts'
import type { Model } from '../agent/model.ts'
import { assemblePrompt } from '../agent/prompt.ts'
import { Redactor } from '../agent/redactor.ts'
import { runToolCommands } from '../agent/tool-commands.ts'
import { BotyardError, messageOf, toProblem, type Problem } from '../contract/errors.ts'
import { RUN_LOG_VERSION, type Outcome, type RunUpdate } from '../contract/run-events.ts'
import type { RunResult } from '../contract/run-request.ts'
import type { SandboxKind } from '../contract/settings.ts'
import { shellTool } from '../tools/shell-tool.ts'
import type { Claim } from './claims.ts'
import type { Plan } from './plan.ts'
import { RunLog } from './run-log.ts'

export interface OpenedSandbox {
  kind: SandboxKind
  environment: Environment
  /** For the model. */
  description: string
}

/** What a run is handed, so that it knows no provider and no environment by name. */
export interface RunParts {
  plan: Plan
  model: { secrets: string[]; load(): Promise<Model> }
  openSandbox: (progress: Progress) => Promise<OpenedSandbox>
}

interface Ending {
  outcome: Outcome
  result?: string
  problem?: Problem
}

/** One run, from its first event to its last. */
export class Run {
  readonly id: string
  /** Never rejects. By the time it resolves, the sandbox is gone. */
  readonly finished: Promise<RunResult>
  private readonly controller = new AbortController()
  private readonly redactor: Redactor
  private readonly budget: Budget
  private readonly log: RunLog
  private environment?: Environment

  constructor(
    private readonly parts: RunParts,
    private readonly claim: Claim,
    folder: string,
    publish: (update: RunUpdate) => void,
  ) {
    const { plan, model } = parts
    this.id = claim.runId
    this.redactor = new Redactor([...model.secrets, ...plan.tools.flatMap(({ variables }) => Object.values(variables))])
    this.budget = new Budget(plan.setup, (reason) => this.controller.abort(reason))
    const onWriteError = (error: unknown) => {
      const message = `The run could not be saved: ${messageOf(error)}`
      this.controller.abort(new BotyardError('disk-failed', message, 'Free some disk space, then run again.'))
    }
    this.log = new RunLog({ runId: this.id, folder, redactor: this.redactor, publish, onWriteError })
    this.log.emit({ type: 'run.started', version: RUN_LOG_VERSION, setup: plan.setup })
    this.finished = this.live()
  }

  stop(): void {
    this.controller.abort(new BotyardError('stopped', 'Stopped'))
  }

  private async live(): Promise<RunResult> {
    const ending = await this.work().then(
      (result): Ending => ({ outcome: 'done', result }),
      (error: unknown): Ending => {
        // An SDK reports an abort in its own words, and the reason for it is ours.
        const problem = toProblem(this.controller.signal.reason ?? error)
        return { outcome: problem.code === 'stopped' ? 'stopped' : 'failed', problem }
      },
    )
    this.budget.stopClock()
    await this.environment?.stop().catch((error: unknown) => {
      this.log.progress.notice('warning', `The sandbox will be removed at the next start: ${messageOf(error)}`)
    })
    this.log.emit({ type: 'run.finished', ...ending })
    await rm(this.claim.folder, { recursive: true, force: true }).catch(() => {})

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
    // The provider's SDK loads while the sandbox starts.
    const [model] = await Promise.all([this.parts.model.load(), this.prepare(environment)])
    emit({ type: 'sandbox.ready' })

    const system = assemblePrompt({
      botPrompt: plan.bot.prompt,
      sandbox: description,
      mount: plan.spec.mount,
      copiedPaths: plan.copies.map(({ sandboxPath }) => sandboxPath),
      network: plan.spec.network,
      tools: plan.tools.map(({ tool }) => tool.definition),
    })
    const { budget, redactor } = this
    const tools = [shellTool({ environment, progress, redactor }, plan.commandTimeoutSeconds)]
    budget.startClock()
    return runAgent({ model, tools, system, budget, signal, emit, redact: redactor.text }, plan.setup.request.task)
  }

  private async prepare(environment: Environment): Promise<void> {
    const { tools, copies } = this.parts.plan
    const watch = { progress: this.log.progress, signal: this.controller.signal }
    await environment.start({
      variables: Object.fromEntries(tools.flatMap(({ variables }) => Object.entries(variables))),
      copies: [...tools.flatMap((tool) => tool.copies), ...copies],
      stateFolder: this.claim.folder,
      ...watch,
    })
    for (const { name, setup_commands } of tools.map(({ tool }) => tool.definition)) {
      await runToolCommands(environment, { tool: name, stage: 'setup', commands: setup_commands }, watch)
    }
  }
}
