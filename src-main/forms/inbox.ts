import { randomUUID } from 'node:crypto'
import { basename } from 'node:path'
import { InputError, toProblem, type Problem } from '../contract/errors.ts'
import { cellsOf, tallyOf } from '../contract/form-checks.ts'
import type { FormResult } from '../contract/forms.ts'
import type { DocumentSummary, Edit, FormPushes, Reading } from '../contract/ipc/forms.ts'
import { ifExists } from '../platform/files.ts'
import { carryCorrections } from './inbox-corrections.ts'
import { edited } from './inbox-edit.ts'
import { readDocument, stampOf, type Desk } from './inbox-reading.ts'
import { InboxStore, type StoredDocument } from './inbox-store.ts'

export interface InboxNeeds {
  /** Not asked for until there is something to read. */
  desk: () => Promise<Desk>
  /** Moves a folder to the trash. */
  discard(path: string): Promise<unknown>
}

interface Going {
  stopper: AbortController
  pages?: DocumentSummary['pages']
  ended?: Promise<void>
}

/** The documents on the Forms screen, and the queue that reads them. Each change is stored as it is made. */
export class Inbox {
  onChange?: (change: FormPushes['forms.changed']) => void
  private readonly going = new Map<string, Going>()
  private isClosed = false

  private constructor(
    private readonly store: InboxStore,
    private readonly documents: Map<string, StoredDocument>,
    private readonly damaged: Map<string, Problem>,
    private readonly needs: InboxNeeds,
  ) {}

  /** Carries on with whatever was still queued when the app last ended. */
  static async open(folder: string, needs: InboxNeeds): Promise<Inbox> {
    const store = new InboxStore(folder)
    const { documents, damaged } = await store.load()
    const inbox = new Inbox(store, documents, damaged, needs)
    void inbox.startWaiting()
    return inbox
  }

  list(): DocumentSummary[] {
    return [...this.documents.keys(), ...this.damaged.keys()].map((id) => this.summaryOf(id))
  }

  /** A file that is here already, unchanged, keeps its document and is not read again. */
  async add(paths: string[], template?: string): Promise<string[]> {
    const files = await Promise.all([...new Set(paths)].map(async (path) => ({ path, stamp: await stampOf(path) })))
    const keyOf = (path: string, stamp = 'unread') => `${stamp} ${path}`
    const known = new Map([...this.documents].map(([id, { path, stamp }]) => [keyOf(path, stamp), id]))
    const addedAt = Date.now()
    const ids = files.map(({ path, stamp }) => {
      const id = known.get(keyOf(path, stamp)) ?? known.get(keyOf(path)) ?? randomUUID()
      if (!this.documents.has(id)) this.documents.set(id, { path, addedAt, revision: 0 })
      return id
    })
    await this.update(ids, ({ reading }) => (reading ? {} : { job: { template, state: 'queued' }, problem: undefined }))
    return ids
  }

  retry(ids: string[]): Promise<void> {
    return this.update(ids, ({ job }) => (job ? { job: { ...job, state: 'queued' }, problem: undefined } : {}))
  }

  readAgain(ids: string[], template?: string): Promise<void> {
    for (const id of ids) this.going.get(id)?.stopper.abort()
    return this.update(ids, () => ({ job: { template, state: 'queued' }, problem: undefined }))
  }

  /** A document that has been read before goes back to that reading. */
  stop(): Promise<void> {
    for (const { stopper } of this.going.values()) stopper.abort()
    return this.update(this.queued(), ({ job, reading }) => ({
      job: reading ? undefined : { ...job, state: 'stopped' },
    }))
  }

  restore(id: string): Promise<void> {
    return this.update([id], ({ reading, earlier, revision }) =>
      earlier ? { reading: earlier, earlier: reading, revision: revision + 1 } : {},
    )
  }

  dismissProblem(id: string): Promise<void> {
    return this.update([id], ({ reading }) => (reading ? { problem: undefined } : {}))
  }

  async save(id: string, edit: Edit): Promise<void> {
    const { revision, ...reading } = this.readingOf(id)
    if (edit.revision !== revision) {
      const message = `${reading.result.source} has been read again since this edit.`
      throw new InputError('read-again', message, 'Make the edit again.')
    }
    const result = edited(reading.result, edit)
    await this.update([id], () => ({ reading: { ...reading, result } }))
  }

  markAsTemplate(id: string, template: string): Promise<void> {
    return this.update([id], ({ reading }) => ({ reading: reading && { ...reading, template } }))
  }

  async remove(ids: string[]): Promise<void> {
    const listed = ids.filter((id) => this.documents.has(id) || this.damaged.has(id))
    const [documents, damaged] = [new Map(this.documents), new Map(this.damaged)]
    // All leave the queue first, or it would start one that is about to go.
    for (const id of listed) {
      this.documents.delete(id)
      this.damaged.delete(id)
      this.going.get(id)?.stopper.abort()
    }
    const removed: string[] = []
    try {
      for (const id of listed) {
        await this.going.get(id)?.ended
        await this.store.settled()
        await ifExists(this.needs.discard(this.store.folderOf(id)))
        removed.push(id)
      }
    } finally {
      for (const id of listed.slice(removed.length)) {
        const [document, problem] = [documents.get(id), damaged.get(id)]
        if (document) this.documents.set(id, document)
        if (problem) this.damaged.set(id, problem)
      }
      this.onChange?.({ changed: [], removed })
      void this.startWaiting()
    }
  }

  readingOf(id: string): Reading & { revision: number } {
    const { reading, revision, path } = this.documentOf(id)
    if (reading) return { ...reading, revision }
    throw new InputError('not-read', `${basename(path)} has not been read yet.`, 'Wait for it, or try it again.')
  }

  /** The file that holds its pages. */
  fileOf(id: string): string {
    return this.store.fileOf(id, this.documentOf(id).path)
  }

  /** The file that the user added, or the stored one when that is damaged. */
  pathOf(id: string): string {
    return this.damaged.has(id) ? this.store.recordOf(id) : this.documentOf(id).path
  }

  /** What is being read stays queued, for the next start. */
  async close(): Promise<void> {
    this.isClosed = true
    for (const { stopper } of this.going.values()) stopper.abort()
    await this.store.settled()
  }

  private documentOf(id: string): StoredDocument {
    const document = this.documents.get(id)
    if (!document) throw new InputError('unknown-form', 'This form is no longer in the list.', 'Add it again.')
    return document
  }

  private queued(): string[] {
    return [...this.documents].filter(([, { job }]) => job?.state === 'queued').map(([id]) => id)
  }

  private async update(ids: string[], change: (document: StoredDocument) => Partial<StoredDocument>): Promise<void> {
    const changed = ids.map((id) => [id, { ...this.documentOf(id), ...change(this.documentOf(id)) }] as const)
    for (const [id, document] of changed) this.documents.set(id, document)
    this.announce(ids)
    void this.startWaiting()
    await Promise.all(changed.map(([id, document]) => this.store.write(id, document)))
  }

  private announce(ids: string[]): void {
    this.onChange?.({
      changed: ids.filter((id) => this.documents.has(id)).map((id) => this.summaryOf(id)),
      removed: [],
    })
  }

  private async startWaiting(): Promise<void> {
    if (this.isClosed || this.queued().length === 0) return
    const { concurrency } = (await this.needs.desk()).reader
    for (const id of this.queued()) {
      if (this.isClosed || this.going.size >= concurrency) return
      if (this.going.has(id)) continue
      const going: Going = { stopper: new AbortController() }
      this.going.set(id, going)
      this.announce([id])
      going.ended = this.work(id, going)
    }
  }

  private async work(id: string, going: Going): Promise<void> {
    const onPage = (done: number, total: number) => {
      going.pages = { done, total }
      this.announce([id])
    }
    const read = async () =>
      readDocument(id, this.documentOf(id), {
        desk: await this.needs.desk(),
        store: this.store,
        signal: going.stopper.signal,
        onPage,
      })
    const outcome = await read().catch((error: unknown) => ({ problem: toProblem(error) }))
    this.going.delete(id)
    if (going.stopper.signal.aborted) {
      this.announce([id])
      return this.startWaiting()
    }
    await this.update([id], ({ job, reading, revision }) => {
      if (!('result' in outcome)) return { ...outcome, job: reading ? undefined : { ...job, state: 'failed' } }
      const { result, template, ...rest } = outcome
      const next = { ...carryCorrections(reading, result), template }
      return { ...rest, job: undefined, reading: next, earlier: reading, revision: revision + 1 }
    }).catch((error: unknown) => {
      const document = this.documents.get(id)
      if (document) this.documents.set(id, { ...document, problem: toProblem(error) })
      this.announce([id])
    })
  }

  private summaryOf(id: string): DocumentSummary {
    const document = this.documents.get(id)
    const result: Pick<FormResult, 'fields' | 'tables'> = document?.reading?.result ?? { fields: [] }
    const state = document ? (document.job?.state ?? 'done') : 'damaged'
    const going = this.going.get(id)
    return {
      id,
      path: this.pathOf(id),
      addedAt: document?.addedAt ?? 0,
      status: state === 'queued' ? (going ? 'reading' : 'waiting') : state,
      pages: going?.pages,
      problem: document?.problem ?? this.damaged.get(id),
      revision: document?.revision ?? 0,
      template: document?.reading?.template,
      ...tallyOf(result),
      correctedCount: [...result.fields, ...cellsOf(result)].filter(({ read_by }) => read_by === 'user').length,
      leftOverCount: document?.reading?.leftOver.length ?? 0,
      hasEarlierReading: document?.earlier !== undefined,
    }
  }
}
