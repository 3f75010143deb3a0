// Apart from store.ts, so that the keyring is not asked until Settings is opened.
import { refresh, sharedQuery } from '../ipc/queries.ts'
import { refreshModels } from '../models/store.ts'

export const vaultQuery = sharedQuery('settings.vault')
export const secretsQuery = sharedQuery('settings.secrets', ['tools', 'config'])

/** Runs work that changes keys or providers, and then shows how things stand, whether or not it failed. */
export async function withKeyRefresh<Result>(work: () => Promise<Result>): Promise<Result> {
  try {
    return await work()
  } finally {
    void refresh(vaultQuery)
    await Promise.all([refresh(secretsQuery), refreshModels()])
  }
}
