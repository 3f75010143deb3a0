import { call } from '../ipc/client.ts'
import { createQuery } from '../ipc/query.ts'

/** Apart from Settings' list of servers, which has the main process load the MCP client. */
export const useServerNames = createQuery(() => call('mcp.names'), 'config')
