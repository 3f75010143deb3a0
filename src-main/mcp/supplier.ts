import { z } from 'zod'
import { shorten } from '../agent/summary.ts'
import type { Tool, ToolResult } from '../agent/tool.ts'
import { matchesAny } from '../common/names.ts'
import { messageOf, toProblem } from '../contract/errors.ts'
import { unlessAborted } from '../platform/async.ts'
import type { Plan } from '../runs/plan.ts'
import type { SupplyContext, Supplier } from '../runs/supplier.ts'
import type { Workspace } from '../workspace/workspace.ts'
import { catalogOf, isEnabled, type OfferedTool } from './catalog.ts'
import { toResult } from './results.ts'
import { CallTimeout, ServerFailure } from './server.ts'
import { refuseWritableServers, Servers, serversInUse, type Configured } from './servers.ts'

const SHOWN_STDERR_LINES = 15
const LONGEST_SUMMARY = 2000

/** The server checks the rest, against its own schema. */
const input = z.record(z.string(), z.unknown())
type Input = z.infer<typeof input>

/** Gives a bot the tools of the servers that it names. */
export class McpSupplier implements Supplier {
  readonly servers: Servers
  private readonly reported = new WeakSet<ServerFailure>()

  constructor(private readonly workspace: Workspace) {
    this.servers = new Servers(workspace)
  }

  admit({ settings, config }: Plan): void {
    refuseWritableServers(settings, config.tools.mcp, this.workspace)
  }

  close(): Promise<void> {
    return this.servers.close()
  }

  async tools(context: SupplyContext): Promise<Tool[]> {
    const { mcp } = (await this.servers.follow()).tools
    const named = serversInUse(mcp).filter(({ name }) => matchesAny(context.plan.settings.mcp_servers ?? [], name))
    return (await Promise.all(named.map(({ name }) => this.toolsOf(name, context)))).flat()
  }

  private async toolsOf(name: string, context: SupplyContext): Promise<Tool<Input>[]> {
    const { progress, signal } = context
    try {
      const { server, entry, settings } = await this.get(name, context)
      if (server.hungStart) {
        // Waiting for it again would cost every turn the whole limit.
        server.connect().catch(() => {})
        const lead = `The MCP server "${name}" is left out while it is retried in the background.`
        this.warn(context, lead, server.hungStart)
        return []
      }
      if (server.state !== 'ready') progress.notice('info', `Connecting to the MCP server "${name}".`)
      const connection = await unlessAborted(server.refresh(settings.timeout_seconds), signal)
      if (server.failure && !this.reported.has(server.failure)) {
        this.warn(context, `The MCP server "${name}" is back, after this:`, server.failure)
      }
      const offered = catalogOf(connection.tools, entry, settings.name_prefix)
      for (const pattern of entry.enabled_tools) {
        if (offered.some((tool) => matchesAny([pattern], tool.name))) continue
        progress.notice('warning', `The MCP server "${name}" has no tool "${pattern}", which enabled_tools names.`)
      }
      return offered
        .filter(({ enabled }) => enabled)
        .map((tool) => this.toolFor(name, tool, context, connection.redact))
    } catch (error) {
      signal.throwIfAborted()
      this.warn(context, `The MCP server "${name}" is left out.`, error)
      return []
    }
  }

  private toolFor(
    name: string,
    tool: OfferedTool,
    context: SupplyContext,
    redact: (text: string) => string,
  ): Tool<Input> {
    return {
      name: tool.fullName,
      description: redact(tool.description),
      input,
      parameters: tool.parameters,
      outside: `The MCP server "${name}"`,
      summarize: (given) => `${tool.fullName} ${shorten(JSON.stringify(given), LONGEST_SUMMARY)}`,
      run: async (given, signal) => {
        const result = await this.call(name, tool.name, given, { ...context, signal }).catch((error: unknown) => {
          signal.throwIfAborted()
          if (error instanceof ServerFailure) this.warn(context, `The MCP server "${name}" is not available.`, error)
          return { status: 'failed', text: `The call was not made. ${messageOf(error)}` } as const
        })
        context.progress.output(`${result.text}\n`)
        return result
      },
    }
  }

  /** The server is looked up again, so that an edit also reaches a run that is going. */
  private async call(name: string, tool: string, given: Input, context: SupplyContext): Promise<ToolResult> {
    const { signal } = context
    const { server, entry, settings } = await this.get(name, context)
    if (!isEnabled(entry, tool)) return { status: 'failed', text: 'The user has switched this tool off.' }
    const connection = await unlessAborted(server.connect(), signal)
    const timeoutSeconds = settings.timeout_seconds
    const unsure = 'The call was not repeated. It may have had its effect, so check before you repeat it.'
    try {
      const result = await server.call(connection, { name: tool, input: given, timeoutSeconds }, signal)
      return await toResult(result, connection.redact, signal)
    } catch (error) {
      signal.throwIfAborted()
      if (error instanceof CallTimeout) {
        return { status: 'timed-out', text: `No answer came within ${timeoutSeconds} seconds. ${unsure}` }
      }
      if (!(error instanceof ServerFailure)) return { status: 'failed', text: messageOf(error) }
      if (server.failure) this.reported.add(server.failure)
      const text = this.warn(context, `The MCP server "${name}" stopped during a call.`, error)
      return { status: 'failed', text: `${text}\n${unsure}` }
    }
  }

  private async get(name: string, context: SupplyContext): Promise<Configured> {
    const configured = await unlessAborted(this.servers.get(name), context.signal)
    context.hide(configured.server.launch.secrets)
    return configured
  }

  private warn({ progress }: SupplyContext, lead: string, error: unknown): string {
    const { message, hint } = toProblem(error)
    const stderr = error instanceof ServerFailure ? error.stderr.trim().split('\n').slice(-SHOWN_STDERR_LINES) : []
    if (error instanceof ServerFailure) this.reported.add(error)
    const sentences = [lead, message, hint].filter(Boolean).join(' ')
    const text = stderr.join('') ? `${sentences}\nIts standard error ends with:\n${stderr.join('\n')}` : sentences
    progress.notice('warning', text)
    return text
  }
}
