import { z } from 'zod'
import { problemSchema } from '../errors.ts'
import { method } from './method.ts'

const serviceStatusSchema = z.object({ state: z.enum(['ready', 'waiting', 'failed']), text: z.string() })
export type ServiceStatus = z.infer<typeof serviceStatusSchema>

const extensionSummarySchema = z.object({
  /** Stands for `module`, so that the window never names a path. */
  id: z.string(),
  name: z.string(),
  module: z.string(),
  adds: z.array(z.string()),
  problem: problemSchema.optional(),
  statuses: z.array(serviceStatusSchema),
})
export type ExtensionSummary = z.infer<typeof extensionSummarySchema>

const allowedSchema = z.strictObject({ userIds: z.array(z.int()).max(200), chatIds: z.array(z.int()).max(200) })

const telegramSchema = z.object({
  enabled: z.boolean(),
  hasToken: z.boolean(),
  ...allowedSchema.shape,
  admitsAnyone: z.boolean(),
  status: serviceStatusSchema.optional(),
})
export type TelegramSettings = z.infer<typeof telegramSchema>

export const extensionMethods = {
  'extensions.list': method(z.void(), z.array(extensionSummarySchema)),
  'extensions.add': method(z.void(), z.void()),
  'extensions.remove': method(z.strictObject({ id: z.string() }), z.void()),

  'extensions.telegram': method(z.void(), telegramSchema),
  'extensions.setTelegramToken': method(z.strictObject({ token: z.string() }), z.void()),
  'extensions.enableTelegram': method(z.strictObject({ enabled: z.boolean() }), z.void()),
  'extensions.allowInTelegram': method(allowedSchema, z.void()),
}

export interface ExtensionPushes {
  'extensions.changed': Record<string, never>
}
