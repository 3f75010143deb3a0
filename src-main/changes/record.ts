import { randomUUID } from 'node:crypto'
import { realpath } from 'node:fs/promises'
import { resolve } from 'node:path'
import type { Entry, Remains } from '../agent/environment.ts'
import type { Skipped } from '../contract/changes.ts'
import { ifExists } from '../platform/files.ts'
import { Baseline } from './baseline.ts'
import { readBotTree, type BotTree } from './bot-tree.ts'
import type { ChangeSet } from './change-set.ts'
import { ContentStore } from './content-store.ts'
import { inParallel } from './in-parallel.ts'
import { withLock } from './lock.ts'
import { isDirectory, readManifest, sameVersion, writeManifest, type Manifest, type StoredChange } from './manifest.ts'
import { concernsOnePath, Obstacle, reasonFor } from './obstacle.ts'
import { allParentsOf, byPath, parentsOf, pathProblem } from './paths.ts'

const NEW_FOLDER_MODE = 0o755

export interface Recording {
  folder: string
  /** When the sandbox was given the folder, in milliseconds. */
  since: number
  entries: AsyncIterable<Entry>
  /** The set whose pending changes the sandbox was seeded with. Give it only if seeding succeeded. */
  follows?: ChangeSet
  /** The sandbox held this file, and nothing else of the folder. */
  onlyFile?: string
  wasGiven?: Remains['wasGiven']
}

/** Stores all or nothing. Once a store holds a recording, a repeat reports that one and reads no entries. */
export async function recordChanges(
  store: string,
  recording: Recording,
): Promise<{ count: number; skipped: Skipped[] }> {
  const { changes, skipped } = await withLock(
    store,
    async () => (await readManifest(store)) ?? (await record(store, recording)),
  )
  await recording.follows?.carry(recording.since)
  return { count: changes.filter(({ implied }) => !implied).length, skipped }
}

async function record(
  store: string,
  { folder: given, since, entries, follows, onlyFile, wasGiven }: Recording,
): Promise<Manifest> {
  const folder = (await ifExists(realpath(given))) ?? resolve(given)
  const content = new ContentStore(store)
  await content.create()

  const tree = await readBotTree(entries, content)
  const baseline = new Baseline(folder, since, content, await follows?.seedAt(since), onlyFile, wasGiven)
  const changes = await new Differences(tree, baseline).find()

  const versions = changes.flatMap(({ before, after }) => [before, after])
  await content.keepOnly(versions.filter((version) => version?.kind === 'file'))
  const manifest: Manifest = {
    id: randomUUID(),
    folder,
    changes,
    skipped: tree.skipped.sort(byPath),
  }
  await writeManifest(store, manifest)
  return manifest
}

/** Completes the bot's tree with what its entries only imply, and compares it with the baseline. */
class Differences {
  private readonly removed = new Set<string>()

  constructor(
    private readonly tree: BotTree,
    private readonly baseline: Baseline,
  ) {}

  async find(): Promise<StoredChange[]> {
    const { versions, cleared } = this.tree
    for (const path of [...versions.keys()]) await this.orSkip(path, () => this.addParents(path))
    for (const path of cleared) await this.addRemoved(path)

    const changes: StoredChange[] = []
    await inParallel(new Set([...versions.keys(), ...this.removed]), (path) =>
      this.orSkip(path, async () => {
        const after = versions.get(path) ?? null
        const { before, conflict, unseen } = await this.baseline.at(path)
        if (!sameVersion(before, after))
          changes.push({ path, before, after, ...(conflict && { conflict }), ...(unseen && { unseen }) })
      }),
    )

    const parents = allParentsOf(changes)
    for (const change of changes) {
      const { path, before, after } = change
      if (parents.has(path) && (!before || !after) && isDirectory(before ?? after)) change.implied = true
    }
    return changes.sort(byPath)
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
