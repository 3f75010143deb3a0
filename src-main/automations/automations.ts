import { resolve } from 'node:path'
import type { Tool } from '../agent/tool.ts'
import type { Job, ShownJob, Timing, Watch } from '../contract/automations.ts'
import type { AskConsent } from '../contract/consent.ts'
import { toProblem, type Problem } from '../contract/errors.ts'
import type { Outcome } from '../contract/run-events.ts'
import type { Extensions } from '../extensions/extensions.ts'
import { findInputs } from '../forms/find-inputs.ts'
import type { Forms } from '../forms/forms.ts'
import type { DocumentStore } from '../forms/inbox/store.ts'
import { Repeat } from '../platform/async.ts'
import type { Approve } from '../runs/approvals.ts'
import { withAbsolutePaths } from '../runs/requests.ts'
import type { Runs } from '../runs/runs.ts'
import type { Supplier, SupplyContext } from '../runs/supplier.ts'
import type { Workspace } from '../workspace/workspace.ts'
import { FileBots } from './file-bots.ts'
import { FolderReader } from './folder-reader.ts'
import { grantsOf, requireGrants } from './grants.ts'
import { isOver, Jobs, type Draft } from './jobs.ts'
import { announceHost, hasHost } from './places.ts'
import { scheduleTool } from './schedule-tool.ts'
import { Scheduler, type Ending } from './scheduler.ts'
import { slotsAfter } from './timing.ts'
import { Watches } from './watches.ts'

/** Timers stand still during sleep, and other processes change the files, so no wait is longer than this. */
const LOOK_EVERY_MS = 2500
const NEXT_TIMES = 4
const REPEAT_PROBLEM_AFTER_MS = 3_600_000

export interface SchedulerControls {
  /** Only where a person can answer. */
  approve?: Approve
  log?: (line: string) => void
}

interface WatchDraft extends Pick<Watch, 'folder' | 'template'> {
  bot?: { name: string; task: string }
}

interface AutomationNeeds {
  workspace: Workspace
  runs: Runs
  forms: () => Promise<Forms>
  documents: () => Promise<DocumentStore>
  extensions: () => Promise<Extensions>
}

/** The schedules and watched folders of a workspace. It fires nothing until `start`. */
export class Automations implements Supplier {
  readonly jobs: Jobs
  readonly watches: Watches
  private readonly scheduler: Scheduler
  private readonly fileBots: FileBots
  /** By the id of its run. */
  private readonly running = new Map<string, Job>()
  private readonly closing = new AbortController()
  private readonly told = new Map<string, number>()
  private controls?: SchedulerControls
  private loops: Repeat[] = []

  constructor(private readonly needs: AutomationNeeds) {
    const { home, files } = needs.workspace
    const basics = {
      home,
      now: Date.now,
      settings: () => this.settings(),
      discard: (path: string) => files.discard(path),
    }
    this.jobs = new Jobs(basics)
    this.fileBots = new FileBots(needs.runs)
    this.watches = new Watches({
      ...basics,
      documents: needs.documents,
      chooseTemplate: async (name) => (await needs.forms()).templates.chooseSaved(name),
      search: (folder) => findInputs([folder]),
    })
    this.scheduler = new Scheduler({
      ...basics,
      jobs: this.jobs,
      start: (job, signal) => this.startRun(job, signal),
      recover: () => needs.runs.recover(),
      onEnd: (job) => this.tellEnd(job),
      onProblem: (problem) => this.complain(problem),
    })
  }

  tools({ isChild, runId, plan }: SupplyContext): Promise<Tool[]> {
    const tool = scheduleTool({
      jobs: this.jobs,
      plan,
      startedBy: () => this.running.get(runId),
      add: (draft) => this.save(draft),
      hasHost: () => hasHost(this.needs.workspace.home),
    })
    return Promise.resolve(isChild || !plan.config.scheduler.prompts.enabled ? [] : [tool])
  }

  async settings() {
    return (await this.needs.workspace.config()).scheduler.prompts
  }

  async start(controls: SchedulerControls): Promise<void> {
    if (this.controls || this.closing.signal.aborted) return
    this.controls = controls
    const reader = new FolderReader({
      watches: this.watches,
      elapsed: () => performance.now(),
      read: async (file, choice, signal) => (await this.needs.forms()).readDocuments(file, { ...choice, signal }),
      startBot: (watch, file) => this.fileBots.start(watch, file, { ...controls, signal: this.closing.signal }),
      onFile: (file, problem) =>
        controls.log?.(problem ? `Could not read ${file}: ${problem.message}` : `Read ${file}.`),
      onNotice: (notice) => controls.log?.(notice),
      onProblem: (problem) => this.complain(problem),
    })
    const complain = (error: unknown) => this.complain(toProblem(error))
    const fire = async () => {
      const due = (await this.scheduler.tick().catch(complain)) ?? Infinity
      return Math.max(0, Math.min(LOOK_EVERY_MS, due - Date.now()))
    }
    const scan = async () => {
      await reader.scan(this.closing.signal).catch(complain)
      return LOOK_EVERY_MS
    }
    this.loops = [new Repeat(fire), new Repeat(scan)]
    for (const loop of this.loops) loop.poke()
    await announceHost(this.needs.workspace.home)
  }

  /** Whether anything is still to come. */
  async isActive(): Promise<boolean> {
    const [jobs, watches] = await Promise.all([this.jobs.records.list(), this.watches.records.list()])
    if (watches.items.some(({ paused }) => !paused)) return true
    return (
      jobs.items.some((job) => !job.paused && !isOver(job)) &&
      (await this.settings().then(
        ({ enabled }) => enabled,
        () => true,
      ))
    )
  }

  /** Makes a schedule, or with `id` changes one. Every consent that its runs need is asked for now. */
  async save(given: Omit<Draft, 'allowed'>, { id, ask }: { id?: string; ask?: AskConsent } = {}): Promise<Job> {
    const askedAt = Date.now()
    const request = withAbsolutePaths(given.request)
    const noting: AskConsent = async (consent) => {
      const agreed = (await ask?.(consent)) ?? false
      if (agreed && consent.kind === 'broad-folder') request.allowBroadFolder = true
      return agreed
    }
    const draft = { ...given, request, allowed: grantsOf(await this.needs.runs.admit(request, { ask: ask && noting })) }
    if (id === undefined) return this.jobs.add(draft, askedAt)
    await this.jobs.edit(id, draft)
    return this.jobs.records.get(id)
  }

  /** Watches a folder, or with `id` changes one. Resolves to its id from then on. */
  async saveWatch(
    { folder, template, bot }: WatchDraft,
    { id, ask }: { id?: string; ask?: AskConsent } = {},
  ): Promise<string> {
    await this.watches.ready({ folder, template })
    const admitted = bot && (await this.fileBots.admit(resolve(folder), bot, ask))
    return id === undefined
      ? (await this.watches.add(folder, template, admitted)).id
      : this.watches.edit(id, folder, template, admitted)
  }

  runNow(id: string): Promise<void> {
    return this.scheduler.runNow(id)
  }

  async preview(timing: Timing): Promise<number[]> {
    return slotsAfter(await this.jobs.checked(timing), Date.now(), NEXT_TIMES)
  }

  async list() {
    const [jobs, watches] = await Promise.all([this.jobs.records.list(), this.watches.records.list()])
    return {
      jobs: await Promise.all(jobs.items.map((job) => this.shown(job))),
      watches: await Promise.all(watches.items.map((watch) => this.watches.shown(watch))),
      brokenJobs: jobs.broken,
      brokenWatches: watches.broken,
    }
  }

  /** Stops the scheduled runs of this process, and resolves once their outcomes are stored. */
  async close(): Promise<void> {
    this.closing.abort()
    await Promise.all([this.scheduler.close(), ...this.loops.map((loop) => loop.stop())])
    await this.scheduler.idle()
  }

  /** With no more than the job was given when it was made. */
  private async startRun(job: Job, signal: AbortSignal): Promise<{ runId: string; ended: Promise<Ending> }> {
    const { runs } = this.needs
    const admitted = await runs.admit(job.request)
    requireGrants(job.allowed, admitted)
    const run = await runs.begin(admitted, { approve: this.controls?.approve, signal })
    this.running.set(run.id, job)
    this.controls?.log?.(`Schedule ${job.id} started run ${run.id}.`)
    const ended = run.finished.then((): Ending => {
      this.running.delete(run.id)
      const { status, problem, steps, saved } = run.state
      const didWork = steps.some(({ kind }) => kind === 'call')
      return { outcome: status as Outcome, problem, didWork, leftChanges: Boolean(saved?.changes) }
    })
    return { runId: run.id, ended }
  }

  private async shown(job: Job): Promise<ShownJob> {
    const { history, work } = this.needs.runs
    const waiting: ShownJob['waiting'] = []
    for (const runId of job.toReview) {
      // The run may have been deleted.
      const changes = (await work.tally(runId).catch(() => undefined))?.pending
      if (changes) waiting.push({ runId, changes, at: history.summary(runId)?.startedAt ?? job.createdAt })
    }
    return { ...job, next: this.jobs.nextTimes(job, NEXT_TIMES), waiting }
  }

  private async tellEnd({ id, last, madeBy }: Job): Promise<void> {
    this.controls?.log?.(`Schedule ${id}: ${last?.outcome}.${last?.problem ? ` ${last.problem.message}` : ''}`)
    if (!madeBy?.chat || !last?.runId) return
    const isDelivered = await (await this.needs.extensions()).deliver(madeBy.chat, last.runId)
    if (!isDelivered)
      this.controls?.log?.(`The answer was not sent to ${madeBy.chat.channel}. It is in run ${last.runId}.`)
  }

  /** Each look finds the same damaged file. */
  private complain({ message, hint }: Problem): void {
    if (performance.now() - (this.told.get(message) ?? -Infinity) < REPEAT_PROBLEM_AFTER_MS) return
    this.told.set(message, performance.now())
    this.controls?.log?.(`Error: ${message} ${hint ?? ''}`.trim())
  }
}
