import pLimit from 'p-limit'
import type {
  CommandResult,
  Entry,
  Environment,
  ExecuteOptions,
  InteractiveShell,
  ReadFileOptions,
  Remains,
  SandboxFile,
  SandboxSpec,
  StartOptions,
  Watch,
} from '../../agent/environment.ts'
import type { TerminalSize } from '../../contract/workbench.ts'
import { withSeeded } from '../copy/fingerprints.ts'
import { placeCopy } from '../copy/place.ts'
import { plant } from '../copy/plant.ts'
import { exportCommands } from '../shell/exports.ts'
import { runOwnCommand } from '../shell/own-command.ts'
import { readFileByShell } from '../shell/read-file.ts'
import { quote } from '../shell/scripts.ts'
import { KILLED } from '../shell/shell-session.ts'
import { upload } from './archive.ts'
import type { DockerEngine } from './connect.ts'
import { unenforcedWarning } from './engine-facts.ts'
import { causeOf, explain, statusOf } from './failures.ts'
import { LAYERS } from './folder-mount.ts'
import { dismantle, firstMethod, identityOf, launch, reasonToCopy, type Launched } from './launch.ts'
import { memoryKillsIn, outOfMemory } from './memory.ts'
import { awaitsApply, dockerRecord } from './record.ts'
import { remainsOf } from './remains.ts'
import { showsFolder } from './same-folder.ts'
import { openTerminal } from './terminal.ts'
import { cachedImage, ensureImage, tryOn, type ImageRequest } from './tool-images.ts'
import { sandboxUser } from './user.ts'

export class DockerEnvironment implements Environment {
  private launched?: Launched
  private memoryKills = 0
  private bytesGiven = 0
  /** Warming or starting. Whatever comes next waits for it, so that no container is left half made. */
  private readonly inTurn = pLimit(1)

  constructor(
    private readonly engine: DockerEngine,
    private readonly workspace: string,
    private readonly spec: SandboxSpec,
  ) {}

  /** Starts the container ahead of its run, unless something would have to be installed. A failure waits for `start`. */
  warm(): Promise<void> {
    return this.inTurn(async () => {
      if (this.launched) return
      const request = await this.imageRequest()
      const image = await cachedImage(request)
      if (image)
        this.launched = await launch(request, image, firstMethod(this.engine, this.spec), new AbortController().signal)
    }).catch(() => {})
  }

  /** Before the start, it cannot know of an engine that turns out not to see the folder. */
  get appliesLater(): boolean {
    return awaitsApply(this.launched?.record ?? { mount: this.spec.mount, method: firstMethod(this.engine, this.spec) })
  }

  /** Its warm container has stopped, as when Docker was restarted. */
  get hasGoneCold(): boolean {
    return this.launched?.container.isAttached === false
  }

  start(options: StartOptions): Promise<void> {
    return this.inTurn(async () => {
      const { mount } = this.spec
      const { variables, copies, seed, stateFolder, signal } = options
      const request = await this.imageRequest()
      const image = await ensureImage(request, options)
      if (this.launched && !(await this.isFresh(this.launched, image))) await this.discard()

      const warning = unenforcedWarning(this.engine)
      if (warning) options.progress.notice('warning', warning)
      const launched = await this.launchWithFolder(request, image, options)
      const { container, record } = launched
      if (mount && record.method === 'copy') {
        const fingerprints = await upload(container.api, mount, request.user, signal)
        if (mount.access !== 'read-only') record.fingerprints = fingerprints
      }
      if (mount && seed) {
        record.fingerprints = withSeeded(record.fingerprints, await this.plant(mount.sandboxPath, seed, signal))
      }
      for (const copy of copies) {
        await upload(container.api, await placeCopy(copy, (test) => this.succeeds(test, signal)), request.user, signal)
      }
      if (record.method === 'copy' || copies.length > 0) this.bytesGiven = await this.written()

      await runOwnCommand(
        container.shell,
        [`cd ${quote(mount?.sandboxPath ?? '/workdir')}`, ...exportCommands(variables)].join(' && '),
        signal,
      )
      dockerRecord.write(stateFolder, { ...record, engineHost: this.engine.host })
    }).catch((error: unknown) => {
      options.signal.throwIfAborted()
      throw explain(error)
    })
  }

  async execute(command: string, options: ExecuteOptions): Promise<CommandResult> {
    const { shell } = this.started.container
    const result = await shell.execute(command, options).catch(explained)
    if (result.exitCode !== KILLED) return result
    // Asking also finds out at once when the whole sandbox, or the engine, has gone.
    const earlier = this.memoryKills
    this.memoryKills = await memoryKillsIn(shell, options.signal).catch(explained)
    if (this.memoryKills > earlier) options.onOutput(`${outOfMemory(this.spec.limits.memoryMb)}\n`)
    return result
  }

  readFile(path: string, options: ReadFileOptions): Promise<SandboxFile> {
    return readFileByShell(this, path, options)
  }

  async uninstall(tool: string, commands: readonly string[], watch: Watch): Promise<void> {
    try {
      const image = await this.engine.docker.getImage(this.started.record.image).inspect()
      await tryOn(await this.imageRequest(), image, { tool, stage: 'uninstall', commands }, watch)
    } catch (error) {
      throw explain(error)
    }
  }

  openTerminal(size: TerminalSize, signal: AbortSignal): Promise<InteractiveShell> {
    return openTerminal(this.started.container, size, signal).catch(explained)
  }

  async written(): Promise<number> {
    const { container, record } = this.started
    const overlay = record.method === 'overlay' ? await container.bytesIn(`${LAYERS}/upper`) : 0
    return (await container.ownBytes()) + overlay - this.bytesGiven
  }

  peek(): Remains {
    return remainsOf(this.engine.docker, this.started.record)
  }

  async receive(folder: string, entries: AsyncIterable<Entry>, signal: AbortSignal): Promise<void> {
    await this.plant(folder, entries, signal).catch(explained)
  }

  async halt(): Promise<Remains> {
    const { container, record } = this.started
    await container.kill().catch(explained)
    return remainsOf(this.engine.docker, record)
  }

  stop(): Promise<void> {
    return this.inTurn(() => this.discard()).catch(explained)
  }

  private get started(): Launched {
    if (!this.launched) throw new Error('The environment is not running.')
    return this.launched
  }

  private async imageRequest(): Promise<ImageRequest> {
    const { engine, workspace, spec } = this
    return { docker: engine.docker, facts: engine, workspace, spec, user: await sandboxUser(engine, spec.mount) }
  }

  private async plant(folder: string, entries: AsyncIterable<Entry>, signal: AbortSignal): Promise<Set<string>> {
    const { api, shell } = this.started.container
    const { user } = await this.imageRequest()
    return plant(folder, entries, {
      shell,
      staged: '/.botyard/seed',
      signal,
      upload: (copy) => upload(api, copy, user, signal),
    })
  }

  private async discard(): Promise<void> {
    if (this.launched) await dismantle(this.engine.docker, this.launched)
    this.launched = undefined
  }

  private async isFresh({ container, record, folderIdentity }: Launched, image: string): Promise<boolean> {
    const { mount } = this.spec
    return container.isAttached && record.image === image && folderIdentity === (mount && (await identityOf(mount)))
  }

  private async launchWithFolder(
    request: ImageRequest,
    image: string,
    { progress, signal }: StartOptions,
  ): Promise<Launched> {
    const { engine, spec } = this
    const method = firstMethod(engine, spec)
    let reason = reasonToCopy(engine, spec)
    if (method !== 'copy') {
      try {
        this.launched ??= await launch(request, image, method, signal)
        if (!spec.mount || (await showsFolder(this.launched.container.shell, spec.mount, signal))) return this.launched
        reason = `${engine.product} sees another folder at that path`
      } catch (error) {
        if (!spec.mount || statusOf(error) === undefined) throw error
        const failed = method === 'overlay' ? 'lay an overlay on' : 'mount'
        reason = `${engine.product} could not ${failed} it: ${refusalIn(causeOf(error))}`
      }
      await this.discard()
    }
    this.launched ??= await launch(request, image, 'copy', signal)
    const later = this.appliesLater ? ' Its changes reach the folder when the run ends.' : ''
    progress.notice('info', `The bot works on a copy of the folder, which is slower to start (${reason}).${later}`)
    return this.launched
  }

  private async succeeds(command: string, signal: AbortSignal): Promise<boolean> {
    return (await this.execute(command, { timeoutSeconds: 30, signal, onOutput: () => {} })).exitCode === 0
  }
}

function explained(error: unknown): never {
  throw explain(error)
}

/** The last of an engine's chain of causes that is not just a path. */
const refusalIn = (cause: string) => cause.split(': ').findLast((part) => !part.startsWith('/'))
