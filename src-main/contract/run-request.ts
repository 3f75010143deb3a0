import { z } from 'zod'
import { botChangesSchema, botSettingsSchema } from './bot.ts'
import { installNetworkSchema } from './settings.ts'

/** Where a message came from, and where its answer goes. `channel` is `console`, or the name of an extension's. */
export const chatSchema = z.strictObject({ channel: z.string().regex(/^[\w-]+$/), id: z.string() })
export type Chat = z.infer<typeof chatSchema>

export const runRequestSchema = z.strictObject({
  task: z.string().regex(/\S/, 'say what the bot should do'),
  /** A bot's name, or the path of its file. It may be left out when `overrides` has a prompt. */
  bot: z.string().min(1).optional(),
  /** Take the place of the bot's own settings. */
  overrides: botChangesSchema.optional(),
  /** These four lists add to the bot's. */
  tools: botSettingsSchema.shape.tools,
  copy: botSettingsSchema.shape.copy,
  allowSecretsIn: botSettingsSchema.shape.allow_secrets_in,
  allowHosts: botSettingsSchema.shape.allow_hosts,
  /** A log file, which is copied to `/var/log/<its name>`. */
  log: z.string().optional(),
  /** The name of one file in the folder. The bot sees nothing else there. */
  onlyFile: z
    .string()
    .regex(/^(?!\.\.?$)[^/\0]+$/, 'give the name of a file, with no folder')
    .optional(),
  /** Where the folder appears in the sandbox. A trailing slash appends its name. Default: `/workdir/`. */
  mountAt: z.string().startsWith('/', 'give a path that starts with a slash').optional(),
  installNetwork: installNetworkSchema.optional(),
  /** Confirms a folder as broad as `/` or the home folder. */
  allowBroadFolder: z.boolean().optional(),
  chat: chatSchema.optional(),
  /** The batch that this run is an item of. */
  batch: z.string().optional(),
  /** An earlier run, whose conversation this one carries on, starting from its changes that are still under review. */
  follows: z.string().optional(),
  /** With `follows`: goes on with that run's task, and with what is left of its limits. */
  resume: z.boolean().optional(),
})
export type RunRequest = z.infer<typeof runRequestSchema>

/** The setting behind each option of the command line and the library. */
const SETTING_OF = {
  systemPrompt: 'prompt',
  model: 'model',
  folder: 'folder',
  access: 'access',
  sandbox: 'sandbox',
  image: 'image',
  network: 'network',
  askBeforeCommands: 'ask_before_commands',
  maxIterations: 'max_tool_iterations',
  timeoutSeconds: 'timeout_seconds',
  maxTokens: 'max_total_tokens',
  maxCost: 'max_cost_usd',
} as const

const settings = { ...botSettingsSchema.shape, prompt: botChangesSchema.shape.prompt }
type Options = { [Option in keyof typeof SETTING_OF]: (typeof settings)[(typeof SETTING_OF)[Option]] }
const options = Object.fromEntries(Object.entries(SETTING_OF).map(([option, key]) => [option, settings[key]]))

/** A request with those options in place of `overrides`. */
export const flatRequestSchema = runRequestSchema.omit({ overrides: true }).extend(options as Options)
export type FlatRequest = z.infer<typeof flatRequestSchema>

export function requestFrom(flat: FlatRequest): RunRequest {
  const given: Record<string, unknown> = { ...flat, folder: flat.folder || undefined }
  // The option names its provider itself, whatever the bot's is.
  const overrides: Record<string, unknown> = flat.model === undefined ? {} : { model_provider: '' }
  if (flat.allowHosts?.length) given.network ??= 'listed'
  for (const [option, key] of Object.entries(SETTING_OF)) {
    if (given[option] !== undefined) overrides[key] = given[option]
    Reflect.deleteProperty(given, option)
  }
  return { ...given, task: flat.task, overrides }
}

/** Version 1 of a run, a batch and a schedule holds a flat request. */
export const storedRequestSchema = z.union([runRequestSchema, flatRequestSchema.transform(requestFrom)])

export interface RunResult {
  status: boolean
  result: string | null
  error: string | null
  runId: string
}
