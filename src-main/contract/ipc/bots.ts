import { z } from 'zod'
import { botChangesSchema, shownBotSchema, type ImportPreview, type Note } from '../bot.ts'
import type { GuardRule } from '../guard-rules.ts'
import { runRequestSchema } from '../run-request.ts'
import type { SandboxChoice } from '../settings.ts'
import { listing, method } from './method.ts'

/** What applies where a bot's file says nothing. */
export interface BotDefaults {
  provider?: string
  model?: string
  maxIterations: number
  timeoutSeconds: number
  maxNewTokens?: number
  sandbox: SandboxChoice
  guardRules: { rule: GuardRule; title: string }[]
}

const bot = z.string().min(1)
const name = z.string().trim().min(1, 'give the bot a name').max(100)
/** What is on screen and not in the bot's file. */
const changes = botChangesSchema.optional()

/** Fields are let in one by one: others, such as `copy`, would reach files that the user never picked. */
const windowRunRequest = runRequestSchema
  .required({ bot: true })
  .pick({ task: true, bot: true, model: true, folder: true, log: true, tools: true })
  .extend({ changes })

export const botMethods = {
  'bots.run': method(windowRunRequest, z.object({ runId: z.string() })),
  /** Names the bot on screen, for which a sandbox is kept ready. */
  'bots.warm': method(z.strictObject({ bot: bot.optional(), changes }), z.void()),
  'bots.prompt': method(z.strictObject({ bot, changes }), z.string()),
  'bots.list': method(z.void(), listing(shownBotSchema)),
  'bots.defaults': method(z.void(), z.custom<BotDefaults>()),
  /** Blank without `from`. */
  'bots.create': method(z.strictObject({ name, from: bot.optional(), changes }), shownBotSchema),
  'bots.save': method(z.strictObject({ bot, changes: botChangesSchema }), shownBotSchema),
  'bots.rename': method(z.strictObject({ bot, name }), shownBotSchema),
  'bots.notes': method(z.strictObject({ bot }), z.array(z.custom<Note>())),
  'bots.clearNotes': method(z.strictObject({ bot }), z.void()),
  /** These two take the file of a listed bot, which may be a broken one. */
  'bots.delete': method(z.strictObject({ file: z.string() }), z.void()),
  'bots.reveal': method(z.strictObject({ file: z.string() }), z.void()),
  /** This and the next give nothing when the user cancels. */
  'bots.export': method(
    z.strictObject({ bot, changes }),
    z.object({ path: z.string(), leftOut: z.array(z.string()) }).optional(),
  ),
  /** Without a dropped `path`, asks for a file. */
  'bots.previewImport': method(z.strictObject({ path: z.string().optional() }), z.custom<ImportPreview>().optional()),
  /** Adds what was last previewed, even if the file has changed since. */
  'bots.import': method(z.strictObject({ path: z.string() }), shownBotSchema),
}
