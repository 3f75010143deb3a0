import { randomBytes } from 'node:crypto'
import type { CommandResult, ExecuteOptions } from '../../agent/environment.ts'
import { BotyardError } from '../../contract/errors.ts'
import { MarkedOutput, Records } from './framing.ts'
import { commandLines, killCommand, markerFor, prelude, record, supervisor } from './scripts.ts'

/** The kill shares the processor with its victims, and until it is through, a new shell may find no room. */
const KILL_GRACE_MS = 10_000
const START_TIMEOUT_SECONDS = 30
export const KILLED = 137
const TIMED_OUT = 124

export interface ChannelListener {
  stdout: (chunk: Buffer) => void
  stderr: (chunk: Buffer) => void
  closed: () => void
}

export interface Channel {
  write(data: string | Buffer): void
  close(): void
}

/** How an environment reaches bash. */
export interface ShellTransport {
  /** Starts `bash -c script` in a process group of its own, with its three streams kept apart. */
  open(script: string, listener: ChannelListener): Promise<Channel>
  /** Runs a bash script beside the shell, as the same user, without waiting for it. */
  runAside(script: string): void
}

interface Pending {
  onOutput: (text: string) => void
  marked: boolean
  exitCode?: number
  settle(exitCode: number): void
}

/** One long-lived bash. Whatever ends it, the next command finds a new one in the same directory with the same exports. */
export class ShellSession {
  private channel?: Channel
  /** Missing while no shell is running. */
  private shell?: { pid: number; mark: number }
  private nonce = ''
  private state: Buffer = Buffer.alloc(0)
  private pending?: Pending

  constructor(private readonly transport: ShellTransport) {}

  async execute(command: string, options: ExecuteOptions): Promise<CommandResult> {
    if (command.includes('\0')) {
      options.onOutput('A command cannot hold a NUL character.\n')
      return { exitCode: 2, timedOut: false }
    }
    await this.ensureShell(options.signal)
    return this.send(commandLines(command), options)
  }

  async ensureShell(signal: AbortSignal): Promise<void> {
    // A second try covers a channel that was already dead without our having heard.
    for (let attempt = 0; !this.shell; attempt++) {
      signal.throwIfAborted()
      if (attempt === 2) {
        const hint =
          'The image needs bash and coreutils. A sandbox that is out of memory or processes also fails this way.'
        throw new BotyardError('no-shell', 'The shell in the sandbox does not start.', hint)
      }
      this.channel ??= await this.openChannel()
      const start = Buffer.concat([Buffer.from(prelude(this.nonce)), this.state, Buffer.from('\n__botyard_done 0\n')])
      await this.send(start, { timeoutSeconds: START_TIMEOUT_SECONDS, signal, onOutput: () => {} })
    }
  }

  close(): void {
    this.nonce = ''
    this.channel?.close()
    this.channel = this.shell = undefined
    this.pending?.settle(KILLED)
  }

  private openChannel(): Promise<Channel> {
    const nonce = (this.nonce = randomBytes(12).toString('hex'))
    const output = new MarkedOutput(
      markerFor(nonce),
      (text) => (this.pending?.marked ? undefined : this.pending?.onOutput(text)),
      () => this.advance({ marked: true }),
    )
    const records = new Records((letter, body) => this.onRecord(letter, body))
    const isCurrent = () => this.nonce === nonce
    return this.transport.open(supervisor(nonce), {
      stdout: (chunk) => isCurrent() && output.write(chunk),
      stderr: (chunk) => isCurrent() && records.write(chunk),
      closed: () => isCurrent() && this.close(),
    })
  }

  private onRecord(letter: string, body: Buffer): void {
    if (letter === record.state) {
      this.state = body
    } else if (letter === record.done) {
      const [exitCode, pid = 0, mark = 0] = body.toString().split(' ').map(Number)
      this.shell = { pid, mark }
      this.advance({ exitCode })
    } else if (letter === record.died) {
      this.shell = undefined
      // With no command waiting, its marker could still be on the way and be taken for the next command's.
      if (this.pending) this.advance({ exitCode: Number(body.toString()) })
      else this.close()
    } else if (letter === record.gone) {
      this.close()
    }
  }

  /** The two streams race, and a command is over only when both have said so. */
  private advance(news: Partial<Pending>): void {
    if (!this.pending) return
    const { marked, exitCode } = Object.assign(this.pending, news)
    if (marked && exitCode !== undefined) this.pending.settle(exitCode)
  }

  private async send(
    lines: string | Buffer,
    { timeoutSeconds, signal, onOutput }: ExecuteOptions,
  ): Promise<CommandResult> {
    signal.throwIfAborted()
    let timedOut = false
    let timer = setTimeout(() => {
      timedOut = true
      this.killCommand()
      timer = setTimeout(() => this.close(), KILL_GRACE_MS)
    }, timeoutSeconds * 1000)
    const onAbort = () => {
      this.killCommand()
      this.close()
    }
    signal.addEventListener('abort', onAbort)

    const exitCode = await new Promise<number>((resolve) => {
      const settle = (status: number) => {
        this.pending = undefined
        resolve(status)
      }
      this.pending = { onOutput, marked: false, settle }
      this.channel?.write(lines)
    })
    clearTimeout(timer)
    signal.removeEventListener('abort', onAbort)
    // The command ended by itself just as the kill set out, and the kill will take the shell.
    if (timedOut && this.shell) this.close()
    signal.throwIfAborted()
    return { exitCode: timedOut ? TIMED_OUT : exitCode, timedOut }
  }

  private killCommand(): void {
    if (this.shell) this.transport.runAside(killCommand(this.shell.pid, this.shell.mark))
  }
}
