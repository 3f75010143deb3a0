import type { Supplier } from '../agent/supplier.ts'
import type { Job, ShownJob, Timing } from '../contract/automations.ts'
import type { AskConsent } from '../contract/consent.ts'
import { toProblem, type Problem } from '../contract/errors.ts'
import type { Engine } from '../engine.ts'
import { findInputs } from '../forms/find-inputs.ts'
import { announceHost, hasHost } from '../platform/automation-places.ts'
import { withAbsolutePaths } from '../runs/stored-request.ts'
import { ScheduledRuns } from './scheduled-runs.ts'
import { FolderReader } from '../scheduler/folder-reader.ts'
import { isOver, Jobs, type Draft } from '../scheduler/jobs.ts'
import { Repeat } from '../scheduler/repeat.ts'
import { scheduleTool } from '../scheduler/schedule-tool.ts'
import { Scheduler } from '../scheduler/scheduler.ts'
import { slotsAfter } from '../scheduler/timing.ts'
import { Watches } from '../scheduler/watches.ts'

/** Timers stand still during sleep, and other processes change the files, so no wait is longer than this. */
const LOOK_EVERY_MS = 2500
const NEXT_TIMES = 4
const REPEAT_PROBLEM_AFTER_MS = 3_600_000

export interface Host {
  /** Whether a person can answer an approval. */
  canAsk: boolean
  log?: (line: string) => void
}

/** Wires schedules and watched folders to the engine. It is loaded on first use, and fires nothing until `start`. */
export class Automations {
  readonly jobs: Jobs
  readonly watches: Watches
  private readonly scheduler: Scheduler
  private readonly runs: ScheduledRuns
  private readonly closing = new AbortController()
  private readonly told = new Map<string, number>()
  private host?: Host
  private loops: Repeat[] = []

  constructor(private readonly engine: Engine) {
    const { home, files } = engine.workspace
    const basics = {
      home,
      now: Date.now,
      settings: () => this.settings(),
      discard: (path: string) => files.discard(path),
    }
    this.jobs = new Jobs(basics)
    this.watches = new Watches({
      ...basics,
      loadTemplate: async (name) => (await engine.forms()).templates.load(name),
      search: (folder) => findInputs([folder]),
    })
    this.runs = new ScheduledRuns(engine)
    this.scheduler = new Scheduler({
      ...basics,
      jobs: this.jobs,
      start: async (job, signal) => {
        const run = await this.runs.start(job, signal)
        this.host?.log?.(`Schedule ${job.id} started run ${run.runId}.`)
        return run
      },
      recover: () => engine.recover(),
      onEnd: (job) => this.tellEnd(job),
      onProblem: (problem) => this.complain(problem),
    })
  }

  readonly supplier: Supplier = {
    tools: async ({ isChild, runId, bot, setup }) => {
      if (isChild || !(await this.settings()).enabled) return []
      const tool = scheduleTool({
        jobs: this.jobs,
        now: Date.now,
        bot: bot.id,
        setup,
        startedBy: () => this.runs.jobOf(runId),
        add: (draft) => this.save(draft),
        hasHost: () => hasHost(this.engine.workspace.home),
      })
      return [tool]
    },
  }

  async settings() {
    return (await this.engine.workspace.config()).scheduler.prompts
  }

  async start(host: Host): Promise<void> {
    if (this.host || this.closing.signal.aborted) return
    this.host = host
    this.runs.canAsk = host.canAsk
    const reader = new FolderReader({
      watches: this.watches,
      elapsed: () => performance.now(),
      read: async (file, template, signal) => (await this.engine.forms()).read(file, { template, signal }),
      onRow: ({ file, problem }) =>
        host.log?.(problem ? `Could not read ${file}: ${problem.message}` : `Read ${file}.`),
      onNotice: (notice) => host.log?.(notice),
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
    await announceHost(this.engine.workspace.home)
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
    const draft = { ...given, request, allowed: await this.engine.rehearse(request, ask && noting) }
    if (id === undefined) return this.jobs.add(draft, askedAt)
    await this.jobs.edit(id, draft)
    return this.jobs.records.get(id)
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

  private async shown(job: Job): Promise<ShownJob> {
    const { history, work } = this.engine.runs
    const waiting: ShownJob['waiting'] = []
    for (const runId of job.toReview) {
      // The run may have been deleted.
      const changes = (await work.tally(runId).catch(() => undefined))?.pending
      if (changes) waiting.push({ runId, changes, at: history.summary(runId)?.startedAt ?? job.createdAt })
    }
    return { ...job, next: this.jobs.nextTimes(job, NEXT_TIMES), waiting }
  }

  private async tellEnd({ id, last, madeBy }: Job): Promise<void> {
    this.host?.log?.(`Schedule ${id}: ${last?.outcome}.${last?.problem ? ` ${last.problem.message}` : ''}`)
    if (!madeBy?.chat || !last?.runId) return
    const isDelivered = await (await this.engine.extensions()).deliver(madeBy.chat, last.runId)
    if (!isDelivered) this.host?.log?.(`The answer was not sent to ${madeBy.chat.channel}. It is in run ${last.runId}.`)
  }

  /** Each look finds the same damaged file. */
  private complain({ message, hint }: Problem): void {
    if (performance.now() - (this.told.get(message) ?? -Infinity) < REPEAT_PROBLEM_AFTER_MS) return
    this.told.set(message, performance.now())
    this.host?.log?.(`Error: ${message} ${hint ?? ''}`.trim())
  }
}
