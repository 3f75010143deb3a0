import { randomUUID } from 'node:crypto'
import { mkdir, readdir, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { BotyardError } from '../contract/errors.ts'
import { isAlive, thisOwner } from '../platform/owner.ts'

const PATIENCE_MS = 5 * 60_000

/**
 * One holder at a time, in this process or another. Each announces itself and then looks for rivals, so two cannot both
 * miss each other. A dead holder is known by its process, so nobody waits for a lock to grow stale.
 */
export async function withLock<Value>(store: string, work: () => Promise<Value>): Promise<Value> {
  const locks = join(store, 'locks')
  const name = `${thisOwner}@${randomUUID()}`
  const deadline = Date.now() + PATIENCE_MS
  await mkdir(locks, { recursive: true, mode: 0o700 })
  while (Date.now() < deadline) {
    await writeFile(join(locks, name), '')
    try {
      const rivals = (await readdir(locks)).filter((other) => other !== name)
      if (!rivals.some((rival) => isAlive(rival.split('@')[0] ?? ''))) {
        for (const dead of rivals) await rm(join(locks, dead), { force: true })
        return await work()
      }
    } finally {
      await rm(join(locks, name), { force: true })
    }
    await setTimeout(10 + Math.random() * 90)
  }
  throw new BotyardError(
    'changes-busy',
    'Another process is working on the changes of this run.',
    `Try again when it has finished. If no other Botyard is running, delete ${locks}.`,
  )
}
