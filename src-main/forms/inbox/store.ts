import { hash } from 'node:crypto'
import { constants, existsSync, readFileSync, statSync } from 'node:fs'
import { copyFile, link, mkdir, rm, writeFile } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { z } from 'zod'
import { BotyardError, InputError, orUndefined, toProblem, type Problem } from '../../contract/errors.ts'
import { problemSchema } from '../../contract/problem.ts'
import type { FormResult } from '../../contract/forms.ts'
import { readingSchema, waySchema, type DocumentSummary } from '../../contract/ipc/forms.ts'
import { writeFileAtomic } from '../../platform/atomic-write.ts'
import { ifExists, namesIn } from '../../platform/files.ts'
import { isNewerFormat, parseStored, recall, remember, storedJson } from '../../platform/stored-format.ts'
import { rename } from '../../platform/rename.ts'
import { cellsOf, tallyOf } from '../common/form-checks.ts'
import { contentKeyOf, wordingIn } from '../common/kinds.ts'

/** Fewer documents than this open quickly without an index. */
const INDEXED_FROM = 100
/** So many are read between two chances for other work. */
const AT_A_TIME = 50
/** A folder's time is coarse, so one that changed this lately may have changed again. */
const UNSETTLED_MS = 3000

const storedSchema = z.object({
  path: z.string(),
  /** The file's size and time when it was read, by which it is known if it is added again. */
  stamp: z.string().optional(),
  addedAt: z.number(),
  /** The id of the watched folder that it came from. */
  watch: z.string().optional(),
  /** A reading that is still owed. */
  job: waySchema.extend({ state: z.enum(['queued', 'stopped', 'failed']) }).optional(),
  problem: problemSchema.optional(),
  revision: z.number(),
  reading: readingSchema.optional(),
  earlier: readingSchema.optional(),
})
export type StoredDocument = z.infer<typeof storedSchema>

/** What is known of a document without opening it. */
export interface Head extends Pick<StoredDocument, 'stamp' | 'watch'> {
  summary: DocumentSummary
  /** The size and time of its record. Unset while that is being written. */
  written?: string
}

/** Raise `shape` whenever `Head` changes. */
const indexSchema = z.object({ shape: z.literal(1), heads: z.custom<Head[]>(Array.isArray) })

/**
 * Every document that was read: a folder each, with `document.json` and a copy of its file. The window's process edits
 * them, and any process may add one.
 */
export class DocumentStore {
  onChange?: (change: { changed: string[]; removed: string[] }) => void
  readonly heads = new Map<string, Head>()
  private readonly opened = new Map<string, StoredDocument>()
  private readonly unwritten = new Map<string, StoredDocument>()
  private readonly lanes = new Map<string, Promise<void>>()
  private readonly trashed = new Map<string, string>()
  private listedAt?: number
  private isIndexStale = false

  private constructor(
    private readonly folder: string,
    private readonly discard: (path: string) => Promise<string>,
  ) {}

  /** `discard` moves a folder to the trash, and resolves to its place there. */
  static async open(folder: string, discard: (path: string) => Promise<string>): Promise<DocumentStore> {
    const store = new DocumentStore(folder, discard)
    for (const head of recall('formDocument', store.index, indexSchema)?.heads ?? [])
      store.heads.set(head.summary.id, head)
    await store.refresh()
    store.saveIndex()
    return store
  }

  recordOf(id: string): string {
    return join(this.folder, id, 'document.json')
  }

  /** Takes in what other processes have added or removed. Only with `isThorough` does it notice their edits. */
  async refresh(isThorough = false): Promise<void> {
    const time = statSync(this.folder, { throwIfNoEntry: false })?.mtimeMs ?? 0
    if (time === this.listedAt && !isThorough) return
    const names = (await namesIn(this.folder)).filter((name) => !name.startsWith('.'))
    const [changed, removed]: [string[], string[]] = [[], []]
    let isWhole = Date.now() - time > UNSETTLED_MS
    for (const id of new Set([...names, ...this.heads.keys()])) {
      if (this.unwritten.has(id)) continue
      const written = this.writtenOf(id)
      if (written === undefined) {
        isWhole = false
        if (this.forget(id)) removed.push(id)
      } else if (written !== this.heads.get(id)?.written) {
        this.note(id, written)
        if (changed.push(id) % AT_A_TIME === 0) await setImmediate()
      }
    }
    this.listedAt = isWhole ? time : undefined
    if (changed.length + removed.length > 0) this.onChange?.({ changed, removed })
  }

  get(id: string): StoredDocument {
    const head = this.heads.get(id)
    if (!head || head.summary.status === 'damaged') {
      throw new InputError('unknown-form', 'This form is no longer in the list.', 'Add it again.')
    }
    const document = this.opened.get(id) ?? this.parse(id)
    this.opened.set(id, document)
    return document
  }

  /** Of those that have been read. Each has its template's name as its `kind`. */
  async resultsOf(ids: readonly string[]): Promise<FormResult[]> {
    const results: FormResult[] = []
    for (const id of ids) {
      const { result, template } = this.get(id).reading ?? {}
      if (!result) continue
      const named = template ? { ...result, template: result.template ?? result.source, kind: template } : result
      if (results.push(named) % AT_A_TIME === 0) await setImmediate()
    }
    return results
  }

  /** They count at once, and are written in order. */
  async put(documents: readonly (readonly [id: string, StoredDocument])[]): Promise<void> {
    for (const [id, document] of documents) {
      this.opened.set(id, document)
      this.unwritten.set(id, document)
      this.heads.set(id, headOf(id, document))
    }
    this.onChange?.({ changed: documents.map(([id]) => id), removed: [] })
    await Promise.all(documents.map(([id]) => this.write(id)))
  }

  /** Whether it is here, or came from a watched folder and was removed. */
  knows(id: string): boolean {
    return existsSync(this.recordOf(id)) || existsSync(this.markOf(id))
  }

  /** Moves them to the trash. */
  async remove(ids: readonly string[]): Promise<void> {
    const removed: string[] = []
    try {
      for (const id of ids.filter((id) => this.heads.has(id))) {
        await this.settled()
        if (this.heads.get(id)?.watch) {
          await mkdir(dirname(this.markOf(id)), { recursive: true })
          await writeFile(this.markOf(id), '')
        }
        const place = await ifExists(this.discard(join(this.folder, id)))
        if (place) this.trashed.set(id, place)
        this.forget(id)
        removed.push(id)
      }
    } finally {
      this.onChange?.({ changed: [], removed })
    }
  }

  async undoRemove(ids: readonly string[]): Promise<void> {
    for (const id of ids) {
      const place = this.trashed.get(id)
      if (place) await rename(place, join(this.folder, id))
      this.trashed.delete(id)
    }
    await this.refresh(true)
  }

  /** Deletes those that could not be read, which hold nothing, so that their files are tried again. */
  async dropFailures(isMeant: (head: Head) => boolean): Promise<void> {
    const failed = () => [...this.heads.values()].filter((head) => head.summary.status === 'failed' && isMeant(head))
    if (failed().length === 0) return
    // Another process may have read one since.
    await this.refresh(true)
    for (const { summary } of failed()) await rm(join(this.folder, summary.id), { recursive: true, force: true })
    await this.refresh(true)
  }

  /** The copy when there is one, so that the pages stay as they were read whatever becomes of the original. */
  fileOf(id: string, original: string): string {
    const copy = this.copyOf(id, original)
    return existsSync(copy) ? copy : original
  }

  /** Without a copy the pages come from the original, which is no reason to lose a reading, so this never rejects. */
  async keepCopy(id: string, original: string, sharedWith?: string): Promise<void> {
    const copy = this.copyOf(id, original)
    const [from, partial] = [
      sharedWith ? this.fileOf(sharedWith, original) : original,
      join(this.folder, id, 'copying'),
    ]
    const duplicate = () => copyFile(from, partial, constants.COPYFILE_FICLONE)
    try {
      await mkdir(dirname(copy), { recursive: true })
      await rm(partial, { force: true })
      // The documents of one file share its bytes, but never with the user's own file, which may change.
      await (from === original ? duplicate() : link(from, partial).catch(duplicate))
      await rename(partial, copy)
    } catch {
      await rm(partial, { force: true }).catch(() => {})
    }
  }

  async close(): Promise<void> {
    await this.settled()
    this.saveIndex()
  }

  private get index(): string {
    return join(this.folder, '.index.json')
  }

  private saveIndex(): void {
    if (!this.isIndexStale || this.heads.size < INDEXED_FROM) return
    const heads = [...this.heads.values()].filter(({ written, summary }) => written && summary.status !== 'damaged')
    remember('formDocument', this.index, { shape: 1, heads })
    this.isIndexStale = false
  }

  private async settled(): Promise<void> {
    await Promise.allSettled(this.lanes.values())
  }

  private parse(id: string): StoredDocument {
    const file = this.recordOf(id)
    return storedSchema.parse(parseStored('formDocument', readFileSync(file, 'utf8'), file))
  }

  private note(id: string, written: string): void {
    this.opened.delete(id)
    this.isIndexStale = true
    try {
      this.heads.set(id, { ...headOf(id, this.parse(id)), written })
    } catch (error) {
      const path = this.recordOf(id)
      const hint = 'Restore it from a backup, or add the form again.'
      const problem: Problem = isNewerFormat(error)
        ? toProblem(error)
        : { code: 'damaged-record', message: `${path} is damaged.`, hint }
      const { summary } = headOf(id, { path, addedAt: 0, revision: 0, problem })
      this.heads.set(id, { summary: { ...summary, status: 'damaged' }, written })
    }
  }

  private forget(id: string): boolean {
    this.opened.delete(id)
    this.unwritten.delete(id)
    return this.heads.delete(id)
  }

  private writtenOf(id: string): string | undefined {
    const info = orUndefined(() => statSync(this.recordOf(id)))
    return info && `${info.size}@${info.mtimeMs}`
  }

  /** Of the writes that wait, only the newest is made. */
  private write(id: string): Promise<void> {
    // Ids start with a hex digit, so however many documents are added, 16 files are open at most.
    const lane = id.charAt(0)
    const write = Promise.allSettled([this.lanes.get(lane)]).then(async () => {
      const newest = this.unwritten.get(id)
      if (!newest) return
      try {
        await mkdir(join(this.folder, id), { recursive: true, mode: 0o700 })
        await writeFileAtomic(this.recordOf(id), storedJson('formDocument', newest))
      } catch (error) {
        const { message: cause, hint = 'Check that you can write there.' } = toProblem(error)
        throw new BotyardError('not-saved', `The fields of ${basename(newest.path)} could not be saved: ${cause}`, hint)
      }
      const head = this.heads.get(id)
      if (this.unwritten.get(id) !== newest || !head) return
      this.unwritten.delete(id)
      head.written = this.writtenOf(id)
      this.isIndexStale = true
    })
    this.lanes.set(lane, write)
    return write
  }

  private markOf(id: string): string {
    return join(this.folder, '.removed', id)
  }

  private copyOf(id: string, original: string): string {
    return join(this.folder, id, 'copy', basename(original))
  }
}

/** The same for the same parts, so that work which is done twice leaves one document. */
export const idFrom = (...parts: (string | number)[]) => hash('sha256', JSON.stringify(parts)).slice(0, 32)

function headOf(id: string, document: StoredDocument): Head {
  const { path, stamp, watch, addedAt, job, problem, revision, reading, earlier } = document
  const result = reading?.result ?? { version: 0, source: '', fields: [], pages: [] }
  const content = contentKeyOf(result)
  const summary: DocumentSummary = {
    ...{ id, path, addedAt, problem, revision },
    status: job?.state === 'queued' ? 'waiting' : (job?.state ?? 'done'),
    template: reading?.template,
    asked: result.asked,
    sourcePages: result.source_pages,
    blankPages: result.blank_pages,
    wording: reading?.template ? undefined : wordingIn(result),
    contentKey: content && idFrom(content),
    ...tallyOf(result),
    correctedCount: [...result.fields, ...cellsOf(result)].filter(({ read_by }) => read_by === 'user').length,
    leftOverCount: reading?.leftOver.length ?? 0,
    hasEarlierReading: earlier !== undefined,
  }
  return { summary, stamp, watch }
}
