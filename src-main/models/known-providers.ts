import type { ProviderConfig } from '../contract/config.ts'

export type Protocol = 'responses' | 'azure-responses' | 'chat' | 'messages' | 'ollama'
export type ApiFormat = NonNullable<ProviderConfig['api_format']>

export interface ProviderFacts {
  /** The name that people know it by. */
  title?: string
  protocol: Protocol
  /** `required-by-vendor`: needed at `defaultUrl`, and optional at an address of the user's own. */
  key: 'required' | 'required-by-vendor' | 'optional'
  keyVariable?: string
  /** The first that is set wins. */
  urlVariables?: string[]
  defaultUrl?: string
}

const OPENAI_URL = 'https://api.openai.com/v1'
const ANTHROPIC_URL = 'https://api.anthropic.com'

const BUILT_IN: Record<string, ProviderFacts> = {
  openai: {
    title: 'OpenAI',
    protocol: 'responses',
    key: 'required',
    keyVariable: 'OPENAI_API_KEY',
    urlVariables: ['OPENAI_ENDPOINT', 'OPENAI_BASE_URL'],
    defaultUrl: OPENAI_URL,
  },
  'azure-openai': {
    title: 'Azure OpenAI',
    protocol: 'azure-responses',
    key: 'required',
    keyVariable: 'AZURE_OPENAI_API_KEY',
    urlVariables: ['AZURE_OPENAI_ENDPOINT'],
  },
  anthropic: {
    title: 'Anthropic',
    protocol: 'messages',
    key: 'required',
    keyVariable: 'ANTHROPIC_API_KEY',
    urlVariables: ['ANTHROPIC_END_POINT', 'ANTHROPIC_BASE_URL'],
    defaultUrl: ANTHROPIC_URL,
  },
  'ollama-local': {
    title: 'Ollama',
    protocol: 'ollama',
    key: 'optional',
    urlVariables: ['LOCAL_MODEL_PORT', 'OLLAMA_HOST'],
    defaultUrl: 'http://127.0.0.1:11434',
  },
  'openai-compatible': {
    title: 'OpenAI-compatible',
    protocol: 'chat',
    key: 'optional',
    keyVariable: 'OPENAI_COMPATIBLE_API_KEY',
    urlVariables: ['OPENAI_COMPATIBLE_BASE_URL', 'OPENAI_BASE_URL'],
  },
}
export const builtInProviders = new Map(Object.entries(BUILT_IN))

/** `vendorsOwn` marks a format that only its vendor serves. Many hosts serve the others, so theirs is never guessed. */
export const apiFormats: Record<ApiFormat, { protocol: Protocol; vendorUrl: string; vendorsOwn: boolean }> = {
  openai: { protocol: 'chat', vendorUrl: OPENAI_URL, vendorsOwn: false },
  openai_responses: { protocol: 'responses', vendorUrl: OPENAI_URL, vendorsOwn: false },
  claude: { protocol: 'messages', vendorUrl: ANTHROPIC_URL, vendorsOwn: false },
  openrouter: { protocol: 'chat', vendorUrl: 'https://openrouter.ai/api/v1', vendorsOwn: true },
  google: { protocol: 'chat', vendorUrl: 'https://generativelanguage.googleapis.com/v1beta/openai', vendorsOwn: true },
}

export function isApiFormat(name: string): name is ApiFormat {
  return Object.hasOwn(apiFormats, name)
}

/** A local Ollama passes these on to its makers' servers. */
export function isOllamaCloud(model: string): boolean {
  return /[:-]cloud$/.test(model)
}

export function canonicalName(provider: string): string {
  return provider === 'ollama' ? 'ollama-local' : provider
}
