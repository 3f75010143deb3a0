import { dirname } from 'node:path'
import { requirePrice, type SharedBudget } from '../agent/budget.ts'
import type { Model, TokenProvider } from '../agent/model.ts'
import { modelOf, networkOf } from '../common/bot-settings.ts'
import { matchesAny } from '../common/names.ts'
import type { Bot } from '../contract/bot.ts'
import { samplingSchema } from '../contract/config.ts'
import type { AskConsent } from '../contract/consent.ts'
import { InputError, messageOf } from '../contract/errors.ts'
import type { RunEvent } from '../contract/run-events.ts'
import type { RunRequest } from '../contract/run-request.ts'
import { requireSandbox, type OpenSandbox, type Sandboxes } from '../environments/sandboxes.ts'
import type { Documents } from '../documents/documents.ts'
import type { Forms } from '../forms/forms.ts'
import type { Providers } from '../models/providers.ts'
import type { Workspace } from '../workspace/workspace.ts'
import type { Approve } from './approvals.ts'
import { confirmRun } from './consents.ts'
import type { Answer } from './dialogue.ts'
import { planBot, planRun, type Plan } from './plan.ts'
import type { RunModel, Supplier } from './supplier.ts'
import { EVERY_BOT, excessOf, mayDelegate, type Specialist } from './team.ts'

/** What runs need of the features below them. */
export interface RunServices {
  workspace: Workspace
  providers: Providers
  sandboxes: Sandboxes
  forms: () => Promise<Forms>
  documents: () => Promise<Documents>
  suppliers: (plan: Plan) => Promise<Supplier[]>
}

/** What a caller starts a run with, besides its request. */
export interface RunControls {
  /** Only the window asks. Elsewhere, naming a tool is the consent, and a broad folder needs a flag. */
  ask?: AskConsent
  /** Without it, a call that needs approval is denied. */
  approve?: Approve
  /** Without it, no one is there for the bot's questions or a new host. */
  answer?: Answer
  /** A follow-up may come, so its sandbox is kept for a while. */
  keepsWarm?: boolean
  onEvent?: (event: RunEvent, runId: string) => void
  /** Gets the terminal's text. */
  onOutput?: (text: string) => void
  /** Stops the run. */
  signal?: AbortSignal
  sharedBudget?: SharedBudget
  /** A program may bring these in place of a provider, its key or a sandbox. */
  model?: Model
  tokenProvider?: TokenProvider
  openSandbox?: OpenSandbox
}

/** A run that may start, with all that was chosen for it. */
export interface AdmittedRun {
  plan: Plan
  model: RunModel
  specialists: Specialist[]
  suppliers: Supplier[]
  openSandbox: OpenSandbox
}

const providerOf = (model = '') => model.split('/')[0]

/** Decides whether a request may run, and with which bots, models and sandbox. It stores only the user's consents. */
export class Admission {
  private constructor(
    private readonly services: RunServices,
    private readonly controls: RunControls,
    readonly plan: Plan,
    readonly suppliers: Supplier[],
  ) {}

  static async of(services: RunServices, request: RunRequest, controls: RunControls = {}): Promise<Admission> {
    const plan = await planRun(services.workspace, request)
    return new Admission(services, controls, plan, await services.suppliers(plan))
  }

  /** Rejects when the request or a file that it names is wrong, or the user does not agree. */
  async admit(): Promise<AdmittedRun> {
    const { plan, suppliers, controls } = this
    const { workspace, sandboxes } = this.services
    for (const supplier of suppliers) await supplier.admit?.(plan)
    const environments = new Map(suppliers.flatMap((supplier) => [...(supplier.environments?.() ?? [])]))
    const supplied = environments.get(plan.settings.sandbox)
    if (!supplied) requireSandbox(plan.settings.sandbox, [...environments.keys()])

    const model = await this.modelOf(plan, controls)
    const limitsCost = plan.settings.max_cost_usd !== undefined || controls.sharedBudget?.limitsCost
    if (limitsCost) requirePrice(await model.load(), model.id)
    const specialists = await this.specialists()
    const others = specialists.map(({ plan }) => plan)
    plan.warnings.push(...[plan, ...others].flatMap(unknownServerWarnings))
    await confirmRun(plan, others, workspace, controls.ask)
    const openSandbox = controls.openSandbox ?? supplied ?? sandboxes.open.bind(sandboxes)
    return { plan, model, specialists, suppliers, openSandbox }
  }

  /** A bot that is named must be fit for it. One that only `*` names is left out, with a warning. */
  async specialists(): Promise<Specialist[]> {
    const { botCatalog } = this.services.workspace
    const { bot: main, settings, warnings } = this.plan
    const names = settings.delegates ?? []
    if (!mayDelegate(this.plan, 0)) return []
    const found = new Map<string, Specialist>()
    for (const name of names.filter((name) => name !== EVERY_BOT)) {
      const bot = await botCatalog.find(name, dirname(main.file))
      if (bot.settings.enabled !== false) found.set(bot.id, await this.specialist(bot))
    }
    if (!names.includes(EVERY_BOT)) return [...found.values()]

    const { items, broken } = await botCatalog.list()
    for (const { problem } of broken) warnings.push(`A bot is left out. ${problem.message}`)
    for (const bot of items.filter(({ id }) => id !== main.id && !found.has(id))) {
      if (bot.settings.enabled === false || (bot.builtIn && bot.settings.delegates)) continue
      // It would be of no use, and its tools are slow to install.
      if (bot.builtIn && networkOf(bot.settings) !== 'none' && settings.network === 'none') continue
      await this.specialist(bot).then(
        (specialist) => found.set(bot.id, specialist),
        (error: unknown) => warnings.push(`The bot "${bot.id}" is left out. ${messageOf(error)}`),
      )
    }
    return [...found.values()]
  }

  private async specialist(bot: Bot): Promise<Specialist> {
    const { plan: main, controls } = this
    const { name, folder = null, model, model_provider } = main.settings
    const hasModel = (bot.settings.model ?? bot.settings.model_provider) && modelOf(bot.settings, main.config.llm)
    const overrides = { folder, ...(!hasModel && { model, model_provider }) }
    const request = { task: main.request.task, mountAt: main.mount?.sandboxPath, overrides }
    const plan = await planBot(this.services.workspace, { ...main, request }, bot)
    const excess = excessOf(main, plan)
    if (excess) {
      const message = `"${bot.id}" would have more access than ${name}: ${excess}.`
      throw new InputError('specialist-has-more', message, `Give ${name} the same, or take it from "${bot.id}".`)
    }
    main.warnings.push(...plan.warnings)
    const setsSampling = Object.keys(samplingSchema.shape).some((key) => key in bot.settings)
    if (!hasModel && (controls.model || !setsSampling)) return { plan }
    // A token goes only to the provider that it was given for.
    const tokenProvider = providerOf(plan.settings.model) === providerOf(model) ? controls.tokenProvider : undefined
    return { plan, model: await this.modelOf(plan, { tokenProvider }) }
  }

  private async modelOf({ settings, config }: Plan, { model, tokenProvider }: RunControls): Promise<RunModel> {
    const id = settings.model ?? ''
    if (model) return { id, secrets: [], load: () => Promise.resolve(model) }
    if (!id) {
      const hint = 'Choose a default under Models in Settings, or name one with its provider, such as ollama/qwen3.'
      throw new InputError('no-model', 'No model is chosen.', hint)
    }
    for (const supplier of this.suppliers) {
      const supplied = await supplier.model?.(id)
      if (supplied) return supplied
    }
    const chosen = await this.services.providers.choose(id, config, settings, tokenProvider)
    let loaded: Promise<Model> | undefined
    return { id, service: chosen.service, secrets: chosen.secrets, load: () => (loaded ??= chosen.load()) }
  }
}

function unknownServerWarnings({ bot, settings, config }: Plan): string[] {
  return (settings.mcp_servers ?? [])
    .filter((pattern) => pattern !== '*' && !config.tools.mcp.servers.some(({ name }) => matchesAny([pattern], name)))
    .map((pattern) => `The bot "${bot.id}" names the MCP server "${pattern}", and config.toml has no such server.`)
}
