import { z } from 'zod'
import { batchChoicesSchema, batchFormats, batchLimitsSchema, type Batch, type BatchSummary } from '../batches.ts'
import type { ApplyReport } from '../changes.ts'
import type { ChangeTally } from '../run-history.ts'
import { windowRequestSchema } from './bots.ts'
import { gives, takes } from './method.ts'

const batch = z.strictObject({ batchId: z.string().regex(/^[\w-]+$/, 'not the id of a batch') })

export const batchMethods = {
  'batches.start': takes(windowRequestSchema.extend(batchChoicesSchema.shape)).gives<{ batchId: string }>(),
  'batches.list': gives<BatchSummary[]>(),
  /** Results are cut short. The changes of the items that are done are counted once the batch is at rest. */
  'batches.read': takes(batch).gives<Batch & ChangeTally>(),
  'batches.stop': takes(batch),
  'batches.continue': takes(batch.extend({ action: z.enum(['resume', 'retry']), ...batchLimitsSchema.shape })),
  'batches.review': takes(batch.extend({ action: z.enum(['apply', 'undo']) })).gives<ApplyReport>(),
  /** Gives the file's name, or nothing when the user cancels. */
  'batches.export': takes(batch.extend({ format: z.enum(batchFormats) })).gives<string | undefined>(),
  /** The changes of all its runs, which deleting would take. */
  'batches.holdings': takes(batch).gives<ChangeTally>(),
  'batches.delete': takes(batch),
}
