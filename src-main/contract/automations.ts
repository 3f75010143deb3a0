import { z } from 'zod'
import { type BrokenFile, type Problem } from './errors.ts'
import { problemSchema } from './problem.ts'
import type { FormTable } from './forms.ts'
import { outcomeSchema } from './run-events.ts'
import { chatSchema, storedRequestSchema } from './run-request.ts'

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

const path = z.string()

/** Something that a run gets beyond an empty sandbox. */
export const grantSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('shell'), sandbox: z.string(), host: z.string().optional() }),
  z.object({ kind: z.literal('environment'), pattern: z.string() }),
  z.object({ kind: z.literal('folder'), path }),
  z.object({ kind: z.literal('access'), level: z.enum(['auto-apply', 'read-write']) }),
  z.object({ kind: z.literal('secrets-in'), path }),
  z.object({ kind: z.literal('network'), mode: z.enum(['web', 'bridge', 'host']) }),
  z.object({ kind: z.literal('host'), host: z.string() }),
  z.object({ kind: z.literal('copy'), path }),
  z.object({ kind: z.literal('external-tool'), path }),
  z.object({ kind: z.literal('mcp-server'), pattern: z.string() }),
  z.object({ kind: z.literal('secret'), name: z.string(), tool: z.string() }),
])
export type Grant = z.infer<typeof grantSchema>

const stored = { createdAt: z.number(), paused: z.boolean().default(false) }

export const jobSchema = z.object({
  ...stored,
  request: storedRequestSchema,
  timing: timingSchema,
  /** What its run needed when it was made. A run that would need more is refused. */
  allowed: z.array(grantSchema),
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

export const watchSchema = z.object({
  ...stored,
  folder: z.string().min(1),
  /** A saved template's name, or `auto`. */
  template: z.string().min(1),
  /** A bot that is started for each file that arrives after `since`, with no more than it was `allowed` then. */
  bot: z.object({ name: z.string(), task: z.string(), since: z.number(), allowed: z.array(grantSchema) }).optional(),
})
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
  /** Why nothing can be read for now, or why the latest file started no bot. */
  problem?: Problem
}

export interface WatchedTable extends FormTable {
  /** The tables that were found in the scans. */
  sheets: (FormTable & { name: string })[]
  /** The scans that have something to check, each with how much. */
  toCheck: string[]
  /** What the folder holds that is not tried. */
  notices: string[]
  failures: BrokenFile[]
}
