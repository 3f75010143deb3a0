import { constants } from 'node:fs'
import { cp, mkdir } from 'node:fs/promises'
import { join } from 'node:path'
import type { Entry, Environment, OpenedSandbox, Progress, Remains } from '../agent/environment.ts'
import { kindOf } from '../common/sandbox-kinds.ts'
import { BotyardError, InputError, messageOf, toProblem } from '../contract/errors.ts'
import type { SandboxInUse } from '../contract/settings.ts'
import type { OpenSandbox } from '../environments/sandboxes.ts'
import { setUpTools, startOptionsFor, toolName, type ToolNeeds } from '../tools/tool-needs.ts'
import { sandboxSpecOf, type Plan } from './plan.ts'
import { hasSameRights, within, type Specialist } from './team.ts'

export type Seed = () => AsyncIterable<Entry>

export interface WorkplaceOptions {
  openSandbox: OpenSandbox
  progress: Progress
  stateFolder: string
  /** Told now and then how much the bot has written there. */
  onWritten: (bytes: number) => void
}

/** A sandbox with the tools of the bot that it is for, and of the specialists that can share it. */
export class Workplace {
  private readonly setUp = new Set<string>()
  private stopWatching?: () => void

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

  /** A specialist's tool that cannot be installed is left out, since that bot may never be called. */
  async start(seed: Seed | undefined, signal: AbortSignal): Promise<void> {
    const { tools, plan, options, stateFolder } = this
    let installing: string | undefined
    const begin: Progress['begin'] = (step) => ((installing = step.tool), options.progress.begin(step))
    const start = { ...startOptionsFor(tools, plan.copies), stateFolder, seed: seed?.(), signal }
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
    this.stopWatching = watchWriting(this.sandbox.environment, options.onWritten)
    await this.setUpFor(plan, signal)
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
    return this.sandbox.environment.halt?.()
  }

  /** Never rejects. False when something is left. */
  async remove(): Promise<boolean> {
    this.stopWatching?.()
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

export const MEGABYTE = 2 ** 20
const LEAST_PAUSE_MS = 1000
/** Measuring takes no more than a tenth of the time. */
const PAUSE_PER_MEASURE = 9

export function overWriteLimit(megabytes: number): BotyardError {
  const message = `The bot wrote more than the limit of ${megabytes.toLocaleString('en-US')} MB, and was stopped.`
  const hint = 'If the task needs more, raise the limit in Settings under Sandbox, or as max_write_mb in config.toml.'
  return new BotyardError('write-limit', message, hint)
}

/** Tells `onWritten` now and then how many bytes the bot has written. Returns the way to stop. */
export function watchWriting(environment: Environment, onWritten: (bytes: number) => void): () => void {
  let isWatching = true
  const measure = async () => {
    const start = performance.now()
    // A sandbox that cannot be asked fails its next command.
    const bytes = await environment.written?.().catch(() => undefined)
    if (!isWatching) return
    if (bytes !== undefined) onWritten(bytes)
    timer = later(PAUSE_PER_MEASURE * (performance.now() - start))
  }
  const later = (pause = 0) => setTimeout(() => void measure(), Math.max(LEAST_PAUSE_MS, pause)).unref()
  let timer = later()
  return () => {
    isWatching = false
    clearTimeout(timer)
  }
}
