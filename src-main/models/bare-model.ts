import type { ModelRequest, Reply } from '../agent/model.ts'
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

interface BareRequest extends ModelRequest {
  /** A JSON Schema for the text of the reply. It is left out where the server cannot hold a model to one. */
  schema?: Record<string, unknown>
}

/** What a server says of its model. Each part is missing when it does not say. */
export interface ServerFacts {
  callsTools?: boolean
  /** The prompt and the reply together. */
  contextWindow?: number
  /** The server only passes requests on. */
  runsElsewhere?: boolean
}

/** One wire protocol. It may reject with its SDK's own errors. */
export interface BareModel {
  reply(request: BareRequest): Promise<Reply>
  seesPictures?(signal: AbortSignal): Promise<boolean>
  /** Never rejects: a server that is down is for `reply` to report. */
  facts?(signal: AbortSignal): Promise<ServerFacts>
}
