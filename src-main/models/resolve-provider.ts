import { closest, distance } from 'fastest-levenshtein'
import type { TokenProvider } from '../agent/model.ts'
import type { AuthMethod, Config, ProviderConfig } from '../contract/config.ts'
import { BotyardError, InputError } from '../contract/errors.ts'
import { parseEndpoint, type Endpoint } from './endpoints.ts'
import {
  apiFormats,
  builtInProviders,
  canonicalName,
  isApiFormat,
  type ApiFormat,
  type Protocol,
  type ProviderFacts,
} from './known-providers.ts'
import { callerSource, commandSource, entraSource, Tokens, type TokenSource } from './tokens.ts'

/** Where a provider is and how to sign in to it. */
export interface Provider extends Endpoint {
  name: string
  protocol: Protocol
  format?: ApiFormat
  apiKey?: string
  /** In place of a key. */
  tokens?: Tokens
  caFile?: string
  headers: Record<string, string>
  keysFromEnvironment: boolean
  /** Every value above that must stay out of logs. */
  secrets: string[]
  /** Where the key and the address were set, or else where they can be, in words that fit a remedy. */
  keyPlace: string
  urlPlace: string
}

export interface Setting {
  /** Where it was set, or else where it can be. */
  place: string
  value?: string
  source?: 'config' | 'variable' | 'vault'
}

export interface Credentials {
  key: Setting
  headers: Record<string, string>
  /** Comes before every other way to sign in. */
  tokenProvider: TokenProvider
}

type Variables = Record<string, string | undefined>
type Candidate = [place: string, value: string | undefined]

export function providerNames(config: Config): string[] {
  const configured = [...Object.keys(config.providers), config.llm.provider ?? ''].map(canonicalName)
  const usable = configured.filter((name) => formatOf(name, sectionOf(name, config)))
  return [...new Set([...builtInProviders.keys(), ...usable])]
}

/** What the config and the variables say of a provider, usable or not. */
export function settingsOf(given: string, config: Config, variables: Variables = process.env) {
  const name = canonicalName(given)
  const section = sectionOf(name, config)
  const format = formatOf(name, section)
  const facts = factsOf(name, format)
  if (!facts) throw unknownProvider(name, config)
  const llm = canonicalName(config.llm.provider ?? '') === name ? config.llm : undefined

  const find = (key: 'api_key' | 'base_url', names: string[]): Setting => {
    const inSection = `${key} under [providers.${name}] in config.toml`
    const inConfig = firstSet([
      [inSection, section[key]],
      [`${key} under [llm] in config.toml`, llm?.[key]],
    ])
    if (inConfig) return { ...inConfig, source: 'config' }
    const inVariable = firstSet(names.map((variable) => [variable, variables[variable]]))
    if (inVariable) return { ...inVariable, source: 'variable' }
    return { place: [...names.slice(0, 1), inSection].join(', or ') }
  }

  const url = find('base_url', facts.urlVariables ?? [])
  // OpenAI's key may follow OpenAI's address variable, since the two are set as a pair, and goes nowhere else.
  const pairedKey = url.place === 'OPENAI_BASE_URL' ? ['OPENAI_API_KEY'] : []
  const keyVariables = [...(facts.keyVariable ? [facts.keyVariable] : []), ...pairedKey]
  const keysFromEnvironment = section.keys_from_environment ?? true
  const key = find('api_key', keysFromEnvironment ? keyVariables : [])
  const variableAsksForEntra =
    facts.protocol === 'azure-responses' &&
    keysFromEnvironment &&
    key.source !== 'config' &&
    variables.AZURE_AUTH_METHOD?.trim().toLowerCase() === 'azure_ad'
  const auth: AuthMethod =
    section.auth_method ?? (section.token_command ? 'token_command' : variableAsksForEntra ? 'azure_ad' : 'api_key')
  return {
    name,
    format,
    facts,
    section,
    url,
    key,
    auth,
    caFile: config.network.ca_file,
    keysFromEnvironment,
    needsKey: auth === 'api_key' && (facts.key === 'required' || (facts.key === 'required-by-vendor' && !url.value)),
    azureVersion: section.api_version ?? variables.AZURE_OPENAI_API_VERSION,
  }
}
export type ProviderSettings = ReturnType<typeof settingsOf>

export function endpointOf({ name, url, facts, azureVersion }: ProviderSettings): Endpoint {
  const address = url.value ?? facts.defaultUrl
  if (!address) {
    const hint = `Add it in Settings, or set ${url.place}.`
    throw new BotyardError('model-endpoint-missing', `${name} has no address.`, hint)
  }
  const endpoint = parseEndpoint(address, facts.protocol, azureVersion)
  if (endpoint) return endpoint
  const hint = `Correct ${url.place}. It starts with http:// or https:// and holds no user name or password.`
  throw new BotyardError('model-endpoint-invalid', `The address of ${name} is not a usable URL.`, hint)
}

/** `credentials` stand in for those in `settings` once the vault has had its say. */
export function signIn(settings: ProviderSettings, credentials: Partial<Credentials> = {}): Provider {
  const { name, facts, format, url, keysFromEnvironment, caFile } = settings
  const { headers = settings.section.headers ?? {}, tokenProvider } = credentials
  const endpoint = endpointOf(settings)
  const source = tokenProvider ? callerSource(tokenProvider) : tokenSourceOf(settings)
  const key: Setting = source ? { place: settings.key.place } : (credentials.key ?? settings.key)
  if (!source && !key.value && settings.needsKey) {
    const hint = `Add it in Settings, or set ${key.place}.`
    throw new BotyardError('model-key-missing', `There is no API key for ${name}.`, hint)
  }
  if (key.value && !isKeyText(key.value)) {
    const message = `The API key for ${name} holds a line break or another character that no key has.`
    throw new BotyardError('model-key-invalid', message, `Copy the key into ${key.place} again.`)
  }
  return {
    ...endpoint,
    name,
    protocol: facts.protocol,
    format,
    apiKey: key.value,
    tokens: source && new Tokens(source),
    caFile,
    headers,
    keysFromEnvironment,
    secrets: [...(key.value ? [key.value] : []), ...credentialsIn(headers), ...credentialsIn(endpoint.query)],
    keyPlace: key.place,
    urlPlace: url.place,
  }
}

function tokenSourceOf({ name, auth, section, caFile }: ProviderSettings): TokenSource | undefined {
  if (auth === 'api_key') return undefined
  if (auth === 'azure_ad') return entraSource(section.azure_scope, caFile)
  const place = `token_command under [providers.${name}] in config.toml`
  if (section.token_command?.trim()) return commandSource(section.token_command, place)
  throw new InputError('token-command-missing', `${name} signs in with a command, but has none.`, `Set ${place}.`)
}

export function resolveProvider(given: string, config: Config, variables: Variables = process.env): Provider {
  return signIn(settingsOf(given, config, variables))
}

export function isKeyText(text: string): boolean {
  return !/[^ -~]/.test(text)
}

function sectionOf(name: string, { providers }: Config): ProviderConfig {
  const sections = Object.entries(providers).filter(([key]) => canonicalName(key) === name)
  return sections.reduce<ProviderConfig>((merged, [, section]) => ({ ...merged, ...section }), {})
}

/** MiniBot files name a provider after its format and leave `api_format` out. */
function formatOf(name: string, section: ProviderConfig): ApiFormat | undefined {
  return section.api_format ?? (isApiFormat(name) && !builtInProviders.has(name) ? name : undefined)
}

function factsOf(name: string, format: ApiFormat | undefined): ProviderFacts | undefined {
  const builtIn = builtInProviders.get(name)
  if (!format || builtIn?.protocol === 'ollama' || builtIn?.protocol === 'azure-responses') return builtIn
  const { protocol, vendorUrl, vendorsOwn } = apiFormats[format]
  if (builtIn) return { ...builtIn, protocol }
  return { protocol, key: 'required-by-vendor', defaultUrl: vendorsOwn || name === format ? vendorUrl : undefined }
}

function firstSet(candidates: Candidate[]): { place: string; value: string } | undefined {
  return candidates.map(([place, value = '']) => ({ place, value: value.trim() })).find(({ value }) => value)
}

export function credentialsIn(fields: Record<string, string>): string[] {
  return Object.entries(fields)
    .filter(([name, value]) => value && /auth|key|token|secret|password|cookie|^sig$|^code$/i.test(name))
    .map(([, value]) => value.replace(/^(Bearer|Basic) +/i, ''))
}

function unknownProvider(name: string, config: Config): InputError {
  const names = providerNames(config)
  const nearest = closest(name.toLowerCase(), [...names, 'ollama'])
  const isTypo = distance(name.toLowerCase(), nearest) <= 3
  const guess = isTypo ? nearest : names.find((known) => known.startsWith(name.toLowerCase()))
  const hint = Object.hasOwn(config.providers, name)
    ? `Add api_format under [providers.${name}] in config.toml: one of ${Object.keys(apiFormats).join(', ')}.`
    : `${guess ? `Did you mean "${guess}"? ` : ''}The providers are ${names.join(', ')}.`
  return new InputError('provider-unknown', `There is no provider named "${name}".`, hint)
}
