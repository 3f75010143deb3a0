import { isDeepStrictEqual } from 'node:util'
import { modelOf } from '../common/bot-settings.ts'
import type { AuthMethod, Config, ModelConfig } from '../contract/config.ts'
import { InputError, orUndefined, toProblem } from '../contract/errors.ts'
import type { ModelList, ModelSummary, ProviderSummary, PullProgress, Readiness } from '../contract/ipc/models.ts'
import type { Label } from '../workspace/vault.ts'
import type { Workspace } from '../workspace/workspace.ts'
import { chooseModel, splitModelId } from './choose-model.ts'
import { callsTools, modelToDownload, ranked } from './first-model.ts'
import { builtInProviders, canonicalName, isOllamaCloud } from './known-providers.ts'
import { listModels } from './list-models.ts'
import {
  additionEdits,
  addressEdits,
  defaultModelEdits,
  detailEdits,
  isSignedInByConfig,
  modelSummaries,
  planAuth,
  removalEdits,
  type TokenConsent,
} from './provider-edits.ts'
import type { Providers } from './providers.ts'
import { endpointOf, isKeyText, providerNames, settingsOf, type ProviderSettings } from './resolve-provider.ts'

const OLLAMA = canonicalName('ollama')
const MOST_TRIED = 3
/** Ollama first loads the model, and it may think at length. */
const TEST_PATIENCE_MS = 180_000
const ABOUT_ONE_MODEL = /^model-(unknown|forbidden|request-rejected|server-error|stream-broken)$/

/** Shows, tests and changes providers. Nothing that it returns holds a key. */
export class ProviderSetup {
  #pulling?: AbortController

  constructor(
    private readonly workspace: Workspace,
    private readonly providers: Providers,
  ) {}

  async list(): Promise<ProviderSummary[]> {
    const [config, labels] = await Promise.all([this.workspace.config(), this.workspace.savedLabels()])
    return providerNames(config).map((name) => summaryOf(settingsOf(name, config), labels))
  }

  /** The provider's own list, after the `models` in the config, which are offered even when it fails. */
  async models(name: string): Promise<ModelList> {
    const config = await this.workspace.config()
    const configured = settingsOf(name, config).section.models ?? []
    try {
      const listed = await listModels(await this.providers.signIn(name, config))
      const toDownload = canonicalName(name) === OLLAMA ? modelToDownload() : undefined
      return { models: [...new Set([...configured, ...listed.map((model) => model.name)])], toDownload }
    } catch (error) {
      return { models: configured, problem: toProblem(error) }
    }
  }

  /** Whether the default model could be called. Only Ollama is contacted to find out. */
  async readiness(): Promise<Readiness> {
    let model: string | undefined
    try {
      const config = await this.workspace.config()
      model = modelOf({}, config.llm)
      if (model) await this.checkModel(model, config)
      return { model }
    } catch (error) {
      return { model, problem: toProblem(error) }
    }
  }

  /** Makes the provider's most suitable model the default, once it has called a tool. `only` is one that the user chose. */
  async chooseDefault(name: string, only?: string): Promise<string> {
    const config = await this.workspace.config()
    const provider = await this.providers.signIn(name, config)
    // Whoever wants a model on this computer must not be given one that runs elsewhere.
    const names = only ? [only] : ranked(await listModels(provider)).filter((model) => !isOllamaCloud(model))
    const tried = names.slice(0, MOST_TRIED)
    for (const model of tried) {
      const id = `${provider.name === OLLAMA ? 'ollama' : provider.name}/${model}`
      const signal = AbortSignal.timeout(TEST_PATIENCE_MS)
      const loaded = await chooseModel(id, config, {}, provider).load()
      const passes = await callsTools(loaded, signal).catch((error: unknown) => {
        if (!signal.aborted && !ABOUT_ONE_MODEL.test(toProblem(error).code)) throw error
      })
      if (!passes) continue
      // The user may have chosen one meanwhile.
      await this.workspace.editConfig((now) =>
        modelOf({}, now.llm) === modelOf({}, config.llm) ? defaultModelEdits(now, id) : [],
      )
      return id
    }
    const message =
      tried.length > 0
        ? `${tried.join(', ')} did not use a tool when asked to, and bots need that.`
        : 'None of its models suits a bot here.'
    throw new InputError(
      'no-suitable-model',
      message,
      provider.name === OLLAMA ? 'Download another.' : 'Choose one under Default model.',
    )
  }

  setDefault(model?: string): Promise<void> {
    return this.workspace.editConfig((config) => defaultModelEdits(config, model?.trim()))
  }

  add(name: string, address: string): Promise<void> {
    return this.workspace.editConfig((config) => additionEdits(config, name.trim(), address.trim()))
  }

  setAddress(name: string, address: string): Promise<void> {
    return this.workspace.editConfig((config) => addressEdits(config, name, address.trim()))
  }

  /** False when the user did not agree. */
  async setAuth(
    name: string,
    method: AuthMethod,
    command: string | undefined,
    ask: (consent: TokenConsent) => Promise<boolean>,
  ): Promise<boolean> {
    const plan = (config: Config) => planAuth(config, name, method, command?.trim())
    const { consent } = plan(await this.workspace.config())
    if (consent && !(await ask(consent))) return false
    await this.workspace.editConfig((config) => {
      const now = plan(config)
      if (isDeepStrictEqual(now.consent, consent)) return now.edits
      throw new InputError('provider-changed', `${name} was changed while you were being asked.`, 'Try again.')
    })
    return true
  }

  async summaries(): Promise<ModelSummary[]> {
    const config = await this.workspace.config()
    return modelSummaries(config, modelOf({}, config.llm))
  }

  setDetails(model: string, details: ModelConfig): Promise<void> {
    return this.workspace.editConfig((config) => detailEdits(config, model, details))
  }

  async remove(name: string): Promise<void> {
    // A refusal must come before the key goes, and a locked vault before the section does.
    removalEdits(await this.workspace.config(), name)
    await this.clearKey(name)
    await this.workspace.editConfig((config) => removalEdits(config, name))
  }

  /** Resolves to the endpoint that the key is now bound to. */
  async setKey(given: string, pasted: string): Promise<string> {
    const settings = settingsOf(given, await this.workspace.config())
    const { name, key } = settings
    if (key.source === 'config') {
      throw new InputError('key-in-config', `${name} takes its key from ${key.place}.`, 'Remove it there first.')
    }
    if (!isKeyText(pasted.trim())) {
      const message = 'That holds a line break or another character that no key has.'
      throw new InputError('model-key-invalid', message, 'Copy the key again.')
    }
    const { endpoint } = endpointOf(settings)
    await (await this.workspace.vault()).set({ kind: 'provider', name, endpoint }, pasted.trim())
    return endpoint
  }

  async clearKey(name: string): Promise<boolean> {
    return (await this.workspace.vault()).clear({ kind: 'provider', name: canonicalName(name) })
  }

  /** Has Ollama download a model. False when it was cancelled. The last report has no progress. */
  async pull(model: string, onProgress: (progress?: PullProgress) => void): Promise<boolean> {
    if (this.#pulling) throw new InputError('pull-going', 'A download is going.', 'Wait for it, or cancel it.')
    const { signal } = (this.#pulling = new AbortController())
    try {
      onProgress({ model, completed: 0, total: 0 })
      const { pullModel } = await import('./ollama-pull.ts')
      const provider = await this.providers.signIn(OLLAMA, await this.workspace.config())
      return await pullModel(provider, model, signal, onProgress)
    } finally {
      this.#pulling = undefined
      onProgress()
    }
  }

  readonly cancelPull = () => this.#pulling?.abort()
  readonly close = this.cancelPull

  private async checkModel(model: string, config: Config): Promise<void> {
    const { providerName, name } = splitModelId(model)
    const provider = await this.providers.signIn(providerName, config)
    // This is asked every few seconds, which is too often to run a token command.
    if (provider.protocol !== 'ollama' || provider.tokens) return
    const installed = (await listModels(provider)).map((model) => model.name.toLowerCase())
    if ([name, `${name}:latest`].some((tag) => installed.includes(tag.toLowerCase()))) return
    throw new InputError('model-unknown', `Ollama has no model "${name}".`, 'Download it, or choose another.')
  }
}

function summaryOf(settings: ProviderSettings, labels: Label[]): ProviderSummary {
  const { name, facts, url, key, needsKey, auth, section } = settings
  const saved = labels.filter((label) => label.kind === 'provider').find((label) => label.name === name)
  // The summary says that it has no address, and a test of the connection says why.
  const endpoint = orUndefined(() => endpointOf(settings).endpoint)
  const keySource = key.source !== 'config' && saved && saved.endpoint === endpoint ? 'vault' : key.source
  return {
    name,
    title: facts.title ?? name,
    builtIn: builtInProviders.has(name),
    endpoint,
    addressPlace: url.value && url.place,
    addressIsFixed: isSignedInByConfig(settings),
    auth,
    hasTokenCommand: Boolean(section.token_command),
    needsKey,
    keySource,
    keyPlace: key.value && key.place,
    keySavedFor: saved?.endpoint,
    ready: endpoint !== undefined && (!needsKey || keySource !== undefined),
  }
}
