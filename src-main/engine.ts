import { dirname } from 'node:path'
import { InputError } from './contract/errors.ts'
import { runRequestSchema, type RunRequest, type RunResult } from './contract/run-request.ts'
import { checkValue } from './contract/schema-issues.ts'
import { Sandboxes } from './environments/sandboxes.ts'
import { chooseModel } from './models/choose-model.ts'
import { modelFor, planRun } from './runs/plan.ts'
import { Runs } from './runs/runs.ts'
import { Workspace } from './workspace/workspace.ts'

export interface StartedRun {
  id: string
  /** Never rejects. */
  finished: Promise<RunResult>
  stop(): void
}

/** Wires the features together. The window, the command line and the library all call this. */
export class Engine {
  readonly runs: Runs
  readonly sandboxes: Sandboxes

  constructor(readonly workspace: Workspace) {
    this.runs = new Runs(workspace.home)
    this.sandboxes = new Sandboxes(workspace.home)
  }

  async defaultModel(): Promise<string | undefined> {
    return modelFor(await this.workspace.config())
  }

  /** Rejects, with nothing stored, when the request or a file that it names is wrong. */
  async startRun(request: RunRequest): Promise<StartedRun> {
    const { plan, config } = await this.plan(request)
    if (!plan.setup.model) {
      const hint =
        'Name one as PROVIDER/NAME, such as ollama/qwen3, or set provider and model under [llm] in config.toml.'
      throw new InputError('no-model', 'No model is chosen.', hint)
    }
    const model = chooseModel(plan.setup.model, config, plan.sampling)
    return this.runs.start({ plan, model, openSandbox: () => this.sandboxes.open(plan.spec) })
  }

  /** Stops the runs that are going, and resolves when their sandboxes are gone. */
  async close(): Promise<void> {
    await this.runs.stopAll()
  }

  private async plan(given: RunRequest) {
    const checked = checkValue(runRequestSchema, given)
    if (checked.issues) throw new InputError('bad-request', checked.issues[0]?.message ?? '', checked.issues[0]?.hint)
    const request = checked.value

    const { botCatalog, toolCatalog } = this.workspace
    const [{ config, warnings }, bot] = await Promise.all([this.workspace.loadConfig(), botCatalog.find(request.bot)])
    const named = await Promise.all([
      ...(bot.settings.tools ?? []).map((tool) => toolCatalog.find(tool, dirname(bot.file))),
      ...(request.tools ?? []).map((tool) => toolCatalog.find(tool)),
    ])
    const tools = [...new Map(named.map((tool) => [tool.definition.name, tool])).values()]
    const plan = await planRun({ request, bot, tools, config, lookUpVariable: (name) => process.env[name] })
    plan.warnings.unshift(...warnings)
    return { plan, config }
  }
}

export function openEngine(home?: string): Engine {
  return new Engine(new Workspace(home))
}
