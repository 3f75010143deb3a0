import { BotyardError } from '../contract/errors.ts'

export interface Limits {
  maxIterations: number
  timeoutSeconds: number
}

/** What a run may still spend. Time runs from `startClock`, so installing tools costs none. */
export class Budget {
  private iterations = 0
  private millisecondsLeft: number
  private clock?: { timer: NodeJS.Timeout; since: number }

  constructor(
    private readonly limits: Limits,
    private readonly onTimeUp: (reason: BotyardError) => void,
  ) {
    this.millisecondsLeft = limits.timeoutSeconds * 1000
  }

  spendIteration(): void {
    const { maxIterations } = this.limits
    if (this.iterations >= maxIterations) {
      const hint = 'Allow the bot more steps (--max-iterations), or give it a smaller task.'
      throw new BotyardError('max-iterations', `Max iterations ${maxIterations} reached`, hint)
    }
    this.iterations += 1
  }

  startClock(): void {
    const message = `Timeout of ${this.limits.timeoutSeconds} seconds reached`
    const hint = 'Allow the bot more time (--timeout), or give it a smaller task.'
    const timer = setTimeout(() => this.onTimeUp(new BotyardError('timeout', message, hint)), this.millisecondsLeft)
    this.clock = { timer, since: performance.now() }
  }

  stopClock(): void {
    if (!this.clock) return
    clearTimeout(this.clock.timer)
    this.millisecondsLeft = Math.max(0, this.millisecondsLeft - (performance.now() - this.clock.since))
    this.clock = undefined
  }
}
