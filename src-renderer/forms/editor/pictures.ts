import { queryOptions } from '@tanstack/react-query'
import type { FormPage } from '../../../src-main/contract/forms.ts'
import { call } from '../../ipc/client.ts'
import { debounce } from '../../ipc/queries.ts'

/** Each takes about 15 MB. */
const PAGES_KEPT = 8
/** Rows that only scroll past ask for nothing. */
const SETTLE_MS = 60

/** The query cache can be limited only by time, so the last few pages that no view shows are kept here. */
const recent = new Map<string, Promise<ImageBitmap>>()

async function loadFlat(id: string, page: number): Promise<ImageBitmap> {
  return createImageBitmap(new Blob([await call('forms.picture', { id, page })]))
}

/** A page, flat and the right way up. `number` counts from 1. */
export function pictureQuery(id: string, number: number, page?: FormPage) {
  const key = JSON.stringify([id, number, page?.width, page?.angle, page?.photo])
  return queryOptions({
    queryKey: ['forms.picture', key],
    async queryFn({ signal }) {
      if (!recent.has(key)) await debounce(SETTLE_MS, signal)
      const loading = recent.get(key) ?? loadFlat(id, number)
      recent.delete(key)
      recent.set(key, loading)
      for (const old of [...recent.keys()].slice(0, -PAGES_KEPT)) recent.delete(old)
      loading.catch(() => recent.delete(key))
      return loading
    },
    enabled: page !== undefined,
    staleTime: Infinity,
  })
}
