import { randomUUID } from 'node:crypto'
import { mkdir, readdir, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { isAlive, thisOwner } from './owner.ts'

/**
 * One holder at a time, in this process or another. Each announces itself and then looks for rivals, so two cannot both
 * miss each other. A dead holder is known by its process, so nobody waits for a lock to grow stale.
 * When the lock stays taken for `patienceMs`, this rejects with `whenTaken`, or calls it in place of `work`.
 */
export async function withLock<Value>(
  locks: string,
  patienceMs: number,
  whenTaken: Error | (() => Value | Promise<Value>),
  work: () => Promise<Value>,
): Promise<Value> {
  const name = `${thisOwner}@${randomUUID()}`
  const deadline = performance.now() + patienceMs
  await mkdir(locks, { recursive: true, mode: 0o700 })
  for (;;) {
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
    if (performance.now() >= deadline) return whenTaken instanceof Error ? Promise.reject(whenTaken) : whenTaken()
    await setTimeout(10 + Math.random() * 90)
  }
}
