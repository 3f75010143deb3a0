import { statSync } from 'node:fs'
import { rename, rm } from 'node:fs/promises'
import { join } from 'node:path'
import type { Remains } from '../agent/environment.ts'
import type { ChangeSet } from '../changes/change-set.ts'
import type { ChangeState, OutputFile, Skipped } from '../contract/changes.ts'
import { messageOf } from '../contract/errors.ts'
import type { NewRunEvent, RunSetup } from '../contract/run-events.ts'
import type { ChangeTally } from '../contract/run-history.ts'
import { ifExists } from '../platform/files.ts'
import type { HeldChanges } from './hand-over.ts'
import type { RunStore } from './run-store.ts'
import { recordTouched } from './touched-files.ts'

const MAX_NAMED = 5
export const NO_CHANGES: ChangeTally = { pending: 0, applied: 0 }

/** What bots left behind, kept with their runs: changes to review, and the files from `/outputs`. */
export class SavedWork {
  private readonly tallies = new Map<string, { journalSize?: number; tally: ChangeTally }>()

  constructor(private readonly store: RunStore) {}

  /** Safe to repeat after a crash. Resolves to the events that tell of it. */
  async save(id: string, setup: RunSetup, startedAt: number, remains: Remains): Promise<NewRunEvent[]> {
    const { folder, access, request } = setup
    let changes = { count: 0, skipped: [] as { path: string; reason: string }[] }
    const isOneFile = request.onlyFile !== undefined
    const awaitsApply = remains.awaitsApply || (isOneFile && access === 'read-write')
    if (folder && (access === 'review' || awaitsApply)) {
      const { recordChanges } = await import('../changes/record.ts')
      const follows = access === 'review' ? await this.changesToCarry(request.follows) : undefined
      changes = await recordChanges(this.changesFolder(id), {
        folder,
        since: startedAt,
        entries: remains.folder(),
        wasGiven: remains.wasGiven,
        onlyFile: request.onlyFile,
        follows,
      })
    }
    const unapplied = awaitsApply ? await this.applyAll(id) : []
    if (folder && access === 'read-write') {
      // Other runs may be writing beside that one file.
      if (!isOneFile) await recordTouched(this.store.folderOf(id), folder, startedAt)
      changes.count = (await this.tally(id)).pending
    }
    const { saveOutputs } = await import('../changes/outputs.ts')
    const outputs = await saveOutputs(this.outputsFolder(id), remains.outputs())

    const skipped = [
      ...unapplied.map(({ path, reason }) => `${path} was not applied, and waits for review: ${reason}`),
      ...[...changes.skipped, ...outputs.skipped].map(({ path, reason }) => `${path} was not kept: ${reason}`),
    ]
    if (skipped.length > MAX_NAMED)
      skipped.splice(MAX_NAMED, Infinity, `${skipped.length - MAX_NAMED} more were left out.`)
    return [
      ...skipped.map((text): NewRunEvent => ({ type: 'notice', level: 'warning', text })),
      { type: 'work.saved', changes: changes.count, outputs: outputs.count },
    ]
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
        const { count } = await recordChanges(next, {
          folder,
          since,
          entries,
          onlyFile: request.onlyFile,
          follows: await soFar(),
        })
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

    const changes = (await (await this.changes(id))?.list()) ?? []
    const count = (wanted: ChangeState) => changes.filter(({ state }) => state === wanted).length
    const tally = { pending: count('pending'), applied: count('applied') }
    this.tallies.set(id, { journalSize, tally })
    return tally
  }

  async outputs(id: string): Promise<OutputFile[]> {
    return (await import('../changes/outputs.ts')).listOutputs(this.outputsFolder(id))
  }

  outputsFolder(id: string): string {
    return join(this.store.folderOf(id), 'outputs')
  }

  /** The changes are stored by now, so one that cannot be applied is not lost. */
  private async applyAll(id: string): Promise<Skipped[]> {
    const applying = (await this.changes(id))?.apply()
    return (
      (await applying?.then(
        ({ skipped }) => skipped,
        (error: unknown) => [{ path: 'The work', reason: messageOf(error) }],
      )) ?? []
    )
  }

  private changesFolder(id: string): string {
    return join(this.store.folderOf(id), 'changes')
  }
}
