import { z } from 'zod'
import { method } from './method.ts'

export const modelMethods = {
  'models.default': method(z.void(), z.string().optional()),
}

export type ModelPushes = Record<never, never>
