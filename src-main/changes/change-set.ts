import { lstat, realpath } from 'node:fs/promises'
import { join } from 'node:path'
import { Readable } from 'node:stream'
import pLimit from 'p-limit'
import type { Entry } from '../agent/environment.ts'
import { isCurrent, type ApplyReport, type Change, type Comparison } from '../contract/changes.ts'
import { BotyardError, InputError } from '../contract/errors.ts'
import { ifExists } from '../platform/files.ts'
import type { Seed } from './baseline.ts'
import { chunksOf, ContentStore, digest } from './content-store.ts'
import { Journal, withStoreLocked, type Direction } from './journal.ts'
import {
  isDirectory,
  OWNER_BITS,
  readManifest,
  sameDate,
  sameVersion,
  type Manifest,
  type Version,
} from './manifest.ts'
import { byPath, parentsOf } from './paths.ts'
import {
  CARRIED,
  leftOutWith,
  normalise,
  pendingChanges,
  planSteps,
  pointsOutside,
  select,
  unknownChange,
  type Selection,
} from './selection.ts'
import { stepsOf, unitsOf, type Step } from './steps.ts'
import { compare, unifiedDiff, type DocumentComparer } from './unified-diff.ts'
import { UserFolder } from './user-folder.ts'
import { Writer } from './writer.ts'

/** The items of a batch end at the same time, and two may want one name. */
const oneWriterAtATime = pLimit(1)

/** The recorded changes of one run. States are read afresh for each call, since another process may move them. */
export class ChangeSet {
  readonly folder: string
  private readonly content: ContentStore
  private readonly steps: Map<string, Step>

  private constructor(
    private readonly store: string,
    private readonly manifest: Manifest,
  ) {
    this.folder = manifest.folder
    this.content = new ContentStore(store)
    this.steps = new Map(stepsOf(manifest, 'apply').map((step) => [step.path, step]))
  }

  /** `undefined` when no recording was completed. A run that changed nothing gives an empty set. */
  static async open(store: string): Promise<ChangeSet | undefined> {
    const manifest = await readManifest(store)
    return manifest && new ChangeSet(store, manifest)
  }

  list(): Change[] {
    const journal = Journal.read(this.store)
    return [...this.steps.values()]
      .filter(({ implied }) => !implied)
      .map((step) => describe(step, journal, this.steps.get(step.movedFrom ?? '')))
  }

  async compare(path: string, comparer?: DocumentComparer): Promise<Comparison> {
    const step = this.find(path)
    return compare({ ...step, before: this.originOf(step) }, this.content, comparer)
  }

  /** Discarded and carried changes are shown only when named. */
  async diff(paths?: string[], comparer?: DocumentComparer): Promise<string> {
    const { steps, named } = select(this.manifest, paths)
    const journal = Journal.read(this.store)
    let text = ''
    const add = async (path: string, before: Version | null, after: Version | null, oldPath?: string) => {
      const sameContent = before?.kind === 'file' && after?.kind === 'file' && before.sha256 === after.sha256
      text += await unifiedDiff(await compare({ path, before, after }, this.content, comparer), sameContent, oldPath)
    }
    for (const step of steps) {
      const { path, after, movedFrom, unit } = step
      if (!named.has(unit) && !isCurrent({ state: journal.stateOf(path) })) continue
      const replaced = step.target === undefined ? step.before : null
      if (movedFrom === undefined) {
        // A patch has no words for a new date.
        if (!sameVersion(replaced, after)) await add(path, replaced, after)
        continue
      }
      if (replaced) await add(path, replaced, null)
      await add(path, this.originOf(step), after, movedFrom)
    }
    return text
  }

  async apply(paths?: string[]): Promise<ApplyReport> {
    return this.write('apply', select(this.manifest, paths))
  }

  /** For a run that no one reviews. Leaves out each of `held` with all below it, or the folder alone where it ends in a slash. */
  applyExcept(held: string[]): Promise<ApplyReport> {
    const places = new Set(held)
    const isHeld = ({ path }: Step) => [path, `${path}/`, ...parentsOf(path)].some((place) => places.has(place))
    const all = select(this.manifest)
    const units = unitsOf(all.steps.filter(isHeld))
    return this.write('apply', { ...all, steps: all.steps.filter(({ unit }) => !units.has(unit)) }, true)
  }

  async undo(paths?: string[]): Promise<ApplyReport> {
    return this.write('undo', select(this.manifest, paths, 'undo'))
  }

  async discard(paths?: string[]): Promise<ApplyReport> {
    const { steps, named } = select(this.manifest, paths)
    return this.exclusively((journal) => {
      const report: ApplyReport = { done: [], skipped: [] }
      for (const { path, unit } of steps) {
        const state = journal.stateOf(path)
        if (state === 'pending') report.done.push(path)
        else if (state === 'discarded' || !named.has(unit)) continue
        else report.skipped.push({ path, reason: state === 'carried' ? CARRIED : 'It is applied. Undo it first.' })
      }
      journal.setState(report.done, 'discarded')
      return report
    })
  }

  async contentFile(path: string): Promise<string> {
    const file = await this.locate(this.find(path))
    if (file) return file
    throw new InputError('no-content', `The bot left no file at "${path}".`, 'Name a file that it added or modified.')
  }

  /**
   * To seed a follow-up's sandbox: deletions first, then parents before their children.
   * A read-only folder comes twice: writable before its children, and with its real mode at the end.
   */
  async *pendingEntries(): AsyncGenerator<Entry> {
    const pending = pendingChanges(this.manifest, Journal.read(this.store))
    for (const { path, after } of pending) if (!after) yield { path, kind: 'absent' }
    const readOnly: Entry[] = []
    for (const { path, after } of pending) {
      if (after?.kind === 'file') {
        const step = this.find(path)
        const file = await this.locate(step)
        if (!file) continue
        const mtimeMs = after.mtimeMs ?? (step.arrival?.renames ? this.originOf(step)?.mtimeMs : undefined)
        const content = Readable.from(chunksOf(file), { objectMode: false })
        yield { path, kind: 'file', mode: after.mode, mtimeMs, content }
      } else if (after?.kind === 'directory') {
        yield { path, kind: 'directory', mode: after.mode | OWNER_BITS }
        if (~after.mode & OWNER_BITS) readOnly.push({ path, ...after })
      } else if (after) yield { path, ...after }
    }
    yield* readOnly.reverse()
  }

  /** For recording a follow-up: what `pendingEntries` gave when that run began. */
  seedAt(time: number): Seed {
    const changes = pendingChanges(this.manifest, Journal.read(this.store, time))
    const journal = Journal.read(this.store)
    return {
      changes: new Map(changes.map((change) => [change.path, change])),
      applied: new Set(changes.map(({ path }) => path).filter((path) => journal.stateOf(path) === 'applied')),
      content: this.content,
      hasNoModes: journal.hasNoModes,
    }
  }

  /** For recording a follow-up: hands over what it was seeded with at `time` and is still pending. */
  async carry(time: number): Promise<void> {
    const { changes } = this.seedAt(time)
    await this.exclusively((journal) => {
      const listed = [...changes.values()].filter(({ implied }) => !implied).map(({ path }) => path)
      const pending = listed.filter((path) => journal.stateOf(path) === 'pending')
      journal.setState(pending, 'carried')
    })
  }

  private find(given: string): Step {
    const step = this.steps.get(normalise(this.folder, given))
    if (!step) throw unknownChange(given)
    return step
  }

  /** What the bot's version was made from. */
  private originOf({ before, movedFrom }: Step): Version | null {
    return movedFrom === undefined ? before : (this.steps.get(movedFrom)?.before ?? null)
  }

  /** Where the bot's version of a file can be read. A renamed one is only in the folder, and no link leads to it. */
  private async locate({ path, after, movedFrom }: Step): Promise<string | undefined> {
    if (after?.kind !== 'file') return undefined
    if (movedFrom === undefined || this.content.has(after)) return this.content.fileOf(after)
    for (const file of [movedFrom, path].map((name) => join(this.folder, name))) {
      const stats = (await ifExists(realpath(file))) === file ? await lstat(file) : undefined
      if (stats?.isFile() && (await digest(chunksOf(file))).sha256 === after.sha256) return file
    }
    return undefined
  }

  private write(direction: Direction, selection: Selection, isUnreviewed = false): Promise<ApplyReport> {
    return this.exclusively(async (journal, writer) => {
      if (!writer) {
        const hint = 'Put the folder back at that place and try again. The changes are still stored.'
        throw new BotyardError('missing-folder', `The folder ${this.folder} is no longer there.`, hint)
      }
      const plan = planSteps(journal, direction, selection)
      const { done, skipped } = await oneWriterAtATime(() => writer.run(direction, plan.steps, isUnreviewed))
      return { done: done.sort(), skipped: [...plan.skipped, ...skipped].sort(byPath) }
    })
  }

  /** `work` gets no writer when the folder has gone, or a link has taken its place. */
  private exclusively<Value>(work: (journal: Journal, writer?: Writer) => Value | Promise<Value>): Promise<Value> {
    return withStoreLocked(this.store, async () => {
      const journal = Journal.read(this.store)
      try {
        const writer = await this.writerFor(journal)
        await writer?.recover()
        return await work(journal, writer)
      } finally {
        journal.close()
      }
    })
  }

  private async writerFor(journal: Journal): Promise<Writer | undefined> {
    const stats = await ifExists(lstat(this.folder))
    if (!stats?.isDirectory()) return undefined
    const folders = this.manifest.changes.filter(({ before, after }) => isDirectory(before) || isDirectory(after))
    const unlockable = new Set(folders.map(({ path }) => path))
    return new Writer(this.manifest, new UserFolder(this.folder, stats, this.content, journal, unlockable), journal)
  }
}

function describe(change: Step, journal: Journal, source?: Step): Change {
  const { path, before, after, arrival, target, ignored } = change
  const leftOut = leftOutWith(change)
  const shown = after ?? before
  const modeOf = (version: Version | null) => (version && 'mode' in version ? version.mode : undefined)
  return {
    path,
    change: !before ? 'added' : after ? 'modified' : 'deleted',
    state: journal.stateOf(path),
    kind: shown?.kind ?? 'file',
    size: shown?.kind === 'file' ? shown.size : undefined,
    modeBefore: modeOf(before),
    modeAfter: modeOf(after),
    conflict: change.conflict === true || source?.conflict === true,
    ...(change.unseen && { unseen: true }),
    pointsOutside: pointsOutside(change),
    ...(arrival && { movedFrom: arrival.source, edited: !arrival.renames }),
    ...(target !== undefined && { movedTo: target }),
    ...(sameVersion(before, after) && !sameDate(before, after) && { newDate: after?.mtimeMs }),
    ...(ignored && { ignored }),
    ...(leftOut !== undefined && { leftOut }),
  }
}
