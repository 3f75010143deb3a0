import type { Entry, OpenedSandbox, Progress, SandboxSpec, Watch } from '../agent/environment.ts'
import { messageOf } from '../contract/errors.ts'
import { setUpTools, startOptionsFor, type ToolNeeds } from '../tools/tool-needs.ts'
import type { Plan } from './plan.ts'
import { hasSameRights, within, type Specialist } from './team.ts'

export type OpenSandbox = (choice: string, spec: SandboxSpec, progress: Progress) => Promise<OpenedSandbox>

const nameOf = ({ tool }: ToolNeeds) => tool.definition.name

/** A sandbox with the tools of the bot that it is for, and of the specialists that can share it. */
export class Workplace {
  private constructor(
    readonly sandbox: OpenedSandbox,
    readonly plan: Plan,
    private readonly tools: ToolNeeds[],
    readonly stateFolder: string,
  ) {}

  static async open(
    given: Plan,
    reach: Specialist[],
    { openSandbox, progress, stateFolder }: { openSandbox: OpenSandbox; progress: Progress; stateFolder: string },
  ): Promise<Workplace> {
    const openFor = async (plan: Plan) => {
      const tools = toolsIn(plan, reach)
      const guests = tools.slice(plan.tools.length).map(({ installation }) => installation)
      const spec = { ...plan.spec, installations: [...plan.spec.installations, ...guests] }
      return new Workplace(await openSandbox(plan.sandbox, spec, progress), plan, tools, stateFolder)
    }
    const workplace = await openFor(given)
    // Nothing has started yet, and who can share depends on the kind.
    const fellBack = workplace.sandbox.kind === 'builtin' && given.sandbox !== 'builtin'
    return fellBack ? openFor({ ...given, sandbox: 'builtin' }) : workplace
  }

  async start(seed: AsyncIterable<Entry> | undefined, watch: Watch): Promise<void> {
    const { tools, plan, stateFolder } = this
    const { environment } = this.sandbox
    await environment.start({ ...startOptionsFor(tools, plan.copies), stateFolder, seed, ...watch })
    await setUpTools(environment, tools, watch)
  }

  suits(child: Plan): boolean {
    const isHere = ({ tool }: ToolNeeds) => this.tools.some((needs) => needs.tool.file === tool.file)
    return hasSameRights(this.plan, child) && child.tools.every(isHere)
  }

  /** Never rejects. */
  async remove(progress: Progress): Promise<void> {
    await this.sandbox.environment.stop().catch((error: unknown) => {
      const later = this.sandbox.kind === 'custom' ? 'did not stop' : 'will be removed at the next start'
      progress.notice('warning', `The sandbox ${later}: ${messageOf(error)}`)
    })
  }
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
