import { z } from 'zod'
import { batchChoicesSchema, batchFormats, batchLimitsSchema, type Batch, type BatchSummary } from '../batches.ts'
import { botChangesSchema } from '../bot.ts'
import { applyReportSchema } from '../changes.ts'
import type { ChangeTally } from '../run-history.ts'
import { runRequestSchema } from '../run-request.ts'
import { method } from './method.ts'

const batch = z.strictObject({ batchId: z.string().regex(/^[\w-]+$/, 'not the id of a batch') })

/** The folder is the bot's own, or one of its `changes`, which must have been picked. */
const windowBatchRequest = runRequestSchema
  .required({ bot: true })
  .pick({ task: true, bot: true, log: true })
  .extend({ ...batchChoicesSchema.shape, changes: botChangesSchema.optional() })

export const batchMethods = {
  'batches.start': method(windowBatchRequest, batch),
  'batches.list': method(z.void(), z.array(z.custom<BatchSummary>())),
  /** Results are cut short. The changes of the items that are done are counted once the batch is at rest. */
  'batches.read': method(batch, z.custom<Batch & ChangeTally>()),
  'batches.stop': method(batch, z.void()),
  'batches.goOn': method(batch.extend({ action: z.enum(['resume', 'retry']), ...batchLimitsSchema.shape }), z.void()),
  'batches.review': method(batch.extend({ action: z.enum(['apply', 'undo']) }), applyReportSchema),
  /** Gives the file's name, or nothing when the user cancels. */
  'batches.export': method(batch.extend({ format: z.enum(batchFormats) }), z.string().optional()),
  /** The changes of all its runs, which deleting would take. */
  'batches.holdings': method(batch, z.custom<ChangeTally>()),
  'batches.delete': method(batch, z.void()),
}

export interface BatchPushes {
  /** The user clicked a notification. */
  'batches.show': { batchId: string }
}
