// Adds Botyard's names for its own tools wherever a file has MiniBot's, as the file loads.
import { matchesAny } from '../common/names.ts'
import type { BotSettings } from '../contract/bot.ts'
import type { Config } from '../contract/config.ts'
import { ownTools } from '../contract/content.ts'

/** The first of each is its nearest equal. */
const MINIBOT_NAMES: Record<string, [string, ...string[]]> = {
  shell: ['bash', 'python_exec', 'python_execute'],
  edit_file: ['filesystem', 'file_storage', 'apply_patch'],
  delegate: ['invoke_agent'],
  activate_skill: ['skills'],
  memory: ['kv_memory'],
}
/** Here the shell does the work of these. */
const FILE_READERS = ['filesystem', 'read_file', 'code_read', 'grep', 'glob_files']

export const isOwnTool = (name: string) =>
  Object.hasOwn(ownTools, name) || Object.values(MINIBOT_NAMES).flat().includes(name)

type NamesOf = (names: string[], tool: string) => string[]

/** MiniBot's names stay, since an extension's tool may have one. */
export function withOwnNames(patterns: string[], namesOf: NamesOf = (names) => names): string[] {
  const meant = Object.entries(MINIBOT_NAMES).filter(([tool, names]) =>
    namesOf(names, tool).some((name) => matchesAny(patterns, name)),
  )
  return [...patterns, ...meant.map(([tool]) => tool).filter((tool) => !matchesAny(patterns, tool))]
}

export function listsInOwnNames<Lists extends Pick<BotSettings, 'tools_allow' | 'tools_deny'>>(lists: Lists): Lists {
  const { tools_allow: allow, tools_deny: deny } = lists
  const withReaders: NamesOf = (names, tool) => (tool === 'shell' ? [...names, ...FILE_READERS] : names)
  return {
    ...lists,
    ...(allow && { tools_allow: withOwnNames(allow, withReaders) }),
    ...(deny && { tools_deny: withOwnNames(deny, (names) => names.slice(0, 1)) }),
  }
}

export function configInOwnNames(written: Config): Config {
  const config = structuredClone(written)
  const { tools, orchestration } = config
  orchestration.main_agent = listsInOwnNames(orchestration.main_agent)
  tools.approval.require_approval = withOwnNames(tools.approval.require_approval)
  // A tool's own table decides. Failing that, it is off when its nearest equal is off and no other name for it is on.
  for (const [tool, names] of Object.entries(MINIBOT_NAMES)) {
    const [own, nearest, ...others] = [tool, ...names].map((name) => tools[name]?.enabled)
    if (own === undefined && nearest === false && !others.includes(true)) tools[tool] = { enabled: false }
  }
  return config
}
