import { z } from 'zod'
import { applyReportSchema, comparisonSchema } from '../changes.ts'
import type { Unreadable } from '../errors.ts'
import type { RunUpdate } from '../run-events.ts'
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
import { runRequestSchema } from '../run-request.ts'
import { method } from './method.ts'

/** An id becomes part of a path, so it holds no dot or separator. */
const run = z.strictObject({ runId: z.string().regex(/^[\w-]+$/, 'not the id of a run') })
/** A path here is only looked up among those that the run lists. */
const change = run.extend({ path: z.string() })
const file = change.extend({ place: z.enum(filePlaces) })

const search = z.strictObject({
  text: z.string().optional(),
  status: z.enum(statusFilters).optional(),
  botName: z.string().optional(),
  changesWaiting: z.boolean().optional(),
  limit: z.int().positive(),
})

export const runMethods = {
  'runs.going': method(z.void(), z.object({ going: z.number(), waiting: z.number() })),
  'runs.search': method(search, z.custom<HistoryPage>()),
  /** Batches too. */
  'runs.unreadable': method(z.void(), z.custom<Unreadable[]>()),
  'runs.botNames': method(z.void(), z.array(z.string())),
  /** Gives nothing for a run that has been deleted. */
  'runs.conversation': method(run, z.custom<Conversation>().optional()),
  'runs.read': method(
    run.extend({ after: z.strictObject({ seq: z.int(), offset: z.int().nonnegative() }).optional() }),
    z.custom<StoredRun>(),
  ),
  /** The run on screen, which needs no notification. */
  'runs.viewing': method(run.partial(), z.void()),

  'runs.stop': method(run, z.void()),
  'runs.answer': method(run.extend({ callId: z.string(), allowed: z.boolean() }), z.void()),
  'runs.followUp': method(run.extend(runRequestSchema.pick({ task: true, askBeforeCommands: true }).shape), run),
  'runs.again': method(run, run),
  'runs.resume': method(run, run),
  /** Gives the file's name, or nothing when the user cancels. */
  'runs.export': method(run.extend({ format: z.enum(['markdown', 'json']) }), z.string().optional()),
  'runs.delete': method(run, z.void()),

  'runs.changes': method(run, z.array(z.custom<RunChange>())),
  'runs.compare': method(change, comparisonSchema),
  /** With no paths, this covers the run and those that it follows. */
  'runs.review': method(
    run.extend({ action: z.enum(['apply', 'discard', 'undo']), paths: z.array(z.string()).optional() }),
    applyReportSchema,
  ),
  'runs.files': method(run, z.custom<ProducedFiles>()),
  'runs.preview': method(file, z.custom<Preview>()),
  'runs.reveal': method(file, z.void()),
}

export interface RunPushes {
  'runs.update': RunUpdate
  /** The history is no longer as it was listed, whichever process changed it. */
  'runs.changed': undefined
  /** The user clicked a notification. */
  'runs.show': { runId: string }
}
