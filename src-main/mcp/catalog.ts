// How a server's tools are put to a model.
import type { Tool as RemoteTool } from '@modelcontextprotocol/client'
import type { McpServerConfig } from '../contract/config.ts'
import { matchesAny } from '../common/names.ts'
import { shortHash, toolStem, type McpToolSummary } from '../contract/mcp.ts'

/** The strictest provider's limit. */
const LONGEST_NAME = 64
const LONGEST_DESCRIPTION = 4000

type Schema = Record<string, unknown>

export interface OfferedTool extends McpToolSummary {
  parameters: Schema
}

export function isEnabled({ enabled_tools, disabled_tools }: McpServerConfig, tool: string): boolean {
  return (enabled_tools.length === 0 || matchesAny(enabled_tools, tool)) && !matchesAny(disabled_tools, tool)
}

export function catalogOf(tools: RemoteTool[], server: McpServerConfig, prefix: string): OfferedTool[] {
  const stem = toolStem(prefix, server.name)
  const plain = (name: string) => stem + name.replace(/[^\w-]/g, '_')
  const taken = new Set(tools.map(({ name }) => stem + name))

  function fullNameOf(name: string): string {
    if (plain(name) === stem + name && plain(name).length <= LONGEST_NAME) return plain(name)
    let candidate = plain(name)
    for (let salt = ''; candidate.length > LONGEST_NAME || taken.has(candidate); salt += '+') {
      candidate = `${plain(name).slice(0, LONGEST_NAME - 8)}_${shortHash(name + salt)}`
    }
    taken.add(candidate)
    return candidate
  }

  return tools.map(({ name, title, description, inputSchema }) => ({
    name,
    fullName: fullNameOf(name),
    description: (description || title || name).slice(0, LONGEST_DESCRIPTION).replace(/\p{Cs}/gu, ''),
    enabled: isEnabled(server, name),
    parameters: parametersOf(inputSchema),
  }))
}

/** Providers refuse the whole request for a schema with alternatives at its top. The server still checks each call. */
function parametersOf({ anyOf, oneOf, allOf, not, enum: values, ...schema }: Schema): Schema {
  const parts = [anyOf, oneOf, allOf, schema].flat() as (Schema | undefined)[]
  const properties = Object.fromEntries(parts.flatMap((part) => Object.entries(part?.properties ?? {})))
  return { ...schema, type: 'object', properties }
}
