import { z } from 'zod'
import { botChangesSchema, type ImportPreview, type Note, type RunSettings, type ShownBot } from '../bot.ts'
import type { Listing } from '../errors.ts'
import { runRequestSchema } from '../run-request.ts'
import type { GuardRule } from '../settings.ts'
import { gives, takes } from './method.ts'

/** What applies where a bot's file says nothing. A model with a bare name runs on `provider`. */
export interface BotDefaults extends RunSettings {
  provider?: string
  guardRules: { rule: GuardRule; title: string }[]
}

const bot = z.string().min(1)
const name = z.string().trim().min(1, 'give the bot a name').max(100)
const settings = botChangesSchema.omit({ image: true })
/** What is on screen and not in the bot's file. */
const changes = settings.optional()

/** Fields are let in one by one: others, such as `copy`, would reach files that the user never picked. */
export const windowRequestSchema = runRequestSchema.pick({ task: true, log: true }).extend({
  ...{ bot, changes },
  /** For this run alone, and never saved. */
  once: z.strictObject({ folder: z.string().min(1).optional(), model: z.string().min(1).optional() }).optional(),
})

export const botMethods = {
  'bots.run': takes(windowRequestSchema).gives<{ runId: string }>(),
  /** Names the bot on screen, for which a sandbox is kept ready. */
  'bots.warm': takes(z.strictObject({ bot: bot.optional(), changes })),
  'bots.prompt': takes(z.strictObject({ bot, changes })).gives<string>(),
  'bots.list': gives<Listing<ShownBot>>(),
  'bots.defaults': gives<BotDefaults>(),
  /** Blank without `from`. */
  'bots.create': takes(z.strictObject({ name, from: bot.optional(), changes })).gives<ShownBot>(),
  'bots.save': takes(z.strictObject({ bot, changes: settings })).gives<ShownBot>(),
  'bots.rename': takes(z.strictObject({ bot, name })).gives<ShownBot>(),
  'bots.notes': takes(z.strictObject({ bot })).gives<Note[]>(),
  'bots.clearNotes': takes(z.strictObject({ bot })),
  /** These two take the file of a listed bot, which may be a broken one. */
  'bots.delete': takes(z.strictObject({ file: z.string() })),
  'bots.reveal': takes(z.strictObject({ file: z.string() })),
  /** This and the next give nothing when the user cancels. */
  'bots.export': takes(z.strictObject({ bot, changes })).gives<{ path: string; leftOut: string[] } | undefined>(),
  /** Without a dropped `path`, asks for a file. */
  'bots.previewImport': takes(z.strictObject({ path: z.string().optional() })).gives<ImportPreview | undefined>(),
  /** Adds what was last previewed, even if the file has changed since. */
  'bots.import': takes(z.strictObject({ path: z.string() })).gives<ShownBot>(),
}
