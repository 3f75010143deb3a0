import type { ToolDefinition } from '../contract/tool-definition.ts'
import { callName, showArguments } from './tool-template.ts'

/** A tool's part of the system prompt. The window shows it too. */
export function toolPrompt({ name, tool_type, command, usage_instructions_to_llm: usage }: ToolDefinition): string {
  if (tool_type !== 'external') return `# Installed: ${name}\n\n${usage}`
  const how = command?.length ? `Call it as the tool \`${callName(name)}\`.` : 'You cannot call it yourself.'
  return `# On the user's computer: ${name}\n\nIt runs outside your sandbox, so your shell does not have it and it does not see your files. ${how}\n\n${usage}`
}

/** Characters that could hide or reorder what a person is asked to read. */
const UNSEEN = /[^\P{C}\t\n]|[\u2028\u2029]/gu

export const visible = (text: string) => text.replace(UNSEEN, (unseen) => `\\u{${unseen.codePointAt(0)?.toString(16)}}`)

/** All that an external tool does on this computer, in order, for a person to judge. */
export function hostActionsOf(tool: ToolDefinition): string[] {
  const each = (stage: string, commands: string[]) => commands.map((command) => `${stage}: ${command.trim()}`)
  return [
    ...tool.files_to_copy.map(({ src, dest }) => `copy: ${src} to ${dest}`),
    ...each('install', tool.install_commands),
    ...each('verify', tool.verify_commands),
    ...each('setup', tool.setup_commands),
    ...each('when the bot calls it', tool.command?.length ? [showArguments(tool.command)] : []),
    ...each('uninstall', tool.uninstall_commands),
  ].map((action) => visible(action).replace(/\n\s*/g, '\n    '))
}
