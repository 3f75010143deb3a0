import pLimit from 'p-limit'
import { pMapIterable } from 'p-map'
import { BotyardError, InputError, messageOf } from '../contract/errors.ts'
import { documentLimits, hasEnding } from './common/limits.ts'
import type { NamedFile, Tasks } from './document-worker.ts'
import type { OcrFiles } from './ocr/load.ts'
import { TaskPool } from './ocr/task-pool.ts'
import type { WorkbookEdit } from './office/edit-workbook.ts'

/** Pages of text are so quick that a task for each would cost more than they do. */
const PARTS_PER_TASK = 8
const HEAP_MB = 1536
/** Left alone, the heap's room for new objects grows for as long as pages are read. */
const YOUNG_HEAP_MB = 6

export interface ReadOptions {
  /** Such as `1-3,7` or `5-`. Sheets and slides count as pages. */
  pages?: string
  /** Without it, a scan gives only such text as the PDF itself has. */
  ocr?: boolean
  /** How many scanned pages are read ahead. */
  ahead?: number
  signal?: AbortSignal
}

export interface ReadPart {
  /** Counting from 1. */
  number: number
  count: number
  /** With its heading. */
  markdown: string
}

/** Reads, writes and edits documents, in workers. */
export class Documents {
  private readonly pool = new TaskPool<Tasks>('document-worker.js', 'The document reader', {
    maxOldGenerationSizeMb: HEAP_MB,
    maxYoungGenerationSizeMb: YOUNG_HEAP_MB,
  })
  readonly concurrency = this.pool.size
  /** So that a task's time does not count while it waits for a worker. */
  private readonly inTurn = pLimit(this.pool.size)

  /** `prepareOcr` may download the models, and so is called only when a scan is met. */
  constructor(private readonly prepareOcr: (signal?: AbortSignal) => Promise<OcrFiles & { warning?: string }>) {}

  async *read(
    file: NamedFile,
    { pages, ocr = true, ahead = this.concurrency, signal }: ReadOptions = {},
  ): AsyncGenerator<ReadPart> {
    // A second worker opens a PDF meanwhile. Other kinds are opened whole, and seldom need one.
    const isShared = ahead > 1 && hasEnding(file.name, ['pdf'])
    const [count] = await Promise.all([this.ask('count', file, signal), isShared && this.ask('count', file, signal)])
    const wanted = indexesIn(pages, count, file.name)
    const scan = async (index: number) => {
      const { warning, ...files } = await this.prepareOcr(signal)
      const [part] = await this.ask('parts', { ...file, indexes: [index], ocr: files }, signal)
      return [warning && `[${warning}]`, part?.markdown].filter(Boolean).join('\n\n')
    }
    const groups = Array.from({ length: Math.ceil(wanted.length / PARTS_PER_TASK) }, (_, at) =>
      wanted.slice(at * PARTS_PER_TASK, (at + 1) * PARTS_PER_TASK),
    )
    const readGroup = async (indexes: number[]) => ({
      indexes,
      parts: await this.ask('parts', { ...file, indexes }, signal),
    })
    for await (const { indexes, parts } of pMapIterable(groups, readGroup, {
      concurrency: ahead,
      backpressure: 4 * ahead,
    })) {
      yield* pMapIterable(
        parts,
        async ({ title, markdown, isPartial }, at) => {
          const index = indexes[at] ?? 0
          const text = !isPartial
            ? markdown
            : ocr
              ? await scan(index)
              : `${markdown}\n\n[Text in its pictures is not shown.]`.trim()
          return {
            number: index + 1,
            count,
            markdown: [title && `## ${title}`, text || '[There is no text.]'].filter(Boolean).join('\n\n'),
          }
        },
        { concurrency: ahead, backpressure: ahead },
      )
    }
  }

  /** Nothing unless it is a workbook. */
  sheets(file: NamedFile) {
    return this.ask('sheets', file)
  }

  write(name: string, kind: 'docx' | 'xlsx', markdown: string, signal?: AbortSignal) {
    return this.ask('write', { name, kind, markdown }, signal)
  }

  edit(name: string, bytes: Uint8Array, edit: WorkbookEdit, signal?: AbortSignal) {
    return this.ask('edit', { name, bytes, edit }, signal)
  }

  close(): Promise<void> {
    return this.pool.close()
  }

  private async ask<Name extends keyof Tasks>(
    task: Name,
    input: Parameters<Tasks[Name]>[0],
    stop?: AbortSignal,
  ): Promise<Awaited<ReturnType<Tasks[Name]>>> {
    return await this.inTurn(async () => {
      const timeUp = new AbortController()
      const timer = setTimeout(
        () => timeUp.abort(new Error(`It took more than ${documentLimits.seconds} seconds.`)),
        documentLimits.seconds * 1000,
      )
      try {
        return await this.pool.ask(task, input, AbortSignal.any([timeUp.signal, ...(stop ? [stop] : [])]))
      } catch (error) {
        stop?.throwIfAborted()
        if (!(error instanceof BotyardError))
          throw new InputError(
            'file-too-large',
            `${input?.name} is too large to work on. ${messageOf(error)}`,
            'Split it.',
          )
        throw error.code === 'reader-broken' ? error : new InputError(error.code, error.message, error.hint)
      } finally {
        clearTimeout(timer)
      }
    })
  }
}

function indexesIn(pages = '', count: number, name: string): number[] {
  const ranges = (pages.trim() || '1-').split(',').map((text) => {
    const [, first, dash, last] = /^\s*([1-9]\d*)\s*(?:([-–])\s*(\d*))?\s*$/.exec(text) ?? []
    const [from, to] = [Number(first), dash ? Number(last || Infinity) : Number(first)]
    if (!first || to < from)
      throw new InputError(
        'bad-pages',
        `"${pages}" names no pages.`,
        'Give their numbers, as in 1-3,7. Sheets and slides count as pages.',
      )
    if (from > count && pages)
      throw new InputError('bad-pages', `${name} ends with page ${count}.`, 'Ask for that or an earlier one.')
    return [from, to] as const
  })
  return Array.from({ length: count }, (_, index) => index).filter((index) =>
    ranges.some(([from, to]) => index + 1 >= from && index < to),
  )
}
