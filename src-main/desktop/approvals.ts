import { onAbort } from '../platform/async.ts'
import type { Approve } from '../runs/approvals.ts'

/** By run and call, so that a double click cannot allow the next command unseen. */
const waiting = new Map<string, (allowed: boolean) => void>()

/** The page learns of the question from the run's events, and gives its answer to `answerApproval`. */
export const approveInPage: Approve = ({ runId, callId }, signal) =>
  new Promise((answer) => {
    waiting.set(`${runId} ${callId}`, answer)
    onAbort(signal, () => waiting.delete(`${runId} ${callId}`))
  })

export const answerApproval = (runId: string, callId: string, allowed: boolean) =>
  waiting.get(`${runId} ${callId}`)?.(allowed)
