import { createRequire } from 'node:module'
import type * as Catalog from '@pydantic/genai-prices'
import type { ModelConfig } from '../contract/config.ts'
import type { Usage } from '../contract/spending.ts'
import { isLoopback } from '../platform/network-settings.ts'
import type { ModelSettings, ServerFacts } from './bare-model.ts'
import { isOllamaCloud } from './known-providers.ts'

interface Subject extends Pick<ModelSettings, 'name' | 'overrides'> {
  provider: Pick<ModelSettings['provider'], 'name' | 'protocol' | 'endpoint'>
}

/** The catalogue's names for our providers and formats. These keep their vendor's prices behind a gateway. */
const vendors = new Map([
  ['openai', 'openai'],
  ['azure-openai', 'azure'],
  ['anthropic', 'anthropic'],
  ['claude', 'anthropic'],
  ['openrouter', 'openrouter'],
  ['google', 'google'],
])

/** A megabyte of data, so it is read when a price is first wanted. It goes online only if told to, and never is. */
const catalog = () => createRequire(import.meta.url)('@pydantic/genai-prices') as typeof Catalog

function lookUp({ provider, name }: Subject, usage: Catalog.Usage): Catalog.PriceCalculation | undefined {
  if (provider.protocol === 'ollama') return undefined
  const { calcPrice, findProvider } = catalog()
  const providerId = findProvider({ providerApiUrl: provider.endpoint })?.id ?? vendors.get(provider.name)
  return (providerId && calcPrice(usage, name, { providerId })) || undefined
}

/** In US dollars. */
export function costOf(usage: Usage, subject: Subject, facts: ServerFacts = {}): number | undefined {
  // The catalogue throws at counts that do not add up, and some servers report such.
  const [input, output] = [Math.max(usage.inputTokens, 0), Math.max(usage.outputTokens, 0)]
  const read = Math.min(usage.cacheReadTokens ?? 0, input)
  const written = Math.min(usage.cacheWriteTokens ?? 0, input - read)

  const { provider, name, overrides = {} } = subject
  const { input_price, output_price, cache_read_price, cache_write_price } = overrides
  if (input_price !== undefined && output_price !== undefined) {
    const cached = read * (cache_read_price ?? input_price) + written * (cache_write_price ?? input_price)
    return ((input - read - written) * input_price + cached + output * output_price) / 1e6
  }
  if (provider.protocol === 'ollama') {
    return isLoopback(provider.endpoint) && !isOllamaCloud(name) && !facts.runsElsewhere ? 0 : undefined
  }
  const counts = { input_tokens: input, output_tokens: output, cache_read_tokens: read, cache_write_tokens: written }
  const listed = lookUp(subject, counts)
  // The catalogue gives no prices both for what is free and for what a subscription pays for.
  return listed && (listed.model_price.input_mtok !== undefined || name.endsWith(':free'))
    ? listed.total_price
    : undefined
}

/** The prompt and the reply together, in tokens. */
export function contextWindowOf(subject: Subject): number | undefined {
  return subject.overrides?.context_tokens ?? lookUp(subject, {})?.model.context_window
}

/** What holds for a model that the config says nothing of. */
export function listedDetails({ provider, name }: Subject): ModelConfig {
  // A small request, since some prices rise with the size of the prompt.
  const priceOf = (usage: Partial<Usage>) => {
    const cost = costOf({ inputTokens: 1000, outputTokens: 0, ...usage }, { provider, name })
    return cost && Number((cost * 1000).toPrecision(6))
  }
  return {
    input_price: priceOf({}),
    output_price: priceOf({ inputTokens: 0, outputTokens: 1000 }),
    cache_read_price: priceOf({ cacheReadTokens: 1000 }),
    cache_write_price: priceOf({ cacheWriteTokens: 1000 }),
    context_tokens: contextWindowOf({ provider, name }),
  }
}
