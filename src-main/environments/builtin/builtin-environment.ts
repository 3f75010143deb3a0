import { createWriteStream } from 'node:fs'
import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { pipeline } from 'node:stream/promises'
import type {
  CommandResult,
  Entry,
  Environment,
  ExecuteOptions,
  ReadFileOptions,
  Remains,
  SandboxFile,
  SandboxSpec,
  StartOptions,
} from '../../agent/environment.ts'
import { runToolCommands } from '../../agent/tool-commands.ts'
import { BotyardError, messageOf, stopped } from '../../contract/errors.ts'
import { builtinFolder, builtinRecord, bytesIn, createLayout, HOME, removeLayout, type Layout } from './layout.ts'
import type { Request, ShellState } from './protocol.ts'
import { remainsOf } from './remains.ts'
import { ShellThread, type Watcher } from './shell-thread.ts'
import { MAX_DATA_MB } from './streams.ts'

/** All threads of an Electron process share one heap of 4 GB, and the window needs its part. */
const MAX_MEMORY_MB = 1024
const MAX_TIMER_MS = 2 ** 31 - 1
const KILLED = 137

export const description = [
  'You work in a simulated bash, not on a real machine. It has the usual syntax, and ls, find, grep, rg, sed, awk, sort,',
  'diff, xargs, jq, sqlite3, tar, gzip, zip, unzip and most of coreutils. python3 has its standard library, but cannot',
  'start programs. What would not work as in bash with the GNU tools is refused, and ends the command: use python3 then.',
  'There is no pip, node, perl, git, patch, file, compiler or network, and nothing can be installed. Nothing runs in the',
  `background. A pipe holds ${MAX_DATA_MB} MB, so give a larger file by name.`,
].join(' ')

/** What a run left when its process was killed, or nothing if the folder holds no built-in sandbox. */
export async function salvageBuiltin(stateFolder: string): Promise<Remains | undefined> {
  const layout = await builtinRecord.read(stateFolder)
  return layout && remainsOf(layout)
}

/** A shell in a worker. The files are on disk and the shell's state is here, so the worker can be ended at will. */
export class BuiltinEnvironment implements Environment {
  private readonly memoryMb: number
  private halted = new AbortController()
  private state: ShellState
  private stateFolder?: string
  private layout?: Layout
  private bytesGiven = 0
  private thread?: ShellThread
  private starting: Promise<unknown> = Promise.resolve()
  /** No worker touches the files until the one before it is gone. */
  private retiring: Promise<unknown> = Promise.resolve()

  constructor(private readonly spec: SandboxSpec) {
    this.memoryMb = Math.min(spec.limits.memoryMb, MAX_MEMORY_MB)
    this.state = {
      directory: spec.mount?.sandboxPath ?? '/workdir',
      exported: { HOME, PATH: '/usr/local/bin:/usr/bin:/bin', LANG: 'C.UTF-8' },
      unexported: {},
    }
  }

  start(options: StartOptions): Promise<void> {
    const result = this.prepare(options)
    this.starting = result.catch(() => {})
    return result
  }

  restart(options: StartOptions): Promise<void> {
    this.halted = new AbortController()
    return this.start(options)
  }

  async execute(command: string, { timeoutSeconds, signal, onOutput }: ExecuteOptions): Promise<CommandResult> {
    const onState = (state: ShellState) => (this.state = state)
    try {
      const request: Request = { type: 'run', command, state: this.state }
      const exitCode = await this.ask(request, signal, { onOutput, onState, timeoutSeconds })
      return { exitCode: exitCode ?? KILLED, timedOut: exitCode === undefined }
    } catch (error) {
      if (signal.aborted || this.halted.signal.aborted || error instanceof BotyardError || !this.layout) throw error
      this.retire()
      onOutput(`bash: the command was ended: ${messageOf(error)}\n`)
      return { exitCode: KILLED, timedOut: false }
    }
  }

  async readFile(given: string, { maxBytes, signal }: ReadFileOptions): Promise<SandboxFile> {
    const path = given.startsWith('/') ? given : `${this.state.directory}/${given}`
    let found: SandboxFile = { fault: 'unreadable' }
    await this.ask({ type: 'read', path, maxBytes }, signal, { onFile: (file) => (found = file) })
    return found
  }

  async written(): Promise<number> {
    return (await bytesIn(this.stateFolder ?? '')) - this.bytesGiven
  }

  peek(): Remains {
    if (!this.layout) throw new Error('The environment is not running.')
    return remainsOf(this.layout)
  }

  async receive(folder: string, entries: AsyncIterable<Entry>, signal: AbortSignal): Promise<void> {
    const staged = join(builtinFolder(this.stateFolder ?? ''), 'seed')
    for await (const entry of entries) {
      if (entry.kind === 'file') await pipeline(entry.content, createWriteStream(staged), { signal })
      const { path, mtimeMs } = entry
      const plain = entry.kind === 'file' ? { kind: entry.kind, path, mode: entry.mode, mtimeMs, staged } : entry
      await this.ask({ type: 'plant', folder, entry: plain }, signal)
    }
    await rm(staged, { force: true })
  }

  async halt(): Promise<Remains> {
    await this.endWorker()
    return this.peek()
  }

  async stop(): Promise<void> {
    await this.endWorker()
    this.layout = undefined
    if (this.stateFolder) await removeLayout(this.stateFolder)
  }

  private async prepare({ variables, copies, seed, stateFolder, progress, signal }: StartOptions): Promise<void> {
    const { mount, installations, network, image } = this.spec
    const uninstallable = installations.find(({ install }) => install.length > 0)
    if (uninstallable) {
      const message = `The tool "${uninstallable.tool}" has to be installed, and that needs Docker.`
      throw new BotyardError('needs-docker', message, 'Install or start Docker, or run the bot without this tool.')
    }
    if (network !== 'none') progress.notice('warning', 'The built-in sandbox has no network. That needs Docker.')
    if (image) progress.notice('info', `The image ${image} is not used, because the built-in sandbox runs no image.`)

    this.halted.signal.throwIfAborted()
    this.stateFolder = stateFolder
    this.layout = await createLayout(stateFolder, mount, this.layout)
    await this.ask({ type: 'run', command: ':', state: this.state }, signal)
    if (mount && seed) await this.receive(mount.sandboxPath, seed, signal)
    for (const copy of copies) {
      await this.ask({ type: 'copy', copy }, signal).catch((error: unknown) => {
        signal.throwIfAborted()
        const message = `${copy.hostPath} could not be copied into the sandbox: ${messageOf(error)}`
        throw new BotyardError('copy-failed', message, 'Check that you can read all of it.')
      })
    }

    if (copies.length > 0) this.bytesGiven = await this.written()

    // A folder that the bot was in may not have been kept.
    const home = mount?.sandboxPath ?? '/workdir'
    if (this.state.directory !== home && !(await this.isFolder(this.state.directory, signal)))
      this.state.directory = home

    // As in Docker, a verify list sees no variable of the run, and the bot starts in its folder wherever the list went.
    const { directory } = this.state
    for (const { tool, verify } of installations) {
      await runToolCommands(this, { tool, stage: 'verify', commands: verify }, { progress, signal })
    }
    this.state = { directory, exported: { ...this.state.exported, ...variables }, unexported: {} }
    builtinRecord.write(stateFolder, this.layout)
  }

  private async isFolder(path: string, signal: AbortSignal): Promise<boolean> {
    const found = await this.readFile(path, { maxBytes: 0, signal })
    return 'fault' in found && found.fault === 'folder'
  }

  /** Resolves to the exit code, or to nothing after a timeout. */
  private async ask(
    request: Request,
    signal: AbortSignal,
    { timeoutSeconds = Infinity, ...watcher }: Watcher & { timeoutSeconds?: number } = {},
  ): Promise<number | undefined> {
    await this.retiring
    const checkWanted = () => [signal, this.halted.signal].forEach((each) => each.throwIfAborted())
    checkWanted()
    if (!this.layout) throw new Error('The environment is not running.')
    const thread = (this.thread ??= new ShellThread(this.layout, this.memoryMb))

    let timer: NodeJS.Timeout | undefined
    let timedOut = false
    const retire = () => this.retire()
    signal.addEventListener('abort', retire)
    try {
      await thread.ready
      const onTimeout = () => {
        timedOut = true
        retire()
      }
      timer = setTimeout(onTimeout, Math.min(timeoutSeconds * 1000, MAX_TIMER_MS))
      return await thread.ask(request, watcher)
    } catch (error) {
      checkWanted()
      if (timedOut) return undefined
      throw error
    } finally {
      clearTimeout(timer)
      signal.removeEventListener('abort', retire)
    }
  }

  private retire(): void {
    if (this.thread) this.retiring = this.thread.end()
    this.thread = undefined
  }

  private async endWorker(): Promise<void> {
    this.halted.abort(stopped())
    this.retire()
    await Promise.all([this.retiring, this.starting])
  }
}
