import { dirname, join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import type { AskConsent } from './contract/consent.ts'
import { InputError } from './contract/errors.ts'
import { runRequestSchema, type RunRequest, type RunResult } from './contract/run-request.ts'
import { checkValue } from './contract/schema-issues.ts'
import { Sandboxes } from './environments/sandboxes.ts'
import type { FormDesk } from './form-desk.ts'
import type { Inbox } from './forms/inbox.ts'
import { isWithin } from './platform/files.ts'
import { Providers } from './providers.ts'
import { confirmBroadFolders, confirmTools } from './runs/consents.ts'
import { modelFor, planRun, type Plan } from './runs/plan.ts'
import { Runs } from './runs/runs.ts'
import { Workbench } from './workbench.ts'
import { Workspace } from './workspace/workspace.ts'

const SWEEP_DELAY_MS = 1000

export interface StartedRun {
  id: string
  /** Never rejects. */
  finished: Promise<RunResult>
  stop(): void
}

/**
 * Wires the features together. The window, the command line and the library all call this.
 * Only the window passes `ask`: elsewhere, naming a tool is the consent, and a broad folder needs a flag.
 */
export class Engine {
  readonly providers: Providers
  readonly runs: Runs
  readonly sandboxes: Sandboxes
  readonly workbench: Workbench
  private readonly closing = new AbortController()
  private formDesk?: Promise<FormDesk>
  private formInbox?: Promise<Inbox>
  private tidying: Promise<unknown> = Promise.resolve()

  constructor(readonly workspace: Workspace) {
    this.providers = new Providers(workspace)
    this.runs = new Runs(workspace.home)
    this.sandboxes = new Sandboxes(workspace.home)
    this.workbench = new Workbench(workspace, this.sandboxes)
  }

  /** Resolves once the runs of dead processes are saved and closed. Their containers go in the background. */
  async recover(): Promise<void> {
    const recovered = this.tidying.then(() => this.runs.recover((folder) => this.sandboxes.wreckIn(folder))).catch(warn)
    // The sweep waits a moment, or until closing, so that it does not slow the first run.
    const later = () => setTimeout(SWEEP_DELAY_MS, undefined, { signal: this.closing.signal }).catch(() => {})
    // Without Docker there is nothing to sweep.
    const sweep = () => this.sandboxes.sweep(() => this.runs.stateFolders()).catch(() => {})
    this.tidying = recovered.then(later).then(sweep)
    await recovered
  }

  forms(): Promise<FormDesk> {
    return (this.formDesk ??= import('./form-desk.ts').then(({ FormDesk }) => new FormDesk(this)))
  }

  /** The documents of the Forms screen. Opening it starts the reader only if some are still queued. */
  inbox(): Promise<Inbox> {
    const { home, files } = this.workspace
    const needs = { desk: () => this.forms(), discard: (path: string) => files.discard(path) }
    return (this.formInbox ??= import('./forms/inbox.ts').then(({ Inbox }) => Inbox.open(join(home, 'forms'), needs)))
  }

  async defaultModel(): Promise<string | undefined> {
    return modelFor(await this.workspace.config())
  }

  /** Rejects when a run could not call this model, as far as that can be told without the network. */
  async checkModel(model: string): Promise<{ endpoint: string }> {
    const { endpoint } = await this.providers.choose(model, await this.workspace.config(), {})
    return { endpoint }
  }

  /** Rejects, with nothing stored, when the request or a file that it names is wrong. */
  async startRun(request: RunRequest, ask?: AskConsent): Promise<StartedRun> {
    const { plan, config } = await this.plan(request)
    if (!plan.setup.model) {
      const hint =
        'Name one as PROVIDER/NAME, such as ollama/qwen3, or set a default in Settings or under [llm] in config.toml.'
      throw new InputError('no-model', 'No model is chosen.', hint)
    }
    const model = await this.providers.choose(plan.setup.model, config, plan.sampling)
    if (!request.allowBroadFolder) await confirmBroadFolders(pathsIn(plan), ask)
    await confirmTools(plan.tools, this.workspace.grants, ask)
    return this.runs.start({
      plan,
      model,
      home: this.workspace.home,
      openSandbox: (progress) => this.sandboxes.open(plan.sandbox, plan.spec, progress),
      readForm: async (file, signal) => (await this.forms()).read(file, { signal }),
    })
  }

  /** Gets a sandbox ready for a run that is likely to come. Never rejects: what is wrong shows when it starts. */
  async warm(request: Omit<RunRequest, 'task'>): Promise<void> {
    try {
      const { plan } = await this.plan({ ...request, task: 'None yet' })
      await confirmBroadFolders(pathsIn(plan))
      await (plan.sandbox === 'builtin' ? this.sandboxes.cool() : this.sandboxes.warm(plan.spec))
    } catch {
      await this.sandboxes.cool()
    }
  }

  /** Stops the runs that are going, and resolves when their sandboxes are gone. */
  async close(): Promise<void> {
    this.closing.abort()
    // Before the reader, whose end would count as the failure of the files that it is reading.
    await this.formInbox?.then((inbox) => inbox.close(), warn)
    await Promise.all([
      this.runs.stopAll(),
      this.workbench.close(),
      this.formDesk?.then((desk) => desk.close()),
      this.providers.close(),
      this.sandboxes.cool(),
      this.tidying,
    ])
  }

  private async plan(given: RunRequest) {
    const checked = checkValue(runRequestSchema, given)
    if (checked.issues) throw new InputError('bad-request', checked.issues[0]?.message ?? '', checked.issues[0]?.hint)
    const request = checked.value

    const { botCatalog, toolCatalog, home } = this.workspace
    const [{ config, warnings }, bot] = await Promise.all([this.workspace.loadConfig(), botCatalog.find(request.bot)])
    const named = await Promise.all([
      ...(bot.settings.tools ?? []).map((tool) => toolCatalog.find(tool, dirname(bot.file))),
      ...(request.tools ?? []).map((tool) => toolCatalog.find(tool)),
    ])
    const tools = [...new Map(named.map((tool) => [tool.definition.name, tool])).values()]
    const plan = await planRun({ request, bot, tools, config, lookUpVariable: (name) => this.workspace.variable(name) })
    plan.warnings.unshift(...warnings)
    if (plan.setup.folder && isWithin(plan.setup.folder, home)) {
      plan.warnings.push(`The folder holds Botyard's own workspace (${home}), so the bot can reach your settings.`)
    }
    return { plan, config }
  }
}

function pathsIn({ spec, copies }: Plan): string[] {
  return [...(spec.mount ? [spec.mount] : []), ...copies].map(({ hostPath }) => hostPath)
}

function warn(error: unknown): void {
  process.emitWarning(error as Error)
}

export function openEngine(home?: string): Engine {
  return new Engine(new Workspace(home))
}
