import type { BotSettings } from '../contract/bot.ts'
import { BotyardError, InputError } from '../contract/errors.ts'
import type { Charge, Spent } from '../contract/spending.ts'
import type { Model } from './model.ts'

export type Limits = Pick<BotSettings, 'max_tool_iterations' | 'timeout_seconds' | 'max_total_tokens' | 'max_cost_usd'>

const MORE = { 'max-iterations': 'steps', 'max-tokens': 'tokens', 'max-cost': 'money', timeout: 'time' }
/** A limit is near when this share of it is used, and it leaves no more than so many replies. */
const [NEAR_SHARE, NEAR_REPLIES] = [0.8, 10]
/** The next step may be slower than those so far. */
const TIME_MARGIN = 1.25

/** What one step takes. */
export interface Pace {
  tokens: number
  cost: number
  milliseconds: number
}

interface Limit {
  code: keyof typeof MORE
  message: string
  used: number
  most: number
  eachStep: keyof Pace | 1
}

/** What a bot may still spend. All that a child spends is spent by each bot above it too. */
export class Budget {
  private iterations: number
  private tokens: number
  private cost: number
  private millisecondsUsed: number
  private hasEnded = false
  private clock?: { timer?: NodeJS.Timeout; since: number }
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
    this.millisecondsUsed = spent?.milliseconds ?? 0
  }

  child(limits: Limits, onTimeUp: (reason: BotyardError) => void): Budget {
    const child = new Budget(limits, onTimeUp)
    child.line = [...this.line, child]
    return child
  }

  get iterationsLeft(): number {
    return Math.min(...this.line.map(({ limits, iterations }) => (limits.max_tool_iterations ?? Infinity) - iterations))
  }

  get millisecondsLeft(): number {
    return Math.min(...this.line.map(({ time }) => time.most - time.used))
  }

  get limitsCost(): boolean {
    return this.line.some(({ limits }) => limits.max_cost_usd !== undefined)
  }

  /** The limit that forbids another reply, if one does. */
  get exhausted(): BotyardError | undefined {
    for (const budget of this.line) {
      const reached = budget.counted.find(({ used, most }) => used >= most)
      if (reached) return budget.errorFor(reached)
    }
    return undefined
  }

  /** The nearest limit, if one is near, and how many replies it is likely to leave. */
  nearLimit(pace: Pace): { limit: BotyardError; repliesLeft: number } | undefined {
    const near = this.line.flatMap((budget) =>
      [...budget.counted, budget.time].flatMap((limit) => {
        const { used, most, eachStep } = limit
        const steps = (most - used) / (eachStep === 1 ? 1 : pace[eachStep])
        // A reply may go past any other limit, but is cut off by the time.
        const isTime = eachStep === 'milliseconds'
        const repliesLeft = isTime ? Math.floor(steps / TIME_MARGIN) : Math.ceil(steps)
        const isNear = (used >= NEAR_SHARE * most && repliesLeft <= NEAR_REPLIES) || (repliesLeft <= 1 && !isTime)
        return isNear ? { limit: budget.errorFor(limit), repliesLeft } : []
      }),
    )
    return near.sort((a, b) => a.repliesLeft - b.repliesLeft)[0]
  }

  /** Without the pauses. */
  get millisecondsWorked(): number {
    return this.millisecondsUsed + (this.clock ? performance.now() - this.clock.since : 0)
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
    if (this.clock || this.hasEnded) return
    const { time } = this
    const onTimeUp = () => this.onTimeUp(this.errorFor(time))
    const timer = time.most === Infinity ? undefined : setTimeout(onTimeUp, Math.max(0, time.most - time.used))
    this.clock = { timer, since: performance.now() }
  }

  /** A pause that is still open can no longer start the clock. */
  end(): void {
    this.stopClock()
    this.hasEnded = true
  }

  private stopClock(): void {
    if (!this.clock) return
    clearTimeout(this.clock.timer)
    this.millisecondsUsed = this.millisecondsWorked
    this.clock = undefined
  }

  /** For time that is not the bot's: installing, or waiting for the user. Returns the way to go on. */
  pause(): () => void {
    const running = this.line.filter(({ clock }) => clock)
    for (const budget of running) budget.stopClock()
    return () => running.splice(0).forEach((budget) => budget.startClock())
  }

  private get counted(): Limit[] {
    const { max_tool_iterations: steps = Infinity, max_total_tokens: tokens = Infinity } = this.limits
    const cost = this.limits.max_cost_usd ?? Infinity
    return [
      { code: 'max-iterations', message: `Max iterations ${steps}`, used: this.iterations, most: steps, eachStep: 1 },
      { code: 'max-tokens', message: `Max tokens ${tokens}`, used: this.tokens, most: tokens, eachStep: 'tokens' },
      { code: 'max-cost', message: `Max cost $${cost}`, used: this.cost, most: cost, eachStep: 'cost' },
    ]
  }

  private get time(): Limit {
    const seconds = this.limits.timeout_seconds ?? Infinity
    const [message, used] = [`Timeout of ${seconds} seconds`, this.millisecondsWorked]
    return { code: 'timeout', message, used, most: seconds * 1000, eachStep: 'milliseconds' }
  }

  protected errorFor({ code, message }: Limit): BotyardError {
    return new BotyardError(code, `${message} reached`, `Tell the bot to go on, or allow it more ${MORE[code]}.`)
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

  protected override errorFor(): BotyardError {
    return this.usedUp
  }
}

/** A limit on money that nothing is counted against would be no limit. */
export function requirePrice(model: Model, id: string): void {
  if (model.costOf?.({ inputTokens: 1, outputTokens: 1 }) !== undefined) return
  const message = `The price of ${id} is unknown, so a limit on cost cannot be kept.`
  throw new InputError('unknown-price', message, 'Give its price in Settings or config.toml, or limit tokens instead.')
}
