import { useEffect, useState } from 'react'
import type { Problem } from '../../../src-main/contract/errors.ts'
import type { FormResult } from '../../../src-main/contract/forms.ts'
import type { DocumentSummary } from '../../../src-main/contract/ipc/forms.ts'
import { call, listen, problemOf } from '../../ipc/client.ts'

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
  const [answer, setAnswer] = useState<ReturnType<typeof useResults>>({})
  // As text, so that the progress of other files asks for nothing.
  const wanted = JSON.stringify(documents.map(({ id, revision }) => ({ id, revision })))
  useEffect(() => {
    let isWanted = true
    formsOf(JSON.parse(wanted) as ReadingId[]).then(
      (forms) => isWanted && setAnswer({ forms }),
      (error) => isWanted && setAnswer({ problem: problemOf(error) }),
    )
    return () => void (isWanted = false)
  }, [wanted])
  return answer
}
