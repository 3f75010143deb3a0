import { create } from 'zustand'
import type { Problem } from '../../src-main/contract/errors.ts'
import type { IpcPushes } from '../../src-main/contract/ipc.ts'
import { listen, problemOf } from './client.ts'

interface Query<Value> {
  value?: Value
  problem?: Problem
  refresh: () => Promise<void>
}

/** A store of one answer from the main process. It asks again on focus, and when a file in one of `areas` changes. */
export function createQuery<Value>(ask: () => Promise<Value>, ...areas: IpcPushes['workspace.changed']['area'][]) {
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
  listen('workspace.changed', ({ area }) => areas.includes(area) && refresh())
  refresh()
  return store
}
