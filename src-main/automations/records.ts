import { randomBytes } from 'node:crypto'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import pLimit from 'p-limit'
import type { z } from 'zod'
import { checkValue } from '../common/schema-check.ts'
import { BotyardError, InputError, messageOf, toProblem, type BrokenFile, type Listing } from '../contract/errors.ts'
import type { Format } from '../contract/format-versions.ts'
import { writeFileAtomic } from '../platform/atomic-write.ts'
import { readUserText } from '../platform/files.ts'
import { withLock } from '../platform/lock.ts'
import { refuseNewer, rethrowNewer, storedJson } from '../platform/stored-format.ts'
import { jsonFilesIn } from './places.ts'

const PATIENCE_MS = 30_000
const NOUNS = { schedule: 'schedule', watchedFolder: 'watched folder' }

export type Discard = (path: string) => Promise<unknown>
type Named<Value> = Value & { id: string }

export async function readRecord<Value>(format: Format, file: string, schema: z.ZodType<Value>, maxMegabytes = 1) {
  const text = await readUserText(file, maxMegabytes)
  try {
    const checked = checkValue(schema, refuseNewer(format, JSON.parse(text), file))
    if (checked.issues) throw new Error(checked.issues[0]?.message)
    return checked.value
  } catch (error) {
    rethrowNewer(error)
    throw new InputError('bad-automation', `${file} is damaged: ${messageOf(error)}`, 'Mend or delete it.')
  }
}

/** A folder of JSON files that several processes share. A change holds its lock, and a reader needs none. */
export class Records<Value extends { createdAt: number }> {
  private readonly inTurn = pLimit(1)

  constructor(
    private readonly folder: string,
    private readonly format: keyof typeof NOUNS,
    private readonly schema: z.ZodType<Value>,
    private readonly discard: Discard,
  ) {}

  /** Oldest first. */
  async list(): Promise<Listing<Named<Value>>> {
    const [items, broken]: [Named<Value>[], BrokenFile[]] = [[], []]
    for (const name of await jsonFilesIn(this.folder)) {
      const file = join(this.folder, name)
      await readRecord(this.format, file, this.schema).then(
        (value) => items.push({ ...value, id: name.slice(0, -'.json'.length) }),
        (error: unknown) => existsSync(file) && broken.push({ file, problem: toProblem(error) }),
      )
    }
    return { items: items.sort((a, b) => a.createdAt - b.createdAt), broken }
  }

  async get(id: string): Promise<Named<Value>> {
    return { ...(await readRecord(this.format, this.existing(id), this.schema)), id }
  }

  /** `admit` sees the others under the lock, and may refuse by throwing. */
  add(value: Value, admit?: (others: Named<Value>[]) => void): Promise<Named<Value>> {
    return this.locked(async () => {
      admit?.((await this.list()).items)
      const added = { ...value, id: randomBytes(5).toString('hex') }
      await this.write(added)
      return added
    })
  }

  /** `edit` gets the file as it is under the lock, and returns nothing to leave it so. */
  change(id: string, edit: (value: Named<Value>) => Named<Value> | undefined): Promise<Named<Value> | undefined> {
    return this.locked(async () => {
      const edited = edit(await this.get(id))
      if (edited) await this.write(edited)
      return edited
    })
  }

  /** A damaged one too. */
  async remove(id: string): Promise<void> {
    await this.locked(() => this.discard(this.existing(id)))
  }

  private existing(id: string): string {
    const file = join(this.folder, `${id}.json`)
    if (!/[\\/\0]/.test(id) && existsSync(file)) return file
    const hint = 'List them to see their ids.'
    throw new InputError('unknown-automation', `There is no ${NOUNS[this.format]} "${id}".`, hint)
  }

  private async write({ id, ...value }: Named<Value>): Promise<void> {
    const text = `${storedJson(this.format, value, 2)}\n`
    // Half of what can be read back, which leaves room for its outcomes.
    if (!existsSync(join(this.folder, `${id}.json`)) && Buffer.byteLength(text) > 500_000) {
      throw new InputError('file-too-large', `The ${NOUNS[this.format]} is too large to keep.`, 'Shorten it.')
    }
    await writeFileAtomic(join(this.folder, `${id}.json`), text, { mode: 0o600 })
  }

  private locked<Result>(work: () => Promise<Result>): Promise<Result> {
    const locks = join(this.folder, '.locks')
    const hint = `Try again. If no other Botyard is running, delete ${locks}.`
    const busy = new BotyardError('automations-busy', `Another process is changing a ${NOUNS[this.format]}.`, hint)
    return this.inTurn(() => withLock(locks, PATIENCE_MS, busy, work))
  }
}
