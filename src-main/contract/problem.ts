// Apart from errors.ts, which every worker loads, and which would otherwise bring zod with it.
import { z } from 'zod'
import type { Problem } from './errors.ts'

export const problemSchema: z.ZodType<Problem, Problem> = z.object({
  code: z.string(),
  message: z.string(),
  hint: z.string().optional(),
  details: z.string().optional(),
})
