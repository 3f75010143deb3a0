import { z } from 'zod'
import { dockerStateSchema } from '../sandbox-state.ts'
import { method } from './method.ts'

export const settingsMethods = {
  'settings.docker': method(z.void(), dockerStateSchema),
}

export type SettingsPushes = Record<never, never>
