import { unlessAborted } from '../platform/unless-aborted.ts'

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
