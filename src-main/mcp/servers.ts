import { EventEmitter } from 'node:events'
import { statSync } from 'node:fs'
import { resolve } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { suggest } from '../common/schema-check.ts'
import type { Config, McpConfig, McpServerConfig } from '../contract/config.ts'
import { InputError, orUndefined, toProblem } from '../contract/errors.ts'
import type { McpStatus } from '../contract/mcp.ts'
import { couldChange, type FolderAccess } from '../runs/could-change.ts'
import type { Workspace } from '../workspace/workspace.ts'
import { catalogOf } from './catalog.ts'
import { launchOf } from './launch.ts'
import { Server } from './server.ts'

export interface Configured {
  server: Server
  entry: McpServerConfig
  settings: McpConfig
}

export const serversInUse = ({ enabled, servers }: McpConfig) => servers.filter((server) => enabled && server.enabled)

/** The keys that a connection is made from. */
const targetOf = ({ enabled_tools, disabled_tools, ...target }: McpServerConfig) => target

/** The connections of one engine. They start on first use, outlive a run, and follow the config. */
export class Servers extends EventEmitter<{ change: [] }> {
  private readonly held = new Map<string, { entry: McpServerConfig; server: Server }>()
  private readonly retiring = new Set<Server>()
  private isClosed = false

  constructor(private readonly workspace: Workspace) {
    super()
  }

  /** Reads the config, and lets go of the servers that it no longer has as they were. */
  async follow(): Promise<Config> {
    const config = await this.workspace.config()
    const wanted = serversInUse(config.tools.mcp).map(targetOf)
    for (const [name, { entry }] of this.held) {
      if (!wanted.some((target) => isDeepStrictEqual(target, targetOf(entry)))) this.release(name)
    }
    return config
  }

  /** Starts nothing yet. */
  async get(name: string): Promise<Configured> {
    const config = await this.follow()
    const settings = config.tools.mcp
    const entry = requireInUse(settings, name)
    const launch = await launchOf(entry, config, this.workspace)
    // A secret can change while the config stays the same.
    if (!isDeepStrictEqual(this.held.get(name)?.server.launch, launch)) this.release(name)
    const server = this.held.get(name)?.server ?? new Server(launch, () => this.emit('change'))
    this.held.set(name, { entry, server })
    if (this.isClosed) await server.close()
    return { server, entry, settings }
  }

  /** Connects now, however often it has failed. */
  async test(name: string): Promise<McpStatus> {
    const { server, entry, settings } = await this.get(name)
    server.forgive()
    await server.refresh(settings.timeout_seconds).catch(() => {})
    return describe(server, entry, settings)
  }

  statusOf(entry: McpServerConfig, settings: McpConfig): McpStatus {
    const server = this.held.get(entry.name)?.server
    if (server) return describe(server, entry, settings)
    return { state: settings.enabled && entry.enabled ? 'idle' : 'off', stderr: '' }
  }

  async close(): Promise<void> {
    this.isClosed = true
    const all = [...this.retiring, ...[...this.held.values()].map(({ server }) => server)]
    await Promise.all(all.map((server) => server.close()))
  }

  private release(name: string): void {
    const server = this.held.get(name)?.server
    if (!server) return
    this.held.delete(name)
    this.retiring.add(server)
    void server.retire().then(() => this.retiring.delete(server))
  }
}

function requireInUse(settings: McpConfig, name: string): McpServerConfig {
  const entry = serversInUse(settings).find((server) => server.name === name)
  if (entry) return entry
  const names = settings.servers.map((server) => server.name)
  if (!names.includes(name)) {
    const hint = names.length > 0 ? suggest(name, names) : 'Add one under MCP servers in Settings, or in config.toml.'
    throw new InputError('mcp-unknown', `There is no MCP server "${name}".`, hint)
  }
  const hint = `Remove enabled = false from ${settings.enabled ? 'its table' : '[tools.mcp]'} in config.toml.`
  throw new InputError('mcp-off', `The MCP server "${name}" is switched off.`, hint)
}

function describe({ state, failure, latest }: Server, entry: McpServerConfig, settings: McpConfig): McpStatus {
  const tools = state === 'ready' && latest ? catalogOf(latest.tools, entry, settings.name_prefix) : undefined
  return {
    state,
    problem: failure && toProblem(failure),
    stderr: failure?.stderr || (latest?.stderr ?? ''),
    tools: tools?.map(({ parameters, ...tool }) => ({ ...tool, description: latest?.redact(tool.description) ?? '' })),
  }
}

const isFile = (path: string) => orUndefined(() => statSync(path).isFile())

/** Every server counts, and not only the bot's own: whoever starts it next would run what the bot wrote. */
export function refuseWritableServers(bot: FolderAccess, mcp: McpConfig, workspace: Workspace): void {
  for (const { name, transport, command, args, cwd = '.' } of serversInUse(mcp)) {
    if (transport !== 'stdio') continue
    const program = /[\\/]/.test(command) ? [workspace.besideConfig(command)] : []
    const files = args.map((arg) => resolve(workspace.besideConfig(cwd), arg.replace(/^--[\w-]+=/, ''))).filter(isFile)
    const path = [...program, ...files].find((path) => couldChange(bot, path))
    if (path === undefined) continue
    const message = `A bot that works on ${bot.folder} could change ${path}, which the MCP server "${name}" is started with, outside the sandbox.`
    const hint = 'Give the bot read-only access or another folder, move that file out, or switch the server off.'
    throw new InputError('mcp-in-folder', message, hint)
  }
}
