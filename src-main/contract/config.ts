import { z } from 'zod'
import { channelsConfigSchema, extensionsConfigSchema } from './config-extensions.ts'
import { sandboxConfigSchema } from './config-sandbox.ts'
import { schedulerConfigSchema } from './config-scheduler.ts'
import { orchestrationConfigSchema, toolsConfigSchema } from './config-tools.ts'
import { writtenVersionSchema } from './format-versions.ts'
import { iterationsSchema, secondsSchema } from './settings.ts'

export const authMethodSchema = z.enum(['api_key', 'azure_ad', 'token_command'])
export type AuthMethod = z.infer<typeof authMethodSchema>

const providerConfigSchema = z.object({
  api_key: z.string().optional(),
  auth_method: authMethodSchema.optional(),
  token_command: z.string().optional(),
  azure_scope: z.string().optional(),
  base_url: z.string().optional(),
  api_version: z.string().optional(),
  api_format: z.enum(['openai', 'openai_responses', 'openrouter', 'claude', 'google']).optional(),
  headers: z.record(z.string(), z.string()).optional(),
  models: z.array(z.string()).optional(),
  /** The window sets this to false with an address, so that no key in a variable follows it there. */
  keys_from_environment: z.boolean().optional(),
})
export type ProviderConfig = z.infer<typeof providerConfigSchema>

const priceSchema = z.number().min(0).optional()

/** Under `[models."provider/name"]`. Prices are US dollars for a million tokens. */
export const modelConfigSchema = z
  .object({
    input_price: priceSchema,
    output_price: priceSchema,
    cache_read_price: priceSchema,
    cache_write_price: priceSchema,
    context_tokens: z.int().min(1024).optional(),
    tool_calling: z.enum(['auto', 'native', 'json']).optional(),
  })
  .superRefine(({ input_price, output_price, cache_read_price, cache_write_price }, context) => {
    const prices = Object.entries({ input_price, output_price, cache_read_price, cache_write_price })
    const [given] = prices.find(([, price]) => price !== undefined) ?? []
    if (!given || (input_price !== undefined && output_price !== undefined)) return
    context.addIssue({ code: 'custom', path: [given], message: 'A price needs both input_price and output_price' })
  })
export type ModelConfig = z.infer<typeof modelConfigSchema>

/** Set in `[llm]` for every bot, or in one bot's front matter. */
export const samplingSchema = z.object({
  temperature: z.number().min(0).max(2).optional(),
  max_new_tokens: z.int().positive().optional(),
  reasoning_effort: z.string().optional(),
})
export type Sampling = z.infer<typeof samplingSchema>

/** Sets a key to `value`, or to what is written at `from`. With neither, removes it. */
export interface ConfigEdit {
  path: string[]
  /** The name of a secret, to write `${secret:NAME}` in place of a value. */
  secret?: string
  value?: string | number | boolean | string[] | number[]
  from?: string[]
}

/** An edit, or a change to the text itself for what an edit cannot say. */
export type ConfigStep = ConfigEdit | ((text: string) => string)

export const configSchema = z.object({
  botyard_version: writtenVersionSchema('config'),
  runtime: z
    .object({
      agent_timeout_seconds: secondsSchema.default(200),
      command_timeout_seconds: secondsSchema.default(120),
    })
    .prefault({}),
  llm: z
    .object({
      provider: z.string().optional(),
      model: z.string().optional(),
      api_key: z.string().optional(),
      base_url: z.string().optional(),
      ...samplingSchema.shape,
      max_tool_iterations: iterationsSchema.default(20),
      request_timeout_seconds: secondsSchema.optional(),
      retry_attempts: z.int().min(0).default(3),
      system_prompt: z.string().optional(),
      system_prompt_file: z.string().optional(),
      prompts_dir: z.string().default('./prompts'),
    })
    .prefault({}),
  providers: z.record(z.string(), providerConfigSchema).default({}),
  models: z.record(z.string(), modelConfigSchema).default({}),
  network: z.object({ ca_file: z.string().min(1).optional() }).prefault({}),
  sandbox: sandboxConfigSchema,
  orchestration: orchestrationConfigSchema,
  tools: toolsConfigSchema,
  extensions: extensionsConfigSchema,
  channels: channelsConfigSchema,
  scheduler: schedulerConfigSchema,
  forms: z
    .object({
      languages_url: z.string().default('https://raw.githubusercontent.com/tesseract-ocr/tessdata_fast/4.1.0'),
      models_url: z.string().default('https://www.modelscope.cn/models/RapidAI/RapidOCR/resolve/v3.10.0/onnx/PP-OCRv6'),
      send_pictures: z.boolean().default(true),
    })
    .prefault({}),
})
export type Config = z.infer<typeof configSchema>
