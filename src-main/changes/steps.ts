import { hash } from 'node:crypto'
import { posix } from 'node:path'
import { gitFolderOf } from '../contract/changes.ts'
import type { Direction } from './journal.ts'
import { isRename, type Manifest, type StoredChange, type Version } from './manifest.ts'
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
