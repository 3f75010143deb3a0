import { useEffect, useState } from 'react'
import type { Problem } from '../../../src-main/contract/errors.ts'
import type { FormPage } from '../../../src-main/contract/forms.ts'
import { call, problemOf } from '../../ipc/client.ts'

/** Each takes about 15 MB. */
const PAGES_KEPT = 8
/** Rows that only scroll past ask for nothing. */
const SETTLE_MS = 60

const recent = new Map<string, Promise<ImageBitmap>>()

async function loadFlat(id: string, page: number): Promise<ImageBitmap> {
  return createImageBitmap(new Blob([await call('forms.picture', { id, page })]))
}

/** A page, flat and the right way up. `number` counts from 1. */
export function usePicture(id: string, number: number, page?: FormPage): { picture?: ImageBitmap; problem?: Problem } {
  const key = `${id} ${number} ${JSON.stringify([page?.width, page?.angle, page?.photo])}`
  const [state, setState] = useState<{ key: string; picture?: ImageBitmap; problem?: Problem }>()
  useEffect(() => {
    if (!page) return
    let isWanted = true
    function load() {
      const loading = recent.get(key) ?? loadFlat(id, number)
      recent.delete(key)
      recent.set(key, loading)
      for (const old of [...recent.keys()].slice(0, -PAGES_KEPT)) recent.delete(old)
      loading.then(
        (picture) => isWanted && setState({ key, picture }),
        (error: unknown) => {
          recent.delete(key)
          if (isWanted) setState({ key, problem: problemOf(error) })
        },
      )
    }
    const timer = setTimeout(load, recent.has(key) ? 0 : SETTLE_MS)
    return () => {
      isWanted = false
      clearTimeout(timer)
    }
  }, [key, id, number, page])
  return state?.key === key ? state : {}
}
