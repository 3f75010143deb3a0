import { join } from 'node:path'
import { BotyardError } from '../contract/errors.ts'
import { tryLocked } from '../platform/lock.ts'

const PATIENCE_MS = 5 * 60_000

/** One holder at a time, in this process or another. */
export async function withLock<Value>(store: string, work: () => Promise<Value>): Promise<Value> {
  const locks = join(store, 'locks')
  const done = await tryLocked(locks, PATIENCE_MS, work)
  if (done) return done.value
  throw new BotyardError(
    'changes-busy',
    'Another process is working on the changes of this run.',
    `Try again when it has finished. If no other Botyard is running, delete ${locks}.`,
  )
}
