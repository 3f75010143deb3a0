import { hash } from 'node:crypto'
import { posix } from 'node:path'
import { gitFolderOf } from '../contract/changes.ts'
import { inParallel } from '../platform/async.ts'
import { folded } from '../platform/spellings.ts'
import type { Direction } from './journal.ts'
import { isDirectory, isRename, type Manifest, type StoredChange, type Version } from './manifest.ts'
import { parentsOf } from './paths.ts'

const MAX_EXTENSION = 12

/** A change, read in one direction. */
export interface Step extends StoredChange {
  from: Version | null
  to: Version | null
  /** The move that brings this path its content. */
  arrival?: {
    source: string
    /** The file itself comes, so its content is not stored. */
    renames: boolean
    /** Where the file waits while its own place is needed, as in a swap. The same in both directions. */
    parking: string
  }
  /** Where this path's content goes. */
  target?: string
  /** Steps that share it are taken together or not at all: those of a move or a chain of moves, and those in `.git`. */
  unit: string
}

/** Sorted by path. */
export function stepsOf({ id, changes }: Manifest, direction: Direction): Step[] {
  const unitOf = unitsIn(changes)
  const steps = new Map<string, Step>()
  for (const change of changes) {
    const [from, to] = direction === 'apply' ? [change.before, change.after] : [change.after, change.before]
    steps.set(change.path, { ...change, from, to, unit: unitOf(change.path) })
  }
  for (const moved of steps.values()) {
    const old = moved.movedFrom === undefined ? undefined : steps.get(moved.movedFrom)
    if (!old) continue
    const lastingFolder = parentsOf(old.path).findLast((parent) => !steps.has(parent)) ?? '.'
    const name = hash('sha256', `${id}/${moved.path}`).slice(0, 12) + posix.extname(old.path).slice(0, MAX_EXTENSION)
    const parking = posix.join(lastingFolder, `botyard-${name}`)
    const [source, target] = direction === 'apply' ? [old, moved] : [moved, old]
    source.target = target.path
    target.arrival = { source: source.path, renames: isRename(old, moved), parking }
  }
  return [...steps.values()]
}

function unitsIn(changes: StoredChange[]): (path: string) => string {
  const leaders = new Map<string, string>()
  const unitOf = (path: string) => {
    const trail: string[] = []
    let top = path
    for (let next = leaders.get(top); next !== undefined; next = leaders.get(top)) {
      trail.push(top)
      top = next
    }
    for (const passed of trail) leaders.set(passed, top)
    return top
  }
  for (const { path, movedFrom, implied } of changes) {
    for (const other of implied ? [] : [movedFrom, gitFolderOf(path)?.concat('/')]) {
      if (other !== undefined && unitOf(other) !== unitOf(path)) leaders.set(unitOf(path), unitOf(other))
    }
  }
  return unitOf
}

export const unitsOf = (steps: Step[]) => new Set(steps.map(({ unit }) => unit))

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
  // Where `a` and `A` are one name, the old must go before the new comes, and two new ones must not come at once.
  const holders = new Map(steps.filter(({ to }) => !to).map((step) => [folded(step.path), step]))
  for (const step of steps.filter(({ from }) => !from)) {
    wait(step, holders.get(folded(step.path)))
    holders.set(folded(step.path), step)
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
