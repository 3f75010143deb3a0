import { posix } from 'node:path'
import pMap from 'p-map'
import type {
  Batch,
  BatchItem,
  BatchItemResult,
  BatchResult,
  BatchSpending,
  BatchStatus,
  ItemStatus,
} from '../contract/batches.ts'
import { isCurrent } from '../contract/changes.ts'
import { isGoing } from '../contract/run-state.ts'
import { tokensOf, type Spent } from '../contract/spending.ts'
import { isAlive, thisOwner } from '../platform/owner.ts'
import type { Runs } from '../runs/runs.ts'
import { addSpent, endOf, NOTHING_SPENT, OUT_OF_BUDGET, spentInRun, type Progress } from './progress.ts'
import type { StoredBatch } from './store.ts'

const OPEN_FILES = 8

/** `undefined` for a run that has been deleted. */
export const stateOf = (runs: Runs, runId: string) => (runs.has(runId) ? runs.state(runId) : undefined)

/** A batch as it is now. Where its log has not noted an item's end, the item's own run tells. */
export function viewOf(stored: StoredBatch, runs: Runs): Batch {
  const progress = stored.progress()
  const { owner, concurrency, budget, problem } = progress
  const isRunning = owner !== undefined && isAlive(owner)
  const now = Date.now()
  let { sandbox } = progress

  const items = progress.items.map((item): BatchItem => {
    if (item.status !== 'running') return item
    const state = stateOf(runs, item.runId ?? '')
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

/** The combined result, as scripts get it. */
export async function resultOf(batch: Batch, runs: Runs): Promise<BatchResult> {
  const { id, status, problem, task, botName: bot, model, folder, each, sandbox = null, budget, counts } = batch
  const items = await pMap(batch.items, (item) => itemResultOf(batch, item, runs), { concurrency: OPEN_FILES })
  const facts = { task, bot, model, folder, each, sandbox, budget, spent: spendingOf(batch.spent), counts }
  return { version: 1, batchId: id, status, error: problem?.message ?? null, ...facts, items }
}

async function itemResultOf(batch: Batch, item: BatchItem, runs: Runs): Promise<BatchItemResult> {
  const { name, status, result = null, error = null, runId = null } = item
  const known = { item: name, status, result, error, runId, spent: spendingOf(item.spent), changes: [], outputs: [] }
  if (!runId || !runs.has(runId)) return known
  const inBatch = (path: string) => pathIn(batch, name, path)
  const changes = (await runs.results.changes(runId))
    .filter(isCurrent)
    .map(({ path, change, state, movedFrom, movedTo }) => ({
      path: inBatch(path),
      change,
      state,
      ...(movedFrom && { movedFrom: inBatch(movedFrom) }),
      ...(movedTo && { movedTo: inBatch(movedTo) }),
    }))
  // A resumed run starts with an empty /outputs, so the latest of each name is taken from them all.
  const outputs = new Map<string, string>()
  for (const id of runs.history.idsUpTo(runId)) {
    for (const { path, file } of await runs.work.outputFiles(id)) outputs.set(path, file)
  }
  return { ...known, changes, outputs: [...outputs.values()] }
}

export const pathIn = ({ each }: Batch, item: string, path: string) =>
  each === 'folder' ? posix.join(item, path) : path

function spendingOf(spent: Spent): BatchSpending {
  // Sums of prices gather rounding errors in their last digits.
  const cost = spent.unpriced ? null : Number((spent.cost ?? 0).toFixed(10))
  return { iterations: spent.iterations, tokens: tokensOf(spent), cost, seconds: Math.round(spent.milliseconds) / 1000 }
}
