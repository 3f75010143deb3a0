import pMap from 'p-map'
import { SharedBudget } from '../agent/budget.ts'
import type { BatchBudget, BatchLimits } from '../contract/batches.ts'
import { InputError, stopped, toProblem, type BotyardError, type Problem } from '../contract/errors.ts'
import type { RunEvent } from '../contract/run-events.ts'
import type { RunRequest } from '../contract/run-request.ts'
import { isResumable } from '../contract/run-summary.ts'
import { changesUnasked } from '../contract/settings.ts'
import { deferred } from '../platform/async.ts'
import { thisOwner } from '../platform/owner.ts'
import type { RunControls } from '../runs/admission.ts'
import type { Run } from '../runs/run.ts'
import type { Runs } from '../runs/runs.ts'
import { itemRequest } from './items.ts'
import { addSpent, endOf, isCommonFault, isOwnFault, NOTHING_SPENT, outOfBudget } from './progress.ts'
import type { StoredBatch } from './store.ts'
import { stateOf } from './view.ts'

/** What holds for one start, resume or retry, and is not stored. `signal` stops the batch. */
export interface BatchControls extends Pick<RunControls, 'ask' | 'approve' | 'onEvent' | 'signal'> {
  allowBroadFolder?: boolean
}

/** One stretch of work on a batch, by the process that holds its lock: from a start, resume or retry to its end. */
export class Round {
  private readonly stopper = new AbortController()
  /** Why no more items start. */
  private halt?: Problem
  private hasBegun = false

  constructor(
    private readonly batch: StoredBatch,
    private readonly runs: Runs,
    private readonly controls: BatchControls,
    private readonly onBegun: () => void,
  ) {}

  stop(reason: BotyardError = stopped()): void {
    this.halt ??= toProblem(reason)
    this.stopper.abort()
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
    const { cost, tokens, iterations } = budget
    const limits = { max_cost_usd: cost, max_total_tokens: tokens, max_tool_iterations: iterations }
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
      const state = stateOf(this.runs, runId)
      this.batch.note({ type: 'item.ended', at: state?.finishedAt ?? lastAt, item, runId, ...endOf(state) })
    }
  }

  private async runItem(item: number, { shared, begin, isProven, onUnderWay }: Attempt): Promise<void> {
    const { allowBroadFolder, ...controls } = this.controls
    const onEvent = (event: RunEvent, runId: string) => {
      if (event.type === 'reply.delta' || event.type === 'reply.finished') onUnderWay()
      controls.onEvent?.(event, runId)
    }
    const own = { ...controls, onEvent, sharedBudget: shared, signal: this.stopper.signal }
    const start = (request: RunRequest) => this.runs.start({ ...request, allowBroadFolder }, own)
    const run = await this.startItem(item, start).catch((error: unknown) => {
      const problem = toProblem(error)
      if (!isOwnFault(problem)) throw error
      begin()
      const end = { status: 'failed', spent: NOTHING_SPENT, error: problem.message } as const
      this.batch.note({ type: 'item.ended', at: Date.now(), item, ...end })
    })
    if (!run) return

    try {
      begin()
      this.batch.note({ type: 'item.started', at: Date.now(), item, runId: run.id })
      await run.finished
      const { state } = run
      const { problem } = state
      const brokeInSetup = !isProven && !state.readyAt && state.status === 'failed'
      if (problem && (isCommonFault(problem) || (brokeInSetup && !isOwnFault(problem)))) this.halt ??= problem
      this.batch.note({ type: 'item.ended', at: Date.now(), item, runId: run.id, ...endOf(state) })
    } finally {
      run.stop()
      await run.finished
    }
  }

  /** An item that was cut short goes on from its last step. Any other must not find its earlier work done already. */
  private async startItem(index: number, start: (request: RunRequest) => Promise<Run>): Promise<Run> {
    const { id, setup } = this.batch
    const { items, lastRuns } = this.batch.progress()
    const { name = '', status, runId: latest } = items[index] ?? {}
    const cutShort = status === 'waiting' && latest !== undefined
    const afresh = itemRequest(id, setup, name)
    const runId = lastRuns.get(index)
    const earlier = runId ? stateOf(this.runs, runId) : undefined
    if (!runId || !earlier || earlier.iterations === 0) return start(afresh)

    const mayResume = isResumable(earlier)
    const startsOver = async () => (await this.runs.results.takeBack(runId)) || !changesUnasked(setup.access)
    if (!(cutShort && mayResume) && (await startsOver())) return start(afresh)
    // What was changed directly cannot be undone, so the model is shown what it has done.
    return start({ ...afresh, follows: runId, resume: mayResume }).catch((error: unknown) => {
      // The user has carried that run on by itself.
      if (toProblem(error).code !== 'not-resumable') throw error
      return start(afresh)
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
