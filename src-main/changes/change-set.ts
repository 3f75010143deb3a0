import { lstat } from 'node:fs/promises'
import { Readable } from 'node:stream'
import type { Entry } from '../agent/environment.ts'
import { isCurrent, type ApplyReport, type Change, type Comparison, type Review } from '../contract/changes.ts'
import { BotyardError, InputError } from '../contract/errors.ts'
import { ifExists } from '../platform/files.ts'
import type { Seed } from './baseline.ts'
import { chunksOf } from './bytes.ts'
import { compare } from './compare.ts'
import { ContentStore } from './content-store.ts'
import { Journal, type Direction } from './journal.ts'
import { withLock } from './lock.ts'
import { isDirectory, OWNER_BITS, readManifest, type Manifest, type StoredChange, type Version } from './manifest.ts'
import { byPath } from './paths.ts'
import { CARRIED, normalise, pendingChanges, planSteps, pointsOutside, select, unknownChange } from './selection.ts'
import { unifiedDiff } from './unified-diff.ts'
import { UserFolder } from './user-folder.ts'
import { Writer } from './writer.ts'

/** The recorded changes of one run. States are read afresh for each call, since another process may move them. */
export class ChangeSet implements Review {
  readonly folder: string
  private readonly content: ContentStore

  private constructor(
    private readonly store: string,
    private readonly manifest: Manifest,
  ) {
    this.folder = manifest.folder
    this.content = new ContentStore(store)
  }

  /** `undefined` when no recording was completed. A run that changed nothing gives an empty set. */
  static async open(store: string): Promise<ChangeSet | undefined> {
    const manifest = await readManifest(store)
    return manifest && new ChangeSet(store, manifest)
  }

  async list(): Promise<Change[]> {
    const journal = await Journal.read(this.store)
    return select(this.manifest).changes.map((change) => describe(change, journal))
  }

  async compare(path: string): Promise<Comparison> {
    return compare(this.find(path), this.content)
  }

  /** Discarded and carried changes are shown only when named. */
  async diff(paths?: string[]): Promise<string> {
    const { changes, named } = select(this.manifest, paths)
    const journal = await Journal.read(this.store)
    let text = ''
    for (const change of changes) {
      const { path, before, after } = change
      if (!named.has(path) && !isCurrent({ state: journal.stateOf(path) })) continue
      const sameContent = before?.kind === 'file' && after?.kind === 'file' && before.sha256 === after.sha256
      text += await unifiedDiff(await compare(change, this.content), sameContent)
    }
    return text
  }

  apply(paths?: string[]): Promise<ApplyReport> {
    return this.write('apply', paths)
  }

  undo(paths?: string[]): Promise<ApplyReport> {
    return this.write('undo', paths)
  }

  async discard(paths?: string[]): Promise<ApplyReport> {
    const { changes, named } = select(this.manifest, paths)
    return this.exclusively((journal) => {
      const report: ApplyReport = { done: [], skipped: [] }
      for (const { path } of changes) {
        const state = journal.stateOf(path)
        if (state === 'pending') report.done.push(path)
        else if (state === 'discarded' || !named.has(path)) continue
        else report.skipped.push({ path, reason: state === 'carried' ? CARRIED : 'It is applied. Undo it first.' })
      }
      journal.setState(report.done, 'discarded')
      return report
    })
  }

  contentFile(path: string): string {
    const { after } = this.find(path)
    if (after?.kind === 'file') return this.content.fileOf(after)
    throw new InputError('no-content', `The bot left no file at "${path}".`, 'Name a file that it added or modified.')
  }

  /**
   * To seed a follow-up's sandbox: deletions first, then parents before their children.
   * A read-only folder comes twice: writable before its children, and with its real mode at the end.
   */
  async *pendingEntries(): AsyncGenerator<Entry> {
    const pending = pendingChanges(this.manifest, await Journal.read(this.store))
    for (const { path, after } of pending) if (!after) yield { path, kind: 'absent' }
    const readOnly: Entry[] = []
    for (const { path, after } of pending) {
      if (after?.kind === 'file') {
        const content = Readable.from(chunksOf(this.content.fileOf(after)), { objectMode: false })
        yield { path, kind: 'file', mode: after.mode, content }
      } else if (after?.kind === 'directory') {
        yield { path, kind: 'directory', mode: after.mode | OWNER_BITS }
        if (~after.mode & OWNER_BITS) readOnly.push({ path, ...after })
      } else if (after) yield { path, ...after }
    }
    yield* readOnly.reverse()
  }

  /** For recording a follow-up: what `pendingEntries` gave when that run began. */
  async seedAt(time: number): Promise<Seed> {
    const changes = pendingChanges(this.manifest, await Journal.read(this.store, time))
    const journal = await Journal.read(this.store)
    return {
      changes: new Map(changes.map((change) => [change.path, change])),
      applied: new Set(changes.map(({ path }) => path).filter((path) => journal.stateOf(path) === 'applied')),
      content: this.content,
    }
  }

  /** For recording a follow-up: hands over what it was seeded with at `time` and is still pending. */
  async carry(time: number): Promise<void> {
    const { changes } = await this.seedAt(time)
    await this.exclusively((journal) => {
      const listed = [...changes.values()].filter(({ implied }) => !implied).map(({ path }) => path)
      const pending = listed.filter((path) => journal.stateOf(path) === 'pending')
      journal.setState(pending, 'carried')
    })
  }

  private find(given: string): StoredChange {
    const path = normalise(this.folder, given)
    const change = this.manifest.changes.find((candidate) => candidate.path === path)
    if (!change) throw unknownChange(given)
    return change
  }

  private async write(direction: Direction, paths?: string[]): Promise<ApplyReport> {
    const selection = select(this.manifest, paths)
    return this.exclusively(async (journal, writer) => {
      if (!writer) {
        const hint = 'Put the folder back at that place and try again. The changes are still stored.'
        throw new BotyardError('missing-folder', `The folder ${this.folder} is no longer there.`, hint)
      }
      const plan = planSteps(this.manifest, journal, direction, selection)
      const { done, skipped } = await writer.run(direction, plan.steps)
      return { done: done.sort(), skipped: [...plan.skipped, ...skipped].sort(byPath) }
    })
  }

  /** `work` gets no writer when the folder has gone, or a link has taken its place. */
  private exclusively<Value>(work: (journal: Journal, writer?: Writer) => Value | Promise<Value>): Promise<Value> {
    return withLock(this.store, async () => {
      const journal = await Journal.read(this.store)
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

function describe(change: StoredChange, journal: Journal): Change {
  const { path, before, after, conflict = false } = change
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
    conflict,
    ...(change.unseen && { unseen: true }),
    pointsOutside: pointsOutside(change),
  }
}
