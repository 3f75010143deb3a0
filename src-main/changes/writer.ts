import { gitFolderOf, type ApplyReport } from '../contract/changes.ts'
import { Check, isReached } from './check.ts'
import { STATE_AFTER, type Direction, type Journal } from './journal.ts'
import { isDirectory, sameVersion, type Manifest } from './manifest.ts'
import { Pass, stagedPath } from './pass.ts'
import { allParentsOf, concernsOnePath, parentsOf } from './paths.ts'
import { stepsOf, unitsOf, type Step } from './steps.ts'
import type { UserFolder } from './user-folder.ts'

const OPPOSITE = { apply: 'undo', undo: 'apply' } as const

/** Moves paths from one version to the other, so that a crash at any point can be made good. Needs the lock. */
export class Writer {
  constructor(
    private readonly manifest: Manifest,
    private readonly folder: UserFolder,
    private readonly journal: Journal,
  ) {}

  /** `steps` are whole units of listed changes. A unit that fails half-way is taken back. */
  async run(direction: Direction, steps: Step[], isUnreviewed = false): Promise<ApplyReport> {
    const wanted = steps.filter(({ path }) => this.journal.stateOf(path) !== STATE_AFTER[direction])
    const { check, pass } = await this.take(direction, steps, isUnreviewed)

    const begun = unitsOf(steps.filter(({ path, unit }) => pass.written.has(path) && pass.failedUnits.has(unit)))
    const back = stepsOf(this.manifest, OPPOSITE[direction]).filter(
      ({ path, unit, arrival, target }) => begun.has(unit) && (pass.written.has(path) || (arrival ?? target)),
    )
    if (back.length > 0) await this.take(OPPOSITE[direction], back)
    await this.finish(direction)

    const reasons = new Map([...check.reasons, ...pass.reasons])
    const culprits = new Map(steps.filter(({ path }) => reasons.has(path)).map(({ path, unit }) => [unit, path]))
    const report: ApplyReport = { done: [], skipped: [] }
    for (const { path, unit } of steps) {
      const [reason, culprit, git] = [reasons.get(path), culprits.get(unit), gitFolderOf(path)]
      if (reason) report.skipped.push({ path, reason: git ? `${reason} So all of ${git} is left alone.` : reason })
      else if (culprit !== undefined && !git)
        report.skipped.push({ path, reason: `It goes together with ${culprit}. ${reasons.get(culprit)}` })
    }
    report.done = wanted.filter(({ unit }) => !culprits.has(unit)).map(({ path }) => path)
    return report
  }

  /** Learns from the folder how far an interrupted apply or undo got, and completes each unit that it had begun. */
  async recover(): Promise<void> {
    const { journal, folder } = this
    if (!journal.unfinished) return this.finish('apply')
    const { direction, paths } = journal.unfinished
    const steps = stepsOf(this.manifest, direction)
    const open = steps.filter(({ path }) => paths.has(path))
    const parked: Step[] = []
    for (const step of open) {
      try {
        if (await this.settle(step)) journal.setState([step.path], STATE_AFTER[direction])
        if (step.arrival && (await folder.lstat(step.arrival.parking))) parked.push(step)
      } catch (error) {
        if (!concernsOnePath(error)) throw error
      }
    }
    const isAtGoal = ({ path }: Step) => journal.stateOf(path) === STATE_AFTER[direction]
    const begun = unitsOf(steps.filter(isAtGoal))
    const halfDone = unitsOf([...parked, ...open.filter((step) => !isAtGoal(step) && begun.has(step.unit))])
    const rest = withWhatTheyNeed(steps, halfDone, open)
    if (rest.length > 0) await this.take(direction, rest)
    await this.finish(direction)
  }

  private async take(direction: Direction, steps: Step[], isUnreviewed = false): Promise<{ check: Check; pass: Pass }> {
    const { manifest, folder, journal } = this
    const check = await Check.of(folder, direction, steps)
    if (isUnreviewed) check.holdDeletions()
    const refused = unitsOf(steps.filter(({ path }) => check.reasons.has(path)))
    const allowed = steps.filter(({ unit }) => !refused.has(unit))
    const pass = new Pass(manifest.id, folder, journal, direction, check, this.withFolders(direction, allowed))
    await pass.run()
    return { check, pass }
  }

  /** Adds the folders that come and go on the way. */
  private withFolders(direction: Direction, chosen: Step[]): Step[] {
    const all = stepsOf(this.manifest, direction)
    const isAtGoal = ({ path }: Step) => this.journal.stateOf(path) === STATE_AFTER[direction]
    const needed = allParentsOf(chosen.filter(({ to }) => to))
    // A crash may have come between the last file of a folder and the folder itself.
    const emptied = allParentsOf([...chosen, ...all.filter((step) => !step.implied && isAtGoal(step))])
    const isOnTheWay = (step: Step) => (step.to ? needed.has(step.path) : emptied.has(step.path) && !isAtGoal(step))
    return [...chosen, ...all.filter((step) => step.implied && isOnTheWay(step))]
  }

  /** Clears up what was staged. Resolves to whether the step had been taken. */
  private async settle(step: Step): Promise<boolean> {
    const { folder } = this
    const { path, from, to } = step
    if (await folder.blocker(path)) return !to
    const staged = stagedPath(this.manifest.id, path)
    const leftover = await folder.lstat(staged)
    if (leftover) {
      const isMidSwap = from && isDirectory(from) !== isDirectory(to) && !(await folder.lstat(path))
      if (isMidSwap && sameVersion((await folder.look(staged)).version, to)) await folder.move(staged, path)
      else await folder.remove(staged, leftover)
    }
    return isReached(step, (await folder.look(path)).version)
  }

  private async finish(direction: Direction): Promise<void> {
    const { journal, folder } = this
    if (journal.unfinished) {
      for (const [path, date] of this.folderDates(direction)) await folder.setFolderDate(path, date)
    }
    // Deepest first, and afresh each time, because reaching a folder may unlock its parents.
    while (journal.unlocked.size > 0) {
      await folder.relock([...journal.unlocked.keys()].reduce((a, b) => (a.length > b.length ? a : b)))
    }
    if (journal.unfinished) journal.append({ type: 'end' })
  }

  /** Each file that comes or goes gives its folder today's date, so these are set last. */
  private folderDates(direction: Direction): [string, number][] {
    const { changes, folderDates = [] } = this.manifest
    const applied = changes.filter(({ path }) => this.journal.stateOf(path) === 'applied')
    // Also after an apply that was cut short before its first change.
    if (applied.every(({ implied }) => implied)) return folderDates
    if (direction === 'undo') return []
    return applied.flatMap(({ path, before, after }): [string, number][] =>
      !isDirectory(before) && after?.kind === 'directory' && after.mtimeMs ? [[path, after.mtimeMs]] : [],
    )
  }
}

/** The steps of some units. Where a file and a folder trade places, the `open` steps inside or around it go along. */
function withWhatTheyNeed(steps: Step[], units: Set<string>, open: Step[]): Step[] {
  const chosen = steps.filter(({ unit }) => units.has(unit))
  const [places, around] = [new Set(chosen.map(({ path }) => path)), allParentsOf(chosen)]
  const needed = open.filter(
    ({ path, unit, implied }) =>
      !implied && !units.has(unit) && (around.has(path) || parentsOf(path).some((parent) => places.has(parent))),
  )
  return needed.length > 0 ? withWhatTheyNeed(steps, new Set([...units, ...unitsOf(needed)]), open) : chosen
}
