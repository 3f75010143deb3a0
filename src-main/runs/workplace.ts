import type { Entry, OpenedSandbox, Progress, Remains, SandboxSpec } from '../agent/environment.ts'
import { messageOf, toProblem } from '../contract/errors.ts'
import { setUpTools, startOptionsFor, type ToolNeeds } from '../tools/tool-needs.ts'
import type { Plan } from './plan.ts'
import { hasSameRights, within, type Specialist } from './team.ts'
import { watchWriting } from './write-limit.ts'

export type OpenSandbox = (choice: string, spec: SandboxSpec, progress: Progress) => Promise<OpenedSandbox>

const nameOf = ({ tool }: ToolNeeds) => tool.definition.name

export type Seed = () => AsyncIterable<Entry>

interface Site {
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
    private readonly site: Site,
  ) {}

  static async open(given: Plan, reach: Specialist[], site: Site): Promise<Workplace> {
    const openFor = async (plan: Plan) => {
      const tools = toolsIn(plan, reach)
      return new Workplace(await sandboxFor(plan, tools, site), plan, tools, site)
    }
    const workplace = await openFor(given)
    // Nothing has started yet, and who can share depends on the kind.
    const fellBack = workplace.sandbox.kind === 'builtin' && given.sandbox !== 'builtin'
    return fellBack ? openFor({ ...given, sandbox: 'builtin' }) : workplace
  }

  get stateFolder(): string {
    return this.site.stateFolder
  }

  /** Where the shell starts, as the shell knows it. */
  get startFolder(): string {
    const folder = this.plan.spec.mount?.sandboxPath ?? '/workdir'
    return this.sandbox.environment.relocate?.(folder) ?? folder
  }

  /** Whether the bot's changes are in the user's folder as soon as it makes them. */
  get writesDirectly(): boolean {
    return this.plan.setup.access === 'read-write' && !this.sandbox.environment.appliesLater
  }

  /** A specialist's tool that cannot be installed is left out, since that bot may never be called. */
  async start(seed: Seed | undefined, signal: AbortSignal): Promise<void> {
    const { tools, plan, site, stateFolder } = this
    let installing: string | undefined
    const begin: Progress['begin'] = (step) => ((installing = step.tool), site.progress.begin(step))
    const options = { ...startOptionsFor(tools, plan.copies), stateFolder, seed: seed?.(), signal }
    try {
      await this.sandbox.environment.start({ ...options, progress: { ...site.progress, begin } })
    } catch (error) {
      const guest = tools.slice(plan.tools.length).find((needs) => nameOf(needs) === installing)
      if (!guest || toProblem(error).code !== 'tool-failed') throw error
      site.progress.notice('warning', `${messageOf(error)} Only a specialist needs it, so the run goes on without it.`)
      await this.sandbox.environment.stop()
      this.tools = tools.filter((needs) => needs !== guest)
      this.sandbox = await sandboxFor(plan, this.tools, site)
      return this.start(seed, signal)
    }
    this.stopWatching = watchWriting(this.sandbox.environment, site.onWritten)
    await this.setUpFor(plan, signal)
  }

  /** Setup acts on the folder, so a specialist's waits until it is called. */
  async setUpFor({ tools }: Plan, signal: AbortSignal): Promise<void> {
    for (const needs of tools.filter((needs) => !this.setUp.has(nameOf(needs)))) {
      await setUpTools(this.sandbox.environment, [needs], { progress: this.site.progress, signal })
      this.setUp.add(nameOf(needs))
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
      const later = this.sandbox.kind === 'custom' ? 'did not stop' : 'will be removed at the next start'
      this.site.progress.notice('warning', `The sandbox ${later}: ${messageOf(error)}`)
      return false
    }
  }
}

function sandboxFor({ sandbox, spec, tools: own }: Plan, tools: ToolNeeds[], site: Site): Promise<OpenedSandbox> {
  const guests = tools.slice(own.length).map(({ installation }) => installation)
  return site.openSandbox(sandbox, { ...spec, installations: [...spec.installations, ...guests] }, site.progress)
}

/** The bot's own come first. */
function toolsIn(plan: Plan, reach: Specialist[]): ToolNeeds[] {
  const canBeHad = ({ installation }: ToolNeeds) => plan.sandbox !== 'builtin' || installation.install.length === 0
  const guests = reach
    .map((specialist) => within(plan, specialist.plan))
    .filter((child) => hasSameRights(plan, child) && child.tools.every(canBeHad))
  const all = [plan, ...guests].flatMap(({ tools }) => tools)
  return all.filter((needs) => all.find((first) => nameOf(first) === nameOf(needs)) === needs)
}
