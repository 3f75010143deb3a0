import { hash } from 'node:crypto'
import { dirname, resolve } from 'node:path'
import type { Model, TokenProvider } from '../agent/model.ts'
import type { Bot } from '../contract/bot.ts'
import { checked } from '../contract/checked.ts'
import { samplingSchema, type Config } from '../contract/config.ts'
import { InputError, messageOf } from '../contract/errors.ts'
import { runRequestSchema, type RunRequest } from '../contract/run-request.ts'
import type { ToolFile } from '../contract/tool-definition.ts'
import { isSwitchedOn } from '../contract/tool-rules.ts'
import { isWithin } from '../platform/files.ts'
import type { Providers } from './providers.ts'
import { modelFor, planRun, type Plan, type PlanInput } from '../runs/plan.ts'
import { EVERY_BOT, excessOf, mayDelegate, type RunModel, type Specialist } from '../runs/team.ts'
import type { Workspace } from '../workspace/workspace.ts'

/** What a program may bring in place of a provider or its key. */
export interface ModelAccess {
  model?: Model
  tokenProvider?: TokenProvider
}

type Sources = Pick<PlanInput, 'config' | 'content'>

const providerOf = (model: string) => model.split('/')[0]

/** Turns a request into the bots, tools and models of a run, by the workspace's files. */
export class Planner {
  constructor(
    private readonly workspace: Workspace,
    private readonly providers: Providers,
    private readonly fromExtension: (model: string) => Promise<RunModel | undefined>,
  ) {}

  async plan(given: RunRequest): Promise<{ plan: Plan; config: Config }> {
    const request = checked(runRequestSchema, given)

    const { home } = this.workspace
    const [{ config, warnings }, bot] = await Promise.all([this.workspace.loadConfig(), this.botFor(request)])
    const content = await this.workspace.content(config)
    const plan = await this.planFor(request, bot, { config, content })
    plan.warnings.unshift(...warnings, ...content.broken.map(({ problem }) => `Not loaded: ${problem.message}`))
    if (plan.setup.folder && isWithin(plan.setup.folder, home)) {
      plan.warnings.push(`The folder holds Botyard's own workspace (${home}), so the bot can reach your settings.`)
    }
    return { plan, config }
  }

  async model({ setup, sampling }: Plan, config: Config, { model, tokenProvider }: ModelAccess): Promise<RunModel> {
    if (model) return { id: setup.model, secrets: [], load: () => Promise.resolve(model) }
    if (!setup.model) {
      const hint =
        'Name one as PROVIDER/NAME, such as ollama/qwen3, or set a default in Settings or under [llm] in config.toml.'
      throw new InputError('no-model', 'No model is chosen.', hint)
    }
    const extensionsOwn = await this.fromExtension(setup.model)
    if (extensionsOwn) return extensionsOwn
    const chosen = await this.providers.choose(setup.model, config, sampling, { tokenProvider })
    let loaded: Promise<Model> | undefined
    return { id: setup.model, secrets: chosen.secrets, load: () => (loaded ??= chosen.load()) }
  }

  /** A bot that is named must be fit for it. One that only `*` names is left out, with a warning. */
  async specialists(main: Plan, config: Config, access: ModelAccess): Promise<Specialist[]> {
    const { botCatalog } = this.workspace
    const names = main.bot.settings.delegates ?? []
    if (names.length === 0 || !mayDelegate(main, 0)) return []
    const sources = { config, content: await this.workspace.content(config) }
    const found = new Map<string, Specialist>()
    for (const name of names.filter((name) => name !== EVERY_BOT)) {
      const bot = await botCatalog.find(name, dirname(main.bot.file))
      if (bot.settings.enabled !== false) found.set(bot.id, await this.specialist(bot, main, sources, access))
    }
    if (!names.includes(EVERY_BOT)) return [...found.values()]

    const { items, broken } = await botCatalog.list()
    for (const { problem } of broken) main.warnings.push(`A bot is left out. ${problem.message}`)
    for (const bot of items.filter(({ id }) => id !== main.bot.id && !found.has(id))) {
      if (bot.settings.enabled === false || (bot.builtIn && bot.settings.delegates)) continue
      // It would be of no use, and its tools are slow to install.
      if (bot.builtIn && (bot.settings.network ?? 'none') !== 'none' && main.spec.network === 'none') continue
      await this.specialist(bot, main, sources, access).then(
        (specialist) => found.set(bot.id, specialist),
        (error: unknown) => main.warnings.push(`The bot "${bot.id}" is left out. ${messageOf(error)}`),
      )
    }
    return [...found.values()]
  }

  private async specialist(bot: Bot, main: Plan, sources: Sources, access: ModelAccess): Promise<Specialist> {
    const { config } = sources
    const { settings } = bot
    const model = (settings.model ?? settings.model_provider) ? modelFor(config, settings) : undefined
    const { mount } = main.spec
    const place = { folder: mount?.hostPath, mountAt: mount?.sandboxPath }
    const request = { ...place, task: main.setup.request.task, model: model ?? main.setup.model }
    const plan = await this.planFor(request, { ...bot, settings: { ...settings, folder: undefined } }, sources)
    const excess = excessOf(main, plan)
    if (excess) {
      const message = `"${bot.id}" would have more access than ${main.setup.botName}: ${excess}.`
      throw new InputError(
        'specialist-has-more',
        message,
        `Give ${main.setup.botName} the same, or take it from "${bot.id}".`,
      )
    }
    main.warnings.push(...plan.warnings)
    const setsSampling = Object.keys(samplingSchema.shape).some((key) => key in settings)
    if (!model && (access.model || !setsSampling)) return { plan }
    // A token goes only to the provider that it was given for.
    const tokenProvider =
      providerOf(plan.setup.model) === providerOf(main.setup.model) ? access.tokenProvider : undefined
    return { plan, model: await this.model(plan, config, { tokenProvider }) }
  }

  private async botFor({ bot: name, systemPrompt }: RunRequest): Promise<Bot> {
    if (name !== undefined) return this.workspace.botCatalog.find(name)
    if (systemPrompt === undefined) throw new InputError('bad-request', 'No bot is named.', 'Give bot or systemPrompt.')
    const settings = { name: 'Custom bot' }
    // Notes are kept by id, and two bots with different jobs must not share them.
    const id = `custom-${hash('sha256', systemPrompt).slice(0, 8)}`
    return { id, file: resolve('custom.md'), builtIn: false, settings, prompt: systemPrompt, warnings: [] }
  }

  private async planFor(request: RunRequest, bot: Bot, sources: Sources): Promise<Plan> {
    const { toolCatalog } = this.workspace
    const named = await Promise.all([
      ...(bot.settings.tools ?? []).map((tool) => toolCatalog.find(tool, dirname(bot.file))),
      ...(request.tools ?? []).map((tool) => toolCatalog.find(tool)),
    ])
    const isOn = ({ definition }: ToolFile) => isSwitchedOn(sources.config.tools, definition.name)
    const tools = [...new Map(named.filter(isOn).map((tool) => [tool.definition.name, tool])).values()]
    const lookUpVariable = (name: string) => this.workspace.variable(name)
    const plan = await planRun({ ...sources, request, bot, tools, lookUpVariable })
    for (const { definition } of named.filter((tool) => !isOn(tool) && !tool.definition.provides))
      plan.warnings.push(`The tool "${definition.name}" is switched off in config.toml.`)
    return plan
  }
}
