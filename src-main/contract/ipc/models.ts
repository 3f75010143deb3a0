import { z } from 'zod'
import { authMethodSchema, modelConfigSchema, type AuthMethod, type ModelConfig } from '../config.ts'
import type { Problem } from '../errors.ts'
import { command, gives, takes } from './method.ts'

/** Where a bot's text is sent. */
export type Destination = { model: string; provider: string; host: string; local: boolean }

export interface ProviderSummary {
  name: string
  title: string
  builtIn: boolean
  endpoint?: string
  /** The variable or config key that sets the address. None for the vendor's own. */
  addressPlace?: string
  /** The config holds a key or headers, which would follow a new address. */
  addressIsFixed: boolean
  auth: AuthMethod
  /** The command itself may hold a secret. */
  hasTokenCommand: boolean
  needsKey: boolean
  keySource?: 'config' | 'vault' | 'variable'
  /** The variable or config key that holds a key. */
  keyPlace?: string
  /** The endpoint of the key in the vault, which may no longer be the provider's. */
  keySavedFor?: string
  ready: boolean
}

/** `own` is what the config says, and `listed` what holds where it says nothing. */
export type ModelSummary = { model: string; own: ModelConfig; listed: ModelConfig }
/** `toDownload` is the model for Ollama that suits this computer's memory. */
export type ModelList = { models: string[]; toDownload?: string; problem?: Problem }
export type Readiness = { model?: string; problem?: Problem }

/** In bytes. The total is 0 until it is known, and grows as Ollama comes to each layer. */
export interface PullProgress {
  model: string
  completed: number
  total: number
}

const provider = z.strictObject({ provider: z.string() })
const anyModel = z.strictObject({ model: z.string().optional() })

export const modelMethods = {
  /** Of the default model when none is given. It needs no key. */
  'models.destination': takes(anyModel).gives<Destination>(),
  'models.default': gives<string | undefined>(),
  'models.setDefault': takes(anyModel),
  /** Tests `model`, or else finds one that suits, and makes it the default. */
  'models.chooseDefault': takes(provider.extend({ model: z.string().optional() })).gives<string>(),
  'models.readiness': gives<Readiness>(),
  'models.providers': gives<ProviderSummary[]>(),
  'models.list': takes(provider).gives<ModelList>(),
  'models.addProvider': takes(provider.extend({ address: z.string() })),
  'models.removeProvider': takes(provider),
  'models.setAddress': takes(provider.extend({ address: z.string() })),
  'models.setKey': takes(provider.extend({ key: z.string() })),
  'models.clearKey': takes(provider),
  /** False when the user did not agree. */
  'models.setAuth': takes(provider.extend({ auth: authMethodSchema, command: z.string().optional() })).gives<boolean>(),
  'models.summaries': gives<ModelSummary[]>(),
  'models.setDetails': takes(z.strictObject({ model: z.string(), details: z.strictObject(modelConfigSchema.shape) })),
  /** False when it was cancelled. */
  'models.pull': takes(z.strictObject({ model: z.string().trim().min(1) })).gives<boolean>(),
  'models.cancelPull': command,
}
