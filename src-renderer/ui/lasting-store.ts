import { create } from 'zustand'
import { createJSONStorage, persist } from 'zustand/middleware'

/** A store that survives a reload and ends with the window. */
export function createLastingStore<State extends object>(name: string, initial: State) {
  return create<State>()(persist(() => initial, { name, storage: createJSONStorage(() => sessionStorage) }))
}
