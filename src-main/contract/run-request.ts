import { z } from 'zod'
import {
  accessSchema,
  copySchema,
  dollarsSchema,
  installNetworkSchema,
  iterationsSchema,
  networkSchema,
  sandboxNameSchema,
  secondsSchema,
  tokensSchema,
} from './settings.ts'

/** Where a message came from, and where its answer goes. `channel` is `console`, or the name of an extension's. */
export const chatSchema = z.strictObject({ channel: z.string().regex(/^[\w-]+$/), id: z.string() })
export type Chat = z.infer<typeof chatSchema>

/** A task for a bot. Each optional field overrides the bot's file, except that the lists add to it. */
export const runRequestSchema = z.strictObject({
  task: z.string().regex(/\S/, 'say what the bot should do'),
  /** A bot's name, or the path of its file. */
  bot: z.string().min(1).optional(),
  /** Takes the place of the bot's prompt. With it, `bot` may be left out. */
  systemPrompt: z.string().optional(),
  /** `provider/name` */
  model: z.string().optional(),
  folder: z.string().optional(),
  /** The name of one file in the folder. The bot sees nothing else there. */
  onlyFile: z
    .string()
    .regex(/^(?!\.\.?$)[^/\0]+$/, 'give the name of a file, with no folder')
    .optional(),
  /** Where the folder appears in the sandbox. A trailing slash appends its name. Default: `/workdir/`. */
  mountAt: z.string().startsWith('/', 'give a path that starts with a slash').optional(),
  access: accessSchema.optional(),
  /** Files in the folder whose keys and passwords the model may read. */
  allowSecretsIn: z.array(z.string().min(1)).optional(),
  copy: z.array(copySchema).optional(),
  /** A log file, which is copied to `/var/log/<its name>`. */
  log: z.string().optional(),
  /** Names of tools, or paths of their files. */
  tools: z.array(z.string()).optional(),
  sandbox: sandboxNameSchema.optional(),
  image: z.string().optional(),
  network: networkSchema.optional(),
  installNetwork: installNetworkSchema.optional(),
  maxIterations: iterationsSchema.optional(),
  timeoutSeconds: secondsSchema.optional(),
  maxTokens: tokensSchema.optional(),
  /** In US dollars. */
  maxCost: dollarsSchema.optional(),
  /** Confirms a folder as broad as `/` or the home folder. */
  allowBroadFolder: z.boolean().optional(),
  askBeforeCommands: z.boolean().optional(),
  chat: chatSchema.optional(),
  /** The batch that this run is an item of. */
  batch: z.string().optional(),
  /** An earlier run, whose conversation this one carries on, starting from its changes that are still under review. */
  follows: z.string().optional(),
  /** With `follows`: goes on with that run's task, and with what is left of its limits. */
  resume: z.boolean().optional(),
})
export type RunRequest = z.infer<typeof runRequestSchema>

export interface RunResult {
  status: boolean
  result: string | null
  error: string | null
  runId: string
}
