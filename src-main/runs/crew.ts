import { mkdir, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { requirePrice, type Budget } from '../agent/budget.ts'
import { capture } from '../agent/environment.ts'
import { runAgent, type Start } from '../agent/loop.ts'
import { shorten } from '../agent/summary.ts'
import { MASK } from '../agent/token-rules.ts'
import type { Tool } from '../agent/tool.ts'
import { Unfinished } from '../agent/wrap-up.ts'
import { untilEditsLookLate } from '../changes/snapshot.ts'
import { kindOf } from '../common/sandbox-kinds.ts'
import { BotyardError, messageOf, toProblem, type Problem } from '../contract/errors.ts'
import type { Observation, ToolCall } from '../contract/run-events.ts'
import { unlessAborted } from '../platform/async.ts'
import { quote } from '../platform/escape.ts'
import { planTool } from '../tools/plan-tool.ts'
import type { RunServices } from './admission.ts'
import { askApproval, type Approve } from './approvals.ts'
import { delegateTool, type Delegation } from './delegate-tool.ts'
import { askUserTool, type Dialogue } from './dialogue.ts'
import { HandOver, type HeldChanges } from './hand-over.ts'
import { mayUse, needsApproval, promptAt, type Plan } from './plan.ts'
import type { RunLog } from './run-log.ts'
import type { Secrecy } from './secrecy.ts'
import type { RunModel, Supplier } from './supplier.ts'
import { systemPromptFor } from './system-prompt.ts'
import { helperOf, mayDelegate, specialistsOf, within, type Specialist } from './team.ts'
import { toolboxFor, type Toolbox } from './toolbox.ts'
import { Workplace, type WorkplaceOptions } from './workplace.ts'

const MAX_REPORT = 16_000

/** What all the bots of a run have in common. */
export interface RunContext extends Omit<WorkplaceOptions, 'stateFolder'> {
  runId: string
  services: RunServices
  suppliers: Supplier[]
  log: RunLog
  secrecy: Secrecy
  approve?: Approve
  dialogue: Dialogue
  held: HeldChanges
}

/** One bot of the tree, and its task. */
export interface Assignment extends Start {
  task: string
  plan: Plan
  model: RunModel
  specialists: Specialist[]
  workplace: Workplace
  budget: Budget
  signal: AbortSignal
  depth: number
  /** Called when all is set up, and its time is about to count. */
  onReady: () => void
  /** Its parent's, which stay the parent's to close. */
  borrowed?: Toolbox
}

interface Parent extends Assignment {
  toolbox: Toolbox
}

/** The bots of one run. Only one works at a time: a parent waits for its child. */
export class Crew {
  private sandboxes = 0

  constructor(private readonly run: RunContext) {}

  async work(job: Assignment): Promise<string> {
    const { services, log, secrecy, dialogue } = this.run
    const { redactor } = secrecy
    const { plan, workplace, budget, signal } = job
    const model = await job.model.load()
    if (budget.limitsCost) requirePrice(model, job.model.id)
    const sandbox = { environment: workplace.sandbox.environment, progress: log.progress, redactor }
    const forms = { open: services.forms, scratchFolder: workplace.stateFolder }
    const documents = { ...forms, open: services.documents }
    const { home } = services.workspace
    const toolbox = job.borrowed ?? (await toolboxFor({ plan, model, sandbox, forms, documents, home, signal }))
    const above = dialogue.budget
    try {
      const approve = (call: ToolCall, summary: string) => this.approve(call, summary, job)
      const agent = { ...(await this.equip({ ...job, toolbox })), model, budget, signal, approve }
      const newMessages = dialogue.reader(job.depth > 0)
      dialogue.budget = budget
      job.onReady()
      budget.startClock()
      return await runAgent({ ...agent, newMessages, emit: log.emit, redact: redactor.text }, job.task, job)
    } finally {
      budget.end()
      dialogue.budget = above
      if (job.depth === 0) dialogue.end()
      if (!job.borrowed) await toolbox.close()
    }
  }

  private async equip(job: Parent) {
    const { runId, suppliers, log, secrecy, dialogue } = this.run
    const { plan, workplace, toolbox, budget, depth, signal, history = [] } = job
    // A custom environment has no second sandbox to give.
    const specialists = job.specialists.filter(
      (other) => kindOf(workplace.sandbox.kind).isManaged || workplace.suits(within(plan, other.plan)),
    )
    const hide = (secrets: string[]) => secrecy.redactor.add(secrets)
    const context = { runId, plan, isChild: depth > 0, progress: log.progress, signal, hide }
    const supplied = await Promise.all(suppliers.map((supplier) => supplier.tools(context)))
    const delegating = mayDelegate(plan, depth)
      ? [delegateTool(specialists, (wanted) => this.delegate(job, wanted))]
      : []
    // A child reports to its parent, which speaks to the user.
    const speaking =
      depth > 0 ? [] : [askUserTool(dialogue), planTool((steps) => log.emit({ type: 'plan.updated', steps }))]

    const tools: Tool[] = []
    const sawMask = history.some(({ text }) => text.includes(MASK))
    for (const tool of [...toolbox.tools, ...delegating, ...supplied.flat(), ...speaking]) {
      const isTaken = tools.some(({ name }) => name === tool.name)
      // The user's own tool of that name comes first.
      if (isTaken && tool.onlySpeaks) continue
      if (isTaken) log.progress.notice('warning', `Two tools are named "${tool.name}". The bot has only the first.`)
      else if (mayUse(plan, tool.name))
        tools.push(secrecy.guard(workplace.network?.explaining(tool) ?? tool, log.emit, sawMask))
    }
    const followsUpIn = history.length === 0 ? undefined : workplace.isReused ? 'same' : 'new'
    const facts = { sandbox: workplace.sandbox, iterations: budget.iterationsLeft, followsUpIn } as const
    const system = await systemPromptFor({ plan, specialists, suppliers, depth, ...facts })
    return { tools, system, summaryInstructions: promptAt(plan.content, 'compact.md') }
  }

  /** A bot that always asks is being watched, so only the config's rules come with a deadline. */
  private async approve(call: ToolCall, summary: string, { plan, budget, signal }: Assignment): Promise<boolean> {
    const { runId, approve, log, secrecy, dialogue } = this.run
    const timeoutSeconds = needsApproval(plan, call.name) ? plan.config.tools.approval.timeout_seconds : undefined
    if (!timeoutSeconds && !plan.settings.ask_before_commands) return true
    const mask = secrecy.redactor.text
    const request = { runId, callId: call.id, tool: call.name, arguments: mask(call.arguments), summary: mask(summary) }
    const answered = dialogue.inTurn(() =>
      askApproval(request, { approve, emit: log.emit, budget, signal, timeoutSeconds }),
    )
    return unlessAborted(answered, signal)
  }

  /** However the child ends, its parent is told and goes on, unless it has been stopped itself. */
  private async delegate(parent: Parent, { task, specialist, maxIterations: asked }: Delegation): Promise<Observation> {
    const { exhausted } = parent.budget
    if (exhausted) return { status: 'failed', text: `No child was started: ${exhausted.message}.` }

    const plan = specialist ? within(parent.plan, specialist.plan) : helperOf(parent.plan)
    const { name, access, network } = plan.settings
    // Only the limits that a specialist sets itself come on top of its parent's.
    const own = specialist?.plan.bot.settings ?? {}
    // The parent keeps a step to report with.
    const spare = Math.max(1, parent.budget.iterationsLeft - 1)
    const maxIterations = Math.min(asked ?? Infinity, own.max_tool_iterations ?? Infinity, spare)
    const limits = { ...own, max_tool_iterations: maxIterations }
    const timeUp = new AbortController()
    const { emit } = this.run.log
    const resume = parent.budget.pause()
    const child: Assignment = {
      task,
      plan,
      model: specialist?.model ?? parent.model,
      specialists: specialistsOf(plan, parent.specialists),
      workplace: parent.workplace,
      budget: parent.budget.child(limits, (reason) => timeUp.abort(reason)),
      signal: AbortSignal.any([parent.signal, timeUp.signal]),
      depth: parent.depth + 1,
      borrowed: specialist ? undefined : parent.toolbox,
      onReady: () => {
        resume()
        emit({ type: 'child.ready' })
      },
    }

    const shares = !specialist || parent.workplace.suits(plan)
    const ownSandbox = shares ? undefined : { access, network }
    const { id: model, service } = child.model
    emit({ type: 'child.started', child: { name, model, service, maxIterations, ownSandbox } })
    const notes: string[] = []
    let problem: Problem | undefined
    const report = await (shares ? this.workBeside(child) : this.workApart(child, notes)).catch((error: unknown) => {
      problem = toProblem(child.signal.reason ?? error)
      const said = error instanceof Unfinished ? `\n\n${error.result}` : ''
      return `The child did not finish: ${problem.message}\nWhat it had done by then stays done, so check before you go on.${said}`
    })
    resume()
    emit({ type: 'child.finished', problem })
    parent.signal.throwIfAborted()
    notes.push(`Replies left for you and your children: ${parent.budget.iterationsLeft}.`)
    const text = `${shorten(this.run.secrecy.redactor.text(report), MAX_REPORT)}\n\n[${notes.join(' ')}]`
    return { status: problem ? 'failed' : 'ok', text }
  }

  /** The child starts in the folder, and its parent is back where it was afterwards. */
  private async workBeside(child: Assignment): Promise<string> {
    const { sandbox } = child.workplace
    const work = () => child.workplace.setUpFor(child.plan, child.signal).then(() => this.work(child))
    if (!kindOf(sandbox.kind).isManaged) return work()
    const { signal } = new AbortController()
    const run = (command: string) => capture(sandbox.environment, command, signal, 30)
    const saved = `BOTYARD_PARENT_FOLDER_${child.depth}`
    await run(`export ${saved}="$PWD"; cd ${quote(child.workplace.startFolder)}`)
    try {
      return await work()
    } finally {
      await run(`cd "$${saved}"; unset ${saved}`)
    }
  }

  private async workApart(child: Assignment, notes: string[]): Promise<string> {
    const { log, held, progress } = this.run
    const { workplace: parents, signal } = child
    const stateFolder = join(parents.stateFolder, `child-${++this.sandboxes}`)
    await mkdir(stateFolder)
    const workplace = await Workplace.open(child.plan, child.specialists, { ...this.run, stateFolder })
    try {
      const handOver = new HandOver(parents, workplace, held, (paths) => log.emit({ type: 'changes.held', paths }))
      if (child.plan.mount?.access === 'review') await untilEditsLookLate(child.plan.mount.hostPath, Date.now(), signal)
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
