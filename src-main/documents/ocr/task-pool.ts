import { availableParallelism } from 'node:os'
import type { ResourceLimits } from 'node:worker_threads'
import { BotyardError, messageOf, type Problem } from '../../contract/errors.ts'
import { packagePath } from '../../platform/package-path.ts'
import { ModelPool } from './model-pool.ts'

/** Each holds a few hundred megabytes. */
const MAX_WORKERS = 4
const IDLE_MS = 30_000

/** A failure is a value, because an error loses its code and hint on the way out of a worker. */
export type Answer<Value> = { value: Value } | { problem: Problem }

/** Workers that each do any of these tasks. They must have one named `wake`, which does nothing. */
export class TaskPool<Tasks extends Record<string, (input: never) => unknown>> {
  readonly size = Math.min(MAX_WORKERS, availableParallelism())
  private readonly pool: ModelPool
  /** A worker that cannot start leaves its tasks waiting for ever, unless they are ended. */
  private readonly broken = new AbortController()

  constructor(file: string, title: string, resourceLimits?: ResourceLimits) {
    this.pool = new ModelPool({
      ...{
        filename: packagePath('out', 'main', file),
        minThreads: 0,
        maxThreads: this.size,
        idleTimeout: IDLE_MS,
        resourceLimits,
      },
      // Waiting on an atomic would stall the image library, which needs its worker's event loop.
      atomics: 'disabled',
    })
    this.pool.on('error', (error) => {
      this.broken.abort(
        new BotyardError('reader-broken', `${title} could not start: ${messageOf(error)}`, 'Install Botyard again.'),
      )
    })
  }

  async ask<Name extends keyof Tasks>(name: Name, input: Parameters<Tasks[Name]>[0], stop?: AbortSignal) {
    const signal = AbortSignal.any([this.broken.signal, ...(stop ? [stop] : [])])
    const answer = (await this.pool.run({ name, input }, { signal }).catch((error: unknown) => {
      // A stop ends the task's worker, and the pool starts another only for a new task, so those queued would starve.
      if (stop?.aborted && this.pool.queueSize > 0) this.pool.run({ name: 'wake' }).catch(() => {})
      signal.throwIfAborted()
      throw error
    })) as Answer<Awaited<ReturnType<Tasks[Name]>>>
    if ('problem' in answer) throw new BotyardError(answer.problem.code, answer.problem.message, answer.problem.hint)
    return answer.value
  }

  close(): Promise<void> {
    return this.pool.destroy()
  }
}
