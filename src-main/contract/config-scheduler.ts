import { z } from 'zod'

/** `[scheduler]` */
export const schedulerConfigSchema = z.object({}).prefault({})
