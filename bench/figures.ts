import { appendFileSync } from 'node:fs'

export function median(values: number[]) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)]
}

export async function timed(action: () => unknown) {
  const start = performance.now()
  await action()
  return performance.now() - start
}

/** Takes the samples in turn, so that a slow spell of the machine falls on all of them. The first round is dropped. */
export async function medians<Name extends string>(rounds: number, samplers: Record<Name, () => Promise<number>>) {
  const names = Object.keys(samplers)
  const samples = names.map(() => [])
  for (let round = 0; round <= rounds; round++) {
    for (const [index, name] of names.entries()) samples[index].push(await samplers[name]())
  }
  return Object.fromEntries(names.map((name, index) => [name, median(samples[index].slice(1))])) as Record<Name, number>
}

/** A figure with neither is only shown. */
type Target = { atMost?: number; atLeast?: number }

/** With a baseline, the target is a ratio to it; without, it is in `unit`. `npm run bench` prints the table. */
export function report(figure: Target & { name: string; value: number; baseline?: number; unit?: string }) {
  appendFileSync(process.env.BOTYARD_BENCH_FIGURES, `${JSON.stringify(figure)}\n`)
}
