import { randomUUID } from 'node:crypto'
import { basename } from 'node:path'
import { InputError, toProblem, type Problem } from '../../contract/errors.ts'
import { pageInFile, type FormResult } from '../../contract/forms.ts'
import type { IpcPushes } from '../../contract/ipc.ts'
import type { DocumentSummary, Edit, Reading, Way } from '../../contract/ipc/forms.ts'
import { Repeat } from '../../platform/async.ts'
import type { Forms } from '../forms.ts'
import { edited } from './edit.ts'
import { readingWithin, splitReading } from './pages.ts'
import { addSiblings, readDocument, readingOf, stampOf } from './reading.ts'
import type { DocumentStore, StoredDocument } from './store.ts'

/** Another process may be reading a watched folder. */
const LOOK_EVERY_MS = 2000

interface Going {
  stopper: AbortController
  pages?: DocumentSummary['pages']
  ended?: Promise<void>
}

/** What the Forms screen does with the stored documents, and the queue that reads them. */
export class Inbox {
  onChange?: (change: IpcPushes['forms.changed']) => void
  private readonly going = new Map<string, Going>()
  private readonly leaving = new Set<string>()
  /** Why the latest reading is not on disk. */
  private readonly unsaved = new Map<string, Problem>()
  private readonly looking: Repeat
  private isClosed = false

  /** Carries on with whatever was still queued when the app last ended. */
  constructor(
    readonly store: DocumentStore,
    private readonly forms: () => Promise<Forms>,
  ) {
    store.onChange = ({ changed, removed }) => this.announce(changed, removed)
    this.looking = new Repeat(() =>
      store.refresh().then(
        () => LOOK_EVERY_MS,
        () => LOOK_EVERY_MS,
      ),
    )
    this.looking.poke()
    void this.startWaiting()
  }

  list(): DocumentSummary[] {
    return [...this.store.heads.keys()].flatMap((id) => this.summaryOf(id) ?? [])
  }

  /** A file that is here already, unchanged, keeps its documents and is not read again. */
  async add(paths: string[], way: Way = {}): Promise<string[]> {
    const files = await Promise.all([...new Set(paths)].map(async (path) => ({ path, stamp: await stampOf(path) })))
    const keyOf = (path: string, stamp = 'unread') => `${stamp} ${path}`
    const known = new Map([...this.store.heads].map(([id, { summary, stamp }]) => [keyOf(summary.path, stamp), id]))
    const addedAt = Date.now()
    const documents = files.map(({ path, stamp }) => {
      const id = known.get(keyOf(path, stamp)) ?? known.get(keyOf(path))
      return [id ?? randomUUID(), id ? this.store.get(id) : { path, addedAt, revision: 0 }] as [string, StoredDocument]
    })
    const unread = documents.filter(([, { reading }]) => !reading)
    await this.put(unread.map(([id, document]) => [id, { ...document, ...queuedBy(way) }]))
    return documents.map(([id]) => id)
  }

  retry(ids: string[]): Promise<void> {
    return this.update(ids, ({ job }) => (job ? queuedBy(job) : {}))
  }

  readAgain(ids: string[], way: Way = {}): Promise<void> {
    for (const id of ids) this.going.get(id)?.stopper.abort()
    return this.update(ids, () => queuedBy(way))
  }

  /** Makes a new document of `page` and those after it. */
  async split(id: string, page: number): Promise<void> {
    const { revision, ...reading } = this.readingOf(id)
    if (page > reading.result.pages.length) {
      throw new InputError('no-such-page', `This form has no page ${page}.`, 'Choose one of its pages.')
    }
    const [first, second] = splitReading(reading, page)
    const [document, other] = [this.store.get(id), randomUUID()]
    await this.store.keepCopy(other, document.path, id)
    // The new one is stored first, so that a crash between the two loses no page.
    await this.put([[other, recut(document, second)]])
    await this.put([[id, recut(document, first)]])
  }

  /** With the next document of its file, which goes to the trash. */
  async join(id: string): Promise<void> {
    const [document, reading] = [this.store.get(id), this.readingOf(id)]
    const start = pageInFile(reading.result, 1)
    const [next] = [...this.store.heads.values()]
      .filter(
        ({ stamp, watch, summary }) =>
          summary.path === document.path && stamp === document.stamp && watch === document.watch,
      )
      .flatMap(({ summary: { id, sourcePages } }) => (sourcePages && sourcePages[0] > start ? { id, sourcePages } : []))
      .sort((a, b) => a.sourcePages[0] - b.sourcePages[0])
    if (!next)
      throw new InputError('nothing-to-join', 'No other form follows it in its file.', 'Join the one before it.')
    await this.put([
      [id, recut(document, readingWithin([reading, this.readingOf(next.id)], start, next.sourcePages[1]))],
    ])
    await this.remove([next.id])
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

  /** Changes each document of a template. What it was before becomes its previous reading. */
  changeCopies(template: string, change: (result: FormResult) => FormResult): Promise<void> {
    const ids = this.list().flatMap((summary) => (summary.template === template ? summary.id : []))
    return this.update(ids, ({ reading, revision }) => ({
      reading: reading && { ...reading, result: change(reading.result) },
      earlier: reading,
      revision: revision + 1,
    }))
  }

  async remove(ids: string[]): Promise<void> {
    // All leave the queue first, or it would start one that is about to go.
    for (const id of ids) this.leaving.add(id)
    for (const id of ids) this.going.get(id)?.stopper.abort()
    try {
      for (const id of ids) await this.going.get(id)?.ended
      await this.store.remove(ids)
    } finally {
      for (const id of ids) this.leaving.delete(id)
      void this.startWaiting()
    }
  }

  async undoRemove(ids: string[]): Promise<void> {
    await this.store.undoRemove(ids)
    void this.startWaiting()
  }

  readingOf(id: string): Reading & { revision: number } {
    const { reading, revision, path } = this.store.get(id)
    if (reading) return { ...reading, revision }
    throw new InputError('not-read', `${basename(path)} has not been read yet.`, 'Wait for it, or try it again.')
  }

  /** The file that holds its pages. */
  fileOf(id: string): string {
    return this.store.fileOf(id, this.store.get(id).path)
  }

  /** The file that the user added, or the stored one when that is damaged. */
  pathOf(id: string): string {
    return this.summaryOf(id)?.path ?? this.store.get(id).path
  }

  /** What is being read stays queued, for the next start. */
  async close(): Promise<void> {
    this.isClosed = true
    for (const { stopper } of this.going.values()) stopper.abort()
    await this.looking.stop()
  }

  private queued(): string[] {
    const waiting = [...this.store.heads.values()].filter(({ summary }) => summary.status === 'waiting')
    return waiting.map(({ summary }) => summary.id).filter((id) => !this.leaving.has(id))
  }

  private async update(ids: string[], change: (document: StoredDocument) => Partial<StoredDocument>): Promise<void> {
    await this.put(ids.map((id) => [id, { ...this.store.get(id), ...change(this.store.get(id)) }]))
  }

  private put(documents: [string, StoredDocument][]): Promise<void> {
    for (const [id] of documents) this.unsaved.delete(id)
    const writing = this.store.put(documents)
    void this.startWaiting()
    return writing
  }

  private announce(changed: string[], removed: string[] = []): void {
    this.onChange?.({ changed: changed.flatMap((id) => this.summaryOf(id) ?? []), removed })
  }

  private async startWaiting(): Promise<void> {
    if (this.isClosed || this.queued().length === 0) return
    const { concurrency } = (await this.forms()).reader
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
    const { store } = this
    const { signal } = going.stopper
    const onPage = (done: number, total: number) => {
      going.pages = { done, total }
      this.announce([id])
    }
    const read = async () => {
      const { results, ...rest } = await readDocument(id, store.get(id), {
        forms: await this.forms(),
        store,
        signal,
        onPage,
      })
      signal.throwIfAborted()
      await addSiblings(store, id, { ...store.get(id), ...rest }, results.slice(1))
      return { result: results[0], ...rest }
    }
    const { result, ...outcome } = await read().catch((error: unknown) => ({
      result: undefined,
      problem: toProblem(error),
    }))
    this.going.delete(id)
    if (signal.aborted) {
      this.announce([id])
      return this.startWaiting()
    }
    await this.update([id], ({ job, reading, revision }) => {
      if (!result) return { ...outcome, job: reading ? undefined : { ...job, state: 'failed' } }
      return {
        ...outcome,
        job: undefined,
        reading: readingOf(result, reading),
        earlier: reading,
        revision: revision + 1,
      }
    }).catch((error: unknown) => {
      this.unsaved.set(id, toProblem(error))
      this.announce([id])
    })
  }

  private summaryOf(id: string): DocumentSummary | undefined {
    const [summary, going] = [this.store.heads.get(id)?.summary, this.going.get(id)]
    if (!summary) return undefined
    const status = going && summary.status === 'waiting' ? 'reading' : summary.status
    return { ...summary, status, pages: going?.pages, problem: this.unsaved.get(id) ?? summary.problem }
  }
}

const queuedBy = (way: Way) => ({ job: { ...way, state: 'queued' as const }, problem: undefined })

/** With other pages, and queued to be read as what it now is. */
function recut(document: StoredDocument, reading: Reading): StoredDocument {
  const { asked } = reading.result
  const way = asked ? { asked } : { auto: true }
  return { ...document, ...queuedBy(way), reading, earlier: undefined, revision: document.revision + 1 }
}
