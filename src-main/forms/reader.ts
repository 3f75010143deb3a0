import { availableParallelism } from 'node:os'
import { basename, resolve } from 'node:path'
import pMap from 'p-map'
import { BotyardError, messageOf } from '../contract/errors.ts'
import { VERSIONS } from '../contract/format-versions.ts'
import type { Field, FormResult, Lie } from '../contract/forms.ts'
import { ModelPool } from '../documents/ocr/model-pool.ts'
import { withNormalized } from '../contract/normalize.ts'
import type { ModelFiles } from '../documents/ocr/pp-ocr.ts'
import { packagePath } from '../platform/package-path.ts'
import { namer } from './fields/wording.ts'
import type { PageReading } from './read-page.ts'
import type { Answer, Tasks } from './worker.ts'

/** Each holds a few hundred megabytes. */
const MAX_WORKERS = 4
const IDLE_MS = 30_000

export interface ReadOptions {
  /** Another copy of the form. The result then has exactly its fields. */
  template?: FormResult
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

  /** Rejects with a `BotyardError` that names the file and the cause. */
  async read(
    path: string,
    { template, models, languageFiles = [], signal, onPage }: ReadOptions = {},
  ): Promise<FormResult> {
    const file = resolve(path)
    const total = await this.ask('countPages', { file }, signal)
    const templatePages = template?.pages.map((page, index) => ({
      page,
      fields: template.fields.filter((field) => field.page === index + 1),
      hasTables: template.tables?.some((table) => table.page === index + 1) ?? false,
    }))
    let done = 0
    const readPage = async (page: number) => {
      const reading = await this.ask('readPage', { file, page, models, languageFiles, template: templatePages }, signal)
      onPage?.(++done, total)
      return reading
    }
    const readings = await pMap(Array(total).keys(), readPage, { concurrency: this.concurrency })
    const source = basename(file)
    const found = template ? matchedFields(source, readings, template) : { fields: namedFields(readings) }
    const unclaimed = readings.flatMap(({ unclaimed = [] }, index) =>
      unclaimed.map((one) => ({ ...one, page: index + 1 })),
    )
    return withNormalized({
      source,
      ...found,
      ...tablesOf(readings),
      ...(unclaimed.length > 0 && { unclaimed }),
      pages: readings.map(({ page }) => page),
      version: VERSIONS.formResult,
    })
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

function namedFields(readings: PageReading[]): Field[] {
  const nameFor = namer()
  return readings.flatMap(({ fields }, index) =>
    fields.map(({ box, ...field }) => ({ ...field, name: nameFor(field.name), page: index + 1, box })),
  )
}

function tablesOf(readings: PageReading[]): Pick<FormResult, 'tables'> {
  const tables = readings.flatMap(({ tables = [] }, index) =>
    tables.map(({ columns, rows }) => ({
      page: index + 1,
      columns,
      rows: rows.map((row) => row.map(({ box, ...cell }) => ({ ...cell, page: index + 1, box }))),
    })),
  )
  return tables.length > 0 ? { tables } : {}
}

function matchedFields(
  source: string,
  readings: (PageReading & { matches?: number })[],
  template: FormResult,
): Pick<FormResult, 'fields' | 'warnings'> {
  if (readings.every(({ matches }) => matches === undefined)) {
    const message = `${source} is not the same form as the template, ${template.source}.`
    throw new BotyardError('not-the-template', message, 'Read it without the template, or with another.')
  }
  const used = template.pages.map((_, index) => readings.findIndex(({ matches }) => matches === index))
  const fields = template.fields.map(({ read_by, ...field }): Field => {
    const index = used[field.page - 1] ?? -1
    const { box, ...read } = readings[index]?.fields.find(({ name }) => name === field.name) ?? { box: field.box }
    const unread = { value: typeof field.value === 'boolean' ? false : '', confidence: 0 }
    return { ...field, ...unread, ...read, page: Math.max(0, index) + 1, box }
  })
  const warnings = [
    ...used.flatMap((index, page) =>
      index < 0 && template.fields.some((field) => field.page === page + 1)
        ? `Page ${page + 1} of the template was not found, so its fields are empty.`
        : [],
    ),
    ...readings.flatMap((_, index) =>
      used.includes(index) ? [] : `Page ${index + 1} was not read: it is not in the template, or repeats a page.`,
    ),
  ]
  return warnings.length > 0 ? { fields, warnings } : { fields }
}
