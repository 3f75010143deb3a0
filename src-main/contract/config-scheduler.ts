import { z } from 'zod'

/** `[scheduler]` */
export const schedulerConfigSchema = z
  .object({
    prompts: z
      .object({
        enabled: z.boolean().default(true),
        max_attempts: z.int().min(1).default(3),
        min_recurrence_interval_seconds: z.number().min(1).default(60),
      })
      .prefault({}),
  })
  .prefault({})
export type SchedulerSettings = z.infer<typeof schedulerConfigSchema>['prompts']
