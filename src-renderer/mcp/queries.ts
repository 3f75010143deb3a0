import { refresh, sharedQuery } from '../ipc/queries.ts'

export const serverNamesQuery = sharedQuery('mcp.names', ['config'])
/** Lazy, since it has the main process load the MCP client. */
export const serversQuery = sharedQuery('mcp.list', ['config', 'mcp.changed'], { lazy: true })

/** Runs work that changes a server, and then shows how things stand, whether or not it failed. */
export async function withServerRefresh<Result>(work: () => Promise<Result>): Promise<Result> {
  try {
    return await work()
  } finally {
    await Promise.all([refresh(serversQuery), refresh(serverNamesQuery)])
  }
}
