import { inParallel } from '../platform/async.ts'
import type { Direction } from './journal.ts'
import { isDirectory, sameDate, sameVersion, type Version } from './manifest.ts'
import { Obstacle, reasonFor } from './paths.ts'
import type { Step } from './steps.ts'
import type { Found, UserFolder } from './user-folder.ts'

export const CHANGED_SINCE = {
  apply: 'It was changed in the folder after the run.',
  undo: 'It was changed in the folder after it was applied.',
}

const NOTHING: Found = { version: null }

/** What the folder holds at the paths of some steps, before any is taken, and which of them that rules out. */
export class Check {
  readonly reasons = new Map<string, string>()
  private readonly found = new Map<string, Found>()
  private readonly steps: Map<string, Step>

  private constructor(
    private readonly folder: UserFolder,
    private readonly direction: Direction,
    steps: Step[],
  ) {
    this.steps = new Map(steps.map((step) => [step.path, step]))
  }

  static async of(folder: UserFolder, direction: Direction, steps: Step[]): Promise<Check> {
    const check = new Check(folder, direction, steps)
    const orNote = async (stage: 'look' | 'judge', step: Step) => {
      try {
        if (!check.reasons.has(step.path)) await check[stage](step)
      } catch (error) {
        check.reasons.set(step.path, reasonFor(error))
      }
    }
    await inParallel(steps, (step) => orNote('look', step))
    for (const step of steps) await orNote('judge', step)
    return check
  }

  at(path: string): Found {
    return this.found.get(path) ?? NOTHING
  }

  /** For a path that the writer has changed. */
  set(path: string, found = NOTHING): void {
    this.found.set(path, found)
  }

  async look({ path, to, arrival }: Step): Promise<void> {
    const blocker = await this.folder.blocker(path)
    if (blocker?.stats && !isDirectory(this.steps.get(blocker.path)?.to)) {
      if (blocker.stats.isSymbolicLink()) throw new Obstacle(`${blocker.path} is a link, which is never followed.`)
      if (to) throw new Obstacle(`${blocker.path} is not a folder.`)
    }
    this.set(path, blocker ? NOTHING : await this.folder.look(path))
    if (!arrival || (await this.folder.blocker(arrival.parking))) return
    const parked = await this.folder.look(arrival.parking)
    const isOurs = [to, this.steps.get(arrival.source)?.from].some((version) => sameVersion(parked.version, version))
    if (isOurs) this.set(arrival.parking, parked)
  }

  judge(step: Step): void {
    const { path, from, to, arrival, target, conflict, unseen } = step
    const source = arrival && this.at(arrival.source)
    const { version } = this.at(path)
    const isStillAtSource = arrival?.renames && sameVersion(source?.version, to)
    if (isReached(step, version)) {
      if (isStillAtSource) throw new Obstacle('Another file has this name now.')
      return
    }
    if (this.direction === 'apply' && unseen) throw new Obstacle('It would replace a file that the bot never saw.')
    if (this.direction === 'apply' && conflict) throw new Obstacle('It was changed in the folder during the run.')
    const isFolderThatGoes = isDirectory(version) && isDirectory(from) && !isDirectory(to)
    // A chain of moves that was cut short leaves a gap.
    const isGap = !version && (arrival !== undefined || target !== undefined)
    if (!isFolderThatGoes && !isGap && !sameVersion(version, from)) throw new Obstacle(CHANGED_SINCE[this.direction])
    if (arrival?.renames && !isStillAtSource && !this.at(arrival.parking).stats) {
      throw new Obstacle(`${arrival.source} ${source?.version ? 'has been changed' : 'is no longer there'}.`)
    }
  }

  /** A new file that cannot be written may hold what the deleted ones did, merged or converted. */
  holdDeletions(): void {
    const steps = [...this.steps.values()].filter(({ path, unit }) => path === unit)
    const isNew = ({ from, conflict, unseen, cameLate }: Step) => (unseen ?? cameLate) === true || (!from && !conflict)
    const unwritten = steps.find(
      (step) => step.to?.kind === 'file' && !step.arrival && isNew(step) && this.reasons.has(step.path),
    )
    if (!unwritten) return
    for (const { path, from, to, target } of steps) {
      if (from?.kind === 'file' && !to && target === undefined && !this.reasons.has(path))
        this.reasons.set(path, `It is not deleted, since ${unwritten.path} may take its place and has a conflict.`)
    }
  }
}

export function isReached({ from, to }: Step, version: Version | null): boolean {
  return sameVersion(version, to) && (!sameVersion(from, to) || sameDate(version, to))
}
