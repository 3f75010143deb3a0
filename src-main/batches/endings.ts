import { describeBudget, type BatchBudget } from '../contract/batches.ts'
import { BotyardError, type Problem } from '../contract/errors.ts'
import { isGoing, spentBy, type RunState } from '../contract/run-state.ts'
import type { Spent } from '../contract/spending.ts'
import { NOTHING_SPENT, type ItemEnd } from './progress.ts'

export const OUT_OF_BUDGET = 'batch-budget'

/** Whichever item meets one of these, the next would meet it too. */
const COMMON_FAULTS = new Set([
  OUT_OF_BUDGET,
  'connection-lost',
  'disk-failed',
  'disk-full',
  'docker-denied',
  'docker-missing',
  'docker-stopped',
  'image-build-failed',
  'kubernetes-forbidden',
  'kubernetes-too-old',
  'kubernetes-unauthorized',
  'kubernetes-unreachable',
  'local-unsupported',
  'model-endpoint-invalid',
  'model-endpoint-missing',
  'model-forbidden',
  'model-key-invalid',
  'model-key-missing',
  'model-key-rejected',
  'model-quota',
  'model-redirected',
  'model-token-failed',
  'model-token-rejected',
  'model-unknown',
  'model-unreachable',
  'model-untrusted',
  'needs-docker',
  'pod-image-unpullable',
  'ssh-bad-key',
  'ssh-denied',
  'ssh-host-changed',
  'ssh-not-set-up',
  'ssh-unknown-host',
  'ssh-unreachable',
  'unknown-image',
  'unknown-price',
])

/** These say nothing about the other items. */
const OWN_FAULTS = new Set([
  'missing-item',
  'unreadable-item',
  'copy-failed',
  'missing-folder',
  'not-a-folder',
  'folder-gone',
  'not-taken-back',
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
