import type { ToolDefinition } from './tool-definition.ts'
import { callName } from './tool-template.ts'

/** A tool's part of the system prompt. The window shows it too. */
export function toolPrompt({ name, tool_type, command, usage_instructions_to_llm: usage }: ToolDefinition): string {
  if (tool_type !== 'external') return `# Installed: ${name}\n\n${usage}`
  const how = command?.length ? `Call it as the tool \`${callName(name)}\`.` : 'You cannot call it yourself.'
  return `# On the user's computer: ${name}\n\nIt runs outside your sandbox, so your shell does not have it and it does not see your files. ${how}\n\n${usage}`
}
