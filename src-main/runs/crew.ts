import { mkdir, rm } from 'node:fs/promises'
import { join } from 'node:path'
import type { Budget } from '../agent/budget.ts'
import { runAgent, type Start } from '../agent/loop.ts'
import { MASK } from '../agent/token-rules.ts'
import type { Supplier } from '../agent/supplier.ts'
import { shorten } from '../agent/summary.ts'
import type { Tool } from '../agent/tool.ts'
import { BotyardError, messageOf, toProblem, type Problem } from '../contract/errors.ts'
import type { Observation, ToolCall } from '../contract/run-events.ts'
import { quote } from '../platform/quote.ts'
import type { FormAccess } from '../tools/read-form-tool.ts'
import type { Approvals } from './approvals.ts'
import { delegateTool, type Delegation } from './delegate-tool.ts'
import { mayUse, needsApproval } from './guidance.ts'
import { HandOver, type HeldChanges } from './hand-over.ts'
import type { Plan } from './plan.ts'
import { requirePrice } from './price.ts'
import type { RunLog } from './run-log.ts'
import type { Secrecy } from './secrecy.ts'
import { systemPromptFor } from './system-prompt.ts'
import { helperOf, mayDelegate, reachOf, within, type RunModel, type Specialist } from './team.ts'
import { toolboxFor, type Toolbox } from './toolbox.ts'
import { Workplace, type OpenSandbox } from './workplace.ts'

const MAX_REPORT = 16_000

/** What all the bots of a run have in common. */
export interface Shared {
  runId: string
  suppliers: Supplier[]
  home: string
  log: RunLog
  secrecy: Secrecy
  approvals: Approvals
  held: HeldChanges
  openSandbox: OpenSandbox
  onWritten: (bytes: number) => void
  readForm: FormAccess['read']
}

/** One bot of the tree, and its task. */
export interface Job extends Start {
  task: string
  plan: Plan
  model: RunModel
  reach: Specialist[]
  workplace: Workplace
  budget: Budget
  signal: AbortSignal
  depth: number
  /** Called when all is set up, and its time is about to count. */
  onReady: () => void
  /** Its parent's, which stay the parent's to close. */
  borrowed?: Toolbox
}

interface Parent extends Job {
  toolbox: Toolbox
}

/** The bots of one run. Only one works at a time: a parent waits for its child. */
export class Crew {
  private sandboxes = 0

  constructor(private readonly shared: Shared) {}

  async work(job: Job): Promise<string> {
    const { home, log, readForm } = this.shared
    const { redactor } = this.shared.secrecy
    const { plan, workplace, budget, signal } = job
    const model = await job.model.load()
    if (budget.limitsCost) requirePrice(model, job.model.id)
    const sandbox = { environment: workplace.sandbox.environment, progress: log.progress, redactor }
    const forms = { read: readForm, scratchFolder: workplace.stateFolder }
    const toolbox = job.borrowed ?? (await toolboxFor({ plan, model, sandbox, forms, home, signal }))
    try {
      const approve = (call: ToolCall) => this.approve(call, job)
      const agent = { ...(await this.equip({ ...job, toolbox })), model, budget, signal, approve }
      job.onReady()
      budget.startClock()
      return await runAgent({ ...agent, emit: log.emit, redact: redactor.text }, job.task, job)
    } finally {
      budget.stopClock()
      if (!job.borrowed) await toolbox.close()
    }
  }

  private async equip(job: Parent) {
    const { runId, suppliers, log, secrecy } = this.shared
    const { plan, workplace, toolbox, budget, depth, signal, history = [] } = job
    // A custom environment has no second sandbox to give.
    const reach = job.reach.filter(
      (other) => workplace.sandbox.kind !== 'custom' || workplace.suits(within(plan, other.plan)),
    )
    const { bot, setup, guidance } = plan
    const hide = (secrets: string[]) => secrecy.redactor.add(secrets)
    const order = { runId, bot, setup, isChild: depth > 0, progress: log.progress, signal, hide }
    const supplied = await Promise.all(suppliers.map((supplier) => supplier.tools(order)))
    const delegating = mayDelegate(plan, depth) ? [delegateTool(reach, (wanted) => this.delegate(job, wanted))] : []

    const tools: Tool[] = []
    const sawMask = history.some(({ text }) => text.includes(MASK))
    for (const tool of [...toolbox.tools, ...delegating, ...supplied.flat()]) {
      const isTaken = tools.some(({ name }) => name === tool.name)
      if (isTaken) log.progress.notice('warning', `Two tools are named "${tool.name}". The bot has only the first.`)
      else if (mayUse(guidance, tool.name)) tools.push(secrecy.guard(tool, log.progress, sawMask))
    }
    const facts = { sandbox: workplace.sandbox, iterations: budget.iterationsLeft, followsUp: history.length > 0 }
    const system = await systemPromptFor({ plan, reach, suppliers, depth, ...facts })
    return { tools, system, summaryInstructions: guidance.compact }
  }

  /** A bot that always asks is being watched, so only the config's rules come with a deadline. */
  private async approve(call: ToolCall, { plan: { guidance, setup }, budget }: Job): Promise<boolean> {
    const { approvals } = this.shared
    if (needsApproval(guidance, call.name)) return approvals.ask(call, budget, guidance.tools.approval.timeout_seconds)
    return !setup.askBeforeCommands || approvals.ask(call, budget)
  }

  /** However the child ends, its parent is told and goes on, unless it has been stopped itself. */
  private async delegate(parent: Parent, { task, specialist, maxIterations: asked }: Delegation): Promise<Observation> {
    const { exhausted } = parent.budget
    if (exhausted) return { status: 'failed', text: `No child was started: ${exhausted.message}.` }

    const plan = specialist ? within(parent.plan, specialist.plan) : helperOf(parent.plan)
    const { max_tool_iterations, timeout_seconds, max_total_tokens, max_cost_usd } = plan.bot.settings
    const maxIterations = Math.min(asked ?? Infinity, max_tool_iterations ?? Infinity, parent.budget.iterationsLeft)
    const limits = {
      maxIterations,
      timeoutSeconds: timeout_seconds,
      maxTokens: max_total_tokens,
      maxCost: max_cost_usd,
    }
    const timeUp = new AbortController()
    const { emit } = this.shared.log
    const goOn = parent.budget.pause()
    const child: Job = {
      task,
      plan,
      model: specialist?.model ?? parent.model,
      reach: reachOf(plan, parent.reach),
      workplace: parent.workplace,
      budget: parent.budget.child(limits, (reason) => timeUp.abort(reason)),
      signal: AbortSignal.any([parent.signal, timeUp.signal]),
      depth: parent.depth + 1,
      borrowed: specialist ? undefined : parent.toolbox,
      onReady: () => {
        goOn()
        emit({ type: 'child.ready' })
      },
    }

    const shares = !specialist || parent.workplace.suits(plan)
    const ownSandbox = shares ? undefined : { access: plan.setup.access, network: plan.spec.network }
    emit({
      type: 'child.started',
      child: { name: plan.setup.botName, model: child.model.id, maxIterations, ownSandbox },
    })
    const notes: string[] = []
    let problem: Problem | undefined
    const report = await (shares ? this.workBeside(child) : this.workApart(child, notes)).catch((error: unknown) => {
      problem = toProblem(child.signal.reason ?? error)
      return `The child did not finish: ${problem.message}\nWhat it had done by then stays done, so check before you go on.`
    })
    goOn()
    emit({ type: 'child.finished', problem })
    parent.signal.throwIfAborted()
    notes.push(`Replies left for you and your children: ${parent.budget.iterationsLeft}.`)
    const text = `${shorten(this.shared.secrecy.redactor.text(report), MAX_REPORT)}\n\n[${notes.join(' ')}]`
    return { status: problem ? 'failed' : 'ok', text }
  }

  /** The child starts in the folder, and its parent is back where it was afterwards. */
  private async workBeside(child: Job): Promise<string> {
    const { sandbox } = child.workplace
    const work = () => child.workplace.setUpFor(child.plan, child.signal).then(() => this.work(child))
    if (sandbox.kind === 'custom') return work()
    const { signal } = new AbortController()
    const run = (command: string) => sandbox.environment.execute(command, { timeoutSeconds: 30, signal, onOutput() {} })
    const saved = `BOTYARD_PARENT_FOLDER_${child.depth}`
    await run(`export ${saved}="$PWD"; cd ${quote(child.workplace.startFolder)}`)
    try {
      return await work()
    } finally {
      await run(`cd "$${saved}"; unset ${saved}`)
    }
  }

  private async workApart(child: Job, notes: string[]): Promise<string> {
    const { log, held, openSandbox, onWritten } = this.shared
    const { progress } = log
    const { workplace: parents, signal } = child
    const stateFolder = join(parents.stateFolder, `child-${++this.sandboxes}`)
    await mkdir(stateFolder)
    const workplace = await Workplace.open(child.plan, child.reach, { openSandbox, progress, stateFolder, onWritten })
    try {
      const handOver = new HandOver(parents, workplace, held, (paths) => log.emit({ type: 'changes.held', paths }))
      await workplace.start(() => handOver.seed(), signal)
      await handOver.lendOutputs(signal)
      try {
        return await this.work({ ...child, workplace, plan: workplace.plan })
      } finally {
        const note = await handOver.bringBack().catch((error: unknown) => {
          const loss = `What it left in its own sandbox could not all be kept: ${messageOf(error)}`
          progress.notice('warning', loss)
          throw new BotyardError('work-unsaved', loss)
        })
        if (note) notes.push(note)
      }
    } finally {
      await workplace.remove()
      await rm(stateFolder, { recursive: true, force: true })
    }
  }
}
