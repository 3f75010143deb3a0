import { useCallback } from 'react'
import type { Problem } from '../../../src-main/contract/errors.ts'
import type { FormResult } from '../../../src-main/contract/forms.ts'
import type { DocumentSummary } from '../../../src-main/contract/ipc/forms.ts'
import { call, listen } from '../../ipc/client.ts'
import { useAnswer } from '../../ipc/use-answer.ts'

type ReadingId = Pick<DocumentSummary, 'id' | 'revision'>
export type ReadForm = ReadingId & { result: FormResult }

/** Hundreds of results take a moment to cross, so each is kept until its document changes. */
const fetched = new Map<string, FormResult>()
listen('forms.changed', ({ changed, removed }) => {
  for (const id of [...changed.map(({ id }) => id), ...removed]) fetched.delete(id)
})

async function formsOf(wanted: ReadingId[]): Promise<ReadForm[]> {
  const results = new Map(fetched)
  const ids = wanted.map(({ id }) => id).filter((id) => !results.has(id))
  for (const [index, result] of (await call('forms.results', { ids })).entries()) {
    for (const map of [results, fetched]) map.set(ids[index] ?? '', result)
  }
  return wanted.flatMap((reading) => {
    const result = results.get(reading.id)
    return result ? { ...reading, result } : []
  })
}

export function useResults(documents: DocumentSummary[]): { forms?: ReadForm[]; problem?: Problem } {
  // As text, so that the progress of other files asks for nothing.
  const wanted = JSON.stringify(documents.map(({ id, revision }) => ({ id, revision })))
  const { value, problem } = useAnswer(useCallback(() => formsOf(JSON.parse(wanted) as ReadingId[]), [wanted]))
  return { forms: value, problem }
}
