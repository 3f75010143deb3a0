import { isAbsolute, posix, relative, sep } from 'node:path'
import { cacheFolderOf, gitFolderOf, type Skipped } from '../contract/changes.ts'
import { InputError } from '../contract/errors.ts'
import type { Direction, Journal } from './journal.ts'
import { isDirectory, type Manifest, type StoredChange } from './manifest.ts'
import { allParentsOf, linkMayLeave, parentsOf } from './paths.ts'
import { stepsOf, unitsOf, type Step } from './steps.ts'

export const CARRIED = 'A follow-up run took it over. Review it there.'

export interface Selection {
  /** Listed changes only, in whole units, sorted by path. */
  steps: Step[]
  /** The paths as they were given. */
  paths: Set<string>
  /** The units of those, as against the ones reached through a folder. */
  named: Set<string>
}

export function select(manifest: Manifest, given?: string[], direction: Direction = 'apply'): Selection {
  const { folder } = manifest
  const listed = stepsOf(manifest, direction).filter(({ implied }) => !implied)
  if (!given) return { steps: listed, paths: new Set(), named: new Set() }
  const known = new Set(['.', ...listed.map(({ path }) => path), ...allParentsOf(listed)])
  const unknown = given.find((path) => !known.has(normalise(folder, path)))
  if (unknown !== undefined) throw unknownChange(unknown)
  const paths = new Set(given.map((path) => normalise(folder, path)))
  const chosen = unitsOf(listed.filter(({ path }) => ['.', path, ...parentsOf(path)].some((at) => paths.has(at))))
  const named = unitsOf(listed.filter(({ path }) => paths.has(path) || paths.has(gitFolderOf(path) ?? '')))
  return { steps: listed.filter(({ unit }) => chosen.has(unit)), paths, named }
}

export function normalise(folder: string, path: string): string {
  // Or an unset variable in a script would stand for the whole folder.
  if (path === '') return path
  const inside = isAbsolute(path) ? relative(folder, path) : path
  return posix.normalize(inside.replaceAll(sep, '/')).replace(/\/$/, '')
}

export function unknownChange(path: string): InputError {
  const hint = 'Give a path as "botyard runs changes ID" lists it, relative to the folder of the run.'
  return new InputError('unknown-change', `This run has no change at "${path}".`, hint)
}

export function pointsOutside({ path, after, movedFrom }: StoredChange): boolean {
  if (after?.kind !== 'symlink') return false
  // The user's own link leads to the same place as before.
  return !(movedFrom !== undefined && posix.isAbsolute(after.target)) && linkMayLeave(path, after.target)
}

/** The dependency or cache folder that keeps a change out of "apply all". */
export function leftOutWith({ path, ignored, before, after }: StoredChange): string | undefined {
  return ignored ? cacheFolderOf(isDirectory(after ?? before) ? `${path}/` : path) : undefined
}

/** The units of a selection that there is something to do for, and that may be taken. */
export function planSteps(
  journal: Journal,
  direction: Direction,
  { steps, paths, named }: Selection,
): { steps: Step[]; skipped: Skipped[] } {
  const isWanted = (step: Step) => {
    const state = journal.stateOf(step.path)
    if (direction === 'undo') return state === 'applied'
    if (state === 'discarded') return named.has(step.unit)
    const cache = leftOutWith(step)
    const isAskedFor = (folder: string) =>
      [step.path, ...parentsOf(step.path)].some((place) => place.length >= folder.length && paths.has(place))
    return state !== 'applied' && (cache === undefined || isAskedFor(cache))
  }
  const objectionTo = (step: Step) => {
    if (direction === 'undo') return undefined
    if (journal.stateOf(step.path) === 'carried') return CARRIED
    const isUnnamedLink = pointsOutside(step) && !named.has(step.unit)
    return isUnnamedLink ? 'It is a link that leads out of the folder. If you want it, apply it by itself.' : undefined
  }

  const wanted = unitsOf(steps.filter(isWanted))
  const objected = steps.filter((step) => wanted.has(step.unit) && objectionTo(step))
  for (const { unit } of objected) wanted.delete(unit)
  return {
    steps: steps.filter(({ unit }) => wanted.has(unit)),
    skipped: objected.map((step) => ({ path: step.path, reason: objectionTo(step) ?? '' })),
  }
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
