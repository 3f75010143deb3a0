import { readFileSync } from 'node:fs'
import { mkdir, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { z } from 'zod'
import { batchLimitsSchema, batchSetupSchema, type BatchSetup } from '../contract/batches.ts'
import { BotyardError, InputError, messageOf } from '../contract/errors.ts'
import { AppendLog } from '../platform/append-log.ts'
import { writeFileAtomic } from '../platform/atomic-write.ts'
import { errorCode, namesIn } from '../platform/files.ts'
import { withLock } from '../platform/lock.ts'
import { parseStored, storedJson } from '../platform/stored-format.ts'
import { RUN_ID } from '../runs/run-store.ts'
import { batchEventSchema, Progress, type BatchEvent } from './progress.ts'

const SETUP_FILE = 'batch.json'
const EVENTS_FILE = 'events.jsonl'
/** Long enough for a holder that has just noted its end to let go. */
const LOCK_PATIENCE_MS = 500

const fileSchema = z.object({
  setup: batchSetupSchema,
  limits: batchLimitsSchema,
  items: z.array(z.string()),
})
type NewBatch = z.infer<typeof fileSchema>

/** One batch on disk: what was asked, written once, and a log that only grows. */
export class StoredBatch {
  readonly setup: BatchSetup
  private readonly known: Progress
  private readonly log: AppendLog

  constructor(
    readonly id: string,
    private readonly folder: string,
    { setup, limits, items }: NewBatch,
  ) {
    this.setup = setup
    this.log = new AppendLog(join(folder, EVENTS_FILE))
    this.known = new Progress(items, limits)
  }

  /** Reads only what has been added since, by any process. */
  progress(): Progress {
    const parse = (line: string) => batchEventSchema.safeParse(parseStored('batchLog', line, `Batch ${this.id}`)).data
    const take = (lines: string[]) => lines.map(parse).forEach((event) => event && this.known.take(event))
    ifThere(this.id, () => this.log.readNew(take))
    return this.known
  }

  /** Needs the lock. */
  note(event: BatchEvent): void {
    try {
      this.log.appendAndClose(storedJson('batchLog', event))
    } catch (error) {
      const message = `The batch could not be saved: ${messageOf(error)}`
      throw new BotyardError('disk-failed', message, 'Free some disk space, then resume it.')
    }
  }

  exclusively<Value>(work: () => Promise<Value>): Promise<Value> {
    const hint = 'Wait for it, or stop it where it runs.'
    const busy = new InputError('batch-going', `Batch ${this.id} is still going.`, hint)
    return withLock(join(this.folder, 'locks'), LOCK_PATIENCE_MS, busy, work)
  }
}

export class BatchStore {
  private readonly opened = new Map<string, StoredBatch>()

  constructor(readonly root: string) {}

  async create(id: string, batch: NewBatch): Promise<StoredBatch> {
    const folder = join(this.root, id)
    await mkdir(folder, { recursive: true, mode: 0o700 })
    await writeFile(join(folder, EVENTS_FILE), '', { flag: 'wx' })
    await writeFileAtomic(join(folder, SETUP_FILE), storedJson('batch', batch))
    return this.open(id)
  }

  open(id: string): StoredBatch {
    const batch = this.opened.get(id) ?? this.read(id)
    this.opened.set(id, batch)
    return batch
  }

  /** Newest first. */
  async ids(): Promise<string[]> {
    const ids = (await namesIn(this.root)).filter((name) => RUN_ID.test(name))
    return ids.sort().reverse()
  }

  /** Without its first file it is no batch, so it goes all at once. */
  async remove({ id }: StoredBatch): Promise<void> {
    await rm(join(this.root, id, SETUP_FILE), { force: true })
    this.opened.delete(id)
    await rm(join(this.root, id), { recursive: true, force: true })
  }

  private read(id: string): StoredBatch {
    if (!RUN_ID.test(id)) throw unknownBatch(id)
    const file = join(this.root, id, SETUP_FILE)
    const text = ifThere(id, () => readFileSync(file, 'utf8'))
    const stored = fileSchema.safeParse(parseStored('batch', text, `Batch ${id}`)).data
    if (stored) return new StoredBatch(id, join(this.root, id), stored)
    throw new BotyardError('damaged-batch', `${file} is damaged.`, 'Restore it from a backup. Its runs are unharmed.')
  }
}

function ifThere<Value>(id: string, read: () => Value): Value {
  try {
    return read()
  } catch (error) {
    throw errorCode(error) === 'ENOENT' ? unknownBatch(id) : error
  }
}

function unknownBatch(id: string): InputError {
  return new InputError('unknown-batch', `There is no batch "${id}".`, 'See the batches with "botyard batch list".')
}
