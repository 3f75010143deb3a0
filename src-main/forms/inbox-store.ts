import { constants, existsSync } from 'node:fs'
import { copyFile, mkdir, readFile, rename } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import pMap from 'p-map'
import { z } from 'zod'
import { BotyardError, problemSchema, toProblem, type Problem } from '../contract/errors.ts'
import { readingSchema } from '../contract/ipc/forms.ts'
import { writeFileAtomic } from '../platform/atomic-write.ts'
import { ifExists, namesIn } from '../platform/files.ts'
import { isNewerFormat, parseStored, storedJson } from '../platform/stored-format.ts'

const FILES_AT_ONCE = 16

const storedSchema = z.object({
  path: z.string(),
  /** The file's size and time when it was read, by which it is known if it is added again. */
  stamp: z.string().optional(),
  addedAt: z.number(),
  /** A reading that is still owed. */
  job: z.object({ template: z.string().optional(), state: z.enum(['queued', 'stopped', 'failed']) }).optional(),
  problem: problemSchema.optional(),
  revision: z.number(),
  reading: readingSchema.optional(),
  earlier: readingSchema.optional(),
})
export type StoredDocument = z.infer<typeof storedSchema>

/** A folder for each document, which holds `document.json` and a copy of the file that was read. */
export class InboxStore {
  private readonly unwritten = new Map<string, StoredDocument>()
  private readonly lanes = new Map<string, Promise<void>>()

  constructor(private readonly folder: string) {}

  folderOf(id: string): string {
    return join(this.folder, id)
  }

  recordOf(id: string): string {
    return join(this.folder, id, 'document.json')
  }

  async load(): Promise<{ documents: Map<string, StoredDocument>; damaged: Map<string, Problem> }> {
    const documents = new Map<string, StoredDocument>()
    const damaged = new Map<string, Problem>()
    const loadOne = async (id: string) => {
      const file = this.recordOf(id)
      try {
        const text = await ifExists(readFile(file, 'utf8'))
        if (text !== undefined) documents.set(id, storedSchema.parse(parseStored('formDocument', text, file)))
      } catch (error) {
        const hint = 'Restore it from a backup, or add the form again.'
        damaged.set(
          id,
          isNewerFormat(error) ? toProblem(error) : { code: 'damaged-record', message: `${file} is damaged.`, hint },
        )
      }
    }
    await pMap(await namesIn(this.folder), loadOne, { concurrency: FILES_AT_ONCE })
    return { documents, damaged }
  }

  /** Writes go in order, and of those that wait only the newest is made. */
  write(id: string, document: StoredDocument): Promise<void> {
    this.unwritten.set(id, document)
    // Ids start with a hex digit, so however many documents are added, 16 files are open at most.
    const lane = id.charAt(0)
    const write = Promise.allSettled([this.lanes.get(lane)]).then(async () => {
      const newest = this.unwritten.get(id)
      if (!newest) return
      try {
        await mkdir(this.folderOf(id), { recursive: true })
        await writeFileAtomic(this.recordOf(id), storedJson('formDocument', newest))
      } catch (error) {
        const { message: cause, hint = 'Check that you can write there.' } = toProblem(error)
        throw new BotyardError('not-saved', `The fields of ${basename(newest.path)} could not be saved: ${cause}`, hint)
      }
      if (this.unwritten.get(id) === newest) this.unwritten.delete(id)
    })
    this.lanes.set(lane, write)
    return write
  }

  async settled(): Promise<void> {
    await Promise.allSettled(this.lanes.values())
  }

  /** The copy when there is one, so that the pages stay as they were read whatever becomes of the original. */
  fileOf(id: string, original: string): string {
    const copy = this.copyOf(id, original)
    return existsSync(copy) ? copy : original
  }

  async keepCopy(id: string, original: string): Promise<void> {
    const copy = this.copyOf(id, original)
    const partial = join(this.folderOf(id), 'copying')
    await mkdir(dirname(copy), { recursive: true })
    await copyFile(original, partial, constants.COPYFILE_FICLONE)
    await rename(partial, copy)
  }

  private copyOf(id: string, original: string): string {
    return join(this.folderOf(id), 'copy', basename(original))
  }
}
