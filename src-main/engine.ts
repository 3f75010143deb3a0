import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import type { SharedBudget } from './agent/budget.ts'
import type { Supplier } from './agent/supplier.ts'
import type { Automations } from './wiring/automations.ts'
import type { Batches } from './wiring/batches.ts'
import type { Chats } from './wiring/chats.ts'
import type { Config } from './contract/config.ts'
import type { AskConsent } from './contract/consent.ts'
import { unknownServerWarnings } from './contract/mcp.ts'
import type { RunRequest, RunResult } from './contract/run-request.ts'
import { changesUnasked } from './contract/settings.ts'
import { requireSandbox, Sandboxes } from './environments/sandboxes.ts'
import type { Extensions } from './wiring/extensions.ts'
import type { FormDesk } from './wiring/form-desk.ts'
import type { Inbox } from './forms/inbox.ts'
import type { McpSetup } from './wiring/mcp-setup.ts'
import type { McpSupplier } from './mcp/supplier.ts'
import { Planner, type ModelAccess } from './wiring/planner.ts'
import { Providers } from './wiring/providers.ts'
import { confirmBroadFolders, confirmDirectAccess, confirmPlace, confirmTools } from './runs/consents.ts'
import { modelFor, type Plan } from './runs/plan.ts'
import { requirePrice } from './runs/price.ts'
import { reachOfRun } from './runs/reach.ts'
import { Runs } from './runs/runs.ts'
import type { Specialist } from './runs/team.ts'
import type { OpenSandbox } from './runs/workplace.ts'
import { Workbench } from './wiring/workbench.ts'
import { Workspace } from './workspace/workspace.ts'

const SWEEP_DELAY_MS = 1000

export interface StartedRun {
  id: string
  /** Never rejects. */
  finished: Promise<RunResult>
  stop(): void
}

/** What a program brings to a run, besides its request. */
export interface Brought extends ModelAccess {
  openSandbox?: OpenSandbox
  sharedBudget?: SharedBudget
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
  private readonly planner: Planner
  private readonly closing = new AbortController()
  private automated?: Promise<Automations>
  private batched?: Promise<Batches>
  private conversations?: Promise<Chats>
  private loadedExtensions?: Promise<Extensions>
  private formDesk?: Promise<FormDesk>
  private formInbox?: Promise<Inbox>
  private mcpSupplier?: Promise<McpSupplier>
  private mcpEditor?: Promise<McpSetup>
  private tidying: Promise<unknown> = Promise.resolve()

  constructor(readonly workspace: Workspace) {
    this.providers = new Providers(workspace)
    this.planner = new Planner(workspace, this.providers, async (id) => (await this.namedExtensions())?.model(id))
    this.runs = new Runs(workspace.home)
    this.sandboxes = new Sandboxes(workspace)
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
    return (this.formDesk ??= import('./wiring/form-desk.ts').then(({ FormDesk }) => new FormDesk(this)))
  }

  /** The documents of the Forms screen. Opening it starts the reader only if some are still queued. */
  inbox(): Promise<Inbox> {
    const { home, files } = this.workspace
    const needs = { desk: () => this.forms(), discard: (path: string) => files.discard(path) }
    return (this.formInbox ??= import('./forms/inbox.ts').then(({ Inbox }) => Inbox.open(join(home, 'forms'), needs)))
  }

  automations(): Promise<Automations> {
    return (this.automated ??= import('./wiring/automations.ts').then(({ Automations }) => new Automations(this)))
  }

  batches(): Promise<Batches> {
    return (this.batched ??= import('./wiring/batches.ts').then(({ Batches }) => new Batches(this, this.planner)))
  }

  chats(): Promise<Chats> {
    return (this.conversations ??= import('./wiring/chats.ts').then(({ Chats }) => new Chats(this)))
  }

  extensions(): Promise<Extensions> {
    return (this.loadedExtensions ??= import('./wiring/extensions.ts').then(({ Extensions }) => new Extensions(this)))
  }

  private async namedExtensions(): Promise<Extensions | undefined> {
    return (await this.workspace.config()).extensions.modules.length > 0 ? this.extensions() : undefined
  }

  mcp(): Promise<McpSupplier> {
    return (this.mcpSupplier ??= import('./mcp/supplier.ts').then(({ McpSupplier }) => new McpSupplier(this.workspace)))
  }

  mcpSetup(): Promise<McpSetup> {
    const open = async () =>
      new (await import('./wiring/mcp-setup.ts')).McpSetup(this.workspace, (await this.mcp()).servers)
    return (this.mcpEditor ??= open())
  }

  /** Each loads its code only when the config calls for it, so that a plain run starts as fast as ever. */
  async suppliers(plan?: Plan): Promise<Supplier[]> {
    const wanted: (Promise<Supplier> | false)[] = []
    const extensions = await this.namedExtensions()
    if (extensions) wanted.push(Promise.resolve(extensions.supplier))
    const schedules = plan?.tools.some(({ tool }) => tool.definition.provides === 'schedule')
    if (schedules) wanted.push(this.automations().then(({ supplier }) => supplier))
    // Once loaded, it must also see the last server go.
    if (this.mcpSupplier || (await this.workspace.config()).tools.mcp.servers.length > 0) wanted.push(this.mcp())
    return Promise.all(wanted.filter((supplier) => supplier !== false))
  }

  async defaultModel(): Promise<string | undefined> {
    return modelFor(await this.workspace.config())
  }

  /** Rejects when a run could not call this model, as far as that can be told without the network. */
  async checkModel(model: string): Promise<{ endpoint: string }> {
    if (await (await this.namedExtensions())?.model(model)) return { endpoint: 'an extension' }
    const { endpoint } = await this.providers.choose(model, await this.workspace.config(), {})
    return { endpoint }
  }

  /** Rejects, with nothing stored, when the request or a file that it names is wrong. */
  async startRun(request: RunRequest, ask?: AskConsent, brought: Brought = {}): Promise<StartedRun> {
    const { plan, config } = await this.planner.plan(request)
    const extensions = await this.namedExtensions()
    const extensionsOwn = await extensions?.admit(plan, config)
    if (!extensions) requireSandbox(plan.sandbox)
    if (config.tools.mcp.servers.length > 0) {
      const { refuseWritableServers } = await import('./mcp/trust.ts')
      refuseWritableServers(plan.setup, config.tools.mcp, this.workspace)
    }
    const model = await this.planner.model(plan, config, brought)
    if (plan.setup.maxCost !== undefined || brought.sharedBudget?.limitsCost) requirePrice(await model.load(), model.id)
    const specialists = await this.planner.specialists(plan, config, brought)
    for (const { bot } of [plan, ...specialists.map(({ plan }) => plan)]) {
      plan.warnings.push(...unknownServerWarnings(bot, config.tools.mcp.servers))
    }
    await this.confirm(plan, specialists, config, ask)
    return this.runs.start({
      plan,
      model,
      specialists,
      suppliers: await this.suppliers(plan),
      home: this.workspace.home,
      sharedBudget: brought.sharedBudget,
      ownKeys: this.providers.allKeys(config),
      openSandbox: brought.openSandbox ?? extensionsOwn ?? ((...wanted) => this.sandboxes.open(...wanted)),
      readForm: async (file, signal) => (await this.forms()).read(file, { signal }),
    })
  }

  /** Checks a request and asks for its consents, as starting it would. Resolves to what its run would reach. */
  async rehearse(request: RunRequest, ask?: AskConsent): Promise<string[]> {
    const { plan, config } = await this.planner.plan(request)
    await this.planner.model(plan, config, {})
    const specialists = await this.planner.specialists(plan, config, {})
    await this.confirm(plan, specialists, config, ask)
    return reachOfRun(plan, specialists, config)
  }

  /** The system prompt that a run of this request would begin with. */
  async systemPrompt(request: Omit<RunRequest, 'task'>): Promise<string> {
    const { plan, config } = await this.planner.plan({ ...request, task: 'None yet' })
    const [{ systemPromptFor }, reach, sandbox, suppliers] = await Promise.all([
      import('./runs/system-prompt.ts'),
      this.planner.specialists(plan, config, {}),
      this.sandboxes.describe(plan.sandbox),
      this.suppliers(),
    ])
    const placed = sandbox.kind === 'builtin' ? { ...plan, sandbox: sandbox.kind } : plan
    const iterations = plan.setup.maxIterations
    return systemPromptFor({ plan: placed, reach, sandbox, suppliers, iterations, depth: 0, followsUp: false })
  }

  /** Gets a sandbox ready for a run that is likely to come. Never rejects: what is wrong shows when it starts. */
  async warm(request: Omit<RunRequest, 'task'>): Promise<void> {
    try {
      const { plan } = await this.planner.plan({ ...request, task: 'None yet' })
      await confirmBroadFolders(pathsIn(plan))
      await (['auto', 'docker'].includes(plan.sandbox) ? this.sandboxes.warm(plan.spec) : this.sandboxes.cool())
    } catch {
      await this.sandboxes.cool()
    }
  }

  /** Stops the runs that are going, and resolves when their sandboxes are gone. */
  async close(): Promise<void> {
    this.closing.abort()
    // Before the reader, whose end would count as the failure of the files that it is reading.
    await this.formInbox?.then((inbox) => inbox.close(), warn)
    await this.batched?.then((batches) => batches.close(), warn)
    await this.automated?.then((automations) => automations.close(), warn)
    await Promise.all([
      this.runs.stopAll(),
      this.loadedExtensions?.then((extensions) => extensions.close()),
      this.workbench.close(),
      this.formDesk?.then((desk) => desk.close()),
      this.mcpSupplier?.then(({ servers }) => servers.close()),
      this.providers.close(),
      this.sandboxes.cool(),
      this.tidying,
    ])
  }

  private async confirm(plan: Plan, specialists: Specialist[], config: Config, ask?: AskConsent): Promise<void> {
    const { configFile, grants } = this.workspace
    await confirmPlace([plan, ...specialists.map(({ plan }) => plan)], config, grants, ask)
    // Whoever can write the config can name a program for Botyard to run outside the sandbox.
    const guarded = changesUnasked(plan.spec.mount?.access) ? [configFile] : []
    if (!plan.setup.request.allowBroadFolder) await confirmBroadFolders(pathsIn(plan), ask, guarded)
    await confirmDirectAccess(plan, grants, ask)
    const tools = [{ plan }, ...specialists].flatMap(({ plan }) => plan.tools)
    await confirmTools(tools, grants, ask)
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
