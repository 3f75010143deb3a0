import pMap from 'p-map'
import { SharedBudget } from '../agent/budget.ts'
import type { BatchBudget, BatchLimits } from '../contract/batches.ts'
import { BotyardError, InputError, toProblem, type Problem } from '../contract/errors.ts'
import type { RunRequest } from '../contract/run-request.ts'
import { isResumable, type RunState } from '../contract/run-state.ts'
import { changesUnasked } from '../contract/settings.ts'
import { thisOwner } from '../platform/owner.ts'
import { deferred } from './deferred.ts'
import { endOf, isCommonFault, isOwnFault, outOfBudget } from './endings.ts'
import { requestFor } from './items.ts'
import { addSpent, NOTHING_SPENT } from './progress.ts'
import type { StoredBatch } from './store.ts'
import type { StateOf } from './view.ts'

export interface ItemRun {
  id: string
  /** Resolves when the sandbox is ready and the model has begun to answer, if that ever happens. */
  underWay: Promise<void>
  /** Never rejects. */
  finished: Promise<RunState>
  stop(): void
}

export interface RoundNeeds {
  startRun(request: RunRequest, budget: SharedBudget): Promise<ItemRun>
  stateOf: StateOf
  /** Undoes what a run and those before it applied. False when they kept no record of their changes. */
  takeBack(runId: string): Promise<boolean>
}

/** One stretch of work on a batch, by the process that holds its lock: from a start, resume or retry to its end. */
export class Round {
  private readonly going = new Set<ItemRun>()
  /** Why no more items start. */
  private halt?: Problem
  private isStopping = false
  private hasBegun = false

  constructor(
    private readonly batch: StoredBatch,
    private readonly needs: RoundNeeds,
    private readonly onBegun: () => void,
  ) {}

  stop(reason: BotyardError = new BotyardError('stopped', 'Stopped')): void {
    this.halt ??= toProblem(reason)
    this.isStopping = true
    for (const run of this.going) run.stop()
  }

  /** Rejects, with no item changed, when the first run is refused. */
  async work(wanted: 'waiting' | 'failed', limits: BatchLimits): Promise<void> {
    this.settleAfterCrash()
    const progress = this.batch.progress()
    const { concurrency = progress.concurrency, budget = progress.budget } = limits
    const queue = [...progress.items.keys()].filter((index) => progress.items[index]?.status === wanted)
    if (queue.length === 0) return
    const { shared, millisecondsLeft } = this.budgetLeft(budget)

    let timer: NodeJS.Timeout | undefined
    const begin = () => {
      if (this.hasBegun) return
      const at = Date.now()
      this.batch.note({ type: 'batch.started', at, owner: thisOwner, concurrency, budget })
      this.hasBegun = true
      if (wanted === 'failed') for (const item of queue) this.batch.note({ type: 'item.reset', at, item })
      if (millisecondsLeft < Infinity) timer = setTimeout(() => this.stop(outOfBudget(budget)), millisecondsLeft)
      this.onBegun()
    }
    // One item goes ahead, so that the image is built once and a mistake is met once.
    let trial: Promise<boolean> = Promise.resolve(false)
    const take = async (index: number) => {
      const turn = deferred<boolean>()
      const earlier = trial
      trial = turn.promise
      const isProven = await earlier
      if (isProven) turn.resolve(true)
      try {
        this.halt ??= shared.exhausted && toProblem(shared.exhausted)
        if (!this.halt) await this.runItem(index, { shared, begin, isProven, onUnderWay: () => turn.resolve(true) })
      } catch (error) {
        this.halt ??= toProblem(error)
        if (!this.hasBegun) throw error
      } finally {
        turn.resolve(false)
      }
    }

    await pMap(queue, take, { concurrency }).finally(() => clearTimeout(timer))
    if (this.hasBegun) this.batch.note({ type: 'batch.ended', at: Date.now(), problem: this.halt })
  }

  private budgetLeft(budget: BatchBudget) {
    const { items, milliseconds } = this.batch.progress()
    const spent = items.map(({ spent }) => spent).reduce(addSpent, NOTHING_SPENT)
    const usedUp = outOfBudget(budget)
    const limits = { maxCost: budget.cost, maxTokens: budget.tokens, maxIterations: budget.iterations }
    const shared = new SharedBudget(limits, spent, usedUp)
    const millisecondsLeft = (budget.seconds ?? Infinity) * 1000 - milliseconds
    if (shared.exhausted || millisecondsLeft <= 0) throw new InputError(usedUp.code, usedUp.message, usedUp.hint)
    return { shared, millisecondsLeft }
  }

  /** A process that died noted no end for its items, though their runs may have finished. */
  private settleAfterCrash(): void {
    const { items, lastAt } = this.batch.progress()
    for (const [item, { status, runId }] of items.entries()) {
      if (status !== 'running' || !runId) continue
      const state = this.needs.stateOf(runId)
      this.batch.note({ type: 'item.ended', at: state?.finishedAt ?? lastAt, item, runId, ...endOf(state) })
    }
  }

  private async runItem(item: number, { shared, begin, isProven, onUnderWay }: Attempt): Promise<void> {
    const run = await this.startItem(item, shared).catch((error: unknown) => {
      const problem = toProblem(error)
      if (!isOwnFault(problem)) throw error
      begin()
      this.batch.note({
        type: 'item.ended',
        at: Date.now(),
        item,
        status: 'failed',
        spent: NOTHING_SPENT,
        error: problem.message,
      })
    })
    if (!run) return

    this.going.add(run)
    void run.underWay.then(onUnderWay)
    try {
      begin()
      this.batch.note({ type: 'item.started', at: Date.now(), item, runId: run.id })
      if (this.isStopping) run.stop()
      const state = await run.finished
      const { problem } = state
      const brokeInSetup = !isProven && !state.readyAt && state.status === 'failed'
      if (problem && (isCommonFault(problem) || (brokeInSetup && !isOwnFault(problem)))) this.halt ??= problem
      this.batch.note({ type: 'item.ended', at: Date.now(), item, runId: run.id, ...endOf(state) })
    } finally {
      run.stop()
      await run.finished
      this.going.delete(run)
    }
  }

  /** An item that was cut short goes on from its last step. Any other must not find its earlier work done already. */
  private async startItem(index: number, shared: SharedBudget): Promise<ItemRun> {
    const { id, setup } = this.batch
    const { items, lastRuns } = this.batch.progress()
    const { name = '', status, runId: latest } = items[index] ?? {}
    const cutShort = status === 'waiting' && latest !== undefined
    const afresh = requestFor(id, setup, name)
    const runId = lastRuns.get(index)
    const earlier = runId ? this.needs.stateOf(runId) : undefined
    if (!runId || !earlier || earlier.iterations === 0) return this.needs.startRun(afresh, shared)

    const mayResume = isResumable(earlier)
    const startsOver = async () => (await this.needs.takeBack(runId)) || !changesUnasked(setup.access)
    if (!(cutShort && mayResume) && (await startsOver())) return this.needs.startRun(afresh, shared)
    // What was changed directly cannot be undone, so the model is shown what it has done.
    return this.needs.startRun({ ...afresh, follows: runId, resume: mayResume }, shared).catch((error: unknown) => {
      // The user has carried that run on by itself.
      if (toProblem(error).code !== 'not-resumable') throw error
      return this.needs.startRun(afresh, shared)
    })
  }
}

interface Attempt {
  shared: SharedBudget
  /** Notes the start of the round, once it is known that runs are accepted. */
  begin: () => void
  /** An earlier item of this round has got as far as the model. */
  isProven: boolean
  onUnderWay: () => void
}
