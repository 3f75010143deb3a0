import { randomUUID } from 'node:crypto'
import { realpath } from 'node:fs/promises'
import { resolve } from 'node:path'
import type { Entry } from '../agent/environment.ts'
import { countOf } from '../contract/changes.ts'
import { inParallel } from '../platform/async.ts'
import { ifExists } from '../platform/files.ts'
import { Baseline, type Beginning } from './baseline.ts'
import { readBotTree, type BotTree } from './bot-tree.ts'
import { ChangeSet } from './change-set.ts'
import { ContentStore } from './content-store.ts'
import { markIgnored } from './ignored.ts'
import { withStoreLocked } from './journal.ts'
import {
  isDirectory,
  isRename,
  PERMISSION_BITS,
  readManifest,
  sameDate,
  sameVersion,
  writeManifest,
  type Manifest,
  type Maybe,
  type StoredChange,
  type Version,
} from './manifest.ts'
import { findMoves } from './moves.ts'
import { allParentsOf, byPath, concernsOnePath, Obstacle, parentsOf, pathProblem, reasonFor } from './paths.ts'

const NEW_FOLDER_MODE = 0o755
/** A sandbox's clock, and the dates in its archive, may be off by this much. */
const CLOCK_SLACK_MS = 5000

export interface Recording extends Beginning {
  entries: AsyncIterable<Entry>
  /** The set whose pending changes the sandbox was seeded with. Give it only if seeding succeeded. */
  follows?: ChangeSet
}

/** Stores all or nothing. Once a store holds a recording, a repeat reports that one and reads no entries. */
export async function recordChanges(store: string, recording: Recording) {
  const once = async () => (await readManifest(store)) ?? (await record(store, recording))
  const { skipped } = await withStoreLocked(store, once)
  await recording.follows?.carry(recording.since)
  return { count: countOf((await ChangeSet.open(store))?.list() ?? []), skipped }
}

/** For a run that is going. It takes nothing over from the set that it follows. */
export async function recordSoFar(store: string, recording: Recording): Promise<ChangeSet | undefined> {
  await withStoreLocked(store, () => record(store, recording))
  return ChangeSet.open(store)
}

async function record(store: string, { entries, follows, ...beginning }: Recording): Promise<Manifest> {
  const found = await ifExists(realpath(beginning.folder))
  const folder = found ?? resolve(beginning.folder)
  const content = new ContentStore(store)
  await content.create()

  const tree = await readBotTree(entries, content)
  // A folder that has gone may be put back, and its files were then not deleted.
  const snapshot = found === undefined ? undefined : beginning.snapshot
  const baseline = new Baseline({ ...beginning, folder, snapshot }, content, follows?.seedAt(beginning.since))
  const hasNoModes = process.platform === 'win32' || beginning.hasNoModes
  const changes = await new Differences(tree, baseline, content, { ...beginning, hasNoModes }).find()
  await markIgnored(changes, baseline)

  const folderDates: [string, number][] = []
  const folders = changes.filter(({ before }) => isDirectory(before)).map(({ path }) => path)
  for (const path of new Set(['.', ...allParentsOf(changes), ...folders])) {
    const date = await baseline.folderDate(path).catch(() => undefined)
    if (date !== undefined) folderDates.push([path, date])
  }

  await content.keepOnly(versionsToStore(changes).filter((version) => version?.kind === 'file'))
  const manifest: Manifest = { id: randomUUID(), folder, changes, skipped: tree.skipped.sort(byPath), folderDates }
  await writeManifest(store, manifest)
  return manifest
}

/** A renamed file is in the folder all along, under one name or the other. */
function versionsToStore(changes: StoredChange[]): (Version | null)[] {
  const byPath = new Map(changes.map((change) => [change.path, change]))
  const renamed = new Set<Version | null>()
  for (const target of changes) {
    const source = byPath.get(target.movedFrom ?? '')
    if (source && isRename(source, target)) renamed.add(source.before).add(target.after)
  }
  return changes.flatMap(({ before, after }) => [before, after]).filter((version) => !renamed.has(version))
}

function passModeOn(from: Maybe, to: Maybe): void {
  if (from && to && from.kind !== 'symlink' && to.kind === from.kind) to.mode = from.mode & PERMISSION_BITS
}

/** Completes the bot's tree with what its entries only imply, and compares it with the baseline. */
class Differences {
  private readonly removed = new Set<string>()

  constructor(
    private readonly tree: BotTree,
    private readonly baseline: Baseline,
    private readonly content: ContentStore,
    private readonly beginning: Beginning,
  ) {}

  async find(): Promise<StoredChange[]> {
    const { versions, cleared } = this.tree
    for (const path of [...versions.keys()]) await this.orSkip(path, () => this.addParents(path))
    for (const path of cleared) await this.addRemoved(path)

    const found: StoredChange[] = []
    // The bot moved a file to a name that has come to hold the same. That is a conflict only if it was a move.
    const taken = new Set<StoredChange>()
    await inParallel(new Set([...versions.keys(), ...this.removed]), (path) =>
      this.orSkip(path, async () => {
        const version = versions.get(path)
        const after = version ? { ...version } : null
        const { before, conflict, unseen, cameLate } = await this.baseline.at(path)
        if (this.beginning.hasNoModes) passModeOn(before, after)
        const flags = { ...(conflict && { conflict }), ...(unseen && { unseen }), ...(cameLate && { cameLate }) }
        const change = { path, before, after, ...flags }
        const isRedated = after?.kind === 'file' && !sameDate(before, after) && !this.isFromRun(after)
        if (!sameVersion(before, after) || (isRedated && !conflict)) found.push(change)
        else if (conflict && after?.kind === 'file') taken.add({ ...change, before: null })
      }),
    )
    const candidates = [...found, ...taken].sort(byPath)
    await findMoves(candidates, this.content)
    const sources = new Map(this.beginning.hasNoModes ? candidates.map(({ path, before }) => [path, before]) : [])
    for (const { movedFrom = '', after } of candidates) passModeOn(sources.get(movedFrom), after)
    const changes = candidates.filter((change) => !taken.has(change) || change.movedFrom !== undefined)
    for (const { after } of changes) if (after && this.isFromRun(after)) delete after.mtimeMs

    const parents = allParentsOf(changes)
    for (const change of changes) {
      const { path, before, after } = change
      if (parents.has(path) && (!before || !after) && isDirectory(before ?? after)) change.implied = true
    }
    return changes
  }

  /** As against a date that the bot kept or chose. */
  private isFromRun({ mtimeMs = this.beginning.since }: Version): boolean {
    return mtimeMs > this.beginning.since - CLOCK_SLACK_MS && mtimeMs < Date.now() + CLOCK_SLACK_MS
  }

  private async addParents(path: string): Promise<void> {
    const { versions, cleared } = this.tree
    let isCleared = false
    for (const parent of parentsOf(path)) {
      isCleared ||= cleared.has(parent)
      if (versions.has(parent)) continue
      const onHost = await this.baseline.entryAt(parent)
      if (onHost?.isDirectory() && !isCleared) continue
      if (onHost && !isCleared) throw new Obstacle(`${parent} is not a folder.`)
      versions.set(parent, { kind: 'directory', mode: NEW_FOLDER_MODE })
    }
  }

  private async addRemoved(path: string): Promise<void> {
    if (this.removed.has(path) || this.baseline.isUnseen(path)) return
    await this.orSkip(path, async () => {
      const problem = pathProblem(path)
      if (problem) throw new Obstacle(problem)
      const isFolder = (await this.baseline.entryAt(path))?.isDirectory()
      const names = isFolder ? (await this.baseline.listing(path)).keys() : []
      this.removed.add(path)
      for (const name of names) await this.addRemoved(`${path}/${name}`)
    })
  }

  private async orSkip(path: string, work: () => Promise<void>): Promise<void> {
    try {
      await work()
    } catch (error) {
      if (!concernsOnePath(error)) throw error
      if (this.tree.skipped.at(-1)?.path !== path) this.tree.skipped.push({ path, reason: reasonFor(error) })
      this.tree.versions.delete(path)
      this.tree.cleared.delete(path)
    }
  }
}
