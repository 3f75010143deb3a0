import { z } from 'zod'
import { mcpConfigSchema } from './config-mcp.ts'
import { secondsSchema } from './settings.ts'

const globs = z.array(z.string())
const toggle = z.object({ enabled: z.boolean().optional() })

/** `[tools]`. Any other table switches a tool, or one of MiniBot's groups of tools, on or off. */
export const toolsConfigSchema = z
  .object({
    approval: z
      .object({ require_approval: globs.default([]), timeout_seconds: secondsSchema.default(90) })
      .prefault({}),
    skills: toggle.extend({ paths: z.array(z.string()).default([]) }).prefault({}),
    mcp: mcpConfigSchema,
  })
  .catchall(toggle)
  .prefault({})

/** `[orchestration]` */
export const orchestrationConfigSchema = z
  .object({
    directory: z.string().default('./agents'),
    main_agent: z.object({ tools_allow: globs.optional(), tools_deny: globs.optional() }).prefault({}),
  })
  .prefault({})
