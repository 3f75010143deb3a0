import { create } from 'zustand'
import { call } from '../ipc/client.ts'

/** Without a choice since the start, the workspace says whether the panel shows. */
export const useFirstRun = create<{ isOpen?: boolean }>(() => ({}))

/** Also for whoever has started a run, and so needs the panel no more. */
export function dismissFirstRun(): void {
  if (useFirstRun.getState().isOpen === false) return
  useFirstRun.setState({ isOpen: false })
  // In a workspace that cannot be written, the panel only comes back at the next start.
  call('settings.dismissFirstRun').catch(() => {})
}
