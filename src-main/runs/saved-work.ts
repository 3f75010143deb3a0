import { existsSync, statSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import type { Remains } from '../agent/environment.ts'
import type { ChangeSet } from '../changes/change-set.ts'
import type { FolderSnapshot } from '../changes/snapshot.ts'
import { gitAlertOf, leftOutInWords } from '../common/words.ts'
import { gitFolderOf, leftOutFolders, type OutputFile, type Skipped } from '../contract/changes.ts'
import { messageOf } from '../contract/errors.ts'
import type { NewRunEvent, RunSetup } from '../contract/run-events.ts'
import { tallyOf, type ChangeTally } from '../contract/run-history.ts'
import { changesUnasked } from '../contract/settings.ts'
import { ifExists } from '../platform/files.ts'
import { rename } from '../platform/rename.ts'
import type { HeldChanges } from './hand-over.ts'
import type { RunStore } from './run-store.ts'
import { readTouched, recordTouched } from './touched-files.ts'
import { MEGABYTE } from './write-limit.ts'

const MAX_NAMED = 5
const NO_CHANGES: ChangeTally = { pending: 0, applied: 0 }

/** What bots left behind, kept with their runs: changes to review, and the files from `/outputs`. */
export class SavedWork {
  private readonly tallies = new Map<string, { journalSize?: number; tally: ChangeTally }>()

  constructor(private readonly store: RunStore) {}

  /** Safe to repeat after a crash. Resolves to the events that tell of it. */
  async save(
    id: string,
    setup: RunSetup,
    since: number,
    remains: Remains,
    snapshot?: FolderSnapshot,
  ): Promise<NewRunEvent[]> {
    const { folder, access, maxWriteMb = Infinity } = setup
    const isDirect = wroteDirectly(setup, remains)
    const recording = await this.recordingOf(setup, since, remains, snapshot)
    let notKept: Skipped[] = []
    if (recording) {
      const { recordChanges } = await import('../changes/record.ts')
      notKept = (await recordChanges(this.changesFolder(id), recording)).skipped
    }
    const unapplied = changesUnasked(access) && !isDirect ? await this.applyAll(id) : []
    if (folder && isDirect) await recordTouched(this.store.folderOf(id), folder, since)
    const { saveOutputs } = await import('../changes/outputs.ts')
    const outputs = await saveOutputs(this.outputsFolder(id), remains.outputs(), maxWriteMb * MEGABYTE)

    const changes = (await this.changes(id))?.list() ?? []
    const { pending, applied } = tallyOf(changes)
    const conflicts = unapplied.map(({ path, reason }) => `${path} was not applied, and waits for review: ${reason}`)
    const warnings = [
      conflicts,
      [...notKept, ...outputs.skipped].map(({ path, reason }) => `${path} was not kept: ${reason}`),
      changes.flatMap((change) => gitAlertOf(change) ?? []),
    ].flatMap(theFirstOf)
    const remarks = changesUnasked(access) ? theFirstOf(leftOutFolders(changes).map(leftOutInWords)) : []
    return [
      ...warnings.map((text): NewRunEvent => ({ type: 'notice', level: 'warning', text })),
      ...remarks.map((text): NewRunEvent => ({ type: 'notice', level: 'info', text })),
      {
        type: 'work.saved',
        changes: pending,
        outputs: outputs.count,
        ...(applied > 0 && { applied }),
        ...(conflicts[0] && { conflict: { text: conflicts[0] } }),
        ...(outputs.overLimit && { overLimit: true }),
      },
    ]
  }

  /** Nothing for a run that keeps no changes. */
  async recordingOf(setup: RunSetup, since: number, remains: Remains, snapshot?: FolderSnapshot) {
    const { folder, access, request } = setup
    if (!folder || access === 'read-only' || wroteDirectly(setup, remains)) return undefined
    const follows = access === 'review' ? await this.changesToCarry(request.follows) : undefined
    const { onlyFile } = request
    const { wasGiven, hasNoModes } = remains
    return { folder, since, snapshot, onlyFile, follows, wasGiven, hasNoModes, entries: remains.folder() }
  }

  /** Of all that a finished run changed or left. Damaged changes count as none. */
  async pathsOf(id: string): Promise<string[]> {
    const has = (path: string) => existsSync(join(this.store.folderOf(id), path))
    const changes = has('changes') ? await this.changes(id).catch(() => undefined) : undefined
    const outputs = has('outputs') ? await this.outputs(id).catch(() => []) : []
    const own = changes?.list().filter(({ path, leftOut }) => !leftOut && !gitFolderOf(path)) ?? []
    return [...own, ...outputs, ...readTouched(this.store.folderOf(id)).files].map(({ path }) => path)
  }

  heldFor(id: string, { folder = '', request }: RunSetup): HeldChanges {
    const soFar = async () => (await this.changes(id)) ?? this.changesToCarry(request.follows)
    const store = this.changesFolder(id)
    return {
      entries: async () => (await soFar())?.pendingEntries(),
      replace: async (entries, since) => {
        const { recordChanges } = await import('../changes/record.ts')
        // A store takes one recording, so each child fills a new one.
        const next = `${store}-${since}`
        const follows = await soFar()
        const { count } = await recordChanges(next, { folder, since, entries, onlyFile: request.onlyFile, follows })
        await ifExists(rename(store, `${next}-old`))
        await rename(next, store)
        await rm(`${next}-old`, { recursive: true, force: true })
        this.tallies.delete(id)
        return count
      },
    }
  }

  async changes(id: string): Promise<ChangeSet | undefined> {
    return (await import('../changes/change-set.ts')).ChangeSet.open(this.changesFolder(id))
  }

  /** A run that ended before its bot began has taken nothing over, so the changes are still with an earlier one. */
  async changesToCarry(id?: string): Promise<ChangeSet | undefined> {
    if (id === undefined) return undefined
    return (await this.changes(id)) ?? this.changesToCarry(this.store.summary(id)?.follows)
  }

  /** Counted again only when the journal has grown, which any process may have caused. */
  async tally(id: string): Promise<ChangeTally> {
    const sizeOf = (name: string) => statSync(join(this.changesFolder(id), name), { throwIfNoEntry: false })?.size
    if (sizeOf('changes.json') === undefined) return NO_CHANGES
    const journalSize = sizeOf('journal.jsonl')
    const known = this.tallies.get(id)
    if (known && known.journalSize === journalSize) return known.tally

    const tally = tallyOf((await this.changes(id))?.list() ?? [])
    this.tallies.set(id, { journalSize, tally })
    return tally
  }

  /** Damaged changes count as none: they are reported when their run is opened, and must not hide the others. */
  async tallyAll(ids: string[]): Promise<ChangeTally> {
    let sum = NO_CHANGES
    for (const id of ids) {
      const { pending, applied } = await this.tally(id).catch(() => NO_CHANGES)
      sum = { pending: sum.pending + pending, applied: sum.applied + applied }
    }
    return sum
  }

  async outputs(id: string): Promise<OutputFile[]> {
    return (await import('../changes/outputs.ts')).listOutputs(this.outputsFolder(id))
  }

  /** With where each is on this computer. */
  async outputFiles(id: string): Promise<(OutputFile & { file: string })[]> {
    return (await this.outputs(id)).map((output) => ({ ...output, file: join(this.outputsFolder(id), output.path) }))
  }

  outputsFolder(id: string): string {
    return join(this.store.folderOf(id), 'outputs')
  }

  /** The changes are stored by now, so one that cannot be applied is not lost. */
  private async applyAll(id: string): Promise<Skipped[]> {
    const held = this.store.events(id).flatMap((event) => (event.type === 'changes.held' ? event.paths : []))
    const failed = (error: unknown) => ({ skipped: [{ path: 'The work', reason: messageOf(error) }] })
    return (await (await this.changes(id))?.applyExcept(held).catch(failed))?.skipped ?? []
  }

  private changesFolder(id: string): string {
    return join(this.store.folderOf(id), 'changes')
  }
}

const wroteDirectly = ({ access, request }: RunSetup, { awaitsApply }: Remains) =>
  access === 'read-write' && !awaitsApply && request.onlyFile === undefined

function theFirstOf(lines: string[]): string[] {
  return lines.length > MAX_NAMED
    ? [...lines.slice(0, MAX_NAMED), `${lines.length - MAX_NAMED} more were left out.`]
    : lines
}
