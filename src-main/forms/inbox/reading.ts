import { stat } from 'node:fs/promises'
import { toProblem, type Problem } from '../../contract/errors.ts'
import type { FormResult } from '../../contract/forms.ts'
import type { Reading, Way } from '../../contract/ipc/forms.ts'
import type { Forms } from '../forms.ts'
import type { ReadOptions } from '../reader.ts'
import { carryCorrections } from './corrections.ts'
import { idFrom, type DocumentStore, type StoredDocument } from './store.ts'

interface Means extends Pick<ReadOptions, 'signal' | 'onPage'> {
  forms: Forms
  store: DocumentStore
}

interface Outcome {
  /** Several only at the first reading of a file. */
  results: FormResult[]
  stamp?: string
  /** Why the template was not used. */
  problem?: Problem
}

async function optionsFor({ template, anyway, auto, asked }: Way, { templates }: Forms): Promise<ReadOptions> {
  if (template) return { template: await templates.load(template), fit: anyway ? 'forced' : 'required' }
  return auto ? { template: await templates.loadAll(), fit: 'optional' } : { asked }
}

/** The first reading is of the user's file, which may have been mended since it failed. Later ones are of the copy. */
export async function readDocument(id: string, document: StoredDocument, means: Means): Promise<Outcome> {
  const { path, job = {} as Way, reading } = document
  const { forms, store, signal, onPage } = means
  const file = reading ? store.fileOf(id, path) : path
  const stamp = file === path ? await stampOf(path) : document.stamp

  async function readBy(way: Way): Promise<Outcome> {
    const options = { ...(await optionsFor(way, forms)), signal, onPage }
    const { source, source_pages: pages, blank_pages } = reading?.result ?? {}
    const results = source
      ? [{ ...(await forms.read(file, { ...options, pages })), source, ...(blank_pages && { blank_pages }) }]
      : await forms.readDocuments(file, options)
    if (file === path) await store.keepCopy(id, path)
    return { results, stamp }
  }

  try {
    return await readBy(job)
  } catch (error) {
    if (reading || !job.template || signal?.aborted) throw error
    // A stray form among the copies is still worth reading.
    return { ...(await readBy({})), problem: { ...toProblem(error), hint: 'It was read without the template.' } }
  }
}

/** A new result, with the corrections of the reading before it. */
export function readingOf(result: FormResult, before?: Reading): Reading {
  return { ...carryCorrections(before, result), template: result.template && result.kind }
}

/** Stores the second and later documents of a file. Do so before the first, which marks the file as read. */
export async function addSiblings(store: DocumentStore, id: string, first: StoredDocument, results: FormResult[]) {
  const { path, stamp, addedAt, watch } = first
  const siblings = results.map((result) => {
    const document = { path, stamp, addedAt, watch, revision: 1, reading: readingOf(result) }
    return [idFrom(id, result.source_pages?.[0] ?? 0), document] as const
  })
  // After a crash some are here already, and may have been corrected since.
  const fresh = siblings.filter(([sibling]) => !store.knows(sibling))
  for (const [sibling] of fresh) await store.keepCopy(sibling, path, id)
  await store.put(fresh)
}

/** Nothing for a file that cannot be reached. Reading it will say why. */
export async function stampOf(path: string): Promise<string | undefined> {
  const info = await stat(path).catch(() => undefined)
  return info && `${info.size}@${info.mtimeMs}`
}
