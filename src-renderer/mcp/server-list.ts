import { call, listen } from '../ipc/client.ts'
import { createQuery } from '../ipc/query.ts'
import { useServerNames } from './store.ts'

export const useServers = createQuery(() => call('mcp.list'), 'config')
listen('mcp.changed', () => void useServers.getState().refresh())

/** Runs work that changes a server, and then shows how things stand, whether or not it failed. */
export async function changingServers<Result>(work: () => Promise<Result>): Promise<Result> {
  try {
    return await work()
  } finally {
    await Promise.all([useServers.getState().refresh(), useServerNames.getState().refresh()])
  }
}
