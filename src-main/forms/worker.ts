import { stat } from 'node:fs/promises'
import { basename } from 'node:path'
import { BotyardError, messageOf, toProblem } from '../contract/errors.ts'
import type { Field, FormResult, Lie } from '../contract/forms.ts'
import { flatten, flattenAs } from '../documents/flatten/flatten.ts'
import { findLayout } from '../documents/layout/layout.ts'
import { ocrFor, type OcrFiles } from '../documents/ocr/load.ts'
import type { Answer } from '../documents/ocr/task-pool.ts'
import type { FormDocument } from '../documents/open/document.ts'
import { openDocument } from '../documents/open/open.ts'
import { textLineOf } from './page-text.ts'
import { readLayout, type PageReading } from './read-page.ts'
import { cuesIn } from './split/cues.ts'
import { readBox, readByTemplate, type TemplatePage } from './template/read-copy.ts'

export interface PageTask extends OcrFiles {
  file: string
  /** Counting from 0. */
  page: number
}

interface ReadTask extends PageTask {
  templates: TemplatePage[]
  /** The one of them to read it by when none fits. */
  forced?: number
  needsText: boolean
  needsCues: boolean
}

/** The next task is most likely another page of the same file. */
let open: { key: string; document: FormDocument } | undefined

async function documentAt(file: string): Promise<FormDocument> {
  const info = await stat(file).catch(() => undefined)
  const key = JSON.stringify([file, info?.mtimeMs, info?.size])
  if (open?.key === key) return open.document
  open?.document.close()
  open = undefined
  open = { key, document: await openDocument(file) }
  return open.document
}

const tasks = {
  wake() {},

  countPages: async ({ file }: { file: string }) => (await documentAt(file)).pageCount,

  async readPage(task: ReadTask): Promise<PageReading> {
    const { templates, forced, needsText, needsCues } = task
    const source = (await documentAt(task.file)).page(task.page)
    const engine = await ocrFor(task)
    const flat = await flatten(source, engine)
    const copy = templates.length > 0 ? await readByTemplate(flat, templates, engine, forced) : undefined
    if (copy && !needsText) return copy
    const layout = await findLayout(flat, engine)
    if (copy) return { ...copy, text: layout.lines.map(textLineOf) }
    const { text = [], ...reading } = await readLayout(flat, layout, engine)
    return { ...reading, ...(needsText && { text }), ...(needsCues && { cues: cuesIn(text, flat.image.height) }) }
  },

  async fillable(task: Omit<PageTask, 'page'> & { result: FormResult }): Promise<Uint8Array> {
    const { fillablePdf } = await import('./export/pdf.ts')
    return fillablePdf(task.result, task.file, await documentAt(task.file), () => ocrFor(task))
  },

  async readBox(task: PageTask & { field: Field; lie: Lie }): Promise<Field> {
    const source = (await documentAt(task.file)).page(task.page)
    return readBox(flattenAs(source, task.lie), task.field, await ocrFor(task))
  },

  async picture({ file, page, lie }: { file: string; page: number; lie?: Lie }): Promise<Uint8Array> {
    const source = (await documentAt(file)).page(page)
    return (await import('../documents/open/vips.ts')).jpegOf((lie ? flattenAs(source, lie) : source).image)
  },
}

export type Tasks = typeof tasks

export default async function answer({
  name,
  input,
}: {
  name: keyof Tasks
  input: ReadTask & { field: Field; lie: Lie; result: FormResult }
}): Promise<Answer<unknown>> {
  try {
    return { value: await tasks[name](input) }
  } catch (error) {
    if (error instanceof BotyardError) return { problem: toProblem(error) }
    const message = `${basename(input.file)} could not be read: ${messageOf(error)}`
    return { problem: { code: 'form-failed', message, hint: 'Save it again as a PDF or a PNG, and try that.' } }
  }
}
