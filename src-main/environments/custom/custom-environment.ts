import { readdir, readFile, stat } from 'node:fs/promises'
import { join, posix } from 'node:path'
import { buffer } from 'node:stream/consumers'
import {
  capture,
  type CommandResult,
  type Entry,
  type Environment,
  type ExecuteOptions,
  type FileCopy,
  type OpenedSandbox,
  type Progress,
  type SandboxSpec,
  type StartOptions,
} from '../../agent/environment.ts'
import { runToolCommands } from '../../agent/tool-commands.ts'
import { BotyardError, messageOf } from '../../contract/errors.ts'
import { unlessAborted } from '../../platform/async.ts'
import { quote } from '../../platform/escape.ts'
import { exportCommands, fileReaderIn } from '../shell/own-commands.ts'

/** As base64, a piece still fits into one argument on Linux. */
const PIECE_BYTES = 48_000
const MAX_COPY_MB = 50
const TIMED_OUT = 124
/** How long a stop waits for a `start` that is still going. */
const START_PATIENCE_MS = 5000

/** Somewhere to run bash commands. It is given each run's rights, and it alone can enforce them. */
export interface CustomEnvironment {
  start(run: {
    folder?: { hostPath: string; sandboxPath: string; access: 'read-only' | 'read-write' }
    network: 'none' | 'bridge' | 'host'
  }): unknown
  /** Called once for each `start`, however the run ended. */
  stop(): unknown
  /** `signal` aborts at the timeout, and when the run is stopped. */
  execute(command: string, timeoutSeconds: number, signal: AbortSignal): CommandReturn | Promise<CommandReturn>
}

export interface CommandReturn {
  stdout?: string
  stderr?: string
  returnCode: number
}

export const description = 'You work in a shell that the user has provided.'

export function openCustom(custom: CustomEnvironment, spec: SandboxSpec): OpenedSandbox {
  return { kind: 'custom', environment: new Adapter(custom, spec), description }
}

/** Builds all else that a run needs out of commands. */
class Adapter implements Environment {
  readonly readFile = fileReaderIn(this)
  private started?: Promise<unknown>
  private progress?: Progress
  private exports = ''
  private readonly installed: SandboxSpec['installations'] = []

  constructor(
    private readonly custom: CustomEnvironment,
    private readonly spec: SandboxSpec,
  ) {}

  async start({ variables, copies, progress, signal }: StartOptions): Promise<void> {
    const { mount, network, installations } = this.spec
    if (network === 'listed' || network === 'web')
      throw new Error('A custom environment cannot keep to a list of hosts.')
    if (mount?.access === 'review') {
      const message = 'A custom environment cannot hold changes back for review.'
      throw new BotyardError('access-unsupported', message, 'Give the folder read-only or read-write access.')
    }
    progress.notice('info', 'The bot works in a custom environment. Botyard cannot limit its folder access or network.')
    if (mount?.access === 'auto-apply')
      progress.notice('warning', 'A custom environment changes the folder directly, so this run cannot be undone.')
    this.progress = progress
    const folder = mount && { ...mount, access: mount.access === 'read-only' ? mount.access : ('read-write' as const) }
    this.started = Promise.resolve().then(() => this.custom.start({ folder, network }))
    await unlessAborted(this.started, signal)

    for (const installation of installations) {
      const { tool, install, verify } = installation
      this.installed.unshift(installation)
      await runToolCommands(this, { tool, stage: 'install', commands: install }, { progress, signal })
      await runToolCommands(this, { tool, stage: 'verify', commands: verify }, { progress, signal })
    }
    for (const copy of copies) await this.copy(copy, signal)
    // With every command, since the environment may start a new shell for each.
    this.exports = [...exportCommands(variables), ''].join('; ')
  }

  async execute(command: string, { timeoutSeconds, signal, onOutput }: ExecuteOptions): Promise<CommandResult> {
    signal.throwIfAborted()
    const timeUp = new AbortController()
    const timer = setTimeout(() => timeUp.abort(), timeoutSeconds * 1000)
    const either = AbortSignal.any([signal, timeUp.signal])
    try {
      const running = Promise.resolve(this.custom.execute(this.exports + command, timeoutSeconds, either))
      const { stdout = '', stderr = '', returnCode } = await unlessAborted(running, either)
      if (typeof returnCode !== 'number') throw new Error('execute gave no returnCode')
      onOutput(stdout + stderr)
      return { exitCode: returnCode, timedOut: false }
    } catch (error) {
      signal.throwIfAborted()
      if (timeUp.signal.aborted) return { exitCode: TIMED_OUT, timedOut: true }
      const hint = 'Its execute must return { stdout, stderr, returnCode }, also for a command that fails.'
      throw new BotyardError('environment-failed', `The custom environment failed: ${messageOf(error)}`, hint)
    } finally {
      clearTimeout(timer)
    }
  }

  /** The place may outlive the run, so tools are uninstalled. */
  async stop(): Promise<void> {
    const { started, progress } = this
    if (!started || !progress) return
    this.started = undefined
    const watch = { progress, signal: new AbortController().signal }
    const warn = (error: unknown) => progress.notice('warning', messageOf(error))
    for (const { tool, uninstall = [] } of this.installed)
      await runToolCommands(this, { tool, stage: 'uninstall', commands: uninstall }, watch).catch(warn)
    await unlessAborted(started, AbortSignal.timeout(START_PATIENCE_MS)).catch(() => {})
    await this.custom.stop()
  }

  /** No child hands back its work here, so only a skill's files arrive. */
  async receive(folder: string, entries: AsyncIterable<Entry>, signal: AbortSignal): Promise<void> {
    for await (const entry of entries) {
      if (entry.kind !== 'file') throw new Error(`A custom environment takes only files, and ${entry.path} is none.`)
      await this.write(posix.join(folder, entry.path), await buffer(entry.content), entry.mode, signal)
    }
  }

  private async copy({ hostPath, sandboxPath, mode }: FileCopy, signal: AbortSignal): Promise<void> {
    const info = await stat(hostPath)
    if (info.isDirectory()) {
      // A link could lead out of what the user named.
      for (const entry of await readdir(hostPath, { withFileTypes: true })) {
        const inner = { hostPath: join(hostPath, entry.name), sandboxPath: posix.join(sandboxPath, entry.name), mode }
        if (entry.isFile() || entry.isDirectory()) await this.copy(inner, signal)
      }
    } else if (info.size > MAX_COPY_MB * 2 ** 20) {
      throw new BotyardError('copy-failed', `${hostPath} is over ${MAX_COPY_MB} MB.`, 'Put it there in your own start.')
    } else await this.write(sandboxPath, await readFile(hostPath), mode ?? info.mode & 0o777, signal)
  }

  private async write(path: string, bytes: Buffer, mode: number, signal: AbortSignal): Promise<void> {
    const commands = [`mkdir -p ${quote(posix.dirname(path))} && : > ${quote(path)}`]
    for (let start = 0; start < bytes.length; start += PIECE_BYTES) {
      commands.push(`printf %s ${bytes.toString('base64', start, start + PIECE_BYTES)} | base64 -d >> ${quote(path)}`)
    }
    for (const command of [...commands, `chmod ${mode.toString(8)} ${quote(path)}`]) {
      const { exitCode, output } = await capture(this, command, signal, 60)
      if (exitCode === 0) continue
      const hint = 'The environment needs base64, and the right to write there.'
      throw new BotyardError('copy-failed', `${path} could not be written: ${output.trim()}`, hint)
    }
  }
}
