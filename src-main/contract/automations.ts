import { z } from 'zod'
import { problemSchema, type Problem } from './errors.ts'
import type { FormTable } from './form-table.ts'
import { outcomeSchema } from './run-events.ts'
import { chatSchema, runRequestSchema } from './run-request.ts'

const TEN_YEARS = 10 * 366 * 86_400
/** ISO 8601. Without an offset, it is on the clocks of the time zone. */
const time = z.string()
const bounds = { timeZone: z.string().min(1), end: time.optional() }

export const timingSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('once'), at: time, ...bounds }),
  z.object({
    kind: z.literal('interval'),
    seconds: z.int().positive().max(TEN_YEARS),
    /** The first slot. Left out, it is one interval from now. */
    from: time.optional(),
    ...bounds,
  }),
  z.object({ kind: z.literal('cron'), expression: z.string(), ...bounds }),
])
export type Timing = z.infer<typeof timingSchema>

const stored = { createdAt: z.number(), paused: z.boolean().default(false) }

export const jobSchema = z.object({
  ...stored,
  request: runRequestSchema,
  timing: timingSchema,
  /** What its run could reach when it was made. A run that would reach more is refused. */
  allowed: z.array(z.string()),
  /** Absent when the user made it. */
  madeBy: z.object({ bot: z.string(), chat: chatSchema.optional() }).optional(),
  /** No slot at or before this moment fires. */
  spentUntil: z.number(),
  running: z.object({ owner: z.string(), since: z.number(), runId: z.string().optional() }).optional(),
  retry: z.object({ at: z.number(), attempt: z.int() }).optional(),
  /** Its latest runs that left changes to review, newest first. */
  toReview: z.array(z.string()).default([]),
  last: z
    .object({ at: z.number(), outcome: outcomeSchema, runId: z.string().optional(), problem: problemSchema.optional() })
    .optional(),
})
export type Job = z.infer<typeof jobSchema> & { id: string }

export const watchSchema = z.object({ ...stored, folder: z.string().min(1), template: z.string().min(1) })
export type Watch = z.infer<typeof watchSchema> & { id: string }

export interface ShownJob extends Job {
  /** Empty when it is paused or over. */
  next: number[]
  /** Of its recent runs, those whose changes still wait for review. */
  waiting: { runId: string; changes: number; at: number }[]
}

export interface ShownWatch extends Watch {
  read: number
  failed: number
  /** Why nothing can be read for now. */
  problem?: Problem
}

export interface WatchedTable extends FormTable {
  /** The tables that were found in the scans. */
  sheets: (FormTable & { name: string })[]
  /** The scans that have something to check, each with how much. */
  toCheck: string[]
  /** What the folder holds that is not tried. */
  notices: string[]
  failures: { file: string; problem: Problem }[]
}
