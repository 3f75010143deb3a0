/** Does some work again and again, never two rounds at once. Each round says how long to wait, and must not reject. */
export class Repeat {
  private timer?: NodeJS.Timeout
  private round: Promise<void> = Promise.resolve()
  private queued = false
  private stopped = false

  constructor(private readonly work: () => Promise<number>) {}

  /** Starts a round now, or right after the one that is going. */
  poke(): void {
    if (this.queued) return
    this.queued = true
    this.round = this.round.then(async () => {
      this.queued = false
      clearTimeout(this.timer)
      const wait = this.stopped ? 0 : await this.work()
      if (!this.stopped) this.timer = setTimeout(() => this.poke(), wait)
    })
  }

  stop(): Promise<void> {
    this.stopped = true
    clearTimeout(this.timer)
    return this.round
  }
}
