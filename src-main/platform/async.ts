import pMap from 'p-map'

/** `Promise.withResolvers`, which Node 20 lacks. */
export function deferred<Value = void>() {
  let resolve: (value: Value) => void = () => {}
  const promise = new Promise<Value>((settle) => (resolve = settle))
  return { promise, resolve }
}

/** Stops waiting for work that does not heed the signal. */
export function unlessAborted<Value>(work: Promise<Value>, signal: AbortSignal): Promise<Value> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason as Error)
    if (signal.aborted) abort()
    signal.addEventListener('abort', abort)
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort))
  })
}

/** Rejects as soon as `signal` aborts, whether or not `work` heeds the signal that it is given. */
export async function abortable<Result>(
  signal: AbortSignal,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  signal.throwIfAborted()
  // An SDK may leave a listener on the signal that it is given, and a run's signal outlives many replies.
  const own = new AbortController()
  const stop = () => own.abort()
  signal.addEventListener('abort', stop)
  try {
    return await unlessAborted(work(own.signal), own.signal)
  } catch (error) {
    signal.throwIfAborted()
    throw error
  } finally {
    signal.removeEventListener('abort', stop)
  }
}

/** Resolves to false when `work` is still going after `ms`. */
export function settlesWithin(ms: number, work: Promise<unknown>): Promise<boolean> {
  let timer: NodeJS.Timeout | undefined
  const late = new Promise<boolean>((resolve) => (timer = setTimeout(resolve, ms, false)))
  return Promise.race([work.then(() => true), late]).finally(() => clearTimeout(timer))
}

const OPEN_FILES = 16

/** Unlike a plain `pMap`, it rejects only once no work is left running, so clean-up cannot race with it. */
export async function inParallel<Item>(items: Iterable<Item>, work: (item: Item) => Promise<unknown>): Promise<void> {
  const failures: unknown[] = []
  const attempt = (item: Item) => failures.length > 0 || work(item).catch((error: unknown) => failures.push(error))
  await pMap(items, attempt, { concurrency: OPEN_FILES })
  if (failures.length > 0) throw failures[0]
}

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

/** Calls `act` once `signal` has aborted, even if that was before. Returns the way to stop listening. */
export function onAbort(signal: AbortSignal | undefined, act: () => void): () => void {
  // A signal of its own, since Node warns when many listen to one.
  const own = AbortSignal.any(signal ? [signal] : [])
  if (own.aborted) act()
  own.addEventListener('abort', act)
  return () => own.removeEventListener('abort', act)
}

/** For a failure that nobody waits for. */
export const warn = (error: unknown) => process.emitWarning(error as Error)
