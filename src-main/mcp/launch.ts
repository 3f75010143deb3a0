import type { Config, McpServerConfig } from '../contract/config.ts'
import { InputError, orUndefined } from '../contract/errors.ts'
import { isSecretVariable } from '../contract/mcp.ts'
import type { Workspace } from '../workspace/workspace.ts'

export interface Program {
  command: string
  args: string[]
  cwd: string
  env: Record<string, string>
}

interface Endpoint {
  url: string
  headers: Record<string, string>
  caFile?: string
}

/** All that a connection is made from, with its secrets filled in. When any of it changes, a new one is made. */
export interface Launch {
  name: string
  target: Program | Endpoint
  secrets: string[]
  startupSeconds: number
}

/** Wider than the rule for variables, since the names of headers and query parameters follow no custom. */
const isSecretField = (key: string) => /key|token|secret|pass|auth|credential|cookie|(^|_)pat$/i.test(key)

export async function launchOf(server: McpServerConfig, config: Config, workspace: Workspace): Promise<Launch> {
  const { name, command, args, url, auth_secret } = server
  const secrets: string[] = []

  async function reveal(
    table: Record<string, string>,
    isSecret: (key: string, value: string) => boolean,
  ): Promise<Record<string, string>> {
    const entries: [string, string][] = []
    for (const [key, written] of Object.entries(table)) {
      const value = await workspace.reveal(written, (secret) => secrets.push(secret))
      // A server that echoes a token leaves out the "Bearer".
      if (isSecret(key, value)) secrets.push(value, value.trim().replace(/^\w+ +/, ''))
      entries.push([key, value])
    }
    return Object.fromEntries(entries)
  }

  async function program(): Promise<Program> {
    return {
      command: /[\\/]/.test(command) ? workspace.besideConfig(command) : command,
      args,
      // Never the current folder, which a bot may have written to: npx would run what it finds there.
      cwd: workspace.besideConfig(server.cwd ?? '.'),
      env: await reveal(server.env, isSecretVariable),
    }
  }

  async function endpoint(): Promise<Endpoint> {
    const token = auth_secret?.startsWith('\0') ? auth_secret : `\0secret:${auth_secret}\0`
    const others = Object.entries(server.headers).filter(([key]) => !/^authorization$/i.test(key))
    const headers = await reveal(
      auth_secret ? { ...Object.fromEntries(others), Authorization: `Bearer ${token}` } : server.headers,
      isSecretField,
    )
    for (const [key, value] of Object.entries(headers)) requireHeader(key, value)
    for (const [key, value] of new URL(url).searchParams) if (isSecretField(key)) secrets.push(value)
    return { url, headers, caFile: config.network.ca_file }
  }

  const target = await (server.transport === 'stdio' ? program() : endpoint())
  return { name, target, secrets, startupSeconds: config.tools.mcp.startup_timeout_seconds }
}

/** Node's own error would quote the value. */
function requireHeader(key: string, value: string): void {
  if (orUndefined(() => new Headers([[key, value]]))) return
  const hint = 'A name has no spaces or colon, and a value is one line of plain letters.'
  throw new InputError('mcp-bad-header', `The header "${key}" cannot be sent.`, hint)
}
