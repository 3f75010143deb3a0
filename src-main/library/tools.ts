import { resolve } from 'node:path'
import type { ToolDefinition } from '../contract/tool-definition.ts'
import { withEngine } from '../engine.ts'
import { readUserTextSync } from '../platform/files.ts'
import { parseTool } from '../workspace/yaml-file.ts'

/** A tool's YAML under its own key names. A bot reads `file` again for each run. */
export type ParsedTool = Readonly<ToolDefinition & { file: string }>

/** Throws a `BotyardError` that names the line at fault. */
export function parseToolDefinition(path: string): ParsedTool {
  const file = resolve(path)
  return Object.freeze({ ...parseTool(readUserTextSync(file), file, false).definition, file })
}

/**
 * Lets an external tool, exactly as it is now, run on this computer, as `botyard tool trust` does. The trust lasts, so
 * call this once you have read the file, and not before each run.
 */
export async function trustTool(file: string, options: { home?: string } = {}): Promise<void> {
  return withEngine(options.home, async (engine) => {
    await (await engine.workbench()).trust(await engine.workspace.toolCatalog.find(file))
  })
}
