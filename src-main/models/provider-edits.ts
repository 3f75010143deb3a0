// The changes that the window may make to providers and models in the config. None takes a key or a token to another address.
import {
  modelConfigSchema,
  type AuthMethod,
  type Config,
  type ConfigEdit,
  type ModelConfig,
} from '../contract/config.ts'
import { BotyardError, InputError } from '../contract/errors.ts'
import type { ModelSummary } from '../contract/ipc/models.ts'
import { modelKey, splitModelId } from './choose-model.ts'
import { parseEndpoint } from './endpoints.ts'
import { builtInProviders, canonicalName, isApiFormat, type Protocol } from './known-providers.ts'
import { listedDetails } from './prices.ts'
import { credentialsIn, endpointOf, settingsOf, type ProviderSettings } from './resolve-provider.ts'

/** An empty address goes back to the one in the variables, or the vendor's. */
export function addressEdits(config: Config, given: string, address: string): ConfigEdit[] {
  const settings = settingsOf(given, config)
  const { name } = settings
  refuseIfSignedInByConfig(settings)
  const inLlm = isDefault(config, name) ? [{ path: ['llm', 'base_url'] }] : []
  // A token is sent to the new address only once the user has agreed to that.
  const { auth_method, token_command } = settings.section
  const sendsToken = settings.auth !== 'api_key' && (auth_method || token_command)
  const signOut = sendsToken ? [{ path: [...sectionPath(config, name), 'auth_method'], value: 'api_key' }] : []
  if (address) {
    checkAddress(address, settings.facts.protocol)
    return [...inLlm, ...signOut, ...newAddress(sectionPath(config, name), address)]
  }
  const keys = ['base_url', 'keys_from_environment']
  return [
    ...inLlm,
    ...signOut,
    ...sectionsOf(config, name).flatMap((section) => keys.map((key) => ({ path: [...section, key] }))),
  ]
}

/** What the user agrees to before a provider signs in with a token. */
export interface TokenConsent {
  endpoint: string
  /** The command that would run on this computer. None for Entra ID. */
  command?: string
}

const LONGEST_COMMAND = 500

/** With no `command`, the one in the config stays. */
export function planAuth(
  config: Config,
  given: string,
  method: AuthMethod,
  command?: string,
): { edits: ConfigEdit[]; consent?: TokenConsent } {
  const settings = settingsOf(given, config)
  const section = sectionPath(config, settings.name)
  const edits: ConfigEdit[] = [{ path: [...section, 'auth_method'], value: method }]
  if (method === 'api_key') return { edits }
  const { endpoint } = endpointOf(settings)
  if (method === 'azure_ad') return { edits, consent: { endpoint } }
  if (!command && settings.section.token_command)
    return { edits, consent: { endpoint, command: settings.section.token_command } }
  // The question must be able to show all of it, as it is.
  if (!command || command.length > LONGEST_COMMAND || /[\p{C}\p{Zl}\p{Zp}]|\s{4}/u.test(command)) {
    const message = `A token command is one line of at most ${LONGEST_COMMAND} characters, with no long gaps.`
    throw new InputError('bad-token-command', message, 'Put a longer one in a script, and name the script.')
  }
  return { edits: [...edits, { path: [...section, 'token_command'], value: command }], consent: { endpoint, command } }
}

export function additionEdits(config: Config, name: string, address: string): ConfigEdit[] {
  if (!/^[a-z][a-z\d_-]{0,39}$/.test(name) || name in Object.prototype) {
    const hint = 'Use small letters, digits and hyphens, as in lm-studio.'
    throw new InputError('bad-provider-name', `"${name}" cannot be the name of a provider.`, hint)
  }
  const inUse = isDefault(config, name) && (config.llm.api_key || config.llm.base_url)
  if (builtInProviders.has(canonicalName(name)) || Object.hasOwn(config.providers, name) || inUse) {
    throw new InputError('provider-exists', `There is a provider named "${name}" already.`, 'Choose another name.')
  }
  checkAddress(address, 'chat')
  const section = ['providers', name]
  return [
    { path: [...section, 'api_format'], value: isApiFormat(name) ? name : 'openai' },
    ...newAddress(section, address),
  ]
}

export function removalEdits(config: Config, given: string): ConfigEdit[] {
  const settings = settingsOf(given, config)
  const { name } = settings
  if (builtInProviders.has(name)) throw new InputError('provider-built-in', `${name} is built in, and stays.`)
  refuseIfSignedInByConfig(settings)
  const inLlm = isDefault(config, name) ? ['provider', 'model', 'base_url'].map((key) => ['llm', key]) : []
  return [...sectionsOf(config, name), ...inLlm].map((path) => ({ path }))
}

export function defaultModelEdits(config: Config, model?: string): ConfigEdit[] {
  if (!model) return [{ path: ['llm', 'model'] }]
  const { providerName, name } = splitModelId(model)
  const modelEdit = { path: ['llm', 'model'], value: name }
  if (isDefault(config, settingsOf(providerName, config).name)) return [modelEdit]
  return [...handBackLlmSettings(config), { path: ['llm', 'provider'], value: providerName }, modelEdit]
}

/** The key and address under [llm] belong to whichever provider it names, so they must leave with the old one. */
function handBackLlmSettings(config: Config): ConfigEdit[] {
  const owner = config.llm.provider && canonicalName(config.llm.provider)
  return (['api_key', 'base_url'] as const)
    .filter((key) => config.llm[key] !== undefined)
    .flatMap((key) => {
      if (!owner || sectionsOf(config, owner).some(([, name = '']) => config.providers[name]?.[key] !== undefined)) {
        const message = `config.toml has an unused ${key} under [llm], which would pass to the new provider.`
        throw new InputError('stray-setting', message, 'Remove it, or move it under its own [providers.NAME].')
      }
      return [{ path: [...sectionPath(config, owner), key], from: ['llm', key] }, { path: ['llm', key] }]
    })
}

export function isSignedInByConfig({ key, section }: ProviderSettings): boolean {
  return key.source === 'config' || Object.keys(section.headers ?? {}).length > 0
}

function refuseIfSignedInByConfig(settings: ProviderSettings): void {
  if (!isSignedInByConfig(settings)) return
  const message = `config.toml holds a key or headers for ${settings.name}, so the window cannot move or remove it.`
  throw new InputError('provider-in-config', message, 'Edit config.toml, or add another provider.')
}

function checkAddress(address: string, protocol: Protocol): void {
  const parsed = parseEndpoint(address, protocol)
  if (!parsed) {
    const hint = 'It starts with http:// or https:// and holds no user name or password.'
    throw new InputError('model-endpoint-invalid', 'That is not a usable address.', hint)
  }
  if (credentialsIn(parsed.query).length > 0) {
    const message = 'That address holds a key, which would be saved as plain text.'
    throw new InputError('key-in-address', message, 'Take it out, and enter it as the API key.')
  }
}

function newAddress(section: string[], address: string): ConfigEdit[] {
  return [
    { path: [...section, 'base_url'], value: address },
    { path: [...section, 'keys_from_environment'], value: false },
  ]
}

function isDefault({ llm }: Config, name: string): boolean {
  return canonicalName(llm.provider ?? '') === name
}

function sectionsOf({ providers }: Config, name: string): string[][] {
  return Object.keys(providers).flatMap((key) => (canonicalName(key) === name ? [['providers', key]] : []))
}

/** Ollama has two names, and the later section wins. */
function sectionPath(config: Config, name: string): string[] {
  return sectionsOf(config, name).at(-1) ?? ['providers', name]
}

/** The default model, and each that the config has details of. */
export function modelSummaries(config: Config, defaultModel?: string): ModelSummary[] {
  const models = new Set([...(defaultModel ? [modelKey(defaultModel, config)] : []), ...Object.keys(config.models)])
  return [...models].map((model) => ({ model, own: config.models[model] ?? {}, listed: listedFor(model, config) }))
}

function listedFor(model: string, config: Config): ModelConfig {
  try {
    const { providerName, name } = splitModelId(model)
    const settings = settingsOf(providerName, config)
    const provider = { name: settings.name, protocol: settings.facts.protocol, ...endpointOf(settings) }
    return listedDetails({ provider, name })
  } catch (error) {
    // A provider that is not set up says so in its own row.
    if (error instanceof BotyardError) return {}
    throw error
  }
}

export function detailEdits(config: Config, model: string, details: ModelConfig): ConfigEdit[] {
  // This throws for a provider that does not exist.
  settingsOf(splitModelId(model).providerName, config)
  if (!modelConfigSchema.safeParse(details).success) {
    const hint = 'Fill in both, or empty all four.'
    throw new InputError('half-a-price', 'A price needs both its input and its output.', hint)
  }
  const key = modelKey(model, config)
  const names = modelConfigSchema.keyof().options
  if (names.every((name) => details[name] === undefined)) return [{ path: ['models', key] }]
  const changed = names.filter((name) => details[name] !== config.models[key]?.[name])
  return changed.map((name) => ({ path: ['models', key, name], value: details[name] }))
}
