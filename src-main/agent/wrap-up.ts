import { BotyardError } from '../contract/errors.ts'
import type { Charge } from '../contract/spending.ts'
import type { Budget } from './budget.ts'

export const NOT_DONE = 'Not done:'
const SAYS_NOT_DONE = /^\W*not done\b/i
/** Small models do not keep to the form that they are asked for. */
const LEAVES_WORK =
  /(?<!(nothing|no|none)( \w+){0,2} )\b(left|remain(s|ing)?|unfinished|not (yet|done|finished)|still (needs?|ha(s|ve) to|to do)|ran out of)\b/i

/** The bot answered, and its answer is that the task is not done. */
export class Unfinished extends BotyardError {
  constructor(
    { code, message, hint }: BotyardError,
    readonly result: string,
  ) {
    super(code, message, hint)
  }
}

/** Warns a model of its limits, so that it ends with a report and not in the middle of a step. */
export class WrapUp {
  private readonly startedAt: number
  private steps = 0
  private lastCharge: Charge = {}
  private slowestReply = 0
  private hasWarned = false
  /** Set once the model has been told that this is its last step. */
  private limit?: BotyardError

  constructor(private readonly budget: Budget) {
    this.startedAt = budget.millisecondsWorked
  }

  countReply(charge: Charge, milliseconds: number): void {
    this.steps += 1
    this.lastCharge = charge
    this.slowestReply = Math.max(this.slowestReply, milliseconds)
  }

  get isLastStep(): boolean {
    return (this.nearLimit?.repliesLeft ?? Infinity) <= 1
  }

  /** What the model must be told before its next reply. */
  nextNote(): string | undefined {
    const { nearLimit } = this
    if (!nearLimit || this.limit) return undefined
    if (nearLimit.repliesLeft <= 1) {
      this.limit = nearLimit.limit
      const report = `Otherwise begin with "${NOT_DONE}", and say what is done and what is left.`
      return `[Botyard: this is your last step, so call no tool. If the task is complete, give your answer. ${report}]`
    }
    if (this.hasWarned) return undefined
    this.hasWarned = true
    return `[Botyard: your budget is nearly spent, with about ${nearLimit.repliesLeft} steps to go. Do what matters most, and leave the work in a usable state.]`
  }

  /** Throws for an answer which says that the task is not done. */
  accept(answer: string): string {
    if (this.limit && (SAYS_NOT_DONE.test(answer) || LEAVES_WORK.test(answer))) throw new Unfinished(this.limit, answer)
    if (!SAYS_NOT_DONE.test(answer)) return answer
    const hint = 'Its answer says what is in the way.'
    throw new Unfinished(new BotyardError('gave-up', 'The bot could not finish the task.', hint), answer)
  }

  private get nearLimit() {
    if (this.steps === 0) return undefined
    const { usage, cost = 0 } = this.lastCharge
    const tokens = usage ? usage.inputTokens + usage.outputTokens : 0
    const meanStep = (this.budget.millisecondsWorked - this.startedAt) / this.steps
    return this.budget.nearLimit({ tokens, cost, milliseconds: Math.max(this.slowestReply, meanStep) })
  }
}
