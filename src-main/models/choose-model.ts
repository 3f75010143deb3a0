import type { Model } from '../agent/model.ts'
import type { Config, Sampling } from '../contract/config.ts'
import { InputError } from '../contract/errors.ts'
import type { BareModel, ModelSettings } from './bare-model.ts'
import { canonicalName, isOllamaCloud, type Protocol } from './known-providers.ts'
import { resolveProvider } from './resolve-provider.ts'

export interface ChosenModel {
  endpoint: string
  /** The host that ends up with what is sent. */
  service: string
  /** Values to mask in logs. */
  secrets: string[]
  load(): Promise<Model>
}

const DEFAULT_TIMEOUT_SECONDS = 600

/** The SDKs are slow to import, and a run needs only one. */
const protocols: Record<Protocol, () => Promise<{ createModel: (settings: ModelSettings) => BareModel }>> = {
  responses: () => import('./openai-responses.ts'),
  'azure-responses': () => import('./openai-responses.ts'),
  chat: () => import('./chat-completions.ts'),
  messages: () => import('./anthropic-messages.ts'),
  ollama: () => import('./ollama-chat.ts'),
}

/** `id` is `provider/name`, and the name may hold slashes. */
export function splitModelId(id: string): { providerName: string; name: string } {
  const [, providerName, name] = /^([^/]+)\/(\S.*)$/.exec(id.trim()) ?? []
  if (providerName && name) return { providerName, name }
  const hint = 'Write it as provider/name, such as openai/gpt-5.6-terra or ollama/qwen3:8b.'
  throw new InputError('model-id-malformed', `"${id}" does not name a provider and a model.`, hint)
}

/** The key under `[models]` that is about this model, or would be. Ollama has several spellings for one model. */
export function modelKey(id: string, config: Config): string {
  const plain = (key: string) =>
    key
      .trim()
      .replace(/^[^/]+/, canonicalName)
      .replace(/^(ollama-local\/.*):latest$/, '$1')
  return Object.keys(config.models).find((key) => plain(key) === plain(id)) ?? id.trim()
}

/** Checks all that can be checked without the network. */
export function chooseModel(
  id: string,
  config: Config,
  sampling: Sampling,
  provider = resolveProvider(splitModelId(id).providerName, config),
): ChosenModel {
  const { name } = splitModelId(id)
  const settings: ModelSettings = {
    provider,
    name,
    sampling,
    overrides: config.models[modelKey(id, config)],
    retries: config.llm.retry_attempts,
    timeoutMs: Math.ceil((config.llm.request_timeout_seconds ?? DEFAULT_TIMEOUT_SECONDS) * 1000),
  }
  return {
    endpoint: provider.endpoint,
    service: provider.protocol === 'ollama' && isOllamaCloud(name) ? 'ollama.com' : new URL(provider.endpoint).host,
    secrets: provider.secrets,
    async load() {
      const [{ createModel }, { completeModel }, { contextWindowOf }] = await Promise.all([
        protocols[provider.protocol](),
        import('./complete-model.ts'),
        import('./prices.ts'),
      ])
      // Node's HTTP client and the prices load on first use. Better now, while the sandbox starts.
      new Headers()
      contextWindowOf(settings)
      return completeModel(createModel(settings), settings)
    },
  }
}
