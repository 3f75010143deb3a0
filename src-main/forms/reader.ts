import { basename, resolve } from 'node:path'
import pMap from 'p-map'
import { BotyardError } from '../contract/errors.ts'
import type { Field, FormResult, Lie, PageRange } from '../contract/forms.ts'
import type { ModelFiles } from '../documents/ocr/pp-ocr.ts'
import { TaskPool } from '../documents/ocr/task-pool.ts'
import { answered } from './asked/answer.ts'
import { documentsIn, wholeOf, type AssembledDocument, type Pile } from './assemble.ts'
import { completed } from './common/rules.ts'
import type { TextLine } from './page-text.ts'
import type { TemplatePage } from './template/read-copy.ts'
import type { Tasks } from './worker.ts'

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
  private readonly pool = new TaskPool<Tasks>('forms-worker.js', 'The form reader')
  /** How many pages are read at once. */
  readonly concurrency = this.pool.size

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
    const count = await this.pool.ask('countPages', { file }, signal)
    const [first, last] = options.pages ?? [1, count]
    const templates = [options.template ?? []].flat()
    const total = last - first + 1
    const task = { file, models, languageFiles, templates: templates.flatMap(pagesOf), needsText: Boolean(asked) }
    let done = 0
    const readPage = async (index: number) => {
      const own = { page: first - 1 + index, forced: fit === 'forced' ? index : undefined }
      const reading = await this.pool.ask('readPage', { ...task, ...own, needsCues: splits && total > 1 }, signal)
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
    return await this.pool.ask('fillable', { file: resolve(path), models, languageFiles, result }, signal)
  }

  /** Reads one field of a page that was read before, such as a box drawn in the editor. */
  async readBox(
    path: string,
    field: Field,
    lie: Lie,
    { models, languageFiles = [] }: ReadOptions = {},
  ): Promise<Field> {
    return await this.pool.ask('readBox', {
      file: resolve(path),
      page: field.page - 1,
      models,
      languageFiles,
      field,
      lie,
    })
  }

  /** A page as a JPEG, counting from 1. Field boxes are fractions of it, unless `lie` is given to make it flat. */
  async picture(path: string, page: number, lie?: Lie): Promise<Uint8Array> {
    return await this.pool.ask('picture', { file: resolve(path), page: page - 1, lie })
  }

  close(): Promise<void> {
    return this.pool.close()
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
