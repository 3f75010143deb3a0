import { z } from 'zod'
import { samplingSchema } from './config.ts'
import { writtenVersionSchema } from './format-versions.ts'
import {
  accessSchema,
  copySchema,
  dollarsSchema,
  guardRuleSchema,
  hostSchema,
  iterationsSchema,
  networkSchema,
  sandboxNameSchema,
  secondsSchema,
  tokensSchema,
} from './settings.ts'

/** A bot's front matter. What it leaves out comes from `config.toml`. */
export const botSettingsSchema = z.object({
  name: z.string().min(1).optional(),
  description: z.string().optional(),
  model_provider: z.string().optional(),
  model: z.string().optional(),
  ...samplingSchema.shape,
  folder: z.string().optional(),
  access: accessSchema.optional(),
  /** Files in the folder whose keys and passwords the model may read. */
  allow_secrets_in: z.array(z.string().min(1)).optional(),
  copy: z.array(copySchema).optional(),
  tools: z.array(z.string()).optional(),
  /** Left out, it is `listed` for a bot that has one of the next two. */
  network: networkSchema.optional(),
  allow_hosts: z.array(hostSchema).optional(),
  ask_for_hosts: z.boolean().optional(),
  sandbox: sandboxNameSchema.optional(),
  image: z.string().optional(),
  guard_off: z.array(guardRuleSchema).optional(),
  ask_before_commands: z.boolean().optional(),
  max_tool_iterations: iterationsSchema.optional(),
  timeout_seconds: secondsSchema.optional(),
  max_total_tokens: tokensSchema.optional(),
  max_cost_usd: dollarsSchema.optional(),
  /** Gives the bot `delegate`, for helpers like itself and for these bots. `*` names every bot. */
  delegates: z.array(z.string()).optional(),
  /** Names or globs. Left out, the bot has every skill. */
  skills: z.array(z.string()).optional(),
  /** Names or globs. Left out, the bot has none. */
  mcp_servers: z.array(z.string()).optional(),
  tools_allow: z.array(z.string()).optional(),
  tools_deny: z.array(z.string()).optional(),
  /** MiniBot's, where every agent is what a bot is here. */
  mode: z.string().optional(),
  /** `false` keeps other bots from delegating to it. */
  enabled: z.boolean().optional(),
  botyard_version: writtenVersionSchema('bot'),
})
export type BotSettings = z.infer<typeof botSettingsSchema>

/** The settings with every gap filled. */
export type RunSettings = BotSettings &
  Required<Pick<BotSettings, 'access' | 'network' | 'sandbox' | 'max_tool_iterations' | 'timeout_seconds'>>

export interface Bot {
  /** The file's name without `.md`, which is how commands and requests name the bot. */
  id: string
  file: string
  builtIn: boolean
  settings: BotSettings
  prompt: string
  warnings: string[]
}

function nullable<Shape extends Record<string, z.ZodType>>(shape: Shape) {
  const entries = Object.entries(shape).map(([key, schema]) => [key, schema.nullable()])
  return Object.fromEntries(entries) as { [Key in keyof Shape]: z.ZodNullable<Shape[Key]> }
}

export const botChangesSchema = z
  .strictObject({ ...nullable(botSettingsSchema.omit({ botyard_version: true }).shape), prompt: z.string() })
  .partial()
/** Only the keys that change, so that an edit made elsewhere to another key is kept. `null` removes a key. */
export type BotChanges = z.infer<typeof botChangesSchema>

export interface ShownBot extends Bot {
  /** Where each path in the file leads, since `..` or `~` tells a person little. */
  places: Record<string, string>
}

/** Kept by the memory tool. */
export interface Note {
  path: string
  text: string
}

/** What a file would add to the workspace. */
export interface ImportPreview {
  path: string
  bot: ShownBot
  tools: { name: string; isExternal: boolean; commands: string[]; secrets: string[]; outsideFiles: string[] }[]
}
