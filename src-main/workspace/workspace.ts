import { existsSync } from 'node:fs'
import { mkdir } from 'node:fs/promises'
import { dirname, join, resolve } from 'node:path'
import envPaths from 'env-paths'
import pLimit from 'p-limit'
import type { Bot } from '../contract/bot.ts'
import type { Config, ConfigStep } from '../contract/config.ts'
import type { Content } from '../contract/content.ts'
import { InputError, type Listing } from '../contract/errors.ts'
import type { SecretSummary } from '../contract/ipc/settings.ts'
import type { ToolFile } from '../contract/tool-definition.ts'
import { readUserText, resolveUserPath } from '../platform/files.ts'
import { packagePath } from '../platform/package-path.ts'
import { parseBot } from './bot-file.ts'
import { Catalog } from './catalog.ts'
import { parseConfig, SECRET_MARK, type LoadedConfig } from './config-file.ts'
import { SavedConsents } from './consents.ts'
import { configInOwnNames, listsInOwnNames } from './minibot-names.ts'
import { Notes } from './notes.ts'
import { Prompts } from './prompts.ts'
import { Skills } from './skills.ts'
import { UserFiles } from './user-files.ts'
import type { Label, Vault } from './vault.ts'
import type { Area } from './watch.ts'
import { parseTool } from './yaml-file.ts'

/** The one folder that holds all that a user has set up. */
export class Workspace {
  readonly home: string
  configFile: string
  /** For a process that stays open: while the file has a mistake, the last good config is in force. */
  keepsLastGoodConfig = false
  readonly prompts = new Prompts(this)
  readonly skills = new Skills(this)
  readonly files: UserFiles
  readonly consents: SavedConsents
  readonly notes: Notes
  readonly botCatalog: Catalog<Bot>
  readonly toolCatalog: Catalog<ToolFile>
  readonly #vaultFile: string
  #lastGood?: LoadedConfig & { written: Config }
  #vault?: Promise<Vault>
  readonly #inTurn = pLimit(1)

  constructor(home = process.env.BOTYARD_HOME || envPaths('botyard', { suffix: '' }).data) {
    this.home = resolve(home)
    this.configFile = join(this.home, 'config.toml')
    this.#vaultFile = join(this.home, 'vault.json')
    this.files = new UserFiles(join(this.home, 'trash'))
    this.consents = new SavedConsents(this.home)
    this.notes = new Notes(this.home, this.files)
    this.botCatalog = new Catalog({
      noun: 'bot',
      extensions: ['.md'],
      userFolder: () => this.besideConfig(this.#lastGood?.config.orchestration.directory ?? 'agents'),
      locate: () => this.loadConfig().catch(() => {}),
      builtInFolder: packagePath('resources', 'bots'),
      parse(text, file, builtIn) {
        const bot = parseBot(text, file, builtIn)
        return { ...bot, settings: listsInOwnNames(bot.settings) }
      },
      nameOf: (bot) => bot.id,
      isNamedByFile: true,
    })
    this.toolCatalog = new Catalog({
      noun: 'tool',
      extensions: ['.yaml', '.yml'],
      userFolder: () => join(this.home, 'tools'),
      builtInFolder: packagePath('tools'),
      parse: parseTool,
      nameOf: (tool) => tool.definition.name,
    })
  }

  /** Where a path in the config leads. */
  besideConfig(path: string): string {
    return resolveUserPath(dirname(this.configFile), path)
  }

  /** `written` lacks the names that Botyard adds for MiniBot's. */
  async loadConfig(): Promise<LoadedConfig & { written: Config }> {
    try {
      const text = existsSync(this.configFile) ? await readUserText(this.configFile) : ''
      const loaded = parseConfig(text, this.configFile)
      return (this.#lastGood = { ...loaded, config: configInOwnNames(loaded.config), written: loaded.config })
    } catch (error) {
      if (!this.keepsLastGoodConfig || !this.#lastGood || !(error instanceof InputError)) throw error
      const warnings = [`${error.message} The last good config is still in force.`]
      return { ...this.#lastGood, mistake: error, warnings }
    }
  }

  /** Takes settings, bots, prompts and skills from elsewhere. Runs and keys stay in the workspace. */
  async useConfig(file: string): Promise<void> {
    await readUserText(resolve(file))
    this.configFile = resolve(file)
  }

  async content(config: Config): Promise<Content> {
    const [prompts, skills] = await Promise.all([this.prompts.list(config), this.skills.list(config)])
    return { prompts: prompts.items, skills: skills.items, broken: [...prompts.broken, ...skills.broken] }
  }

  async config(): Promise<Config> {
    return (await this.loadConfig()).config
  }

  /** One at a time, each planned from the config as it then is. */
  editConfig(plan: (config: Config) => ConfigStep[]): Promise<void> {
    return this.#inTurn(async () => (await import('./config-editor.ts')).editConfig(this.configFile, this.files, plan))
  }

  vault(): Promise<Vault> {
    return (this.#vault ??= import('./vault.ts').then(({ Vault }) => new Vault(this.#vaultFile, this.files)))
  }

  /** Loads none of the vault's code when there is nothing in it to find. */
  vaultIfAny(): Promise<Vault | undefined> {
    return this.#vault || existsSync(this.#vaultFile) ? this.vault() : Promise.resolve(undefined)
  }

  /** Empty when the vault is damaged, which its state tells. */
  async savedLabels(): Promise<Label[]> {
    return (await (await this.vaultIfAny())?.labels().catch(() => [])) ?? []
  }

  /** The value of a variable that a tool declares: a saved secret, or else from the environment. */
  async variable(name: string): Promise<string | undefined> {
    const vault = await this.vaultIfAny()
    // A secret that the config names is a provider's key, which no tool gets.
    if (!vault || (await this.loadConfig()).secretNames.includes(name)) return process.env[name]
    const saved = await vault.get({ kind: 'secret', name }).catch((error: unknown) => {
      if (process.env[name] === undefined) throw error
    })
    return saved ?? process.env[name]
  }

  /** Fills in the secrets that a value of the config names. */
  async reveal(text: string, onSecret: (secret: string) => void): Promise<string> {
    const parts = text.split(SECRET_MARK)
    for (let index = 1; index < parts.length; index += 2) {
      const name = parts[index] ?? ''
      const secret = await (await this.vaultIfAny())?.get({ kind: 'secret', name })
      if (secret === undefined) {
        const hint = `Save it under Secrets in Settings, or with "botyard secrets set ${name}".`
        throw new InputError('secret-missing', `config.toml uses the secret ${name}, which is not saved.`, hint)
      }
      onSecret((parts[index] = secret))
    }
    return parts.join('')
  }

  /** Those that are saved, and those that tools or the config ask for. */
  async secrets(): Promise<SecretSummary[]> {
    const saved = (await this.savedLabels()).filter(({ kind }) => kind === 'secret').map(({ name }) => name)
    const inConfig = (await this.loadConfig().catch(() => undefined))?.secretNames ?? []
    const tools = (await this.tools()).items.map(({ definition }) => definition)
    const names = new Set([...saved, ...inConfig, ...tools.flatMap((tool) => tool.env_variables)])
    return [...names].sort().map((name) => {
      const usedBy = tools.filter((tool) => tool.env_variables.includes(name)).map((tool) => tool.name)
      const inVariable = usedBy.length > 0 && process.env[name] !== undefined
      return {
        name,
        usedBy: inConfig.includes(name) ? [...usedBy, 'config.toml'] : usedBy,
        source: saved.includes(name) ? 'vault' : inVariable ? 'variable' : undefined,
      }
    })
  }

  /** Resolves to the way to stop watching. */
  async watch(onChange: (area: Area) => void): Promise<() => Promise<void>> {
    await mkdir(this.home, { recursive: true })
    return (await import('./watch.ts')).watchWorkspace(this.home, onChange)
  }

  bots(): Promise<Listing<Bot>> {
    return this.botCatalog.list()
  }

  tools(): Promise<Listing<ToolFile>> {
    return this.toolCatalog.list()
  }
}
