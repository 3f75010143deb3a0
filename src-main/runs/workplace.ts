import { hash } from 'node:crypto'
import { constants } from 'node:fs'
import { cp, mkdir } from 'node:fs/promises'
import { join } from 'node:path'
import {
  OUTPUTS_FOLDER,
  type Entry,
  type OpenedSandbox,
  type Progress,
  type Remains,
  type StartOptions,
} from '../agent/environment.ts'
import { EARLIER_OUTPUTS } from '../agent/prompt.ts'
import { kindOf } from '../common/sandbox-kinds.ts'
import { InputError, messageOf, toProblem } from '../contract/errors.ts'
import { isProxied, type SandboxInUse } from '../contract/settings.ts'
import type { OpenSandbox } from '../environments/sandboxes.ts'
import { runOwnCommand } from '../environments/shell/own-commands.ts'
import { warn } from '../platform/async.ts'
import { setUpTools, startOptionsFor, toolName, type ToolNeeds } from '../tools/tool-needs.ts'
import { sandboxSpecOf, type Plan } from './plan.ts'
import type { RunNetwork } from './run-network.ts'
import { hasSameRights, within, type Specialist } from './team.ts'
import { discard, type WarmSandbox } from './warm-sandboxes.ts'
import { watchWriting } from './write-limit.ts'

export type Seed = () => AsyncIterable<Entry>

export interface WorkplaceOptions {
  openSandbox: OpenSandbox
  progress: Progress
  stateFolder: string
  /** Told now and then how much the bot has written there. */
  onWritten: (bytes: number) => void
  openNetwork: (plan: Plan) => Promise<RunNetwork>
}

/** A sandbox with the tools of the bot that it is for, and of the specialists that can share it. */
export class Workplace {
  private readonly setUp = new Set<string>()
  private stopWatching?: () => void
  network?: RunNetwork
  /** Its sandbox is that of the run before. */
  isReused = false
  onWaiting?: StartOptions['onWaiting']

  private constructor(
    public sandbox: OpenedSandbox,
    readonly plan: Plan,
    private tools: ToolNeeds[],
    private readonly options: WorkplaceOptions,
  ) {}

  static async open(given: Plan, specialists: Specialist[], options: WorkplaceOptions): Promise<Workplace> {
    const openFor = async (plan: Plan) => {
      const tools = toolsIn(plan, specialists)
      return new Workplace(await sandboxFor(plan, tools, options), plan, tools, options)
    }
    const workplace = await openFor(given)
    requireProxy(given, workplace.sandbox.kind)
    // Nothing has started yet, and who can share depends on the kind.
    const adjusted = withSandboxKind(given, workplace.sandbox.kind)
    return adjusted === given ? workplace : openFor(adjusted)
  }

  get stateFolder(): string {
    return this.options.stateFolder
  }

  /** Where the shell starts, as the shell knows it. */
  get startFolder(): string {
    const folder = this.plan.mount?.sandboxPath ?? '/workdir'
    return this.sandbox.environment.relocate?.(folder) ?? folder
  }

  /** Whether the bot's changes are in the user's folder as soon as it makes them. */
  get writesDirectly(): boolean {
    return this.plan.settings.access === 'read-write' && !this.sandbox.environment.appliesLater
  }

  /** All that a sandbox is built from, and keeps. */
  get shape(): string {
    const { plan, tools, sandbox } = this
    const { timeoutSeconds, ...spec } = sandboxSpecOf({ ...plan, tools })
    const secrets = tools.map(({ tool, variables, copies }) => [tool.file, variables, copies])
    return hash('sha256', JSON.stringify([sandbox.kind, sandbox.remote, spec, secrets]))
  }

  /** Starts in the sandbox of an earlier run where it can, and otherwise in its own. */
  async startAfter(warm: WarmSandbox | undefined, seed: Seed | undefined, signal: AbortSignal): Promise<void> {
    const own = this.sandbox
    if (warm?.shape === this.shape) {
      const { environment } = (this.sandbox = warm.sandbox)
      try {
        await environment.restart?.(await this.startOptions(seed, signal))
        const [outputs, earlier] = [OUTPUTS_FOLDER, EARLIER_OUTPUTS]
        const setAside = `mkdir -p ${outputs} ${earlier} && cp -R ${outputs}/. ${earlier} && find ${outputs} -mindepth 1 -delete`
        await runOwnCommand(environment, setAside, signal)
        await this.settleIn(signal)
        this.isReused = true
        await Promise.all([warm.leave(true), own.environment.stop()]).catch(warn)
        return
      } catch {
        this.stopWatching?.()
        this.setUp.clear()
        this.sandbox = own
      }
    }
    if (warm) await discard(warm)
    signal.throwIfAborted()
    await this.start(seed, signal)
  }

  /** A specialist's tool that cannot be installed is left out, since that bot may never be called. */
  async start(seed: Seed | undefined, signal: AbortSignal): Promise<void> {
    const { tools, plan, options } = this
    let installing: string | undefined
    const begin: Progress['begin'] = (step) => ((installing = step.tool), options.progress.begin(step))
    const start = await this.startOptions(seed, signal)
    try {
      await this.sandbox.environment.start({ ...start, progress: { ...options.progress, begin } })
    } catch (error) {
      const guest = tools.slice(plan.tools.length).find((needs) => toolName(needs) === installing)
      if (!guest || toProblem(error).code !== 'tool-failed') throw error
      options.progress.notice(
        'warning',
        `${messageOf(error)} Only a specialist needs it, so the run goes on without it.`,
      )
      await this.sandbox.environment.stop()
      this.tools = tools.filter((needs) => needs !== guest)
      this.sandbox = await sandboxFor(plan, this.tools, options)
      return this.start(seed, signal)
    }
    await this.settleIn(signal)
  }

  private async startOptions(seed: Seed | undefined, signal: AbortSignal): Promise<StartOptions> {
    const { tools, plan, options, stateFolder } = this
    if (isProxied(plan.settings.network) && kindOf(this.sandbox.kind).hasSystem)
      this.network ??= await options.openNetwork(plan)
    const gateway = await this.network?.proxy
    const watch = { progress: options.progress, signal, onWaiting: this.onWaiting }
    return { ...startOptionsFor(tools, plan.copies), stateFolder, seed: seed?.(), gateway, ...watch }
  }

  private async settleIn(signal: AbortSignal): Promise<void> {
    this.stopWatching = watchWriting(this.sandbox.environment, this.options.onWritten)
    await this.setUpFor(this.plan, signal)
  }

  /** Setup acts on the folder, so a specialist's waits until it is called. */
  async setUpFor({ tools }: Plan, signal: AbortSignal): Promise<void> {
    for (const needs of tools.filter((needs) => !this.setUp.has(toolName(needs)))) {
      await setUpTools(this.sandbox.environment, [needs], { progress: this.options.progress, signal })
      this.setUp.add(toolName(needs))
    }
  }

  suits(child: Plan): boolean {
    const isHere = ({ tool }: ToolNeeds) => this.tools.some((needs) => needs.tool.file === tool.file)
    return hasSameRights(this.plan, child) && child.tools.every(isHere)
  }

  /** Ends every process, and hands over what is left. */
  async halt(): Promise<Remains | undefined> {
    this.stopWatching?.()
    await this.network?.close()
    return this.sandbox.environment.halt?.()
  }

  /** Never rejects. False when something is left. */
  async remove(): Promise<boolean> {
    this.stopWatching?.()
    await this.network?.close()
    try {
      await this.sandbox.environment.stop()
      return true
    } catch (error) {
      const later = kindOf(this.sandbox.kind).isManaged ? 'will be removed at the next start' : 'did not stop'
      this.options.progress.notice('warning', `The sandbox ${later}: ${messageOf(error)}`)
      return false
    }
  }
}

function requireProxy({ settings: { network, name } }: Plan, kind: SandboxInUse): void {
  if (!isProxied(network) || kindOf(kind).keepsToHosts) return
  const limit = network === 'web' ? 'public sites' : 'a list of hosts'
  const message = `"${name}" may contact only ${limit}, and that cannot be enforced where it would run (${kindOf(kind).label}).`
  throw new InputError(
    'hosts-unenforced',
    message,
    'Run it in Docker, or give it the network "bridge", which has no such limit.',
  )
}

const sandboxFor = (plan: Plan, tools: ToolNeeds[], options: WorkplaceOptions) =>
  options.openSandbox(plan.settings.sandbox, sandboxSpecOf({ ...plan, tools }), options.progress)

/** A sandbox that was chosen automatically may have turned out to have no system. */
export function withSandboxKind(plan: Plan, kind: SandboxInUse): Plan {
  const fellBack = !kindOf(kind).hasSystem && plan.settings.sandbox !== kind
  return fellBack ? { ...plan, settings: { ...plan.settings, sandbox: kind } } : plan
}

/** The bot's own come first. */
function toolsIn(plan: Plan, specialists: Specialist[]): ToolNeeds[] {
  const canBeHad = ({ installation }: ToolNeeds) =>
    kindOf(plan.settings.sandbox).hasSystem || installation.install.length === 0
  const guests = specialists
    .map((specialist) => within(plan, specialist.plan))
    .filter((child) => hasSameRights(plan, child) && child.tools.every(canBeHad))
  const all = [plan, ...guests].flatMap(({ tools }) => tools)
  return all.filter((needs) => all.find((first) => toolName(first) === toolName(needs)) === needs)
}

/**
 * Gives the sandbox a folder that holds only a copy of the file. Changes are recorded against the real one, and under
 * `read-write` they are applied when the run ends.
 */
export async function narrowToFile(plan: Plan, stateFolder: string): Promise<Plan> {
  const { onlyFile } = plan.request
  const { mount } = plan
  if (onlyFile === undefined || !mount) return plan
  const hostPath = join(stateFolder, 'only-file')
  await mkdir(hostPath)
  const options = { mode: constants.COPYFILE_FICLONE, preserveTimestamps: true }
  await cp(join(mount.hostPath, onlyFile), join(hostPath, onlyFile), options).catch((error: unknown) => {
    const hint = 'Check its permissions.'
    throw new InputError('unreadable-item', `${onlyFile} cannot be copied: ${messageOf(error)}`, hint)
  })
  const access = mount.access === 'read-write' ? 'auto-apply' : mount.access
  return { ...plan, settings: { ...plan.settings, access }, mount: { ...mount, hostPath, access } }
}
