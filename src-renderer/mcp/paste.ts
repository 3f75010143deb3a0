// Reads servers from the JSON that other programs, and servers' own instructions, use.
import JSON5 from 'json5'
import type { McpDraft } from '../../src-main/contract/ipc/mcp.ts'

type Table = Record<string, unknown>

const EXAMPLE = '{ "mcpServers": { "name": { "command": "npx", "args": ["…"] } } }'
/** What instructions put where the user's own value belongs. */
const PLACEHOLDER = /\$\{input:|^(\w+ )?(<.*>|your[-_ ].*)$/i

export const BLANK: McpDraft = {
  name: '',
  transport: 'stdio',
  command: '',
  args: [],
  cwd: '',
  url: '',
  env: [],
  headers: [],
}

const isTable = (value: unknown): value is Table => typeof value === 'object' && value !== null && !Array.isArray(value)
const addressOf = (server: Table) => server.url ?? server.serverUrl ?? server.httpUrl
const isServer = (value: unknown) =>
  isTable(value) && [value.command, addressOf(value)].some((key) => key && !isTable(key))

export function parsePasted(pasted: string): McpDraft[] {
  const root = parseLoosely(pasted.trim().replace(/^```\w*\s|```$/g, ''))
  const outer = isTable(root) && isTable(root.mcp) && !isServer(root.mcp) ? root.mcp : root
  const servers = isTable(outer) ? (outer.mcpServers ?? outer.servers ?? outer) : undefined
  if (isTable(servers) && isServer(servers)) return [draftOf(textOf(servers.name), servers)]
  const entries = isTable(servers) ? Object.entries(servers) : []
  if (!entries.some(([, server]) => isServer(server)))
    throw new Error(`That holds no server. It should look like ${EXAMPLE}`)
  return entries.map(([name, server]) => {
    if (isTable(server) && isServer(server)) return draftOf(name, server)
    throw new Error(`"${name}" has neither a command nor a url. Correct it, or leave it out.`)
  })
}

/** People give a whole command line where only the program belongs. A path may have spaces of its own. */
export function withSplitCommand(draft: McpDraft): McpDraft {
  if (!/^\s*[\w.-]+\s/.test(draft.command)) return draft
  const words = [...draft.command.matchAll(/(?:"[^"]*"|'[^']*'|\S)+/g)]
  const [command = '', ...args] = words.map(([word]) => word.replace(/(["'])(.*?)\1/g, '$2'))
  return { ...draft, command, args: [...args, ...draft.args] }
}

/** A piece cut from a larger file lacks its braces, and may end in a comma. */
function parseLoosely(text: string): unknown {
  const isPiece = /^(\s|\/\/.*|\/\*[^]*?\*\/)*("[^"\n]*"|\w+)\s*:/.test(text)
  try {
    return JSON5.parse(isPiece ? `{${text}\n}` : text.replace(/,\s*$/, ''))
  } catch (error) {
    const fault = (error as Error).message.replace('JSON5: ', '').replace(/at (\d+):\d+$/, 'in line $1')
    throw new Error(`That is not JSON: ${fault}. It should look like ${EXAMPLE}`, { cause: error })
  }
}

function draftOf(name: string, server: Table): McpDraft {
  if ((server.type ?? server.transport) === 'sse') {
    throw new Error(
      `"${name}" uses the older SSE transport. Use its streamable HTTP address, which often ends in /mcp.`,
    )
  }
  if (server.envFile) throw new Error(`"${name}" has an envFile, which is not read. Put its variables under "env".`)
  const url = textOf(addressOf(server))
  if (!server.command) return { ...BLANK, name, transport: 'http', url, headers: pairsOf(server.headers) }
  const [command = '', ...args] = [server.command, server.args ?? []].flat().map(textOf)
  const env = pairsOf(server.env ?? server.environment)
  return withSplitCommand({ ...BLANK, name, command, args, cwd: textOf(server.cwd), env })
}

function pairsOf(table: unknown): McpDraft['env'] {
  return Object.entries(isTable(table) ? table : {}).map(([key, value]) =>
    PLACEHOLDER.test(textOf(value)) ? { key } : { key, value: textOf(value) },
  )
}

/** With other programs' spellings of a variable turned into ours. */
function textOf(value: unknown): string {
  if (value === undefined || value === null) return ''
  const text = typeof value === 'string' ? value : JSON.stringify(value)
  return text.replace(/\$\{(?:env:(\w+)|(\w+):-[^}]*)\}/g, '$${$1$2}')
}
