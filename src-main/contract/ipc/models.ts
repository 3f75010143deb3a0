import { z } from 'zod'
import { method } from './method.ts'

/** Where a bot's text is sent. */
const destinationSchema = z.object({ model: z.string(), provider: z.string(), host: z.string(), local: z.boolean() })
export type Destination = z.infer<typeof destinationSchema>

export const modelMethods = {
  /** Of the default model when none is given. It needs no key. */
  'models.destination': method(z.strictObject({ model: z.string().optional() }), destinationSchema),
  'models.default': method(z.void(), z.string().optional()),
}

export type ModelPushes = Record<never, never>
