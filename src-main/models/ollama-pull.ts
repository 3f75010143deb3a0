import { BotyardError, messageOf } from '../contract/errors.ts'
import type { PullProgress } from '../contract/ipc/models.ts'
import type { ModelSettings } from './bare-model.ts'
import { explainFailure, secretsOf } from './failures.ts'
import { ollamaClient } from './ollama-chat.ts'
import type { Provider } from './resolve-provider.ts'
import { presentable } from './server-wording.ts'
import { signedIn } from './tokens.ts'

const PATIENCE_MS = 60_000

/** False when it was stopped. Ollama keeps what it has fetched, so the next try carries on from there. */
export async function pullModel(
  provider: Provider,
  model: string,
  signal: AbortSignal,
  onProgress: (progress: PullProgress) => void,
): Promise<boolean> {
  const settings: ModelSettings = { provider, name: model, sampling: {}, retries: 0, timeoutMs: PATIENCE_MS }
  const layers = new Map<string, { completed: number; total: number }>()
  const sum = (field: 'completed' | 'total') => [...layers.values()].reduce((bytes, layer) => bytes + layer[field], 0)
  try {
    const stream = await signedIn(provider, signal, () => ollamaClient(settings, signal).pull({ model, stream: true }))
    // Ollama leaves out a count that is zero.
    for await (const { digest, completed = 0, total = 0 } of stream) {
      if (digest) layers.set(digest, { completed, total })
      onProgress({ model, completed: sum('completed'), total: sum('total') })
    }
    return true
  } catch (error) {
    if (signal.aborted) return false
    const explained = explainFailure(error, settings)
    if (/^(model-(unreachable|untrusted|key-|token-|redirected)|proxy-|ca-)/.test(explained.code)) throw explained
    const said = presentable(messageOf(error), secretsOf(provider))
    if (/does not exist|invalid model name/.test(said)) {
      const hint = 'Check the name at ollama.com/library.'
      throw new BotyardError('model-unknown', `Ollama knows no model "${model}".`, hint)
    }
    const hint = 'Check the network and the free disk space, and try again. It carries on from where it stopped.'
    throw new BotyardError('model-pull-failed', `Ollama could not download "${model}": ${said}`, hint)
  }
}
