import { useEffect, useState } from 'react'
import type { ModelList } from '../../src-main/contract/ipc/models.ts'
import { call, problemOf } from '../ipc/client.ts'
import { windowIsUsable } from '../settings/store.ts'
import { usePull } from './store.ts'

/** A provider's live list, which is missing until it has answered. It is asked again on focus and after a download. */
export function useModelList(provider: string): { list?: ModelList; refresh: () => void } {
  const [answer, setAnswer] = useState<{ provider: string; list: ModelList }>()
  const [turn, setTurn] = useState(0)
  const isPulling = usePull((state) => state.progress !== undefined)
  useEffect(() => {
    let isWanted = true
    const ask = () =>
      void windowIsUsable
        .then(() => call('models.list', { provider }))
        .catch((error) => ({ models: [], problem: problemOf(error) }))
        .then((list) => isWanted && setAnswer({ provider, list }))
    ask()
    window.addEventListener('focus', ask)
    return () => {
      isWanted = false
      window.removeEventListener('focus', ask)
    }
  }, [provider, turn, isPulling])
  return { list: answer?.provider === provider ? answer.list : undefined, refresh: () => setTurn(turn + 1) }
}
