import pLimit from 'p-limit'
import {
  capture,
  type CommandResult,
  type Entry,
  type Environment,
  type ExecuteOptions,
  type FileCopy,
  type Gateway,
  type InteractiveShell,
  type Remains,
  type SandboxSpec,
  type StartOptions,
  type Watch,
} from '../../agent/environment.ts'
import type { TerminalSize } from '../../contract/workbench.ts'
import { isProxied } from '../../contract/settings.ts'
import { quote } from '../../platform/escape.ts'
import { withSeeded } from '../copy/fingerprints.ts'
import { plant } from '../copy/plant.ts'
import { awaitsApply, dockerRecord } from '../records.ts'
import { exportCommands, fileReaderIn, placeCopy, runOwnCommand } from '../shell/own-commands.ts'
import { KILLED } from '../shell/shell-session.ts'
import { unenforcedWarning } from './client.ts'
import type { DockerEngine } from './connect.ts'
import { memoryKillsIn, openTerminal, outOfMemory, sandboxUser } from './container.ts'
import { causeOf, explain, statusOf } from './failures.ts'
import { LAYERS, showsFolder } from './folder-mount.ts'
import { InstallAccess } from './install-access.ts'
import { dismantle, firstMethod, identityOf, launch, reasonToCopy, type Launched } from './launch.ts'
import { Relay, RELAY_VARIABLES } from './relay.ts'
import { clearOverlay, remainsOf, upload } from './remains.ts'
import { cachedImage, ensureImage, tryOn, type ImageRequest } from './tool-images.ts'

export class DockerEnvironment implements Environment {
  readonly readFile = fileReaderIn(this)
  private launched?: Launched
  private gateway?: Gateway
  private relay?: Relay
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
      if (!image) return
      const [method, { signal }] = [firstMethod(this.engine, this.spec), new AbortController()]
      this.launched = await launch(request, image, method, signal)
      if (method !== 'copy') await this.seesFolder(this.launched, signal)
    }).catch(() => {})
  }

  /** Before the start, it cannot know of an engine that turns out not to see the folder. */
  get appliesLater(): boolean {
    return awaitsApply(this.launched?.record ?? { mount: this.spec.mount, method: firstMethod(this.engine, this.spec) })
  }

  get remote(): string | undefined {
    const { remote, product, host } = this.engine
    return remote ? `${product} at ${host}` : undefined
  }

  /** Its warm container has stopped, as when Docker was restarted. */
  get hasGoneCold(): boolean {
    return this.launched?.container.isAttached === false
  }

  start(options: StartOptions): Promise<void> {
    return this.starting(options, async (request) => {
      const image = await ensureImage(request, options)
      if (this.launched && !(await this.isFresh(this.launched, image))) await this.discard()
      const warning = unenforcedWarning(this.engine)
      if (warning) options.progress.notice('warning', warning)
      const { container } = await this.launchWithFolder(request, image, options)
      const access = this.spec.network === 'none' ? undefined : await InstallAccess.forRun(this.spec)
      if (access?.isNeeded) {
        await container.api.putArchive(access.archive({}, request.user), { path: '/' })
        await runOwnCommand(container.shell, access.trust, options.signal)
      }
      return this.spec.mount?.sandboxPath ?? '/workdir'
    })
  }

  restart(options: StartOptions): Promise<void> {
    return this.starting(options, async () => {
      const { container, record, folderIdentity } = this.started
      const { mount } = this.spec
      const run = (command: string) => runOwnCommand(container.shell, command, options.signal)
      if (mount && folderIdentity !== (await identityOf(mount))) throw new Error('The folder has been replaced.')
      if (record.method === 'overlay') await clearOverlay(this.engine.docker, record, options.signal)
      await container.start(options.signal, options.onWaiting)
      ;[this.memoryKills, this.bytesGiven, record.fingerprints] = [0, 0, undefined]
      const directory = await run('printf %s "$PWD"')
      const folder = quote(mount?.sandboxPath ?? '')
      if (record.method === 'copy') await run(`cd / && chmod -R u+rwX ${folder} && rm -rf ${folder}`)
      return directory
    })
  }

  /** `ready` gets a container going, and resolves to where the shell is to be. */
  private starting(options: StartOptions, ready: (request: ImageRequest) => Promise<string>): Promise<void> {
    return this.inTurn(async () => {
      const { mount, network } = this.spec
      const { variables, copies, seed, stateFolder, signal } = options
      const request = await this.imageRequest()
      const directory = await ready(request)
      const { container, record } = this.started
      if (mount && record.method === 'copy') {
        const fingerprints = await upload(container.api, mount, request.user, signal)
        if (mount.access !== 'read-only') record.fingerprints = fingerprints
      }
      if (mount && seed) {
        record.fingerprints = withSeeded(record.fingerprints, await this.plant(mount.sandboxPath, seed, signal))
      }
      const succeeds = async (test: string) => (await capture(this, test, signal, 30)).exitCode === 0
      for (const copy of copies) await upload(container.api, await placeCopy(copy, succeeds), request.user, signal)
      if (record.method === 'copy' || copies.length > 0) this.bytesGiven = await this.written()

      this.gateway = options.gateway
      await this.startRelay(signal)
      const enter = [
        `cd ${quote(mount?.sandboxPath ?? '/workdir')}`,
        `{ cd ${quote(directory)} || :; }`,
        ...exportCommands({ ...variables, ...(isProxied(network) && RELAY_VARIABLES) }),
      ]
      await runOwnCommand(container.shell, enter.join(' && '), signal)
      dockerRecord.write(stateFolder, { ...record, engineHost: this.engine.host })
    }).catch((error: unknown) => {
      options.signal.throwIfAborted()
      throw explain(error)
    })
  }

  private async startRelay(signal: AbortSignal): Promise<void> {
    this.relay = this.gateway && (await Relay.start(this.started.container.api, this.gateway, signal))
  }

  async execute(command: string, options: ExecuteOptions): Promise<CommandResult> {
    const { shell } = this.started.container
    // The bot may have ended it. Without it there is just no way out.
    if (this.relay?.isAlive === false) await this.startRelay(options.signal).catch(() => {})
    const result = await shell.execute(command, options).catch(explained)
    if (result.exitCode !== KILLED) return result
    // Asking also finds out at once when the whole sandbox, or the engine, has gone.
    const earlier = this.memoryKills
    this.memoryKills = await memoryKillsIn(shell, options.signal).catch(explained)
    if (this.memoryKills > earlier) options.onOutput(`${outOfMemory(this.spec.limits.memoryMb)}\n`)
    return result
  }

  async uninstall(tool: string, commands: readonly string[], watch: Watch): Promise<void> {
    const image = await this.engine.docker.getImage(this.started.record.image).inspect().catch(explained)
    await tryOn(await this.imageRequest(), image, { tool, stage: 'uninstall', commands }, watch).catch(explained)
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
    this.relay?.close()
    this.relay = undefined
    await this.started.container.kill().catch(explained)
    return this.peek()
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
    const send = (copy: FileCopy) => upload(api, copy, user, signal)
    return plant(folder, entries, { shell, staged: '/.botyard/seed', signal, upload: send })
  }

  private async discard(): Promise<void> {
    this.relay?.close()
    if (this.launched) await dismantle(this.engine.docker, this.launched)
    this.launched = undefined
  }

  private async isFresh({ container, record, folderIdentity }: Launched, image: string): Promise<boolean> {
    const { mount } = this.spec
    return container.isAttached && record.image === image && folderIdentity === (mount && (await identityOf(mount)))
  }

  private async seesFolder(launched: Launched, signal: AbortSignal): Promise<boolean> {
    const { mount } = this.spec
    return (launched.showsFolder ||= !mount || (await showsFolder(launched.container.shell, mount, signal)))
  }

  private async launchWithFolder(request: ImageRequest, image: string, { progress, signal, onWaiting }: StartOptions) {
    const { engine, spec } = this
    const method = firstMethod(engine, spec)
    let reason = reasonToCopy(engine, spec)
    if (method !== 'copy') {
      try {
        this.launched ??= await launch(request, image, method, signal, onWaiting)
        if (await this.seesFolder(this.launched, signal)) return this.launched
        reason = `${engine.product} sees another folder at that path`
      } catch (error) {
        if (!spec.mount || statusOf(error) === undefined) throw error
        const failed = method === 'overlay' ? 'lay an overlay on' : 'mount'
        reason = `${engine.product} could not ${failed} it: ${refusalIn(causeOf(error))}`
      }
      await this.discard()
    }
    this.launched ??= await launch(request, image, 'copy', signal, onWaiting)
    const later = this.appliesLater ? ' Its changes reach the folder when the run ends.' : ''
    progress.notice('info', `The bot works on a copy of the folder, which is slower to start (${reason}).${later}`)
    return this.launched
  }
}

function explained(error: unknown): never {
  throw explain(error)
}

/** The last of an engine's chain of causes that is not just a path. */
const refusalIn = (cause: string) => cause.split(': ').findLast((part) => !part.startsWith('/'))
