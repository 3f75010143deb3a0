import type { Budget } from '../agent/budget.ts'
import type { NewRunEvent, ToolCall } from '../contract/run-events.ts'

/** Holds a call until the user answers. Their time to think is not the bot's. */
export class Approvals {
  private waiting?: { callId: string; answer: (allowed: boolean) => void }

  constructor(
    private readonly emit: (event: NewRunEvent) => void,
    private readonly signal: AbortSignal,
  ) {
    signal.addEventListener('abort', () => this.waiting?.answer(false))
  }

  async ask({ id: callId }: ToolCall, budget: Budget, timeoutSeconds?: number): Promise<boolean> {
    this.signal.throwIfAborted()
    const goOn = budget.pause()
    let timer: NodeJS.Timeout | undefined
    const answered = await new Promise<boolean | undefined>((answer) => {
      this.waiting = { callId, answer }
      if (timeoutSeconds) timer = setTimeout(() => answer(undefined), timeoutSeconds * 1000)
      this.emit({ type: 'approval.requested', callId })
    })
    clearTimeout(timer)
    this.waiting = undefined
    const allowed = answered ?? false
    this.signal.throwIfAborted()
    this.emit({ type: 'approval.resolved', callId, allowed, timedOut: answered === undefined || undefined })
    goOn()
    return allowed
  }

  /** An answer for any other call is dropped, so a double click cannot allow the next command unseen. */
  answer(callId: string, allowed: boolean): void {
    if (this.waiting?.callId === callId) this.waiting.answer(allowed)
  }
}
