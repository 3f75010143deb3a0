import { stat } from 'node:fs/promises'
import { toProblem, type Problem } from '../contract/errors.ts'
import type { FormResult } from '../contract/forms.ts'
import type { InboxStore, StoredDocument } from './inbox-store.ts'
import type { ReadOptions } from './reader.ts'

export interface Desk {
  reader: { concurrency: number }
  templates: { load(name: string): Promise<FormResult> }
  read(file: string, options: Pick<ReadOptions, 'template' | 'signal' | 'onPage'>): Promise<FormResult>
}

interface Means extends Pick<ReadOptions, 'signal' | 'onPage'> {
  desk: Desk
  store: InboxStore
}

interface Outcome {
  result: FormResult
  template?: string
  stamp?: string
  /** Why the template was not used. */
  problem?: Problem
}

/** The first reading is of the user's file, which may have been mended since it failed. Later ones are of the copy. */
export async function readDocument(id: string, document: StoredDocument, means: Means): Promise<Outcome> {
  const { path, job, reading } = document
  const { desk, store, signal, onPage } = means
  const file = reading ? store.fileOf(id, path) : path
  const stamp = file === path ? await stampOf(path) : document.stamp

  async function readWith(name?: string): Promise<Outcome> {
    const template = name ? await desk.templates.load(name) : undefined
    const result = await desk.read(file, { template, signal, onPage })
    // Without a copy the pages come from the original, which is no reason to lose the reading.
    if (file === path) await store.keepCopy(id, path).catch(() => {})
    return { result, template: name, stamp }
  }

  try {
    return await readWith(job?.template)
  } catch (error) {
    if (reading || !job?.template || signal?.aborted) throw error
    // A stray form among the copies is still worth reading.
    return { ...(await readWith()), problem: { ...toProblem(error), hint: 'It was read without the template.' } }
  }
}

/** Nothing for a file that cannot be reached. Reading it will say why. */
export async function stampOf(path: string): Promise<string | undefined> {
  const info = await stat(path).catch(() => undefined)
  return info && `${info.size}@${info.mtimeMs}`
}
