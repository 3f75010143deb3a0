// Apart from store.ts, so that the keyring is not asked until Settings is opened.
import { call } from '../ipc/client.ts'
import { createQuery } from '../ipc/query.ts'
import { refreshModels } from '../models/store.ts'

export const useVault = createQuery(() => call('settings.vault'))
export const useSecrets = createQuery(() => call('settings.secrets'), 'tools', 'config')

/** Runs work that changes keys or providers, and then shows how things stand, whether or not it failed. */
export async function changing<Result>(work: () => Promise<Result>): Promise<Result> {
  try {
    return await work()
  } finally {
    void useVault.getState().refresh()
    await Promise.all([useSecrets.getState().refresh(), refreshModels()])
  }
}
