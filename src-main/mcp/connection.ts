import { createRequire } from 'node:module'
import { setTimeout } from 'node:timers/promises'
import { stripVTControlCharacters } from 'node:util'
import {
  Client,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  StreamableHTTPClientTransport,
  type CallToolResult,
  type Tool as RemoteTool,
} from '@modelcontextprotocol/client'
import { Redactor } from '../agent/redactor.ts'
import { shorten } from '../agent/summary.ts'
import { BotyardError, messageOf, type Problem } from '../contract/errors.ts'
import { loginShellAdopted } from '../platform/login-shell.ts'
import { fetchFor } from '../platform/network-fetch.ts'
import type { Launch } from './launch.ts'
import { ProcessTransport } from './process-transport.ts'

const KEPT_STDERR = 4000
const LONGEST_ERROR = 1000
const FAREWELL_MS = 1000

const { version } = createRequire(import.meta.url)('botyard/package.json') as { version: string }

export const isTimeout = (error: unknown) => error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout

/** One life of a server: a process, or a session over HTTP. No secret of its own is in any text that it gives. */
export class Connection {
  readonly redact: (text: string) => string
  /** The end of what it has written there. */
  stderr = ''
  tools: RemoteTool[] = []
  /** Called when it ends by itself. */
  onLost?: (problem: Problem) => void
  private client = new Client({ name: 'botyard', version })
  private readonly redactor: Redactor
  private readonly closed = new AbortController()
  private transport?: ProcessTransport | StreamableHTTPClientTransport
  private closing?: Promise<void>

  constructor(private readonly launch: Launch) {
    this.redactor = new Redactor(launch.secrets)
    this.redact = this.redactor.text
  }

  /** The older handshake goes first, since some servers that know only it end or fall silent at the newer. */
  async open(): Promise<void> {
    const timeout = this.launch.startupSeconds * 1000
    try {
      await this.connect(timeout)
    } catch (error) {
      const wasRefused = error instanceof ProtocolError || (error instanceof SdkHttpError && error.status === 400)
      if (!wasRefused) throw error
      await this.transport?.close()
      this.client = new Client({ name: 'botyard', version }, { versionNegotiation: { mode: 'auto' } })
      await this.connect(timeout)
    }
    await this.listTools(timeout)
  }

  private async connect(timeout: number): Promise<void> {
    const { signal } = this.closed
    const transport = await this.createTransport()
    signal.throwIfAborted()
    this.transport = transport
    await this.client.connect(transport, { timeout, signal })
    this.client.onclose = () => signal.aborted || this.onLost?.(this.explain(new Error('The connection was closed')))
  }

  /** The SDK walks the pages. A tool that runs only as a task cannot be called. */
  async listTools(timeout: number): Promise<void> {
    if (!this.client.getServerCapabilities()?.tools) return
    const { tools } = await this.client.listTools(undefined, { timeout, cacheMode: 'refresh' })
    const callable = tools.filter(({ execution }) => execution?.taskSupport !== 'required')
    this.tools = [...new Map(callable.map((tool) => [tool.name, tool])).values()]
  }

  async call(name: string, input: Record<string, unknown>, timeout: number, signal: AbortSignal) {
    try {
      return (await this.client.callTool({ name, arguments: input }, { timeout, signal })) satisfies CallToolResult
    } catch (error) {
      // Over HTTP nothing closes: a server that has gone, or forgotten the session, shows only here.
      const isLost = error instanceof SdkHttpError ? [400, 404].includes(error.status) : error instanceof TypeError
      if (isLost && !signal.aborted && 'url' in this.launch.target) this.onLost?.(this.explain(error))
      throw error
    }
  }

  explain(error: unknown): Problem {
    const { code, message, hint } = this.problemOf(error)
    return { code, message: shorten(this.redact(message), LONGEST_ERROR).replace(/\.?\s*$/, '.'), hint }
  }

  close(): Promise<void> {
    return (this.closing ??= this.end())
  }

  private async end(): Promise<void> {
    this.closed.abort()
    if (this.transport instanceof StreamableHTTPClientTransport) {
      const patience = setTimeout(FAREWELL_MS, undefined, { ref: false })
      await Promise.race([this.transport.terminateSession().catch(() => {}), patience])
    }
    await this.transport?.close()
  }

  private async createTransport() {
    const { target } = this.launch
    if ('url' in target) {
      // The SDK follows no redirect to another origin, so the headers stay with this one.
      const fetch = await fetchFor(target.url, target.caFile)
      return new StreamableHTTPClientTransport(new URL(target.url), { fetch, requestInit: { headers: target.headers } })
    }
    await loginShellAdopted()
    const masked = this.redactor.stream()
    return new ProcessTransport(target, (text) => {
      this.stderr = (this.stderr + stripVTControlCharacters(masked.push(text))).slice(-KEPT_STDERR)
    })
  }

  private problemOf(error: unknown): Problem {
    if (error instanceof BotyardError) return error
    const ending = this.transport instanceof ProcessTransport && this.transport.ending
    if (ending) return { code: 'mcp-exited', message: ending }
    if (isTimeout(error)) {
      const hint = 'If it needs longer, raise startup_timeout_seconds under [tools.mcp] in config.toml.'
      return { code: 'mcp-timeout', message: `It did not answer within ${this.launch.startupSeconds} seconds`, hint }
    }
    if (error instanceof SdkHttpError) {
      const hint = [401, 403].includes(error.status)
        ? 'Give it a valid token in its Authorization header or auth_secret. Signing in through a browser is not supported.'
        : 'Check that the address is its streamable HTTP endpoint, which often ends in /mcp.'
      const detail = error.message.replace(/^Error POSTing to endpoint: ?/, '').replace(/^\s*<[^]*/, '')
      return { code: 'mcp-http', message: `It answered with HTTP ${error.status}${detail && `: ${detail}`}`, hint }
    }
    if (error instanceof TypeError && error.cause) {
      const reason = messageOf(error.cause) || error.message
      const hint = 'Check its address, and that it is running.'
      return { code: 'mcp-unreachable', message: `It cannot be reached: ${reason}`, hint }
    }
    return { code: 'mcp-failed', message: messageOf(error) }
  }
}
