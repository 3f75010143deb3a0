import { z } from 'zod'
import { botSchema } from '../bot.ts'
import { runRequestSchema } from '../run-request.ts'
import { listing, method } from './method.ts'

/** Fields are let in one by one: others, such as `copy`, would reach files that the user never picked. */
const windowRunRequest = runRequestSchema.pick({ task: true, bot: true, model: true, folder: true, tools: true })

export const botMethods = {
  'bots.run': method(windowRunRequest, z.object({ runId: z.string() })),
  'bots.list': method(z.void(), listing(botSchema)),
}

export type BotPushes = Record<never, never>
