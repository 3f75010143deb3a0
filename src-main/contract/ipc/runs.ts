import { z } from 'zod'
import type { ApplyReport, Comparison } from '../changes.ts'
import type { Unreadable } from '../errors.ts'
import {
  filePlaces,
  statusFilters,
  type Conversation,
  type HistoryPage,
  type Preview,
  type ProducedFiles,
  type RunChange,
  type StoredRun,
} from '../run-history.ts'
import { flatRequestSchema } from '../run-request.ts'
import { gives, takes } from './method.ts'

/** An id becomes part of a path, so it holds no dot or separator. */
const run = z.strictObject({ runId: z.string().regex(/^[\w-]+$/, 'not the id of a run') })
/** A path here is only looked up among those that the run lists. */
const change = run.extend({ path: z.string() })
const file = change.extend({ place: z.enum(filePlaces) })

const followUp = flatRequestSchema.pick({ task: true, askBeforeCommands: true })
const search = z.strictObject({
  text: z.string().optional(),
  status: z.enum(statusFilters).optional(),
  botName: z.string().optional(),
  changesWaiting: z.boolean().optional(),
  limit: z.int().positive(),
})

export const runMethods = {
  'runs.going': gives<{ going: number; waiting: number }>(),
  'runs.search': takes(search).gives<HistoryPage>(),
  /** Batches too. */
  'runs.unreadable': gives<Unreadable[]>(),
  'runs.botNames': gives<string[]>(),
  /** Gives nothing for a run that has been deleted. */
  'runs.conversation': takes(run).gives<Conversation | undefined>(),
  'runs.read': takes(
    run.extend({ after: z.strictObject({ seq: z.int(), offset: z.int().nonnegative() }).optional() }),
  ).gives<StoredRun>(),
  /** The run on screen, which needs no notification. */
  'runs.viewing': takes(run.partial()),

  'runs.stop': takes(run),
  'runs.answer': takes(run.extend({ callId: z.string(), allowed: z.boolean() })),
  'runs.choose': takes(run.extend({ questionId: z.string(), text: z.string() })),
  /** A run that is going gets it at its next step. Otherwise it starts a follow-up. */
  'runs.say': takes(run.extend(followUp.shape)).gives<{ runId: string }>(),
  'runs.again': takes(run).gives<{ runId: string }>(),
  'runs.resume': takes(run).gives<{ runId: string }>(),
  /** Gives the file's name, or nothing when the user cancels. */
  'runs.export': takes(run.extend({ format: z.enum(['markdown', 'json']) })).gives<string | undefined>(),
  'runs.delete': takes(run),

  'runs.changes': takes(run).gives<RunChange[]>(),
  /** `progress` only tells one answer from the next, in these two. */
  'runs.changesSoFar': takes(run.extend({ progress: z.int() })).gives<{ progress: number; changes: RunChange[] }>(),
  'runs.compare': takes(change.extend({ progress: z.int().optional() })).gives<Comparison>(),
  /** With no paths, this covers the run and those that it follows. */
  'runs.review': takes(
    run.extend({ action: z.enum(['apply', 'discard', 'undo']), paths: z.array(z.string()).optional() }),
  ).gives<ApplyReport>(),
  'runs.files': takes(run).gives<ProducedFiles>(),
  'runs.preview': takes(file).gives<Preview>(),
  'runs.reveal': takes(file),
}
