import { join, posix } from 'node:path'
import pMap from 'p-map'
import type { SharedBudget } from '../agent/budget.ts'
import { deferred } from '../batches/deferred.ts'
import { listItems } from '../batches/items.ts'
import { Round, type ItemRun } from '../batches/round.ts'
import { BatchStore, type StoredBatch } from '../batches/store.ts'
import { viewOf } from '../batches/view.ts'
import {
  batchLimitsSchema,
  batchRequestSchema,
  type Batch,
  type BatchFormat,
  type BatchItem,
  type BatchItemResult,
  type BatchLimits,
  type BatchRequest,
  type BatchResult,
  type BatchSpending,
  type BatchSummary,
} from '../contract/batches.ts'
import { isCurrent, type ApplyReport } from '../contract/changes.ts'
import { checked } from '../contract/checked.ts'
import type { AskConsent } from '../contract/consent.ts'
import { InputError, messageOf, toProblem, type Unreadable } from '../contract/errors.ts'
import type { RunUpdate } from '../contract/run-events.ts'
import type { ChangeTally } from '../contract/run-history.ts'
import type { RunRequest } from '../contract/run-request.ts'
import { emptyRun, reduceRun, type RunState } from '../contract/run-state.ts'
import { tokensOf, type Spent } from '../contract/spending.ts'
import type { Engine } from '../engine.ts'
import type { Planner } from './planner.ts'
import { newRunId } from '../runs/run-store.ts'

const OPEN_FILES = 8

export interface StartedBatch {
  id: string
  /** Resolves when its last sandbox is gone. Rejects only when the batch cannot be saved. */
  finished: Promise<void>
}

/** What holds for one start, resume or retry, and is not stored. */
export interface Permits {
  ask?: AskConsent
  allowBroadFolder?: boolean
  /** Stops the batch. */
  signal?: AbortSignal
}

/** Joins batches to runs. */
export class Batches {
  private readonly store: BatchStore
  private readonly rounds = new Map<Round, StartedBatch>()
  /** The items' runs that this process has going, so that a progress table reads no logs. */
  private readonly live = new Map<string, { state: RunState; underWay: ReturnType<typeof deferred<void>> }>()
  private isClosed = false

  constructor(
    private readonly engine: Engine,
    private readonly planner: Planner,
  ) {
    this.store = new BatchStore(join(engine.workspace.home, 'batches'))
    engine.runs.subscribe((update) => this.follow(update))
  }

  /** Rejects, with nothing stored, when a run of the first item would. */
  async start(given: BatchRequest, { ask, signal }: Omit<Permits, 'allowBroadFolder'> = {}): Promise<StartedBatch> {
    const { each, match, concurrency, budget, allowBroadFolder, ...wanted } = checked(batchRequestSchema, given)
    const { request, folder, botName, model, access, network } = (await this.planner.plan(wanted)).plan.setup
    if (!folder) throw new InputError('no-folder', 'A batch needs a folder.', 'Choose the one that holds its items.')
    const items = await listItems(folder, { each, match })
    // A default that changes later must not give the remaining items another model or more rights.
    const pinned = { ...request, model: model || undefined, access, network }
    const setup = { request: pinned, each, folder, botName, model, access, network, createdAt: Date.now() }
    const batch = await this.store.create(newRunId(), { setup, limits: { concurrency, budget }, items })
    return this.work(batch, 'waiting', {}, { ask, signal, allowBroadFolder }).catch(async (error: unknown) => {
      await this.store.remove(batch)
      throw error
    })
  }

  /** Goes on with the items that are waiting, or tries those that failed afresh. */
  async goOn(id: string, action: 'resume' | 'retry', limits: BatchLimits = {}, permits: Permits = {}) {
    const batch = this.store.open(id)
    // Also fetches what a dropped connection left on a host, without which its item cannot go on.
    await this.engine.recover()
    return this.work(batch, action === 'resume' ? 'waiting' : 'failed', checked(batchLimitsSchema, limits), permits)
  }

  stop(id: string): void {
    for (const [round, started] of this.rounds) if (started.id === id) round.stop()
  }

  async close(): Promise<void> {
    this.isClosed = true
    for (const round of this.rounds.keys()) round.stop()
    await Promise.allSettled([...this.rounds.values()].map(({ finished }) => finished))
  }

  read(id: string): Batch {
    return viewOf(this.store.open(id), (runId) => this.stateOf(runId))
  }

  /** Newest first. Those that cannot be read are in `unreadable`. */
  async list(): Promise<BatchSummary[]> {
    return (await this.store.ids()).flatMap((id) => {
      try {
        const { items, ...summary } = this.read(id)
        return summary
      } catch {
        return []
      }
    })
  }

  async unreadable(): Promise<Unreadable[]> {
    return (await this.store.ids()).flatMap((id) => {
      try {
        this.store.open(id).progress()
        return []
      } catch (error) {
        // One that is being made or deleted is no batch.
        return toProblem(error).code === 'unknown-batch' ? [] : { id, problem: toProblem(error) }
      }
    })
  }

  async result(id: string): Promise<BatchResult> {
    const batch = this.read(id)
    const { status, problem, task, botName: bot, model, folder, each, sandbox = null, budget, counts } = batch
    const items = await pMap(batch.items, (item) => this.resultOf(batch, item), { concurrency: OPEN_FILES })
    const facts = { task, bot, model, folder, each, sandbox, budget, spent: spendingOf(batch.spent), counts }
    return { version: 1, batchId: id, status, error: problem?.message ?? null, ...facts, items }
  }

  async export(id: string, format: BatchFormat): Promise<string> {
    return (await import('../batches/formats.ts')).formatResult(await this.result(id), format)
  }

  /** The changes of the items that are done, or with `all`, of every run that the batch has had. */
  async tally(id: string, scope: 'done' | 'all' = 'done'): Promise<ChangeTally> {
    const runIds =
      scope === 'all' ? this.store.open(id).progress().runIds : doneIn(this.read(id)).map(({ runId }) => runId)
    const sum = { pending: 0, applied: 0 }
    for (const runId of runIds) {
      const { pending, applied } = await this.engine.runs.work.tally(runId).catch(() => ({ pending: 0, applied: 0 }))
      sum.pending += pending
      sum.applied += applied
    }
    return sum
  }

  /** Only for the items that are done: half of a failed item's work is for its own review. */
  async review(id: string, action: 'apply' | 'undo'): Promise<ApplyReport> {
    const { runs } = this.engine
    const batch = this.read(id)
    const reports: ApplyReport[] = []
    for (const { name, runId } of doneIn(batch).filter(({ runId }) => runs.has(runId))) {
      const inBatch = (path: string) => pathIn(batch, name, path)
      reports.push(
        await runs.results.reviewAll(runId, action).then(
          ({ done, skipped }) => ({
            done: done.map(inBatch),
            skipped: skipped.map(({ path, reason }) => ({ path: inBatch(path), reason })),
          }),
          (error: unknown) => ({ done: [], skipped: [{ path: name, reason: messageOf(error) }] }),
        ),
      )
    }
    return { done: reports.flatMap(({ done }) => done), skipped: reports.flatMap(({ skipped }) => skipped) }
  }

  /** With its runs, and their stored changes and outputs. */
  async delete(id: string): Promise<void> {
    const { runs } = this.engine
    const batch = this.store.open(id)
    if (await runs.anyOwnerDied()) await this.engine.recover()
    await batch.exclusively(async () => {
      for (const runId of batch.progress().runIds.toReversed()) if (runs.has(runId)) await runs.history.delete(runId)
      await this.store.remove(batch)
    })
  }

  /** Resolves once the first run has been accepted. */
  private async work(batch: StoredBatch, wanted: 'waiting' | 'failed', limits: BatchLimits, permits: Permits) {
    const { id } = batch
    const { allowBroadFolder, signal } = permits
    const ask = permits.ask && askingOnce(permits.ask)
    const begun = deferred()
    const needs = {
      startRun: (request: RunRequest, budget: SharedBudget) =>
        this.startRun({ ...request, allowBroadFolder }, budget, ask),
      stateOf: (runId: string) => this.stateOf(runId),
      takeBack: (runId: string) => this.engine.runs.results.takeBack(runId),
    }
    const round = new Round(batch, needs, begun.resolve)
    const stop = () => round.stop()
    if (this.isClosed || signal?.aborted) stop()
    signal?.addEventListener('abort', stop)
    const finished = batch
      .exclusively(() => round.work(wanted, limits))
      .finally(() => {
        signal?.removeEventListener('abort', stop)
        this.rounds.delete(round)
      })
    this.rounds.set(round, { id, finished })
    await Promise.race([begun.promise, finished])
    return { id, finished }
  }

  private async startRun(request: RunRequest, sharedBudget: SharedBudget, ask?: AskConsent): Promise<ItemRun> {
    const run = await this.engine.startRun(request, ask, { sharedBudget })
    const live = this.liveRun(run.id)
    const finished = run.finished.then(() => {
      this.live.delete(run.id)
      return live.state
    })
    return { id: run.id, finished, underWay: live.underWay.promise, stop: () => run.stop() }
  }

  private liveRun(runId: string) {
    const live = this.live.get(runId) ?? { state: emptyRun, underWay: deferred() }
    this.live.set(runId, live)
    return live
  }

  private follow(update: RunUpdate): void {
    if (update.kind !== 'event') return
    const { runId, event } = update
    const live = event.type === 'run.started' && event.setup.request.batch ? this.liveRun(runId) : this.live.get(runId)
    if (!live) return
    live.state = reduceRun(live.state, event)
    if (event.type === 'reply.delta' || event.type === 'reply.finished') live.underWay.resolve()
  }

  private stateOf(runId: string): RunState | undefined {
    const { runs } = this.engine
    return this.live.get(runId)?.state ?? (runs.has(runId) ? runs.state(runId) : undefined)
  }

  private async resultOf(batch: Batch, item: BatchItem): Promise<BatchItemResult> {
    const { runs } = this.engine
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
      for (const { path } of await runs.work.outputs(id)) outputs.set(path, join(runs.work.outputsFolder(id), path))
    }
    return { ...known, changes, outputs: [...outputs.values()] }
  }
}

const pathIn = ({ each }: Batch, item: string, path: string) => (each === 'folder' ? posix.join(item, path) : path)

function doneIn({ items }: Batch): { name: string; runId: string }[] {
  return items.flatMap(({ name, status, runId }) => (status === 'done' && runId ? { name, runId } : []))
}

function spendingOf(spent: Spent): BatchSpending {
  // Sums of prices gather rounding errors in their last digits.
  const cost = spent.unpriced ? null : Number((spent.cost ?? 0).toFixed(10))
  return { iterations: spent.iterations, tokens: tokensOf(spent), cost, seconds: Math.round(spent.milliseconds) / 1000 }
}

function askingOnce(ask: AskConsent): AskConsent {
  const answers = new Map<string, ReturnType<AskConsent>>()
  return (consent) => {
    const question = JSON.stringify(consent)
    const answer = answers.get(question) ?? ask(consent)
    answers.set(question, answer)
    return answer
  }
}
