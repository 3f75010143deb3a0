import type { ChildProcessWithoutNullStreams, spawn as nodeSpawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { createRequire } from 'node:module'
import { setTimeout } from 'node:timers/promises'
import { ReadBuffer, serializeMessage, type JSONRPCMessage, type Transport } from '@modelcontextprotocol/client'
import { getDefaultEnvironment } from '@modelcontextprotocol/client/stdio'
import { BotyardError } from '../contract/errors.ts'
import { errorCode } from '../platform/files.ts'
import { AS_GROUP, signalAll } from '../platform/process-group.ts'
import type { Program } from './launch.ts'

const GRACE_MS = 1000
const MAX_MESSAGE_MEGABYTES = 32

/** On Windows, npx is a script that Node's own `spawn` does not start. The package has no types. */
const spawn = createRequire(import.meta.url)('cross-spawn') as typeof nodeSpawn

const running = new Set<ChildProcessWithoutNullStreams>()
process.on('exit', () => running.forEach((child) => signalAll(child, 'SIGKILL')))

/**
 * The SDK's framing and environment, around a process group. Its own stdio transport ends only the first process,
 * which for npx or uvx is not the server, and does not tell how that ended.
 */
export class ProcessTransport implements Transport {
  onclose?: () => void
  onerror?: (error: Error) => void
  onmessage?: (message: JSONRPCMessage) => void
  /** How the process ended, once it has. */
  ending?: string
  private child?: ChildProcessWithoutNullStreams
  private gone: Promise<void> = Promise.resolve()
  private closing?: Promise<void>

  constructor(
    private readonly program: Program,
    private readonly onStderr: (text: string) => void,
  ) {}

  async start(): Promise<void> {
    const { command, args, cwd, env } = this.program
    if (!existsSync(cwd)) throw new BotyardError('mcp-no-folder', `The folder ${cwd} is missing.`, 'Correct its cwd.')
    const options = { cwd, env: { ...getDefaultEnvironment(), ...env }, ...AS_GROUP }
    const child = spawn(command, args, options)
    child.on('error', (error) => this.onerror?.(error))
    if (child.pid === undefined) {
      const [error] = (await once(child, 'error')) as [Error]
      if (errorCode(error) !== 'ENOENT') throw error
      const hint = 'Install it or give its whole path, and put its arguments in args.'
      throw new BotyardError('mcp-no-command', `The program "${command}" was not found.`, hint)
    }
    running.add((this.child = child))
    child.stdin.on('error', (error) => this.onerror?.(error))
    child.stderr.setEncoding('utf8').on('data', this.onStderr)
    const buffer = new ReadBuffer({ maxBufferSize: MAX_MESSAGE_MEGABYTES * 2 ** 20 })
    child.stdout.on('data', (chunk: Buffer) => this.read(buffer, chunk))
    this.gone = this.watch(child)
  }

  send(message: JSONRPCMessage): Promise<void> {
    // A broken pipe shows as the end of the process, which says more.
    this.child?.stdin.write(serializeMessage(message))
    return Promise.resolve()
  }

  close(): Promise<void> {
    return (this.closing ??= this.stop())
  }

  private async stop(): Promise<void> {
    const { child } = this
    child?.stdin.end()
    for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
      await Promise.race([this.gone, setTimeout(GRACE_MS, undefined, { ref: false })])
      if (child && running.has(child)) signalAll(child, signal)
    }
    await this.gone
  }

  private async watch(child: ChildProcessWithoutNullStreams): Promise<void> {
    const drained = new Promise((resolve) => child.once('close', resolve))
    await new Promise((resolve) => child.once('exit', resolve))
    this.ending ??= child.signalCode ? `It was ended by ${child.signalCode}` : `It exited with status ${child.exitCode}`
    signalAll(child, 'SIGKILL')
    running.delete(child)
    // Its last words may still be in the pipe, which a process that has left the group can hold open.
    await Promise.race([drained, setTimeout(GRACE_MS, undefined, { ref: false })])
    for (const stream of child.stdio) stream?.destroy()
    this.onclose?.()
  }

  private read(buffer: ReadBuffer, chunk: Buffer): void {
    try {
      buffer.append(chunk)
    } catch {
      this.ending ??= `It sent a message of more than ${MAX_MESSAGE_MEGABYTES} MB`
      return void this.close()
    }
    for (;;) {
      try {
        const message = buffer.readMessage()
        if (!message) return
        this.onmessage?.(message)
      } catch (error) {
        // Many servers log to standard output.
        this.onerror?.(error as Error)
      }
    }
  }
}
