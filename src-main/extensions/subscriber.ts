import type { ExtensionContext, ExtensionEvent } from '../extension-api.ts'

const CAPACITY = 128

/** A handler behind a queue, so that no run ever waits for it. */
export class Subscriber {
  /** Resolves when all that is queued by now has been handled. */
  drained: Promise<void> = Promise.resolve()
  private waiting = 0
  private isDropping = false

  constructor(
    private readonly type: ExtensionEvent['type'],
    private readonly handler: (event: ExtensionEvent) => unknown,
    private readonly logger: ExtensionContext['logger'],
  ) {}

  offer(event: ExtensionEvent): void {
    if (event.type !== this.type) return
    if (this.waiting >= CAPACITY) {
      if (!this.isDropping) this.logger.warn(`Its handler of ${this.type} is too slow, so events are dropped.`)
      this.isDropping = true
      return
    }
    this.waiting += 1
    this.drained = this.drained.then(async () => {
      if (--this.waiting === 0) this.isDropping = false
      try {
        await this.handler(structuredClone(event))
      } catch (error) {
        this.logger.error(`Its handler of ${this.type} failed:`, error)
      }
    })
  }
}
