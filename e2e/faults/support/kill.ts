import { readdirSync, readFileSync } from 'node:fs'
import { setTimeout } from 'node:timers/promises'
import fc from 'fast-check'

export const SEED = Number(process.env.BOTYARD_TEST_SEED ?? 1)
const PATIENCE_MS = 120_000

/** Fractions from 0 to below 1, the same for the same seed and name. */
export function moments(name: string, count: number): number[] {
  const seed = [...name].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) | 0, SEED)
  return fc.sample(fc.noBias(fc.nat(999)), { seed, numRuns: count }).map((drawn) => drawn / 1000)
}

/** Looks far more often than the runners' own waits do, since the moment matters. */
export async function until(condition: () => unknown) {
  const deadline = Date.now() + PATIENCE_MS
  while (!condition()) {
    if (Date.now() > deadline) throw new Error(`It never came to this: ${condition}`)
    await setTimeout(2)
  }
}

function statesOf(pid: number): string[] {
  try {
    const threads = readdirSync(`/proc/${pid}/task`)
    return threads.map((id) => readFileSync(`/proc/${pid}/task/${id}/stat`, 'utf8').split(') ').at(-1)[0])
  } catch {
    return []
  }
}

/** Freezes the process to look, so that what `isMidWork` sees is just what the kill leaves. Resolves to its answer. */
export async function killIf(pid: number, isMidWork: () => boolean, signal = 'SIGKILL'): Promise<boolean> {
  if (statesOf(pid).length === 0) return false
  process.kill(pid, 'SIGSTOP')
  await until(() => statesOf(pid).every((state) => 'TZ'.includes(state)))
  if (!statesOf(pid).includes('T')) return false
  const kills = isMidWork()
  if (kills) process.kill(pid, signal)
  if (!kills || signal !== 'SIGKILL') process.kill(pid, 'SIGCONT')
  return kills
}

/** A moment that falls after the work has ended does not count, and is tried again earlier. */
export async function untilItLands(moment: number, attempt: (moment: number) => Promise<boolean>) {
  for (const share of [1, 1 / 2, 1 / 4, 1 / 8, 0]) if (await attempt(moment * share)) return
  throw new Error('No kill landed in the middle of the work.')
}
