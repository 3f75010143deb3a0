import { statSync } from 'node:fs'
import { resolve } from 'node:path'
import type { McpConfig } from '../contract/config-mcp.ts'
import { InputError } from '../contract/errors.ts'
import { couldChange, type Reach } from '../platform/could-change.ts'
import type { ConfigSource } from './launch.ts'
import { serversInUse } from './servers.ts'

/** Every server counts, and not only the bot's own: whoever starts it next would run what the bot wrote. */
export function refuseWritableServers(setup: Reach, mcp: McpConfig, source: Pick<ConfigSource, 'besideConfig'>): void {
  for (const { name, transport, command, args, cwd = '.' } of serversInUse(mcp)) {
    if (transport !== 'stdio') continue
    const program = /[\\/]/.test(command) ? [source.besideConfig(command)] : []
    const files = args.map((arg) => resolve(source.besideConfig(cwd), arg.replace(/^--[\w-]+=/, ''))).filter(isFile)
    const path = [...program, ...files].find((path) => couldChange(setup, path))
    if (path === undefined) continue
    const message = `A bot that works on ${setup.folder} could change ${path}, which the MCP server "${name}" is started with, outside the sandbox.`
    const hint = 'Give the bot read-only access or another folder, move that file out, or switch the server off.'
    throw new InputError('mcp-in-folder', message, hint)
  }
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile()
  } catch {
    return false
  }
}
