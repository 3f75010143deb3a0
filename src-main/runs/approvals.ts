import type { Budget } from '../agent/budget.ts'
import type { NewRunEvent } from '../contract/run-events.ts'
import { unlessAborted } from '../platform/async.ts'

/** A call that waits for the user. Its texts are masked. */
export interface ApprovalRequest {
  runId: string
  callId: string
  tool: string
  /** JSON as the model wrote it. */
  arguments: string
  summary: string
}

/** `signal` aborts when the question is over. Any answer but `true` denies the call, and so does a failure. */
export type Approve = (
  request: ApprovalRequest,
  signal: AbortSignal,
) => boolean | undefined | Promise<boolean | undefined>

interface Waiting {
  approve?: Approve
  emit: (event: NewRunEvent) => void
  budget: Budget
  signal: AbortSignal
  timeoutSeconds?: number
}

/** Holds a call until the user answers. Their time to think is not the bot's. */
export async function askApproval(request: ApprovalRequest, waiting: Waiting): Promise<boolean> {
  const { approve, emit, budget, signal, timeoutSeconds } = waiting
  const { callId } = request
  signal.throwIfAborted()
  const resume = budget.pause()
  const over = new AbortController()
  const timer = timeoutSeconds && setTimeout(() => over.abort(), timeoutSeconds * 1000)
  const open = AbortSignal.any([signal, over.signal])
  emit({ type: 'approval.requested', callId })
  const answer = async () => (await approve?.(request, open)) === true
  const allowed = await unlessAborted(answer(), open).catch(() => false)
  const timedOut = over.signal.aborted || undefined
  clearTimeout(timer)
  over.abort()
  signal.throwIfAborted()
  emit({ type: 'approval.resolved', callId, allowed, timedOut })
  resume()
  return allowed
}
