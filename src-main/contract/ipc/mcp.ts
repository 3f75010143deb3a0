import { z } from 'zod'
import type { McpStatus } from '../mcp.ts'
import { gives, takes } from './method.ts'

const name = z.string().trim().min(1, 'give the server a name').max(100)

/** A variable or a header. With no `value`, it keeps the one that it has, which the window is never told. */
const pairs = z.array(z.strictObject({ key: z.string().trim(), value: z.string().optional() }))

/** Text is as config.toml has it, so `${NAME}` stands for a variable. */
const draftSchema = z.strictObject({
  name,
  transport: z.enum(['stdio', 'http']),
  command: z.string().trim(),
  args: z.array(z.string()),
  cwd: z.string().trim(),
  url: z.string().trim(),
  env: pairs,
  headers: pairs,
})
export type McpDraft = z.infer<typeof draftSchema>

export interface ShownMcpServer extends McpDraft, McpStatus {
  /** `elsewhere` is by a wider glob, which the window leaves alone. */
  asks: 'no' | 'yes' | 'elsewhere'
}

export const mcpMethods = {
  /** Loads and starts nothing. */
  'mcp.names': gives<{ name: string; enabled: boolean }[]>(),
  'mcp.list': gives<ShownMcpServer[]>(),
  /** False when the user does not agree. */
  'mcp.save': takes(z.strictObject({ draft: draftSchema, isNew: z.boolean() })).gives<boolean>(),
  'mcp.remove': takes(z.strictObject({ name })),
  'mcp.test': takes(z.strictObject({ name })),
  'mcp.setEnabled': takes(z.strictObject({ name, enabled: z.boolean() })),
  'mcp.setTool': takes(z.strictObject({ name, tool: z.string(), enabled: z.boolean() })),
  'mcp.setAsks': takes(z.strictObject({ name, asks: z.boolean() })),
}
