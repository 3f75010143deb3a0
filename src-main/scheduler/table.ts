import { existsSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { z } from 'zod'
import { problemSchema, toProblem } from '../contract/errors.ts'
import { formResultSchema } from '../contract/forms.ts'
import { writeFileAtomic } from '../platform/atomic-write.ts'
import { jsonFilesIn } from '../platform/automation-places.ts'
import { NEWER_FORMAT, storedJson } from '../platform/stored-format.ts'
import { readRecord } from './records.ts'

const MAX_MEGABYTES = 32

const rowSchema = z.object({
  /** From the watched folder. */
  file: z.string(),
  /** Its size and time, which spare reading it again to tell that it is known. */
  stamp: z.string(),
  at: z.number(),
  result: formResultSchema.optional(),
  problem: problemSchema.optional(),
})
export type Row = z.infer<typeof rowSchema> & { digest: string }

/** What was read from one watched folder: a file for each scan, named by the digest of its bytes. */
export class Table {
  /** A row that was read never changes. One that failed may be tried again by another process. */
  private readonly read = new Map<string, Row>()

  constructor(readonly folder: string) {}

  /** Oldest first. A damaged row counts as a failure, so that trying again replaces it. */
  async rows(): Promise<Row[]> {
    const rows: Row[] = []
    for (const name of await jsonFilesIn(this.folder)) {
      const digest = name.slice(0, -'.json'.length)
      const row =
        this.read.get(digest) ??
        (await readRecord('tableRow', join(this.folder, name), rowSchema, MAX_MEGABYTES).then(
          (row): Row => ({ ...row, digest }),
          (error: unknown): Row => ({ digest, file: name, stamp: '', at: 0, problem: toProblem(error) }),
        ))
      if (row.result) this.read.set(digest, row)
      rows.push(row)
    }
    return rows.sort((a, b) => a.at - b.at)
  }

  has(digest: string): boolean {
    return existsSync(join(this.folder, `${digest}.json`))
  }

  add({ digest, ...row }: Row): Promise<void> {
    return writeFileAtomic(join(this.folder, `${digest}.json`), storedJson('tableRow', row), { mode: 0o600 })
  }

  async forgetFailures(which: (row: Row) => boolean = () => true): Promise<void> {
    const failed = (await this.rows()).filter((row) => !row.result && row.problem?.code !== NEWER_FORMAT)
    for (const { digest } of failed.filter(which)) await rm(join(this.folder, `${digest}.json`), { force: true })
  }
}
