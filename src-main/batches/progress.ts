import { z } from 'zod'
import { describeBudget } from '../common/words.ts'
import {
  batchBudgetSchema,
  DEFAULT_CONCURRENCY,
  type BatchBudget,
  type BatchItem,
  type BatchLimits,
} from '../contract/batches.ts'
import { BotyardError, type Problem } from '../contract/errors.ts'
import { problemSchema } from '../contract/problem.ts'
import { isGoing, spentBy, type RunState } from '../contract/run-state.ts'
import { sandboxInUseSchema, type SandboxInUse } from '../contract/settings.ts'
import { addCharge, emptyTally, spentSchema, type Spent } from '../contract/spending.ts'

export const NOTHING_SPENT: Spent = { ...emptyTally, milliseconds: 0 }

const itemEndSchema = z.object({
  /** `waiting`: it was cut short through no fault of its own. */
  status: z.enum(['waiting', 'done', 'failed']),
  /** By this run alone. */
  spent: spentSchema,
  result: z.string().optional(),
  error: z.string().optional(),
  sandbox: sandboxInUseSchema.optional(),
})
export type ItemEnd = z.infer<typeof itemEndSchema>

const event = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), at: z.number(), ...shape })

export const batchEventSchema = z.discriminatedUnion('type', [
  event('batch.started', { owner: z.string(), concurrency: z.number(), budget: batchBudgetSchema }),
  /** `item` is a place in the batch's list. */
  event('item.started', { item: z.int(), runId: z.string() }),
  /** Without a `runId`, it could not be started. */
  event('item.ended', { item: z.int(), runId: z.string().optional(), ...itemEndSchema.shape }),
  /** A failed item is to be tried afresh. */
  event('item.reset', { item: z.int() }),
  event('batch.ended', { problem: problemSchema.optional() }),
])
export type BatchEvent = z.infer<typeof batchEventSchema>

/** It is `running` until its end is noted, even when its process has died, and `spent` counts the runs that ended. */
type ItemProgress = Omit<BatchItem, 'asking'>

export function addSpent(first: Spent, second: Spent): Spent {
  const charged = addCharge(first, second)
  return {
    ...charged,
    unpriced: first.unpriced || second.unpriced,
    iterations: first.iterations + second.iterations,
    milliseconds: first.milliseconds + second.milliseconds,
  }
}

/** What a batch's events add up to. Each takes the same time however many came before it. */
export class Progress {
  readonly items: ItemProgress[]
  readonly runIds: string[] = []
  /** By an item's place. A retry does not forget it, since its work may still be in the folder. */
  readonly lastRuns = new Map<number, string>()
  concurrency: number
  budget: BatchBudget
  sandbox?: SandboxInUse
  /** The process that last started it, until that notes the end. */
  owner?: string
  problem?: Problem
  /** For how long it had run at `lastAt`. */
  milliseconds = 0
  lastAt = 0

  constructor(names: string[], { concurrency = DEFAULT_CONCURRENCY, budget = {} }: BatchLimits) {
    this.concurrency = concurrency
    this.budget = budget
    this.items = names.map((name) => ({ name, status: 'waiting', spent: NOTHING_SPENT }))
  }

  take(event: BatchEvent): void {
    if (event.type !== 'batch.started' && this.owner) this.milliseconds += Math.max(0, event.at - this.lastAt)
    this.lastAt = event.type === 'batch.started' ? event.at : Math.max(this.lastAt, event.at)
    if (event.type === 'batch.started') {
      const { owner, concurrency, budget } = event
      Object.assign(this, { owner, concurrency, budget, problem: undefined })
    } else if (event.type === 'batch.ended') {
      Object.assign(this, { owner: undefined, problem: event.problem })
    } else {
      const before = this.items[event.item]
      if (before) this.items[event.item] = this.after(before, event)
    }
  }

  private after(item: ItemProgress, event: Extract<BatchEvent, { item: number }>): ItemProgress {
    const { name, spent } = item
    if (event.type === 'item.reset') return { name, spent, status: 'waiting' }
    if (event.type === 'item.started') {
      this.runIds.push(event.runId)
      this.lastRuns.set(event.item, event.runId)
      return { name, spent, status: 'running', runId: event.runId }
    }
    // An end that lacked only its line break is noted again by the next process.
    if (event.runId !== undefined && item.status !== 'running') return item
    this.sandbox = event.sandbox ?? this.sandbox
    const { status, runId, result, error } = event
    return { name, status, runId, result, error, spent: addSpent(spent, event.spent) }
  }
}

export const OUT_OF_BUDGET = 'batch-budget'

/** Whichever item meets one of these, the next would meet it too. */
const COMMON_FAULTS = new Set([
  OUT_OF_BUDGET,
  ...['connection-lost', 'disk-failed', 'disk-full', 'local-unsupported'],
  ...['docker-denied', 'docker-missing', 'docker-stopped', 'image-build-failed', 'needs-docker', 'unknown-image'],
  ...['kubernetes-forbidden', 'kubernetes-too-old', 'kubernetes-unauthorized', 'kubernetes-unreachable'],
  ...['pod-image-unpullable', 'ssh-bad-key', 'ssh-denied', 'ssh-host-changed'],
  ...['ssh-not-set-up', 'ssh-unknown-host', 'ssh-unreachable'],
  ...['model-endpoint-invalid', 'model-endpoint-missing', 'model-forbidden', 'model-key-invalid'],
  ...['model-key-missing', 'model-key-rejected', 'model-quota', 'model-redirected', 'model-token-failed'],
  ...['model-token-rejected', 'model-unknown', 'model-unreachable', 'model-untrusted', 'unknown-price'],
])

/** These say nothing about the other items. */
const OWN_FAULTS = new Set([
  ...['missing-item', 'unreadable-item', 'copy-failed'],
  ...['missing-folder', 'not-a-folder', 'folder-gone', 'not-taken-back'],
])

export const isCommonFault = ({ code }: Problem) => COMMON_FAULTS.has(code)
export const isOwnFault = ({ code }: Problem) => OWN_FAULTS.has(code)

export function outOfBudget(budget: BatchBudget): BotyardError {
  const message = `The batch's overall budget (${describeBudget(budget)}) is used up.`
  return new BotyardError(OUT_OF_BUDGET, message, 'Resume the batch with a larger one.')
}

/** A resumed run's tally includes that of the run before it, which the batch has counted already. */
export function spentInRun(state: RunState, now: number): Spent {
  const all = spentBy(state, now)
  const { iterations, usage, cost = 0, milliseconds } = state.setup?.spent ?? NOTHING_SPENT
  return {
    ...all,
    iterations: all.iterations - iterations,
    usage: {
      inputTokens: all.usage.inputTokens - usage.inputTokens,
      outputTokens: all.usage.outputTokens - usage.outputTokens,
    },
    cost: all.cost === undefined ? undefined : all.cost - cost,
    milliseconds: all.milliseconds - milliseconds,
  }
}

/** What a run that nobody is working on means for its item. Without a state, the run has been deleted. */
export function endOf(state?: RunState): ItemEnd {
  if (!state) return { status: 'waiting', spent: NOTHING_SPENT }
  const { status, result, problem, sandbox } = state
  const known = { sandbox, spent: spentInRun(state, isGoing(status) ? (state.readyAt ?? 0) : Date.now()) }
  const conflict = status === 'done' && state.saved?.conflict
  if (conflict) return { ...known, status: 'failed', result, error: `There is a conflict. ${conflict.text}` }
  if (status === 'done') return { ...known, status, result }
  if (status === 'failed' && problem && !isCommonFault(problem))
    return { ...known, status, result, error: problem.message }
  return { ...known, status: 'waiting' }
}
