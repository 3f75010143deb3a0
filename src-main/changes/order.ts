import { inParallel } from './in-parallel.ts'
import { isDirectory } from './manifest.ts'
import { parentsOf } from './paths.ts'
import type { Step } from './steps.ts'

/**
 * Takes each step after those that it needs, and a removal only when nothing else can go first. Where steps wait for
 * each other, as in a swap, `park` is asked to get one file out of the way.
 */
export async function inOrder(
  steps: Step[],
  take: (step: Step) => Promise<void>,
  park: (source: Step) => Promise<void>,
): Promise<void> {
  const byPath = new Map(steps.map((step) => [step.path, step]))
  const needs = new Map(steps.map((step) => [step, new Set<Step>()]))
  const neededBy = new Map(steps.map((step) => [step, [] as Step[]]))
  const wait = (step: Step, first?: Step) => {
    if (!first) return
    needs.get(step)?.add(first)
    neededBy.get(first)?.push(step)
  }
  const targetOf = ({ target }: Step) => (target === undefined ? undefined : byPath.get(target))
  for (const step of steps) {
    const folder = byPath.get(parentsOf(step.path).findLast((parent) => byPath.has(parent)) ?? '')
    if (folder && isDirectory(folder.from)) wait(folder, step)
    else wait(step, folder)
    wait(step, targetOf(step))
  }

  const [writes, removals]: [Step[], Step[]] = [[], []]
  const release = (step: Step, first?: Step) => {
    const needed = needs.get(step)
    if (first && !needed?.delete(first)) return
    if (needed?.size === 0) (step.to ? writes : removals).push(step)
  }
  for (const step of steps) release(step)
  const sources = steps.filter(targetOf).reverse()
  for (;;) {
    const ready = (writes.length > 0 ? writes : removals).splice(0)
    await inParallel(ready, take)
    for (const done of ready) for (const step of neededBy.get(done) ?? []) release(step, done)
    if (ready.length > 0) continue

    const source = sources.pop()
    const target = source && targetOf(source)
    if (!target) return
    if (!needs.get(source)?.has(target)) continue
    await park(source)
    release(source, target)
  }
}
