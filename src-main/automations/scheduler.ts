import type { Job } from '../contract/automations.ts'
import type { SchedulerSettings } from '../contract/config.ts'
import { InputError, toProblem, type Problem } from '../contract/errors.ts'
import type { Outcome } from '../contract/run-events.ts'
import { isAlive, thisOwner } from '../platform/owner.ts'
import type { Jobs } from './jobs.ts'
import { slotAfter } from './timing.ts'

const FIRST_RETRY_MS = 30_000
const LONGEST_RETRY_MS = 3_600_000
const MAX_TO_REVIEW = 20

export interface Ending {
  outcome: Outcome
  problem?: Problem
  /** Whether the bot called any tool. */
  didWork: boolean
  leftChanges?: boolean
}

export interface SchedulerNeeds {
  jobs: Jobs
  now: () => number
  settings: () => Promise<SchedulerSettings>
  /** The run must stop when `signal` aborts, and `ended` never rejects. */
  start: (job: Job, signal: AbortSignal) => Promise<{ runId: string; ended: Promise<Ending> }>
  /** Ends what dead processes left running. */
  recover: () => Promise<void>
  /** Called once a slot has had its last attempt. */
  onEnd: (job: Job) => Promise<void>
  onProblem: (problem: Problem) => void
}

/** Fires what is due. A slot is written off under the lock before its run starts, so no process can fire it again. */
export class Scheduler {
  private readonly going = new Set<Promise<unknown>>()
  private readonly closing = new AbortController()

  constructor(private readonly needs: SchedulerNeeds) {}

  /** Resolves to the next moment at which something is due, without waiting for the runs that it starts. */
  async tick(): Promise<number> {
    const { jobs, onProblem } = this.needs
    const { items, broken } = await jobs.records.list()
    for (const { problem } of broken) onProblem(problem)
    for (const job of items) await this.tend(job).catch((error: unknown) => this.complain(error))
    return Math.min(...items.map(dueAt).filter((at) => at > this.needs.now()))
  }

  /** Uses up no slot, and is not tried again. */
  async runNow(id: string): Promise<void> {
    await this.mournIfDead(await this.needs.jobs.records.get(id))
    await this.launch(id, (job) => {
      if (!job.running) return { job: { ...job, retry: undefined }, attempt: Infinity }
      throw new InputError('schedule-running', 'It is running already.', 'Wait for that run, or stop it.')
    })
  }

  /** Resolves when this process has no scheduled run going. */
  async idle(): Promise<void> {
    while (this.going.size > 0) await Promise.all(this.going)
  }

  close(): Promise<void> {
    this.closing.abort()
    return this.idle()
  }

  private async tend(seen: Job): Promise<void> {
    await this.mournIfDead(seen)
    if (seen.running && isAlive(seen.running.owner)) return
    if (dueAt(seen) > this.needs.now() || !(await this.needs.settings()).enabled) return
    await this.launch(seen.id, (job) => {
      const now = this.needs.now()
      if (job.running || dueAt(job) > now) return undefined
      const isNewSlot = (slotAfter(job.timing, job.spentUntil) ?? Infinity) <= now
      if (isNewSlot) return { job: { ...job, spentUntil: now, retry: undefined }, attempt: 1 }
      return { job: { ...job, retry: undefined }, attempt: job.retry?.attempt ?? 1 }
    })
  }

  /** A run that died may have done some of its work, so its slot stays spent. */
  private async mournIfDead({ id, running }: Job): Promise<void> {
    if (!running || isAlive(running.owner)) return
    await this.needs.recover()
    await this.needs.jobs.records.change(id, (job) => {
      if (job.running?.owner !== running.owner) return undefined
      const { since, runId } = job.running
      const toReview = runId ? [runId, ...job.toReview].slice(0, MAX_TO_REVIEW) : job.toReview
      return { ...job, running: undefined, toReview, last: { at: since, runId, outcome: 'interrupted' } }
    })
  }

  private async launch(id: string, claim: (job: Job) => { job: Job; attempt: number } | undefined): Promise<void> {
    let attempt = 1
    const job = await this.needs.jobs.records.change(id, (stored) => {
      const claimed = this.closing.signal.aborted ? undefined : claim(stored)
      if (!claimed) return undefined
      attempt = claimed.attempt
      return { ...claimed.job, running: { owner: thisOwner, since: this.needs.now() } }
    })
    if (!job) return
    const going: Promise<unknown> = this.run(job, attempt)
      .catch((error: unknown) => this.complain(error))
      .finally(() => this.going.delete(going))
    this.going.add(going)
  }

  private async run(job: Job, attempt: number): Promise<void> {
    const { jobs, now, start, settings, onEnd } = this.needs
    const at = now()
    let runId: string | undefined
    const { didWork, leftChanges, ...ending } = await start(job, this.closing.signal).then(
      async (run) => {
        runId = run.runId
        const noted = jobs.records.change(job.id, (job) => ({
          ...job,
          running: { owner: thisOwner, since: at, runId },
        }))
        await noted.catch((error: unknown) => this.complain(error))
        return run.ended
      },
      (error: unknown): Ending => ({ outcome: 'failed', problem: toProblem(error), didWork: false }),
    )
    const { max_attempts } = await settings().catch(() => ({ max_attempts: 1 }))
    const delay = Math.min(LONGEST_RETRY_MS, FIRST_RETRY_MS * 2 ** (attempt - 1))
    const triesAgain = ending.outcome === 'failed' && !didWork && attempt < max_attempts
    const retry = triesAgain ? { at: now() + delay, attempt: attempt + 1 } : undefined
    const last = { at, runId, ...ending }
    const fresh = runId && leftChanges ? [runId] : []
    await this.release(job.id, (job) => {
      return { ...job, running: undefined, retry, last, toReview: [...fresh, ...job.toReview].slice(0, MAX_TO_REVIEW) }
    })
    if (!retry) await onEnd({ ...job, last })
  }

  /** A job that stayed marked as running here, as on a full disk, would never fire again. */
  private async release(id: string, edit: (job: Job) => Job): Promise<void> {
    try {
      await this.needs.jobs.records.change(id, edit)
    } catch (error) {
      this.complain(error)
      if (toProblem(error).code !== 'unknown-automation') setTimeout(() => void this.release(id, edit), 10_000).unref()
    }
  }

  private complain(error: unknown): void {
    const problem = toProblem(error)
    // It was deleted meanwhile.
    if (problem.code !== 'unknown-automation') this.needs.onProblem(problem)
  }
}

function dueAt({ paused, timing, spentUntil, retry }: Job): number {
  return paused ? Infinity : Math.min(slotAfter(timing, spentUntil) ?? Infinity, retry?.at ?? Infinity)
}
