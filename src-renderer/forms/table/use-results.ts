import { keepPreviousData, useQuery } from '@tanstack/react-query'
import type { FormResult } from '../../../src-main/contract/forms.ts'
import type { DocumentSummary } from '../../../src-main/contract/ipc/forms.ts'
import { call, listen } from '../../ipc/client.ts'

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

export function useResults(documents: DocumentSummary[]) {
  // Only these are in the key, so that the progress of other files asks for nothing.
  const wanted = documents.map(({ id, revision }) => ({ id, revision }))
  return useQuery({
    queryKey: ['forms.results', wanted],
    queryFn: () => formsOf(wanted),
    placeholderData: keepPreviousData,
    structuralSharing: false,
  })
}
