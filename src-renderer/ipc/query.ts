import { create } from 'zustand'
import type { Problem } from '../../src-main/contract/errors.ts'
import { problemOf } from './client.ts'

interface Query<Value> {
  value?: Value
  problem?: Problem
  refresh: () => Promise<void>
}

/** A store of one answer from the main process. It asks again on focus, as files may have changed meanwhile. */
export function createQuery<Value>(ask: () => Promise<Value>) {
  let latest = 0
  const store = create<Query<Value>>((set) => ({
    async refresh() {
      const turn = ++latest
      const answer = await ask().then(
        (value) => ({ value, problem: undefined }),
        (error) => ({ problem: problemOf(error) }),
      )
      if (turn === latest) set(answer)
    },
  }))
  const refresh = () => void store.getState().refresh()
  window.addEventListener('focus', refresh)
  refresh()
  return store
}
