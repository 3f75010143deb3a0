import { availableParallelism } from 'node:os'
import { basename, resolve } from 'node:path'
import pMap from 'p-map'
import { BotyardError, messageOf } from '../contract/errors.ts'
import type { Field, FormResult, Lie, PageRange } from '../contract/forms.ts'
import { ModelPool } from '../documents/ocr/model-pool.ts'
import type { ModelFiles } from '../documents/ocr/pp-ocr.ts'
import { packagePath } from '../platform/package-path.ts'
import { answered } from './asked/answer.ts'
import { documentsIn, wholeOf, type AssembledDocument, type Pile } from './assemble.ts'
import { completed } from './common/rules.ts'
import type { TextLine } from './page-text.ts'
import type { TemplatePage } from './template/read-copy.ts'
import type { Answer, Tasks } from './worker.ts'

/** Each holds a few hundred megabytes. */
const MAX_WORKERS = 4
const IDLE_MS = 30_000

export interface ReadOptions {
  /** Other copies of forms. A document has exactly the fields of the one that it fits. */
  template?: FormResult | FormResult[]
  /** Whether a file that fits none fails, which is the default, is read without, or is read by the first anyway. */
  fit?: 'required' | 'optional' | 'forced'
  /** The result has exactly these fields, whatever the layout. */
  asked?: string[]
  /** Improves on the answers, given the text of each page. */
  askModel?: (result: FormResult, text: TextLine[][]) => Promise<FormResult>
  /** Only these are read. */
  pages?: PageRange
  /** Without them Tesseract reads, and handwriting is lost. */
  models?: ModelFiles
  /** Tesseract data for languages other than English. */
  languageFiles?: string[]
  signal?: AbortSignal
  onPage?: (done: number, total: number) => void
}

/** Reads forms in a pool of workers, a page each. */
export class FormReader {
  /** How many pages are read at once. */
  readonly concurrency = Math.min(MAX_WORKERS, availableParallelism())
  private readonly pool = new ModelPool({
    filename: packagePath('out', 'main', 'forms-worker.js'),
    minThreads: 0,
    maxThreads: this.concurrency,
    idleTimeout: IDLE_MS,
    // Waiting on an atomic would stall the image library, which needs its worker's event loop.
    atomics: 'disabled',
  })
  /** A worker that cannot start leaves its tasks waiting for ever, unless they are ended. */
  private readonly broken = new AbortController()

  constructor() {
    this.pool.on('error', (error) => {
      const message = `The form reader could not start: ${messageOf(error)}`
      this.broken.abort(new BotyardError('reader-broken', message, 'Install Botyard again.'))
    })
  }

  /** Reads a file as one document. Rejects with a `BotyardError` that names the file and the cause. */
  async read(path: string, options: ReadOptions = {}): Promise<FormResult> {
    const pile = await this.readPages(path, options, false)
    return finished(wholeOf(pile), options)
  }

  /** Reads each of the documents that a file holds. */
  async readDocuments(path: string, options: ReadOptions = {}): Promise<FormResult[]> {
    const pile = await this.readPages(path, options, true)
    return pMap(documentsIn(pile), (document) => finished(document, options), { concurrency: 1 })
  }

  private async readPages(path: string, options: ReadOptions, splits: boolean): Promise<Pile> {
    const { fit = 'required', asked, models, languageFiles = [], signal, onPage } = options
    const file = resolve(path)
    const count = await this.ask('countPages', { file }, signal)
    const [first, last] = options.pages ?? [1, count]
    const templates = [options.template ?? []].flat()
    const total = last - first + 1
    const task = { file, models, languageFiles, templates: templates.flatMap(pagesOf), needsText: Boolean(asked) }
    let done = 0
    const readPage = async (index: number) => {
      const own = { page: first - 1 + index, forced: fit === 'forced' ? index : undefined }
      const reading = await this.ask('readPage', { ...task, ...own, needsCues: splits && total > 1 }, signal)
      onPage?.(++done, total)
      return reading
    }
    const readings = await pMap(Array(total).keys(), readPage, { concurrency: this.concurrency })
    const source = basename(file)
    if (templates.length > 0 && fit !== 'optional' && readings.every(({ matches }) => matches === undefined)) {
      const names = templates.map((template) => template.source).join(', ')
      const message = `${source} is not the same form as ${templates.length > 1 ? 'any of the templates' : 'the template'}, ${names}.`
      throw new BotyardError('not-the-template', message, 'Read it without the template, or with another.')
    }
    return { source, first, readings, templates, expectsTemplate: fit !== 'optional' && templates.length > 0 }
  }

  /** The document's pages as a PDF with fields. */
  async fillable(path: string, result: FormResult, { models, languageFiles = [], signal }: ReadOptions = {}) {
    return await this.ask('fillable', { file: resolve(path), models, languageFiles, result }, signal)
  }

  /** Reads one field of a page that was read before, such as a box drawn in the editor. */
  async readBox(
    path: string,
    field: Field,
    lie: Lie,
    { models, languageFiles = [] }: ReadOptions = {},
  ): Promise<Field> {
    return await this.ask('readBox', { file: resolve(path), page: field.page - 1, models, languageFiles, field, lie })
  }

  /** A page as a JPEG, counting from 1. Field boxes are fractions of it, unless `lie` is given to make it flat. */
  async picture(path: string, page: number, lie?: Lie): Promise<Uint8Array> {
    return await this.ask('picture', { file: resolve(path), page: page - 1, lie })
  }

  close(): Promise<void> {
    return this.pool.destroy()
  }

  private async ask<Name extends keyof Tasks>(name: Name, input: Parameters<Tasks[Name]>[0], stop?: AbortSignal) {
    const signal = AbortSignal.any([this.broken.signal, ...(stop ? [stop] : [])])
    const answer = (await this.pool.run({ name, input }, { signal }).catch((error: unknown) => {
      // A stop ends the task's worker, and the pool starts another only for a new task, so those queued would starve.
      if (stop?.aborted && this.pool.queueSize > 0) this.pool.run({ name: 'wake' }).catch(() => {})
      signal.throwIfAborted()
      throw error
    })) as Answer<Awaited<ReturnType<Tasks[Name]>>>
    if ('problem' in answer) throw new BotyardError(answer.problem.code, answer.problem.message, answer.problem.hint)
    return answer.value
  }
}

async function finished({ result, text }: AssembledDocument, { asked, askModel }: ReadOptions): Promise<FormResult> {
  if (!asked) return completed(result)
  const answers = answered(result, text, asked)
  return completed(askModel ? await askModel(answers, text) : answers)
}

function pagesOf({ pages, fields, tables }: FormResult): TemplatePage[] {
  return pages.map((page, index) => ({
    page,
    fields: fields.filter((field) => field.page === index + 1),
    hasTables: tables?.some((table) => table.page === index + 1) ?? false,
  }))
}
