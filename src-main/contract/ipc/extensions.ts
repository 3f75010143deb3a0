import { z } from 'zod'
import type { Problem } from '../errors.ts'
import { command, gives, takes } from './method.ts'

export type ServiceStatus = { state: 'ready' | 'waiting' | 'failed'; text: string }

export interface ExtensionSummary {
  /** Stands for `module`, so that the window never names a path. */
  id: string
  name: string
  module: string
  adds: string[]
  problem?: Problem
  statuses: ServiceStatus[]
}

const allowedSchema = z.strictObject({ userIds: z.array(z.int()).max(200), chatIds: z.array(z.int()).max(200) })

export interface TelegramSettings extends z.infer<typeof allowedSchema> {
  enabled: boolean
  hasToken: boolean
  admitsAnyone: boolean
  status?: ServiceStatus
}

export const extensionMethods = {
  'extensions.list': gives<ExtensionSummary[]>(),
  'extensions.add': command,
  'extensions.remove': takes(z.strictObject({ id: z.string() })),

  'extensions.telegram': gives<TelegramSettings>(),
  'extensions.setTelegramToken': takes(z.strictObject({ token: z.string() })),
  'extensions.enableTelegram': takes(z.strictObject({ enabled: z.boolean() })),
  'extensions.allowInTelegram': takes(allowedSchema),
}
