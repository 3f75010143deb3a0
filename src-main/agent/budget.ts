import type { BotSettings } from '../contract/bot.ts'
import { BotyardError, InputError } from '../contract/errors.ts'
import type { Charge, Spent } from '../contract/spending.ts'
import type { Model } from './model.ts'

export type Limits = Pick<BotSettings, 'max_tool_iterations' | 'timeout_seconds' | 'max_total_tokens' | 'max_cost_usd'>

/** What a bot may still spend. All that a child spends is spent by each bot above it too. */
export class Budget {
  private iterations: number
  private tokens: number
  private cost: number
  private millisecondsLeft: number
  private clock?: { timer: NodeJS.Timeout; since: number }
  /** This budget and those above it, the run's first and then any that it shares. */
  private line: Budget[] = [this]

  constructor(
    private readonly limits: Limits,
    private readonly onTimeUp: (reason: BotyardError) => void,
    spent?: Spent,
    shared?: SharedBudget,
  ) {
    if (shared) this.line.push(shared)
    this.iterations = spent?.iterations ?? 0
    this.tokens = spent ? spent.usage.inputTokens + spent.usage.outputTokens : 0
    this.cost = spent?.cost ?? 0
    this.millisecondsLeft = (limits.timeout_seconds ?? Infinity) * 1000 - (spent?.milliseconds ?? 0)
  }

  child(limits: Limits, onTimeUp: (reason: BotyardError) => void): Budget {
    const child = new Budget(limits, onTimeUp)
    child.line = [...this.line, child]
    return child
  }

  get iterationsLeft(): number {
    return Math.min(...this.line.map(({ limits, iterations }) => (limits.max_tool_iterations ?? Infinity) - iterations))
  }

  get limitsCost(): boolean {
    return this.line.some(({ limits }) => limits.max_cost_usd !== undefined)
  }

  /** The limit that forbids another reply, if one does. */
  get exhausted(): BotyardError | undefined {
    return this.line.map((budget) => budget.ownLimitReached()).find(Boolean)
  }

  spendIteration(): void {
    const { exhausted } = this
    if (exhausted) throw exhausted
    for (const budget of this.line) budget.iterations += 1
  }

  charge({ usage, cost = 0 }: Charge): void {
    for (const budget of this.line) {
      budget.tokens += usage ? usage.inputTokens + usage.outputTokens : 0
      budget.cost += cost
    }
  }

  startClock(): void {
    if (this.clock || this.millisecondsLeft === Infinity) return
    const message = `Timeout of ${this.limits.timeout_seconds} seconds reached`
    const hint = 'Allow the bot more time (--timeout), or give it a smaller task.'
    const onTimeUp = () => this.onTimeUp(new BotyardError('timeout', message, hint))
    this.clock = { timer: setTimeout(onTimeUp, Math.max(0, this.millisecondsLeft)), since: performance.now() }
  }

  stopClock(): void {
    if (!this.clock) return
    clearTimeout(this.clock.timer)
    this.millisecondsLeft -= performance.now() - this.clock.since
    this.clock = undefined
  }

  /** For time that is not the bot's: installing, or waiting for the user. Returns the way to go on. */
  pause(): () => void {
    const running = this.line.filter(({ clock }) => clock)
    for (const budget of running) budget.stopClock()
    return () => running.splice(0).forEach((budget) => budget.startClock())
  }

  protected ownLimitReached(): BotyardError | undefined {
    const { max_tool_iterations: maxIterations = Infinity, max_total_tokens: maxTokens = Infinity } = this.limits
    const maxCost = this.limits.max_cost_usd ?? Infinity
    const reached = (code: string, message: string, more: string) =>
      new BotyardError(code, message, `Allow the bot ${more}, or give it a smaller task.`)
    if (this.iterations >= maxIterations)
      return reached('max-iterations', `Max iterations ${maxIterations} reached`, 'more steps (--max-iterations)')
    if (this.tokens >= maxTokens)
      return reached('max-tokens', `Max tokens ${maxTokens} reached`, 'more tokens (--max-tokens)')
    if (this.cost >= maxCost) return reached('max-cost', `Max cost $${maxCost} reached`, 'more money (--max-cost)')
    return undefined
  }
}

/** What several runs draw on at once. It has no clock, since one run's pause is not a pause for the others. */
export class SharedBudget extends Budget {
  constructor(
    limits: Omit<Limits, 'timeout_seconds'>,
    spent: Spent,
    private readonly usedUp: BotyardError,
  ) {
    super(limits, () => {}, spent)
  }

  protected override ownLimitReached(): BotyardError | undefined {
    return super.ownLimitReached() && this.usedUp
  }
}

/** A limit on money that nothing is counted against would be no limit. */
export function requirePrice(model: Model, id: string): void {
  if (model.costOf?.({ inputTokens: 1, outputTokens: 1 }) !== undefined) return
  const message = `The price of ${id} is unknown, so a limit on cost cannot be kept.`
  throw new InputError('unknown-price', message, 'Give its price in Settings or config.toml, or limit tokens instead.')
}
