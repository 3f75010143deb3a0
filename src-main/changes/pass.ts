import { hash } from 'node:crypto'
import type { Stats } from 'node:fs'
import { posix } from 'node:path'
import { isDiskFull } from '../contract/errors.ts'
import { errorCode } from '../platform/files.ts'
import { CHANGED_SINCE, isReached, type Check } from './check.ts'
import { STATE_AFTER, type Direction, type Journal } from './journal.ts'
import { isDirectory, type Version } from './manifest.ts'
import { Obstacle, reasonFor } from './paths.ts'
import { inOrder, type Step } from './steps.ts'
import type { UserFolder } from './user-folder.ts'

/** Beside its target, so that renaming is atomic, and always the same, so that it is found after a crash. */
export function stagedPath(setId: string, path: string): string {
  return posix.join(posix.dirname(path), `.botyard-${hash('sha256', `${setId}/${path}`).slice(0, 16)}.tmp`)
}

/** Takes steps that have been checked, once, and remembers how each went. */
export class Pass {
  /** The paths that this pass changed, as against those that were right already. */
  readonly written = new Set<string>()
  readonly reasons = new Map<string, string>()
  readonly failedUnits = new Set<string>()
  private readonly steps: Map<string, Step>
  private isDiskFull = false

  constructor(
    private readonly setId: string,
    private readonly folder: UserFolder,
    private readonly journal: Journal,
    private readonly direction: Direction,
    private readonly check: Check,
    steps: Step[],
  ) {
    this.steps = new Map(steps.map((step) => [step.path, step]))
  }

  async run(): Promise<void> {
    const { journal, direction, steps } = this
    if (steps.size === 0) return
    journal.append({ type: 'begin', direction, paths: [...steps.keys()] })
    const take = async (step: Step) => {
      if (await this.attempt(step, () => this.take(step))) journal.setState([step.path], STATE_AFTER[direction])
    }
    await inOrder([...steps.values()], take, async (step) => void (await this.attempt(step, () => this.park(step))))
  }

  private async attempt<Value>(step: Step, work: () => Promise<Value>): Promise<Value | undefined> {
    if (this.failedUnits.has(step.unit)) return undefined
    try {
      return await work()
    } catch (error) {
      // An implied folder is not listed, so the changes below it tell why it could not be made.
      const folder = this.steps.get(posix.dirname(step.path))
      const foldersReason = folder?.implied && folder.to ? this.reasons.get(folder.path) : undefined
      this.reasons.set(step.path, foldersReason ?? reasonFor(error))
      this.failedUnits.add(step.unit)
      this.isDiskFull ||= isDiskFull(error)
      return undefined
    }
  }

  /** Resolves to whether the step now counts as taken. */
  private async take(step: Step): Promise<boolean> {
    const { folder, check } = this
    const { path, to, implied, arrival } = step
    if (implied) {
      await check.look(step)
      // A folder that the user made is not ours to remove when undoing.
      if (to && isDirectory(check.at(path).version)) return false
      if (to && check.at(path).stats) throw new Obstacle(`${path} is not a folder.`)
      check.judge(step)
    }
    if (!isReached(step, check.at(path).version)) {
      const source = arrival && this.steps.get(arrival.source)
      // A rename cannot replace a folder. A parked file tells a recovery to go on.
      if (source && isDirectory(step.from)) await this.park(source)
      await folder.relock(path)
      if (!arrival?.renames || !(await this.rename(step, this.originOf(arrival)))) await this.write(step)
      this.written.add(path)
    }
    if (arrival && check.at(arrival.parking).stats) await this.remove(arrival.parking)
    return true
  }

  private async write({ path, to, arrival, target }: Step): Promise<void> {
    if (!to) {
      if (this.isDiskFull && target === undefined)
        throw new Obstacle('The disk is full, and what replaces it may not have been written.')
      return this.remove(path)
    }
    const old = await this.confirm(path)
    if (to.kind === 'directory' && old?.isDirectory()) return this.folder.setFolderMode(path, to.mode, old)
    await this.replace(path, to, old, arrival?.renames ? this.originOf(arrival) : undefined)
  }

  private async replace(path: string, to: Version, old?: Stats, origin?: string): Promise<void> {
    const { folder } = this
    const staged = stagedPath(this.setId, path)
    try {
      await folder.create(staged, to, old, origin)
      await this.confirm(path)
      // Renaming cannot swap a folder with anything else. A recovery covers the gap.
      if (old?.isDirectory() || isDirectory(to)) await folder.remove(path, old)
      await folder.move(staged, path)
    } catch (error) {
      if (!(await folder.blocker(path))) await folder.remove(staged, await folder.lstat(staged))
      throw error
    }
  }

  /** False when the two places are on different disks. */
  private async rename({ path }: Step, origin: string): Promise<boolean> {
    await this.confirm(origin)
    if ((await this.confirm(path))?.isDirectory()) await this.remove(path)
    try {
      await this.folder.move(origin, path)
    } catch (error) {
      if (errorCode(error) === 'EXDEV') return false
      throw error
    }
    this.check.set(origin)
    return true
  }

  private async park({ path, target = '' }: Step): Promise<void> {
    const { check } = this
    const moved = this.steps.get(target)
    if (!moved?.arrival || isReached(moved, check.at(target).version)) return
    const { parking } = moved.arrival
    if (check.at(parking).stats || !check.at(path).stats) return
    await this.confirm(path)
    await this.confirm(parking)
    await this.folder.move(path, parking)
    this.written.add(path)
    check.set(parking, check.at(path))
    check.set(path)
  }

  private originOf({ source, parking }: NonNullable<Step['arrival']>): string {
    return this.check.at(parking).stats ? parking : source
  }

  private async remove(path: string): Promise<void> {
    await this.folder.remove(path, await this.confirm(path))
    this.check.set(path)
  }

  /** Resolves to what is at the path, which must be what the check found. */
  private async confirm(path: string): Promise<Stats | undefined> {
    const blocker = await this.folder.blocker(path)
    if (blocker) throw new Obstacle(`${blocker.path} ${blocker.stats ? 'is not a folder' : 'no longer exists'}.`)
    const now = await this.folder.lstat(path)
    if (isUntouched(this.check.at(path).stats, now)) return now
    throw new Obstacle(CHANGED_SINCE[this.direction])
  }
}

function isUntouched(earlier: Stats | undefined, now: Stats | undefined): boolean {
  if (!earlier || !now) return earlier === now
  if (earlier.isDirectory()) return now.isDirectory()
  // Not the ctime, which moves when another name of a hard-linked file is replaced.
  return (['ino', 'mode', 'size', 'mtimeMs'] as const).every((key) => earlier[key] === now[key])
}
