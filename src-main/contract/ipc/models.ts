import { z } from 'zod'
import { authMethodSchema, modelConfigSchema } from '../config.ts'
import { problemSchema } from '../errors.ts'
import { method } from './method.ts'

/** Where a bot's text is sent. */
const destinationSchema = z.object({ model: z.string(), provider: z.string(), host: z.string(), local: z.boolean() })
export type Destination = z.infer<typeof destinationSchema>

const providerSummarySchema = z.object({
  name: z.string(),
  title: z.string(),
  builtIn: z.boolean(),
  endpoint: z.string().optional(),
  /** The variable or config key that sets the address. None for the vendor's own. */
  addressPlace: z.string().optional(),
  /** The config holds a key or headers, which would follow a new address. */
  addressIsFixed: z.boolean(),
  auth: authMethodSchema,
  /** The command itself may hold a secret. */
  hasTokenCommand: z.boolean(),
  needsKey: z.boolean(),
  keySource: z.enum(['config', 'vault', 'variable']).optional(),
  /** The variable or config key that holds a key. */
  keyPlace: z.string().optional(),
  /** The endpoint of the key in the vault, which may no longer be the provider's. */
  keySavedFor: z.string().optional(),
  ready: z.boolean(),
})
export type ProviderSummary = z.infer<typeof providerSummarySchema>

/** `own` is what the config says, and `listed` what holds where it says nothing. */
const modelSummarySchema = z.object({ model: z.string(), own: modelConfigSchema, listed: modelConfigSchema })
export type ModelSummary = z.infer<typeof modelSummarySchema>

const modelListSchema = z.object({ models: z.array(z.string()), problem: problemSchema.optional() })
export type ModelList = z.infer<typeof modelListSchema>

const readinessSchema = z.object({ model: z.string().optional(), problem: problemSchema.optional() })
export type Readiness = z.infer<typeof readinessSchema>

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
  'models.destination': method(anyModel, destinationSchema),
  'models.default': method(z.void(), z.string().optional()),
  'models.setDefault': method(anyModel, z.void()),
  'models.readiness': method(z.void(), readinessSchema),
  'models.providers': method(z.void(), z.array(providerSummarySchema)),
  'models.list': method(provider, modelListSchema),
  'models.addProvider': method(provider.extend({ address: z.string() }), z.void()),
  'models.removeProvider': method(provider, z.void()),
  'models.setAddress': method(provider.extend({ address: z.string() }), z.void()),
  'models.setKey': method(provider.extend({ key: z.string() }), z.void()),
  'models.clearKey': method(provider, z.void()),
  /** False when the user did not agree. */
  'models.setAuth': method(provider.extend({ auth: authMethodSchema, command: z.string().optional() }), z.boolean()),
  'models.summaries': method(z.void(), z.array(modelSummarySchema)),
  'models.setDetails': method(
    z.strictObject({ model: z.string(), details: z.strictObject(modelConfigSchema.shape) }),
    z.void(),
  ),
  /** False when it was cancelled. */
  'models.pull': method(z.strictObject({ model: z.string().trim().min(1) }), z.boolean()),
  'models.cancelPull': method(z.void(), z.void()),
}

export interface ModelPushes {
  /** With no progress, the download has ended. */
  'models.pulling': { progress?: PullProgress }
}
