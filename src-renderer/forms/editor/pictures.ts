import { useEffect, useState } from 'react'
import type { Problem } from '../../../src-main/contract/errors.ts'
import type { FormPage } from '../../../src-main/contract/forms.ts'
import { call, problemOf } from '../../ipc/client.ts'
import { uprightSize } from './upright.ts'

/** Each takes about 15 MB. */
const PAGES_KEPT = 8
/** Rows that only scroll past ask for nothing. */
const SETTLE_MS = 60

const recent = new Map<string, Promise<ImageBitmap>>()

async function drawUpright(id: string, number: number, page: FormPage): Promise<ImageBitmap> {
  const lying = await createImageBitmap(new Blob([await call('forms.picture', { id, page: number })]))
  const { width, height } = uprightSize(page)
  const canvas = new OffscreenCanvas(width, height)
  // In memory rather than on the graphics card, since crops read its pixels.
  const context = canvas.getContext('2d', { willReadFrequently: true })
  if (!context) throw new Error('There is not enough memory to show this page.')
  context.fillStyle = 'white'
  context.fillRect(0, 0, width, height)
  context.translate(width / 2, height / 2)
  context.rotate((-page.angle * Math.PI) / 180)
  context.drawImage(lying, -page.width / 2, -page.height / 2, page.width, page.height)
  lying.close()
  return canvas.transferToImageBitmap()
}

/** A page, straightened and the right way up. `number` counts from 1. */
export function usePicture(id: string, number: number, page?: FormPage): { picture?: ImageBitmap; problem?: Problem } {
  const key = `${id} ${number} ${page?.angle}`
  const [state, setState] = useState<{ key: string; picture?: ImageBitmap; problem?: Problem }>()
  useEffect(() => {
    if (!page) return
    let isWanted = true
    function load(page: FormPage) {
      const loading = recent.get(key) ?? drawUpright(id, number, page)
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
    const timer = setTimeout(load, recent.has(key) ? 0 : SETTLE_MS, page)
    return () => {
      isWanted = false
      clearTimeout(timer)
    }
  }, [key, id, number, page])
  return state?.key === key ? state : {}
}
