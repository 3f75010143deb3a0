import type { Config } from './config.ts'
import { matchesAny } from './globs.ts'

/** Botyard's own tools, with MiniBot's names for what each does. The first of those is its nearest equal. */
export const ownTools = {
  shell: { title: 'Run commands in the sandbox', aliases: ['bash', 'python_exec', 'python_execute'] },
  edit_file: { title: 'Edit a file', aliases: ['filesystem', 'file_storage', 'apply_patch'] },
  read_form: { title: 'Read a form', aliases: [] },
  view_image: { title: 'Look at a picture', aliases: [] },
  delegate: { title: 'Hand work to another bot', aliases: ['invoke_agent'] },
  activate_skill: { title: 'Load a skill', aliases: ['skills'] },
  memory: { title: 'Keep notes between runs', aliases: ['kv_memory'] },
  schedule: { title: 'Schedule a task', aliases: [] },
} satisfies Record<string, { title: string; aliases: string[] }>

/** Here the shell does the work of these. */
const FILE_READERS = ['filesystem', 'read_file', 'code_read', 'grep', 'glob_files']

export interface ToolLists {
  tools_allow?: string[]
  tools_deny?: string[]
}

function namesOf(tool: string): string[] {
  return [tool, ...(Object.hasOwn(ownTools, tool) ? ownTools[tool as keyof typeof ownTools].aliases : [])]
}

export function isOwnTool(name: string): boolean {
  return Object.keys(ownTools).some((tool) => namesOf(tool).includes(name))
}

export function isListed(patterns: string[], tool: string): boolean {
  return namesOf(tool).some((name) => matchesAny(patterns, name))
}

/** An empty list to allow is no list, as in MiniBot. */
export function passes({ tools_allow = [], tools_deny = [] }: ToolLists, tool: string): boolean {
  const isDenied = namesOf(tool)
    .slice(0, 2)
    .some((name) => matchesAny(tools_deny, name))
  const readsFiles = tool === 'shell' && FILE_READERS.some((name) => matchesAny(tools_allow, name))
  return !isDenied && (tools_allow.length === 0 || isListed(tools_allow, tool) || readsFiles)
}

/** Its own table decides. Failing that, it is off when its nearest equal is off and no other name for it is on. */
export function isSwitchedOn(tools: Config['tools'], tool: string): boolean {
  const [own, nearest, ...others] = namesOf(tool).map((name) =>
    Object.hasOwn(tools, name) ? tools[name]?.enabled : undefined,
  )
  return own ?? (nearest !== false || others.includes(true))
}
