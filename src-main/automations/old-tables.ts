// The release kept what a watched folder had read in a table of its own: a file for each scan, named by its digest.
import { join, parse } from 'node:path'
import { z } from 'zod'
import type { Watch } from '../contract/automations.ts'
import { problemSchema } from '../contract/problem.ts'
import { formResultSchema } from '../contract/forms.ts'
import { completed } from '../forms/common/rules.ts'
import { stampOf } from '../forms/inbox/reading.ts'
import { idFrom, type DocumentStore } from '../forms/inbox/store.ts'
import { ifExists } from '../platform/files.ts'
import { rethrowNewer } from '../platform/stored-format.ts'
import { jsonFilesIn } from './places.ts'
import { readRecord, type Discard } from './records.ts'

const MAX_MEGABYTES = 32

const rowSchema = z.object({
  file: z.string(),
  stamp: z.string(),
  at: z.number(),
  result: formResultSchema.optional(),
  problem: problemSchema.optional(),
})

/** Makes a document of each row, and then moves the table to the trash. The scan of a damaged row is read afresh. */
export async function migrateTable(
  folder: string,
  watch: Watch,
  store: DocumentStore,
  discard: Discard,
): Promise<void> {
  const names = await jsonFilesIn(folder)
  for (const name of names) {
    const row = await readRecord('tableRow', join(folder, name), rowSchema, MAX_MEGABYTES).catch(rethrowNewer)
    const id = idFrom(watch.id, parse(name).name)
    if (!row || store.knows(id)) continue
    const { file, stamp, at, result, problem } = row
    const [path, { template }] = [join(watch.folder, file), watch]
    if (result && (await stampOf(path)) === stamp) await store.keepCopy(id, path)
    const outcome = result
      ? { reading: { result: completed(result), template, leftOver: [] } }
      : { job: { template, state: 'failed' as const }, problem }
    await store.put([[id, { path, stamp, addedAt: at, watch: watch.id, revision: 1, ...outcome }]])
  }
  // Another process may have been quicker.
  if (names.length > 0) await ifExists(discard(folder))
}
