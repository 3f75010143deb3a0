import { join } from 'node:path'
import type { Remains } from '../agent/environment.ts'
import type { ChangeSet } from '../changes/change-set.ts'
import type { OutputFile } from '../contract/changes.ts'
import type { NewRunEvent, RunSetup } from '../contract/run-events.ts'
import type { RunStore } from './run-store.ts'

const MAX_NAMED = 5

/** What bots left behind, kept with their runs: changes to review, and the files from `/outputs`. */
export class SavedWork {
  constructor(private readonly store: RunStore) {}

  /** Safe to repeat after a crash. Resolves to the events that tell of it. */
  async save(id: string, setup: RunSetup, startedAt: number, remains: Remains): Promise<NewRunEvent[]> {
    const { folder, access, request } = setup
    let changes = { count: 0, skipped: [] as { path: string; reason: string }[] }
    if (folder && access === 'review') {
      const { recordChanges } = await import('../changes/record.ts')
      const follows = request.follows ? await this.changes(request.follows) : undefined
      changes = await recordChanges(this.changesFolder(id), {
        folder,
        since: startedAt,
        entries: remains.folder(),
        follows,
      })
    }
    const { saveOutputs } = await import('../changes/outputs.ts')
    const outputs = await saveOutputs(this.outputsFolder(id), remains.outputs())

    const skipped = [...changes.skipped, ...outputs.skipped].map(
      ({ path, reason }) => `${path} was not kept: ${reason}`,
    )
    if (skipped.length > MAX_NAMED)
      skipped.splice(MAX_NAMED, Infinity, `${skipped.length - MAX_NAMED} more were not kept.`)
    return [
      ...skipped.map((text): NewRunEvent => ({ type: 'notice', level: 'warning', text })),
      { type: 'work.saved', changes: changes.count, outputs: outputs.count },
    ]
  }

  async changes(id: string): Promise<ChangeSet | undefined> {
    return (await import('../changes/change-set.ts')).ChangeSet.open(this.changesFolder(id))
  }

  async outputs(id: string): Promise<OutputFile[]> {
    return (await import('../changes/outputs.ts')).listOutputs(this.outputsFolder(id))
  }

  outputsFolder(id: string): string {
    return join(this.store.folderOf(id), 'outputs')
  }

  private changesFolder(id: string): string {
    return join(this.store.folderOf(id), 'changes')
  }
}
