import type { ModelConfig, Sampling } from '../contract/config.ts'
import type { Provider } from './resolve-provider.ts'

export interface ModelSettings {
  provider: Provider
  /** The model's name at the provider. */
  name: string
  sampling: Sampling
  overrides?: ModelConfig
  retries: number
  /** How long each attempt waits for the server to begin its answer. */
  timeoutMs: number
}
