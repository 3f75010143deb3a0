import type { Bot } from '../contract/bot.ts'
import type { Config } from '../contract/config.ts'
import type { Content, Skill } from '../contract/content.ts'
import { matchesAny } from '../contract/globs.ts'
import type { RunRequest } from '../contract/run-request.ts'
import { isListed, isSwitchedOn, passes, type ToolLists } from '../contract/tool-rules.ts'

/** What the config and the workspace's content add to one bot. */
export interface Guidance {
  policies: string[]
  skills: Skill[]
  channel?: string
  /** How to summarise. */
  compact?: string
  /** A tool must pass them all. */
  lists: ToolLists[]
  /** What the bots above it, and its own file, deny to its children too. */
  denied: string[]
  tools: Config['tools']
}

const MAIN_BOT = 'assistant'

const textAt = ({ prompts }: Content, path: string) =>
  prompts.find((file) => file.path === path)?.text.trim() || undefined

/** The prompt pack's main prompt is the Assistant's. */
export function promptOf(bot: Bot, content: Content, { llm }: Config): string {
  const replacement =
    bot.id === MAIN_BOT && bot.builtIn && (textAt(content, 'main_agent_system.md') ?? llm.system_prompt)
  return replacement || bot.prompt
}

export function guidanceFor({ id, settings }: Bot, { chat }: RunRequest, content: Content, config: Config): Guidance {
  return {
    policies: content.prompts.filter(({ path }) => path.startsWith('policies/')).map(({ text }) => text.trim()),
    skills: content.skills.filter(({ name }) => matchesAny(settings.skills ?? ['*'], name)),
    channel: chat && textAt(content, `channels/${chat.channel}.md`),
    compact: textAt(content, 'compact.md'),
    lists: id === MAIN_BOT ? [settings, config.orchestration.main_agent] : [settings],
    denied: settings.tools_deny ?? [],
    tools: config.tools,
  }
}

export function mayUse({ lists, denied, tools }: Guidance, tool: string): boolean {
  return isSwitchedOn(tools, tool) && [...lists, { tools_deny: denied }].every((each) => passes(each, tool))
}

export function needsApproval({ tools }: Guidance, tool: string): boolean {
  return isListed(tools.approval.require_approval, tool)
}
