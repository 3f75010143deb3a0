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

  async ask({ id: callId }: ToolCall, budget: Budget): Promise<boolean> {
    this.signal.throwIfAborted()
    const goOn = budget.pause()
    const allowed = await new Promise<boolean>((answer) => {
      this.waiting = { callId, answer }
      this.emit({ type: 'approval.requested', callId })
    })
    this.waiting = undefined
    this.signal.throwIfAborted()
    this.emit({ type: 'approval.resolved', callId, allowed })
    goOn()
    return allowed
  }

  /** An answer for any other call is dropped, so a double click cannot allow the next command unseen. */
  answer(callId: string, allowed: boolean): void {
    if (this.waiting?.callId === callId) this.waiting.answer(allowed)
  }
}
