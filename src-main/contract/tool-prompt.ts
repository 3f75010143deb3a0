import type { ToolDefinition } from './tool-definition.ts'

/** A tool's part of the system prompt. The window shows it too. */
export function toolPrompt(tool: Pick<ToolDefinition, 'name' | 'usage_instructions_to_llm'>): string {
  return `# Installed: ${tool.name}\n\n${tool.usage_instructions_to_llm}`
}
