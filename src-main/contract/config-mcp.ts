import { z } from 'zod'

/** `[tools.mcp]` */
export const mcpConfigSchema = z.object({}).prefault({})
