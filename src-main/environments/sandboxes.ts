import type { AbandonedSandbox, OpenedSandbox, Progress, SandboxSpec } from '../agent/environment.ts'
import { kindOf, unenforced } from '../common/sandbox-kinds.ts'
import { InputError, messageOf, toProblem } from '../contract/errors.ts'
import type { CachedImage, DockerState, HostKind, HostState } from '../contract/ipc/settings.ts'
import { sandboxChoiceSchema } from '../contract/settings.ts'
import type { Workspace } from '../workspace/workspace.ts'
import type { DockerEngine } from './docker/connect.ts'
import type { DockerEnvironment } from './docker/docker-environment.ts'
import { hostKinds, isHostKind } from './hosted/hosts.ts'
import { dockerRecord, hostedRecord } from './records.ts'

const loadDocker = () => import('./docker/index.ts')
const loadBuiltin = () => import('./builtin/builtin-environment.ts')

const DOCKER_DESCRIPTION = 'You work in a Linux container, without the rights to install system packages.'
const DAY_MS = 86_400_000

/** `others` are the extensions' environments, for the remedy. */
export function requireSandbox(name: string, others: string[] = []): void {
  if (sandboxChoiceSchema.safeParse(name).success) return
  const hint = `Choose one of ${[...sandboxChoiceSchema.options, ...others].join(', ')}.`
  throw new InputError('unknown-sandbox', `There is no sandbox "${name}".`, hint)
}

/** Picks, opens and clears up environments. Each kind's code loads only when it is used. */
export class Sandboxes {
  private warmed?: { key: string; environment: Promise<DockerEnvironment | undefined> }
  private cooling: Promise<unknown> = Promise.resolve()

  constructor(private readonly workspace: Workspace) {}

  /** `auto` falls back to the built-in sandbox and says so. Nothing falls back to the host. */
  async open(choice: string, spec: SandboxSpec, progress: Progress): Promise<OpenedSandbox> {
    requireSandbox(choice)
    if (isHostKind(choice)) {
      const { HostedEnvironment } = await import('./hosted/hosted-environment.ts')
      const host = await hostKinds[choice].host(this.workspace)
      const environment = new HostedEnvironment(host, spec)
      const remote =
        kindOf(choice).host && [kindOf(choice).label, host.address.host ?? host.address.server].join(' ').trim()
      progress.notice('warning', unenforced(choice, { access: spec.mount?.access, network: spec.network }).join(' '))
      return { kind: choice, environment, description: hostKinds[choice].description, remote }
    }
    if (choice !== 'builtin') {
      try {
        const environment = (await this.takeWarm(spec)) ?? (await this.newDocker(spec))
        return { kind: 'docker', environment, description: DOCKER_DESCRIPTION, remote: environment.remote }
      } catch (error) {
        if (choice === 'docker') throw error
        const instead = 'The bot works in the built-in sandbox, which has no network and cannot install tools.'
        // Someone who never installed Docker does not miss it. A bot that needs it says so itself.
        const cause = toProblem(error).code === 'docker-missing' ? '' : `${messageOf(error)} `
        progress.notice('info', cause + instead)
      }
    }
    const { BuiltinEnvironment, description } = await loadBuiltin()
    return { kind: 'builtin', environment: new BuiltinEnvironment(spec), description }
  }

  /** What `open` would choose now. */
  async describe(choice: string, docker?: DockerState): Promise<Pick<OpenedSandbox, 'kind' | 'description'>> {
    if (!sandboxChoiceSchema.safeParse(choice).success) {
      return { kind: 'custom', description: (await import('./custom/custom-environment.ts')).description }
    }
    if (isHostKind(choice)) return { kind: choice, description: hostKinds[choice].description }
    const isDocker = choice === 'docker' || (choice !== 'builtin' && (docker ?? (await this.dockerState())).ready)
    if (isDocker) return { kind: 'docker', description: DOCKER_DESCRIPTION }
    return { kind: 'builtin', description: (await loadBuiltin()).description }
  }

  /** Starts a container for the next run with this spec, in place of any earlier one. Never rejects. */
  async warm(spec: SandboxSpec): Promise<void> {
    const key = JSON.stringify(spec)
    if (this.warmed?.key !== key) {
      void this.cool()
      this.warmed = { key, environment: this.newDocker(spec).catch(() => undefined) }
    }
    const warmed = this.warmed
    const environment = await warmed.environment
    if (this.warmed !== warmed) return
    if (environment) await environment.warm()
    else this.warmed = undefined
  }

  /** Removes the warm container. Never rejects: what stays is swept at the next start. */
  async cool(): Promise<void> {
    const stopped = this.warmed?.environment.then((environment) => environment?.stop()).catch(() => {})
    this.warmed = undefined
    await (this.cooling = this.cooling.then(() => stopped))
  }

  close(): Promise<void> {
    return this.cool()
  }

  async dockerState(): Promise<DockerState> {
    const connecting = (await loadDocker()).connectDocker()
    return connecting.then(({ host, product, version }) => ({ ready: true, host, product, version }), notReady)
  }

  /** Connects, with the saved config. Never rejects. */
  hostState(kind: HostKind): Promise<HostState> {
    return hostKinds[kind].check(this.workspace).then((detail) => ({ ready: true, detail }), notReady)
  }

  /** Most recently used first. */
  images(): Promise<CachedImage[]> {
    return withDocker(({ listCachedImages }, { docker }) => listCachedImages(docker))
  }

  async pruneImages(unusedForDays: number): Promise<CachedImage[]> {
    await this.cool()
    const unusedSince = Date.now() - unusedForDays * DAY_MS
    return withDocker(({ pruneCachedImages }, { docker }) => pruneCachedImages(docker, unusedSince))
  }

  async forgetTool(name: string): Promise<void> {
    await this.cool()
    await withDocker(({ forgetTool }, { docker }) => forgetTool(docker, name))
  }

  /** `undefined` when nothing is left to save. Rejects when something is, and cannot be reached now. */
  async findAbandoned(stateFolder: string): Promise<AbandonedSandbox | undefined> {
    const record = await dockerRecord.read(stateFolder)
    if (record) return withDocker(({ abandonedContainer }, engine) => abandonedContainer(engine, record))
    const hosted = await hostedRecord.read(stateFolder)
    if (hosted && isHostKind(hosted.kind)) {
      const host = await hostKinds[hosted.kind].host(this.workspace, hosted.address)
      return (await import('./hosted/abandoned.ts')).abandonedOn(host, hosted)
    }
    const remains = await (await loadBuiltin()).salvageBuiltin(stateFolder)
    return remains && { remains, remove: () => Promise.resolve() }
  }

  /** Removes the containers and volumes of dead processes, except those that the given state folders name. */
  sweep(stateFolders: () => Promise<string[]>): Promise<void> {
    const unsaved = async (): Promise<Set<string>> => {
      const records = await Promise.all((await stateFolders()).map((folder) => dockerRecord.read(folder)))
      return new Set(records.flatMap((record) => record?.id ?? []))
    }
    return withDocker(({ sweep }, { docker }) => sweep(docker, this.workspace.home, unsaved))
  }

  private takeWarm(spec: SandboxSpec): Promise<DockerEnvironment | undefined> | undefined {
    if (this.warmed?.key !== JSON.stringify(spec)) return undefined
    const { environment } = this.warmed
    this.warmed = undefined
    return environment.then((warm) => (warm?.hasGoneCold ? warm.stop().then(nothing, nothing) : warm))
  }

  private newDocker(spec: SandboxSpec): Promise<DockerEnvironment> {
    return withDocker(({ DockerEnvironment }, engine) => new DockerEnvironment(engine, this.workspace.home, spec))
  }
}

const nothing = () => undefined
const notReady = (error: unknown) => ({ ready: false, problem: toProblem(error) }) as const

async function withDocker<Value>(
  action: (module: Awaited<ReturnType<typeof loadDocker>>, engine: DockerEngine) => Value | Promise<Value>,
): Promise<Value> {
  const module = await loadDocker()
  try {
    return await action(module, await module.connectDocker())
  } catch (error) {
    throw module.explain(error)
  }
}

export type OpenSandbox = (choice: string, spec: SandboxSpec, progress: Progress) => Promise<OpenedSandbox>
