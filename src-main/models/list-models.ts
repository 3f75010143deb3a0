import { BotyardError } from '../contract/errors.ts'
import { explainFailure } from './failures.ts'
import type { ModelSettings } from './bare-model.ts'
import type { Provider } from './resolve-provider.ts'
import { signedIn } from './tokens.ts'

const PATIENCE_MS = 15_000

/** Only Ollama tells a size. */
type Listed = { name: string; bytes?: number }

/** Asks the provider, once and without retries, since someone is waiting. */
export async function listModels(provider: Provider): Promise<Listed[]> {
  const settings: ModelSettings = { provider, name: 'its models', sampling: {}, retries: 0, timeoutMs: PATIENCE_MS }
  const signal = AbortSignal.timeout(PATIENCE_MS)
  try {
    const listed = await signedIn(provider, signal, () => namesAt(settings, signal))
    const named = new Map(listed.filter(({ name }) => typeof name === 'string').map((model) => [model.name, model]))
    return [...named.values()].sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }))
  } catch (error) {
    const { name, endpoint } = provider
    if (signal.aborted) {
      throw new BotyardError('model-timeout', `${name} did not answer in time at ${endpoint}.`, 'Check that it is up.')
    }
    const explained = explainFailure(error, settings)
    if (!['model-unknown', 'model-request-rejected', 'model-stream-broken'].includes(explained.code)) throw explained
    const hint = "Check the address. If it is right, the server keeps no list: type the model's name yourself."
    throw new BotyardError('model-list-missing', `${name} gave no list of models at ${endpoint}.`, hint)
  }
}

async function namesAt(settings: ModelSettings, signal: AbortSignal): Promise<Listed[]> {
  const { protocol, format } = settings.provider
  if (protocol === 'ollama') {
    const { ollamaClient } = await import('./ollama-chat.ts')
    return (await ollamaClient(settings, signal).list()).models.map(({ name, size }) => ({ name, bytes: size }))
  }
  if (protocol === 'messages') {
    const { anthropicClient } = await import('./anthropic-messages.ts')
    const request = anthropicClient(settings).models.list({ limit: 1000 }, { signal })
    const names = []
    for await (const page of requireList(await request).iterPages()) names.push(...page.data)
    return names.filter(({ lifecycle }) => lifecycle !== 'retired').map(({ id }) => ({ name: id }))
  }
  const { openAiClient } = await import('./openai-client.ts')
  const { data } = requireList(await openAiClient(settings).models.list({ signal }))
  // Azure lists what could be deployed, while a request names a deployment.
  if (protocol === 'azure-responses') return []
  return data.map(({ id }) => ({ name: format === 'google' ? id.replace(/^models\//, '') : id }))
}

/** The SDKs take any answer, even a web page, for an empty list. */
function requireList<Page extends object>(page: Page): Page {
  const { body } = page as { body?: { data?: unknown; object?: unknown } }
  if (Array.isArray(body?.data) || body?.object === 'list') return page
  throw new Error('The answer is not a list.')
}
