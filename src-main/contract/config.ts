import { z } from 'zod'
import { writtenVersionSchema } from './format-versions.ts'
import { isWebAddress, toolStem } from './mcp.ts'
import { installNetworkSchema, iterationsSchema, sandboxChoiceSchema, secondsSchema } from './settings.ts'

const text = z.string().min(1).optional()

/** Under `[sandbox.ssh]`. What is left out comes from `~/.ssh/config`. */
export const sshConfigSchema = z.object({
  /** A name, an address, or a `Host` of `~/.ssh/config`. */
  host: text,
  port: z.int().min(1).max(65_535).optional(),
  user: text,
  key_file: text,
  /** Of the key. */
  passphrase: text,
  known_hosts: text,
  /** On that host. */
  scratch_dir: text,
})
export type SshConfig = z.infer<typeof sshConfigSchema>

/** Under `[sandbox.kubernetes]`. What is left out comes from the user's kubeconfig. */
export const kubernetesConfigSchema = z.object({ kubeconfig: text, context: text, namespace: text, image: text })
export type KubernetesConfig = z.infer<typeof kubernetesConfigSchema>

const limits = {
  memory_mb: z.int().min(64),
  cpus: z.number().positive(),
  processes: z.int().min(16),
  max_write_mb: z.int().min(1),
}

/** The part of `[sandbox]` that the window shows and changes. */
export const sandboxSettingsSchema = z.strictObject({ kind: sandboxChoiceSchema, ...limits })
export type SandboxSettings = z.infer<typeof sandboxSettingsSchema>

const sandboxConfigSchema = z
  .object({
    kind: sandboxChoiceSchema.default('auto'),
    image: z.string().optional(),
    base_image: z.string().default('debian:bookworm-slim'),
    install_network: installNetworkSchema.default('bridge'),
    overlay: z.boolean().default(true),
    memory_mb: limits.memory_mb.default(4096),
    cpus: limits.cpus.default(2),
    processes: limits.processes.default(512),
    max_write_mb: limits.max_write_mb.default(2048),
    ssh: sshConfigSchema.prefault({}),
    kubernetes: kubernetesConfigSchema.prefault({}),
  })
  .prefault({})

const names = z.array(z.string()).default([])
const values = z.record(z.string(), z.string()).default({})

/** A missing key has no line of its own, so those faults are laid on the server's table. */
const serverSchema = z
  .object({
    name: z.string().default(''),
    enabled: z.boolean().default(true),
    transport: z.enum(['stdio', 'http']).optional(),
    command: z.string().default(''),
    args: names,
    env: values,
    cwd: z.string().optional(),
    url: z.string().default(''),
    headers: values,
    auth_secret: z
      .string()
      .regex(/^([A-Za-z_]\w*|\0secret:\w+\0)?$/, 'Give the name of a saved secret, and not its value')
      .optional(),
    enabled_tools: names,
    disabled_tools: names,
  })
  .transform((server, context) => {
    const transport = server.transport ?? (server.url && !server.command ? 'http' : 'stdio')
    const fault = (message: string, ...path: string[]) => context.addIssue({ code: 'custom', path, message })
    if (!server.name.trim()) fault('A server needs a name')
    else if (transport === 'stdio' && !server.command.trim()) fault('A server needs a command, or a url for http')
    else if (transport === 'http' && !server.url) fault('An http server needs a url')
    else if (transport === 'http' && !isWebAddress(server.url)) {
      fault('Give an address that starts with http:// or https://, and put any password in headers', 'url')
    }
    return { ...server, transport }
  })
export type McpServerConfig = z.infer<typeof serverSchema>

/** `[tools.mcp]` */
export const mcpConfigSchema = z
  .object({
    enabled: z.boolean().default(true),
    name_prefix: z
      .string()
      .regex(/^[A-Za-z][\w-]{0,15}$/, 'Use a letter, and then up to 15 letters, digits, hyphens or underscores')
      .default('mcp'),
    timeout_seconds: secondsSchema.default(60),
    startup_timeout_seconds: secondsSchema.default(120),
    servers: z.array(serverSchema).default([]),
  })
  .superRefine(({ name_prefix, servers }, context) => {
    const stems = servers.map(({ name }) => toolStem(name_prefix, name))
    stems.forEach((stem, index) => {
      if (stems.indexOf(stem) === index) return
      const message = `The tools of an earlier server are also named ${stem}*, so choose another name`
      context.addIssue({ code: 'custom', path: ['servers', index, 'name'], message })
    })
  })
  .prefault({})
export type McpConfig = z.infer<typeof mcpConfigSchema>

const globs = z.array(z.string())
const toggle = z.object({ enabled: z.boolean().optional() })

/** `[tools]`. Any other table switches a tool, or one of MiniBot's groups of tools, on or off. */
const toolsConfigSchema = z
  .object({
    approval: z
      .object({ require_approval: globs.default([]), timeout_seconds: secondsSchema.default(90) })
      .prefault({}),
    skills: toggle.extend({ paths: z.array(z.string()).default([]) }).prefault({}),
    mcp: mcpConfigSchema,
  })
  .catchall(toggle)
  .prefault({})

/** `[orchestration]` */
const orchestrationConfigSchema = z
  .object({
    directory: z.string().default('./agents'),
    main_agent: z.object({ tools_allow: globs.optional(), tools_deny: globs.optional() }).prefault({}),
  })
  .prefault({})

const tables = z.record(z.string(), z.record(z.string(), z.unknown())).default({})

/** `[extensions]` */
const extensionsConfigSchema = z.object({ modules: z.array(z.string()).default([]), config: tables }).prefault({})

/** `[scheduler]` */
const schedulerConfigSchema = z
  .object({
    prompts: z
      .object({
        enabled: z.boolean().default(true),
        max_attempts: z.int().min(1).default(3),
        min_recurrence_interval_seconds: z.number().min(1).default(60),
      })
      .prefault({}),
  })
  .prefault({})
export type SchedulerSettings = z.infer<typeof schedulerConfigSchema>['prompts']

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
      agent_timeout_seconds: secondsSchema.default(3600),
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
      max_tool_iterations: iterationsSchema.default(100),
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
  /** Each table is handed unchanged to the extension that owns it. */
  channels: tables,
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

export const isSwitchedOn = ({ tools }: Config, tool: string) => tools[tool]?.enabled !== false
