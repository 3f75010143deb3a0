import type { CallToolResult } from '@modelcontextprotocol/client'
import { BotyardError, type Problem } from '../contract/errors.ts'
import type { McpStatus } from '../contract/mcp.ts'
import { Connection, isTimeout } from './connection.ts'
import type { Launch } from './launch.ts'

const MAX_FAILURES = 3
const REST_MS = 60_000

export class ServerFailure extends BotyardError {
  constructor(
    { code, message, hint }: Problem,
    readonly stderr = '',
  ) {
    super(code, message, hint)
  }
}

export class CallTimeout extends Error {}

/** Keeps one server connected, through as many lives as that takes. */
export class Server {
  state: Exclude<McpStatus['state'], 'off'> = 'idle'
  /** The latest, which stays after a restart. */
  failure?: ServerFailure
  /** Set while the last start to end is one that ran out of time. */
  hungStart?: ServerFailure
  latest?: Connection
  private opening?: Promise<Connection>
  /** Since the last call that it answered. */
  private failures = 0
  private restsUntil = 0
  private isClosed = false
  private readonly calls = new Set<Promise<unknown>>()
  private endings: Promise<unknown> = Promise.resolve()

  constructor(
    readonly launch: Launch,
    private readonly onChange: () => void,
  ) {}

  /** Rejects with a ServerFailure. */
  connect(): Promise<Connection> {
    if (this.opening) return this.opening
    if (this.isClosed) return Promise.reject(new ServerFailure({ code: 'mcp-closed', message: 'It has been stopped.' }))
    if (!this.failure || Date.now() >= this.restsUntil) return (this.opening = this.open())
    const message = `It has failed ${this.failures} times in a row, and is left alone for a minute. ${this.failure.message}`
    return Promise.reject(new ServerFailure({ ...this.failure, message }, this.failure.stderr))
  }

  /** With today's tools. Asking for them also finds out a connection that died while it was idle. */
  async refresh(timeoutSeconds: number): Promise<Connection> {
    const wasReady = this.state === 'ready'
    const connection = await this.connect()
    if (!wasReady) return connection
    try {
      await connection.listTools(timeoutSeconds * 1000)
      this.onChange()
    } catch (error) {
      // It may only be busy with another run's call.
      if (this.calls.size > 0 && isTimeout(error)) return connection
      const hung = { code: 'mcp-timeout', message: 'It no longer answered.' }
      this.lose(connection, isTimeout(error) ? hung : connection.explain(error))
    }
    return this.connect()
  }

  /** Never sent twice: a call that got no answer may still have had its effect. */
  async call(
    connection: Connection,
    { name, input, timeoutSeconds }: { name: string; input: Record<string, unknown>; timeoutSeconds: number },
    signal: AbortSignal,
  ): Promise<CallToolResult> {
    const call = connection.call(name, input, timeoutSeconds * 1000, signal)
    this.calls.add(call)
    try {
      const result = await call
      this.failures = 0
      return result
    } catch (error) {
      signal.throwIfAborted()
      if (isTimeout(error)) throw new CallTimeout()
      const isLost = this.latest !== connection || this.state !== 'ready'
      if (isLost) throw new ServerFailure(connection.explain(error), connection.stderr)
      throw new Error(connection.explain(error).message, { cause: error })
    } finally {
      this.calls.delete(call)
    }
  }

  forgive(): void {
    this.failures = this.restsUntil = 0
    if (this.state !== 'starting') this.failure = undefined
  }

  /** Closes it once the calls that are going have their answers. */
  async retire(): Promise<void> {
    while (this.calls.size > 0) await Promise.allSettled(this.calls)
    await this.close()
  }

  async close(): Promise<void> {
    this.isClosed = true
    this.opening = undefined
    await Promise.all([this.latest?.close(), this.endings])
  }

  private async open(): Promise<Connection> {
    const connection = (this.latest = new Connection(this.launch))
    this.become('starting')
    try {
      // Its last life may still hold a port or a lock.
      await this.endings
      await connection.open()
    } catch (error) {
      const failure = this.fail(connection, connection.explain(error))
      this.hungStart = isTimeout(error) ? failure : undefined
      throw failure
    }
    this.hungStart = undefined
    connection.onLost = (problem) => this.lose(connection, problem)
    this.become('ready')
    return connection
  }

  private lose(connection: Connection, problem: Problem): void {
    if (this.latest !== connection || this.state !== 'ready') return
    this.fail(connection, problem)
    // At once, so that a slow start costs the run less of its time. A failure is kept for the next caller.
    if ('command' in this.launch.target) this.connect().catch(() => {})
  }

  private fail(connection: Connection, problem: Problem): ServerFailure {
    this.endings = Promise.all([this.endings, connection.close()])
    this.opening = undefined
    this.failure = new ServerFailure(problem, connection.stderr)
    // Trying an address again costs little, and happens only on demand.
    if (++this.failures >= MAX_FAILURES && 'command' in this.launch.target) this.restsUntil = Date.now() + REST_MS
    this.become('failed')
    return this.failure
  }

  private become(state: Server['state']): void {
    this.state = state
    this.onChange()
  }
}
