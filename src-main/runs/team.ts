import { realpathSync } from 'node:fs'
import { dirname } from 'node:path'
import type { Model } from '../agent/model.ts'
import type { Bot } from '../contract/bot.ts'
import { matchesAny } from '../contract/globs.ts'
import { isUnconfined } from '../contract/sandbox-kinds.ts'
import { accessSchema, networkSchema } from '../contract/settings.ts'
import { isWithin } from '../platform/files.ts'
import type { ToolNeeds } from '../tools/tool-needs.ts'
import { mayUse } from './guidance.ts'
import type { Plan } from './plan.ts'

export const EVERY_BOT = '*'
const MAX_DEPTH = 3

export interface RunModel {
  /** `provider/name` */
  id: string
  secrets: string[]
  load(): Promise<Model>
}

/** A bot that may be delegated to, planned as if it ran alone. Without a model of its own it takes its parent's. */
export interface Specialist {
  plan: Plan
  model?: RunModel
}

const HELPER_PROMPT = [
  'You do one part of a larger job for another bot, which sees nothing of your work but your last reply.',
  'Do that part and no more, check it, and report what you found or changed, with exact paths, and what is left undone.',
].join('\n')

/** A child that is not a specialist has its parent's tools and access, and a prompt for doing one part. */
export function helperOf(parent: Plan): Plan {
  const { max_tool_iterations, timeout_seconds, max_total_tokens, max_cost_usd, ...settings } = parent.bot.settings
  const bot: Bot = { ...parent.bot, settings, prompt: HELPER_PROMPT }
  return { ...parent, bot, setup: { ...parent.setup, botName: 'Helper' } }
}

/** Gives a specialist its parent's folder and copies, and the lesser of each of their rights. */
export function within(parent: Plan, own: Plan): Plan {
  const { settings } = own.bot
  const { mount } = parent.spec
  const lesser = least(accessSchema.options, parent.setup.access, (mount && settings.access) ?? parent.setup.access)
  // Its changes would reach the folder through its parent's direct mount anyway.
  const access = lesser === 'auto-apply' ? parent.setup.access : lesser
  const network = least(networkSchema.options, parent.spec.network, settings.network ?? 'none')
  const { request, askBeforeCommands } = parent.setup
  return {
    ...own,
    bot: {
      ...own.bot,
      settings: { ...settings, mcp_servers: common(parent.bot.settings.mcp_servers, settings.mcp_servers) },
    },
    guidance: { ...own.guidance, denied: [...parent.guidance.denied, ...own.guidance.denied] },
    setup: {
      ...own.setup,
      request,
      folder: mount?.hostPath,
      access,
      network,
      askBeforeCommands: askBeforeCommands || settings.ask_before_commands,
    },
    sandbox: sandboxOfChild(parent.sandbox, request.sandbox ?? settings.sandbox),
    spec: {
      ...parent.spec,
      mount: mount && { ...mount, access },
      network,
      image: request.image ?? settings.image ?? parent.spec.image,
      installations: own.spec.installations,
    },
    copies: parent.copies,
    shell: { ...own.shell, guardOff: own.shell.guardOff.filter((rule) => parent.shell.guardOff.includes(rule)) },
  }
}

/** Its parent's, unless it asks for a tighter one. A bot that asks for a sandbox never runs without. */
function sandboxOfChild(parents: string, own = parents): string {
  const isTighter = own === 'builtin' || (isUnconfined(parents) && ['auto', 'docker', 'kubernetes'].includes(own))
  return isTighter ? own : parents
}

function least<Level>(ascending: readonly Level[], first: Level, second: Level): Level {
  return ascending.indexOf(first) <= ascending.indexOf(second) ? first : second
}

/** The names and globs of each list that the other covers. */
function common(first: string[] = [], second: string[] = []): string[] {
  const coveredBy = (globs: string[]) => (entry: string) =>
    matchesAny(entry.includes('*') ? globs.filter((glob) => !glob.includes('?')) : globs, entry)
  return [...new Set([...first.filter(coveredBy(second)), ...second.filter(coveredBy(first))])]
}

export function mayDelegate({ bot, guidance }: Plan, depth: number): boolean {
  return bot.settings.delegates !== undefined && depth < MAX_DEPTH && mayUse(guidance, 'delegate')
}

export function hasSameRights(parent: Plan, child: Plan): boolean {
  if (parent.sandbox !== child.sandbox || parent.setup.access !== child.setup.access) return false
  // The built-in sandbox has neither a network nor an image.
  if (parent.sandbox === 'builtin') return true
  return parent.spec.network === child.spec.network && parent.spec.image === child.spec.image
}

/** What a specialist would reach that its parent cannot, and that cannot simply be taken from it. */
export function excessOf(parent: Plan, own: Plan): string | undefined {
  const parentHas = ({ tool }: ToolNeeds) => parent.tools.some((needs) => needs.tool.file === tool.file)
  for (const { tool, copies } of own.tools.filter((needs) => !parentHas(needs))) {
    const { name, tool_type, env_variables } = tool.definition
    const ownFolder = realpathSync(dirname(tool.file))
    const outside = copies.map(({ hostPath }) => hostPath).filter((path) => !isWithin(ownFolder, path))
    const given = [...env_variables, ...outside]
    if (tool_type === 'external') return `its tool "${name}" runs outside the sandbox`
    if (given.length > 0) return `its tool "${name}" is given ${given.join(', ')}`
  }
  const copy = own.copies.find(({ hostPath }) => !parent.copies.some((other) => other.hostPath === hostPath))
  return copy && `it is given a copy of ${copy.hostPath}`
}

/** A child reaches no bot that its parent could not. */
export function reachOf({ bot }: Plan, reachable: Specialist[]): Specialist[] {
  const names = bot.settings.delegates ?? []
  return reachable.filter(({ plan }) => names.includes(EVERY_BOT) || names.includes(plan.bot.id))
}
