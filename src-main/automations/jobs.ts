import { isDeepStrictEqual } from 'node:util'
import { z } from 'zod'
import { jobSchema, type Job, type Timing } from '../contract/automations.ts'
import type { SchedulerSettings } from '../contract/config.ts'
import { InputError } from '../contract/errors.ts'
import { storedGrantsSchema, withImpliedGrants } from './grants.ts'
import { folderOf } from './places.ts'
import { Records, type Discard } from './records.ts'
import { newTiming, normalTiming, slotAfter, slotsAfter } from './timing.ts'

export const MAX_JOBS_OF_A_BOT = 20
/** However many chats there are. */
const MAX_JOBS_OF_ALL_BOTS = 200

export type Draft = Pick<Job, 'request' | 'timing' | 'allowed' | 'madeBy'>

export interface JobNeeds {
  home: string
  now: () => number
  settings: () => Promise<SchedulerSettings>
  discard: Discard
}

/** A file that was edited by hand is held to the same checks. */
const storedJobSchema = z
  .preprocess(withImpliedGrants, jobSchema.extend({ allowed: storedGrantsSchema }))
  .transform((job) => ({ ...job, timing: normalTiming(job.timing, job.createdAt) }))

export const isOver = (job: Job) => !job.running && !job.retry && slotAfter(job.timing, job.spentUntil) === undefined

/** A chat owns its jobs whichever bot answers in it. */
export function isMadeBy({ madeBy }: Job, maker: NonNullable<Job['madeBy']>): boolean {
  return maker.chat ? isDeepStrictEqual(madeBy?.chat, maker.chat) : madeBy?.bot === maker.bot && !madeBy.chat
}

/** The schedules of a workspace. Any process may change them, whether or not it fires them. */
export class Jobs {
  readonly records: Records<Omit<Job, 'id'>>

  constructor(private readonly needs: JobNeeds) {
    this.records = new Records(folderOf(needs.home, 'schedules'), 'schedule', storedJobSchema, needs.discard)
  }

  async checked(timing: Timing, now = this.needs.now()): Promise<Timing> {
    return newTiming(timing, now, (await this.needs.settings()).min_recurrence_interval_seconds)
  }

  /** A slot that was missed comes first, since it is about to fire. */
  nextTimes({ timing, spentUntil, paused }: Job, count: number): number[] {
    const first = paused ? undefined : slotAfter(timing, spentUntil)
    return first === undefined ? [] : [first, ...slotsAfter(timing, Math.max(first, this.needs.now()), count - 1)]
  }

  /** `now` is when it was asked for, so that a short delay has not passed by the time it is stored. */
  async add(draft: Draft, now = this.needs.now()): Promise<Job> {
    const timing = await this.checked(draft.timing, now)
    const fresh = { createdAt: now, spentUntil: now, paused: false, toReview: [] }
    const { madeBy } = draft
    let stale: Job[] = []
    const job = await this.records.add({ ...draft, timing, ...fresh }, (others) => {
      if (!madeBy) return
      const live = others.filter((other) => other.madeBy && !isOver(other))
      const own = live.filter((other) => isMadeBy(other, madeBy))
      if (own.length >= MAX_JOBS_OF_A_BOT || live.length >= MAX_JOBS_OF_ALL_BOTS) {
        throw new InputError('too-many-schedules', 'There are as many schedules as a bot may make.', 'Cancel one.')
      }
      stale = others.filter((other) => isMadeBy(other, madeBy) && isOver(other)).slice(0, -MAX_JOBS_OF_A_BOT)
    })
    // Another process may be clearing the same ones.
    for (const { id } of stale) await this.records.remove(id).catch(() => {})
    return job
  }

  /** New times count from now. With the same times, no slot is lost or repeated. */
  async edit(id: string, { request, allowed, timing: given }: Draft): Promise<void> {
    const now = this.needs.now()
    const isSame = JSON.stringify(normalTiming(given, now)) === JSON.stringify((await this.records.get(id)).timing)
    const times = isSame ? {} : { timing: await this.checked(given), spentUntil: now, retry: undefined }
    await this.records.change(id, (job) => ({ ...job, request, allowed, ...times }))
  }

  /** The slots of a pause are skipped, but a job that runs once still has its turn. */
  async pause(id: string, paused: boolean): Promise<void> {
    await this.records.change(id, (job) => {
      if (job.paused === paused) return undefined
      const skips = !paused && job.timing.kind !== 'once'
      const spentUntil = skips ? Math.max(job.spentUntil, this.needs.now()) : job.spentUntil
      return { ...job, paused, spentUntil, retry: undefined }
    })
  }
}
