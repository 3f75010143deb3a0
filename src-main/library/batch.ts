import { z } from 'zod'
import { checked } from '../contract/checked.ts'
import type { Batches, StartedBatch } from '../wiring/batches.ts'
import type { BatchLimits, BatchRequest, BatchResult } from '../contract/batches.ts'
import { withEngine } from './with-engine.ts'

interface Common {
  /** Stops the batch, which can then be resumed. */
  signal?: AbortSignal
  /** The workspace folder. Default: `BOTYARD_HOME`, or the platform's usual place. */
  home?: string
}

export type BatchOptions = Omit<BatchRequest, 'task' | 'askBeforeCommands'> & Common
export type ResumeBatchOptions = BatchLimits & Common & { allowBroadFolder?: boolean }

const commonSchema = z.looseObject({ signal: z.instanceof(AbortSignal).optional(), home: z.string().optional() })

/** Rejects only when the call is wrong: items that fail are in the result. */
export async function runBatch(task: string, options: BatchOptions): Promise<BatchResult> {
  checked(commonSchema, options)
  const { home, signal, ...request } = options
  return toEnd(home, (batches) => batches.start({ ...request, task }, { signal }))
}

/** Runs the items that are still waiting. A `budget` takes the place of the earlier one, and counts what is spent. */
export function resumeBatch(batchId: string, options: ResumeBatchOptions = {}): Promise<BatchResult> {
  return goOn(batchId, 'resume', options)
}

/** Runs the items that failed, afresh. */
export function retryBatch(batchId: string, options: ResumeBatchOptions = {}): Promise<BatchResult> {
  return goOn(batchId, 'retry', options)
}

async function goOn(id: string, action: 'resume' | 'retry', options: ResumeBatchOptions): Promise<BatchResult> {
  checked(commonSchema, options)
  const { home, signal, allowBroadFolder, ...limits } = options
  return toEnd(home, (batches) => batches.goOn(id, action, limits, { signal, allowBroadFolder }))
}

async function toEnd(home: string | undefined, start: (batches: Batches) => Promise<StartedBatch>) {
  return withEngine(home, async (engine) => {
    await engine.recover()
    // There is nobody to ask.
    engine.runs.subscribe((update) => {
      if (update.kind !== 'event' || update.event.type !== 'approval.requested') return
      const { callId } = update.event
      queueMicrotask(() => engine.runs.answer(update.runId, callId, false))
    })
    const batches = await engine.batches()
    const { id, finished } = await start(batches)
    await finished
    return batches.result(id)
  })
}
