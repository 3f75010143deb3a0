import type { Batch, BatchItem, BatchStatus, ItemStatus } from '../contract/batches.ts'
import { isGoing, type RunState } from '../contract/run-state.ts'
import { isAlive, thisOwner } from '../platform/owner.ts'
import { endOf, OUT_OF_BUDGET, spentInRun } from './endings.ts'
import { addSpent, NOTHING_SPENT, type Progress } from './progress.ts'
import type { StoredBatch } from './store.ts'

/** `undefined` for a run that has been deleted. */
export type StateOf = (runId: string) => RunState | undefined

/** A batch as it is now. Where its log has not noted an item's end, the item's own run tells. */
export function viewOf(stored: StoredBatch, stateOf: StateOf): Batch {
  const progress = stored.progress()
  const { owner, concurrency, budget, problem } = progress
  const isRunning = owner !== undefined && isAlive(owner)
  const now = Date.now()
  let { sandbox } = progress

  const items = progress.items.map((item): BatchItem => {
    if (item.status !== 'running') return item
    const state = stateOf(item.runId ?? '')
    sandbox = state?.sandbox ?? sandbox
    if (isRunning && state && isGoing(state.status)) {
      return { ...item, asking: state.waitingSince !== undefined, spent: addSpent(item.spent, spentInRun(state, now)) }
    }
    const { status, result, error, spent } = endOf(state)
    return { ...item, status, result, error, spent: addSpent(item.spent, spent) }
  })
  const counts = { done: 0, failed: 0, running: 0, waiting: 0 }
  for (const { status } of items) counts[status] += 1

  const { request, ...setup } = stored.setup
  const milliseconds = progress.milliseconds + (isRunning ? now - progress.lastAt : 0)
  return {
    ...setup,
    id: stored.id,
    task: request.task,
    status: isRunning ? 'running' : statusAtRest(progress, counts),
    problem: counts.waiting > 0 && problem?.code !== 'stopped' ? problem : undefined,
    elsewhere: isRunning && owner !== thisOwner,
    sandbox,
    concurrency,
    budget,
    spent: { ...items.map(({ spent }) => spent).reduce(addSpent, NOTHING_SPENT), milliseconds },
    counts,
    items,
  }
}

function statusAtRest({ owner, problem }: Progress, { waiting, failed }: Record<ItemStatus, number>): BatchStatus {
  if (waiting === 0) return failed > 0 ? 'failed' : 'done'
  if (owner) return 'interrupted'
  if (!problem || problem.code === 'stopped') return 'stopped'
  return problem.code === OUT_OF_BUDGET ? 'out-of-budget' : 'failed'
}
