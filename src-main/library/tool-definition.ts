import { resolve } from 'node:path'
import type { ToolDefinition } from '../contract/tool-definition.ts'
import { readUserTextSync } from '../platform/files.ts'
import { parseTool } from '../workspace/tool-file.ts'

/** A tool's YAML under its own key names. A bot reads `file` again for each run. */
export type ParsedTool = Readonly<ToolDefinition & { file: string }>

/** Throws a `BotyardError` that names the line at fault. */
export function parseToolDefinition(path: string): ParsedTool {
  const file = resolve(path)
  return Object.freeze({ ...parseTool(readUserTextSync(file), file, false).definition, file })
}
