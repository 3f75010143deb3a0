import { z } from 'zod'
import { isWebAddress, toolStem } from './mcp.ts'
import { secondsSchema } from './settings.ts'

const names = z.array(z.string()).default([])
const values = z.record(z.string(), z.string()).default({})

/** A missing key has no line of its own, so those faults are laid on the server's table. */
const serverSchema = z
  .object({
    name: z.string().default(''),
    enabled: z.boolean().default(true),
    transport: z.enum(['stdio', 'http']).optional(),
    command: z.string().default(''),
    args: names,
    env: values,
    cwd: z.string().optional(),
    url: z.string().default(''),
    headers: values,
    auth_secret: z
      .string()
      .regex(/^([A-Za-z_]\w*|\0secret:\w+\0)?$/, 'Give the name of a saved secret, and not its value')
      .optional(),
    enabled_tools: names,
    disabled_tools: names,
  })
  .transform((server, context) => {
    const transport = server.transport ?? (server.url && !server.command ? 'http' : 'stdio')
    const fault = (message: string, ...path: string[]) => context.addIssue({ code: 'custom', path, message })
    if (!server.name.trim()) fault('A server needs a name')
    else if (transport === 'stdio' && !server.command.trim()) fault('A server needs a command, or a url for http')
    else if (transport === 'http' && !server.url) fault('An http server needs a url')
    else if (transport === 'http' && !isWebAddress(server.url)) {
      fault('Give an address that starts with http:// or https://, and put any password in headers', 'url')
    }
    return { ...server, transport }
  })
export type McpServerConfig = z.infer<typeof serverSchema>

/** `[tools.mcp]` */
export const mcpConfigSchema = z
  .object({
    enabled: z.boolean().default(true),
    name_prefix: z
      .string()
      .regex(/^[A-Za-z][\w-]{0,15}$/, 'Use a letter, and then up to 15 letters, digits, hyphens or underscores')
      .default('mcp'),
    timeout_seconds: secondsSchema.default(60),
    startup_timeout_seconds: secondsSchema.default(120),
    servers: z.array(serverSchema).default([]),
  })
  .superRefine(({ name_prefix, servers }, context) => {
    const stems = servers.map(({ name }) => toolStem(name_prefix, name))
    stems.forEach((stem, index) => {
      if (stems.indexOf(stem) === index) return
      const message = `The tools of an earlier server are also named ${stem}*, so choose another name`
      context.addIssue({ code: 'custom', path: ['servers', index, 'name'], message })
    })
  })
  .prefault({})
export type McpConfig = z.infer<typeof mcpConfigSchema>
