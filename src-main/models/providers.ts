import type { TokenProvider } from '../agent/model.ts'
import { modelOf } from '../common/bot-settings.ts'
import type { Config, Sampling } from '../contract/config.ts'
import { InputError } from '../contract/errors.ts'
import type { Destination } from '../contract/ipc/models.ts'
import { isLoopback } from '../platform/network-settings.ts'
import type { Label } from '../workspace/vault.ts'
import type { Workspace } from '../workspace/workspace.ts'
import { chooseModel, splitModelId, type ChosenModel } from './choose-model.ts'
import { builtInProviders, isOllamaCloud } from './known-providers.ts'
import {
  endpointOf,
  settingsOf,
  signIn,
  type Provider,
  type ProviderSettings,
  type Setting,
} from './resolve-provider.ts'

const KEY_SETTING = /(api_key|token|passphrase|password|secret|authorization)$/i
/** Shorter ones are stand-ins such as `ollama`, for a server that checks none. */
const SHORTEST_KEY = 12

/** Joins the providers in the config to their keys. */
export class Providers {
  constructor(private readonly workspace: Workspace) {}

  async destination(given?: string): Promise<Destination> {
    const config = await this.workspace.config()
    const model = given?.trim() || modelOf({}, config.llm)
    if (!model) throw new InputError('no-model', 'No model is chosen.', 'Choose one, or set a default in Settings.')
    const { providerName, name } = splitModelId(model)
    const settings = settingsOf(providerName, config)
    const { endpoint } = endpointOf(settings)
    const provider = settings.facts.title ?? settings.name
    if (settings.facts.protocol === 'ollama' && isOllamaCloud(name)) {
      return { model, provider, host: 'ollama.com', local: false }
    }
    return { model, provider, host: new URL(endpoint).host, local: isLoopback(endpoint) }
  }

  async choose(model: string, config: Config, sampling: Sampling, tokenProvider?: TokenProvider): Promise<ChosenModel> {
    const provider = await this.signIn(splitModelId(model).providerName, config, tokenProvider)
    return chooseModel(model, config, sampling, provider)
  }

  /** A key in the config comes first, then the one saved for this very endpoint, then one in a variable. `tokenProvider` replaces all. */
  async signIn(name: string, config: Config, tokenProvider?: TokenProvider): Promise<Provider> {
    const settings = settingsOf(name, config)
    const revealed: string[] = []
    const reveal = (text: string) => this.workspace.reveal(text, (secret) => revealed.push(secret))
    const findKey = async () =>
      settings.key.source === 'config'
        ? { ...settings.key, value: (await reveal(settings.key.value ?? '')).trim() }
        : this.savedKey(settings)
    const key = settings.auth === 'api_key' && !tokenProvider ? await findKey() : undefined
    const headers: Record<string, string> = {}
    for (const [header, value] of Object.entries(settings.section.headers ?? {})) headers[header] = await reveal(value)
    const provider = signIn(settings, { key, headers, tokenProvider })
    return { ...provider, secrets: [...new Set([...provider.secrets, ...revealed])] }
  }

  /** Those in variables, in the config, and in the vault if it opens. Never rejects. */
  async allKeys(config: Config): Promise<string[]> {
    const variables = [...builtInProviders.values()].flatMap(({ keyVariable }) => keyVariable ?? [])
    const keys = [...variables, 'BOTYARD_VAULT_PASSWORD'].map((name) => process.env[name])
    JSON.stringify(config, (name, value: unknown) => {
      if (typeof value === 'string' && KEY_SETTING.test(name)) keys.push(value)
      return value
    })
    for (const label of await this.workspace.savedLabels()) {
      keys.push(await (await this.workspace.vault()).get(label).catch(() => undefined))
    }
    return keys.flatMap((key) => (key && key.length >= SHORTEST_KEY ? key : []))
  }

  private async savedKey(settings: ProviderSettings): Promise<Setting | undefined> {
    const vault = await this.workspace.vaultIfAny()
    if (!vault) return undefined
    const { name, key, needsKey } = settings
    const { endpoint } = endpointOf(settings)
    // A vault that cannot be opened stops only a run that has no other way in.
    const labels = await vault.labels().catch((error: unknown): Label[] => {
      if (needsKey && !key.value) throw error
      return []
    })
    const label = labels.filter((label) => label.kind === 'provider').find((label) => label.name === name)
    if (!label) return undefined
    if (label.endpoint !== endpoint) {
      if (key.value || !needsKey) return undefined
      const message = `The key of ${name} was saved for ${label.endpoint}, and is not sent to ${endpoint}.`
      const hint = `Enter a key for the new address in Settings, or correct ${settings.url.place}.`
      throw new InputError('model-key-elsewhere', message, hint)
    }
    const value = await vault.get(label).catch((error: unknown) => {
      if (!key.value) throw error
    })
    return value ? { value, place: `the key saved for ${name} in Settings`, source: 'vault' } : undefined
  }
}
