import { stat } from 'node:fs/promises'
import { BotyardError, InputError, messageOf, toProblem } from '../contract/errors.ts'
import { openSource, refuseOldOffice, type Part, type Source } from './markdown/source.ts'
import type { OcrFiles } from './ocr/load.ts'
import type { Answer } from './ocr/task-pool.ts'
import type { WorkbookEdit } from './office/edit-workbook.ts'

/** `name` is what messages call it. */
export interface NamedFile {
  file: string
  name: string
}

/** The next task is most likely more of the same file. */
let open: { key: string; source: Source } | undefined

async function sourceAt({ file, name }: NamedFile): Promise<Source> {
  const info = await stat(file).catch(() => undefined)
  const key = JSON.stringify([file, info?.mtimeMs, info?.size])
  if (open?.key === key) return open.source
  open?.source.close?.()
  open = undefined
  open = { key, source: await openSource(file, name) }
  return open.source
}

const tasks = {
  wake: (task?: { name: string }) => void task,

  count: async (task: NamedFile) => (await sourceAt(task)).count,

  /** Counting from 0. */
  async parts({ indexes, ocr, ...file }: NamedFile & { indexes: number[]; ocr?: OcrFiles }): Promise<Part[]> {
    const [source, parts] = [await sourceAt(file), [] as Part[]]
    for (const index of indexes)
      parts.push(await source.part(index, ocr && (async () => (await import('./ocr/load.ts')).ocrFor(ocr))))
    return parts
  },

  sheets: async (task: NamedFile) => (await sourceAt(task)).sheets?.(),

  async write({ kind, markdown }: { name: string; kind: 'docx' | 'xlsx'; markdown: string }) {
    return kind === 'docx'
      ? (await import('./office/write-word.ts')).writeWord(markdown)
      : (await import('./office/write-workbook.ts')).writeWorkbook(markdown)
  },

  async edit({ name, bytes, edit }: { name: string; bytes: Uint8Array; edit: WorkbookEdit }) {
    const [{ Archive }, { Workbook }, { editWorkbook }] = await Promise.all([
      import('./office/archive.ts'),
      import('./office/workbook.ts'),
      import('./office/edit-workbook.ts'),
    ])
    const file = Buffer.from(bytes)
    refuseOldOffice(file, name)
    const workbook = file.toString('latin1', 0, 2) === 'PK' ? new Workbook(await Archive.open(file, name)) : undefined
    if (workbook?.root?.name !== 'workbook')
      throw new InputError('wrong-type', `${name} is not an .xlsx workbook.`, 'Only those can be edited.')
    return editWorkbook(workbook, edit)
  },
}

export type Tasks = typeof tasks

export default async function answer({
  name,
  input,
}: {
  name: keyof Tasks
  input: { name: string }
}): Promise<Answer<unknown>> {
  try {
    return { value: await tasks[name](input as never) }
  } catch (error) {
    if (error instanceof BotyardError) return { problem: toProblem(error) }
    return {
      problem: {
        code: 'damaged-file',
        message: `${input.name} could not be read: ${messageOf(error)}`,
        hint: 'Open it, and save it again.',
      },
    }
  }
}
