import { isAbsolute, posix, relative, sep } from 'node:path'
import type { Skipped } from '../contract/changes.ts'
import { InputError } from '../contract/errors.ts'
import type { Direction, Journal } from './journal.ts'
import type { Manifest, StoredChange } from './manifest.ts'
import { allParentsOf, linkMayLeave, parentsOf } from './paths.ts'
import { stepOf, type Step } from './writer.ts'

export const CARRIED = 'A follow-up run took it over. Review it there.'

export interface Selection {
  /** Listed changes only, sorted by path. */
  changes: StoredChange[]
  /** The paths as they were given, as against those reached through a folder. */
  named: Set<string>
}

export function select({ folder, changes }: Manifest, paths?: string[]): Selection {
  const listed = changes.filter(({ implied }) => !implied)
  if (!paths) return { changes: listed, named: new Set() }
  const known = new Set(['.', ...listed.map(({ path }) => path), ...allParentsOf(listed)])
  const unknown = paths.find((path) => !known.has(normalise(folder, path)))
  if (unknown !== undefined) throw unknownChange(unknown)
  const named = new Set(paths.map((path) => normalise(folder, path)))
  const isChosen = ({ path }: StoredChange) => ['.', path, ...parentsOf(path)].some((place) => named.has(place))
  return { changes: listed.filter(isChosen), named }
}

export function normalise(folder: string, path: string): string {
  // Or an unset variable in a script would stand for the whole folder.
  if (path === '') return path
  const inside = isAbsolute(path) ? relative(folder, path) : path
  return posix.normalize(inside.replaceAll(sep, '/')).replace(/\/$/, '')
}

export function unknownChange(path: string): InputError {
  return new InputError(
    'unknown-change',
    `This run has no change at "${path}".`,
    'Give a path as "botyard runs changes ID" lists it, relative to the folder of the run.',
  )
}

export function pointsOutside({ path, after }: StoredChange): boolean {
  return after?.kind === 'symlink' && linkMayLeave(path, after.target)
}

/** What applying or undoing a selection takes, with the folders that come and go on the way. */
export function planSteps(
  manifest: Manifest,
  journal: Journal,
  direction: Direction,
  { changes, named }: Selection,
): { steps: Step[]; skipped: Skipped[] } {
  const [start, goal] = direction === 'apply' ? ['pending', 'applied'] : ['applied', 'pending']
  const skipped: Skipped[] = []
  const chosen: Step[] = []
  for (const change of changes) {
    const { path } = change
    const state = journal.stateOf(path)
    if (direction === 'undo') {
      if (state === start) chosen.push(stepOf(change, direction))
    } else if (state === 'carried') {
      skipped.push({ path, reason: CARRIED })
    } else if (state === start && pointsOutside(change) && !named.has(path)) {
      skipped.push({ path, reason: 'It is a link that leads out of the folder. Name it to apply it.' })
    } else if (state === start || (state === 'discarded' && named.has(path))) {
      chosen.push(stepOf(change, direction))
    }
  }

  const needed = allParentsOf(chosen.filter(({ to }) => to))
  // A crash may have come between the last file of a folder and the folder itself.
  const emptied = allParentsOf([...chosen, ...changes.filter(({ path }) => journal.stateOf(path) === goal)])
  const paths = new Set(chosen.map(({ path }) => path))
  const steps = manifest.changes
    .map((change) => stepOf(change, direction))
    .filter(({ path, implied, to }) => {
      if (!implied) return paths.has(path)
      return to ? needed.has(path) : emptied.has(path) && journal.stateOf(path) === start
    })
  return { steps, skipped }
}

/** The pending changes, with the folders that they add and those that they leave empty. */
export function pendingChanges({ changes }: Manifest, journal: Journal): StoredChange[] {
  const parentsOfState = (state: string) =>
    allParentsOf(changes.filter(({ path, implied }) => !implied && journal.stateOf(path) === state))
  const [holdsPending, holdsDiscarded] = [parentsOfState('pending'), parentsOfState('discarded')]
  return changes.filter(({ path, implied, after }) => {
    if (journal.stateOf(path) !== 'pending') return false
    return !implied || (holdsPending.has(path) && (after !== null || !holdsDiscarded.has(path)))
  })
}
