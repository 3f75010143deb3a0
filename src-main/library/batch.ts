import { z } from 'zod'
import type { Batches, StartedBatch } from '../batches/batches.ts'
import { checked } from '../common/schema-check.ts'
import { batchChoicesSchema, type BatchLimits, type BatchResult } from '../contract/batches.ts'
import { flatRequestSchema, requestFrom } from '../contract/run-request.ts'
import { withEngine } from '../engine.ts'

interface Common {
  /** Stops the batch, which can then be resumed. */
  signal?: AbortSignal
  /** The workspace folder. Default: `BOTYARD_HOME`, or the platform's usual place. */
  home?: string
}

export type BatchOptions = Omit<z.infer<typeof optionsSchema>, 'askBeforeCommands' | 'task'> & Common
export type ResumeBatchOptions = BatchLimits & Common & { allowBroadFolder?: boolean }

const optionsSchema = flatRequestSchema
  .omit({ onlyFile: true, batch: true, chat: true, follows: true, resume: true })
  .extend(batchChoicesSchema.shape)
const commonSchema = z.looseObject({ signal: z.instanceof(AbortSignal).optional(), home: z.string().optional() })

/** Rejects only when the call is wrong: items that fail are in the result. */
export async function runBatch(task: string, options: BatchOptions): Promise<BatchResult> {
  checked(commonSchema, options)
  const { home, signal, ...request } = options
  const { each, match, concurrency, budget, ...flat } = checked(optionsSchema, { ...request, task })
  return toEnd(home, (batches) => batches.start(requestFrom(flat), { each, match, concurrency, budget }, { signal }))
}

/** Runs the items that are still waiting. A `budget` takes the place of the earlier one, and counts what is spent. */
export function resumeBatch(batchId: string, options: ResumeBatchOptions = {}): Promise<BatchResult> {
  return continueBatch(batchId, 'resume', options)
}

/** Runs the items that failed, afresh. */
export function retryBatch(batchId: string, options: ResumeBatchOptions = {}): Promise<BatchResult> {
  return continueBatch(batchId, 'retry', options)
}

async function continueBatch(id: string, action: 'resume' | 'retry', options: ResumeBatchOptions) {
  checked(commonSchema, options)
  const { home, signal, allowBroadFolder, ...limits } = options
  return toEnd(home, (batches) => batches.continue(id, action, limits, { signal, allowBroadFolder }))
}

async function toEnd(home: string | undefined, start: (batches: Batches) => Promise<StartedBatch>) {
  return withEngine(home, async (engine) => {
    await engine.runs.recover()
    const batches = await engine.batches()
    const { id, finished } = await start(batches)
    await finished
    return batches.result(id)
  })
}
