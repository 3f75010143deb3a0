import { fileURLToPath } from 'node:url'

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url))

export const everythingScript = here('../../node_modules/@modelcontextprotocol/server-everything/dist/index.js')

/** Entries of `[[tools.mcp.servers]]`. */
export const everything = (keys = {}) => ({
  name: 'everything',
  command: process.execPath,
  args: [everythingScript],
  ...keys,
})
export const small = (name: string, env = {}) => ({
  name,
  command: process.execPath,
  args: [here('mcp-server.js')],
  env,
})
export const newest = { name: 'newest', command: process.execPath, args: [here('mcp-newest-server.js')] }
