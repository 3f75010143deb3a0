import { hash } from 'node:crypto'
import type { Stats } from 'node:fs'
import { posix } from 'node:path'
import type { ApplyReport } from '../contract/changes.ts'
import { inParallel } from './in-parallel.ts'
import { inspect } from './inspect.ts'
import type { Direction, Journal } from './journal.ts'
import { isDirectory, sameVersion, type Manifest, type StoredChange, type Version } from './manifest.ts'
import { concernsOnePath, Obstacle, reasonFor } from './obstacle.ts'
import type { UserFolder } from './user-folder.ts'

export interface Step extends StoredChange {
  from: Version | null
  to: Version | null
}

export function stepOf(change: StoredChange, direction: Direction): Step {
  const [from, to] = direction === 'apply' ? [change.before, change.after] : [change.after, change.before]
  return { ...change, from, to }
}

const STATE_AFTER = { apply: 'applied', undo: 'pending' } as const
const CHANGED_SINCE = {
  apply: 'It was changed in the folder after the run.',
  undo: 'It was changed in the folder after it was applied.',
}

/** Moves paths from one version to the other, so that a crash at any point can be made good. Needs the lock. */
export class Writer {
  constructor(
    private readonly manifest: Manifest,
    private readonly folder: UserFolder,
    private readonly journal: Journal,
  ) {}

  /** `steps` are sorted by path. */
  async run(direction: Direction, steps: Step[]): Promise<ApplyReport> {
    const report: ApplyReport = { done: [], skipped: [] }
    if (steps.length === 0) return report
    this.journal.append({ type: 'begin', direction, paths: steps.map(({ path }) => path) })

    const unmadeFolders = new Map<string, string>()
    const take = async (step: Step) => {
      try {
        if (!(await this.take(step, direction))) return
      } catch (error) {
        // An implied folder is not listed, so the changes below it tell why it could not be made.
        const reason = unmadeFolders.get(posix.dirname(step.path)) ?? reasonFor(error)
        if (!step.implied) report.skipped.push({ path: step.path, reason })
        else if (step.to) unmadeFolders.set(step.path, reason)
        return
      }
      this.journal.setState([step.path], STATE_AFTER[direction])
      if (!step.implied) report.done.push(step.path)
    }
    const where = (wasFolder: boolean, willBeFolder: boolean) =>
      steps.filter(({ from, to }) => isDirectory(from) === wasFolder && isDirectory(to) === willBeFolder)

    const files = where(false, false)
    const [removals, writes] = [files.filter(({ to }) => !to), files.filter(({ to }) => to)]
    await inParallel(removals, take)
    for (const step of where(true, false).reverse()) await take(step)
    for (const step of where(false, true)) await take(step)
    await inParallel(writes, take)
    for (const step of where(true, true).reverse()) await take(step)
    await this.finish()
    return report
  }

  /** Learns from the folder how far an interrupted apply or undo got, and clears up after it. */
  async recover(): Promise<void> {
    if (!this.journal.unfinished) return
    const { direction, paths } = this.journal.unfinished
    const steps = this.manifest.changes.filter(({ path }) => paths.has(path)).map((change) => stepOf(change, direction))
    for (const step of steps) {
      try {
        if (await this.settle(step)) this.journal.setState([step.path], STATE_AFTER[direction])
      } catch (error) {
        if (!concernsOnePath(error)) throw error
      }
    }
    await this.finish()
  }

  /** Resolves to whether the path now counts as moved. */
  private async take(step: Step, direction: Direction): Promise<boolean> {
    const { path, from, to } = step
    const blocker = await this.folder.blocker(path)
    if (blocker?.stats?.isSymbolicLink()) throw new Obstacle(`${blocker.path} is a link, which is never followed.`)
    if (blocker && !to) return true
    if (blocker) throw new Obstacle(`${blocker.path} ${blocker.stats ? 'is not a folder' : 'no longer exists'}.`)

    await this.folder.relock(path)
    const stats = await this.folder.lstat(path)
    // A folder that the user made is not ours to remove when undoing.
    if (step.implied && to && stats?.isDirectory()) return false
    if (step.implied && to && stats) throw new Obstacle(`${path} is not a folder.`)
    const current = await inspect(this.folder.fileAt(path), stats)
    if (sameVersion(current, to)) return true
    if (step.unseen && direction === 'apply') throw new Obstacle('It would replace a file that the bot never saw.')
    if (step.conflict && direction === 'apply') throw new Obstacle('It was changed in the folder during the run.')
    const isFolderThatGoes = isDirectory(current) && isDirectory(from) && !isDirectory(to)
    if (!isFolderThatGoes && !sameVersion(current, from)) throw new Obstacle(CHANGED_SINCE[direction])

    const confirmUntouched = async () => {
      const moved = await this.folder.blocker(path)
      if (moved || !isUntouched(stats, await this.folder.lstat(path))) throw new Obstacle(CHANGED_SINCE[direction])
    }
    if (!to) {
      await confirmUntouched()
      await this.folder.remove(path, stats)
    } else if (to.kind === 'directory' && stats?.isDirectory()) {
      await this.folder.setFolderMode(path, to.mode, stats)
    } else {
      await this.replace(path, to, stats, confirmUntouched)
    }
    return true
  }

  private async replace(path: string, to: Version, old: Stats | undefined, confirm: () => Promise<void>) {
    const staged = this.stagedPath(path)
    try {
      await this.folder.create(staged, to, old)
      await confirm()
      // Renaming cannot swap a folder with anything else. `settle` covers the gap.
      if (old?.isDirectory() || isDirectory(to)) await this.folder.remove(path, old)
      await this.folder.move(staged, path)
    } catch (error) {
      if (!(await this.folder.blocker(path))) await this.folder.remove(staged, await this.folder.lstat(staged))
      throw error
    }
  }

  /** Resolves to whether the step had been taken. */
  private async settle({ path, from, to }: Step): Promise<boolean> {
    if (await this.folder.blocker(path)) return false
    const versionAt = async (place: string) => inspect(this.folder.fileAt(place), await this.folder.lstat(place))
    const staged = this.stagedPath(path)
    const leftover = await this.folder.lstat(staged)
    if (leftover) {
      const isMidSwap = from && isDirectory(from) !== isDirectory(to) && !(await this.folder.lstat(path))
      if (isMidSwap && sameVersion(await versionAt(staged), to)) await this.folder.move(staged, path)
      else await this.folder.remove(staged, leftover)
    }
    await this.folder.relock(path)
    return sameVersion(await versionAt(path), to)
  }

  private async finish(): Promise<void> {
    // Deepest first, and afresh each time, because reaching a folder may unlock its parents.
    while (this.journal.unlocked.size > 0) {
      await this.folder.relock([...this.journal.unlocked.keys()].reduce((a, b) => (a.length > b.length ? a : b)))
    }
    this.journal.append({ type: 'end' })
  }

  /** Beside its target, so that renaming is atomic, and always the same, so that it is found after a crash. */
  private stagedPath(path: string): string {
    const name = hash('sha256', `${this.manifest.id}/${path}`).slice(0, 16)
    return posix.join(posix.dirname(path), `.botyard-${name}.tmp`)
  }
}

function isUntouched(earlier: Stats | undefined, now: Stats | undefined): boolean {
  if (!earlier || !now) return earlier === now
  // Not the ctime, which moves when another name of a hard-linked file is replaced.
  return (['ino', 'mode', 'size', 'mtimeMs'] as const).every((key) => earlier[key] === now[key])
}
