import { realpathSync } from 'node:fs'
import { dirname } from 'node:path'
import { matchesAny } from '../common/names.ts'
import { kindOf } from '../common/sandbox-kinds.ts'
import type { RunSettings } from '../contract/bot.ts'
import { isAddress, isListed, parseHost } from '../contract/hosts.ts'
import { accessSchema, isProxied, networkSchema } from '../contract/settings.ts'
import { isWithin } from '../platform/files.ts'
import type { ToolNeeds } from '../tools/tool-needs.ts'
import { mayUse, type Plan } from './plan.ts'
import type { RunModel } from './supplier.ts'

export const EVERY_BOT = '*'
const MAX_DEPTH = 3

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
  return { ...parent, bot: { ...parent.bot, prompt: HELPER_PROMPT }, settings: { ...parent.settings, name: 'Helper' } }
}

/** Gives a specialist its parent's folder and copies, and the lesser of each of their rights. */
export function within({ request, mount, copies, settings: above }: Plan, own: Plan): Plan {
  const written = own.bot.settings
  const lesser = least(accessSchema.options, above.access, (mount && written.access) ?? above.access)
  // Its changes would reach the folder through its parent's direct mount anyway.
  const access = lesser === 'auto-apply' ? above.access : lesser
  const settings = {
    ...own.settings,
    folder: mount?.hostPath,
    access,
    ...networkWithin(above, own.settings),
    sandbox: sandboxOfChild(above.sandbox, request.overrides?.sandbox ?? written.sandbox),
    image: request.overrides?.image ?? written.image ?? above.image,
    timeout_seconds: above.timeout_seconds,
    ask_before_commands: above.ask_before_commands || written.ask_before_commands,
    mcp_servers: common(above.mcp_servers, written.mcp_servers),
    tools_deny: [...(above.tools_deny ?? []), ...(written.tools_deny ?? [])],
    guard_off: written.guard_off?.filter((rule) => above.guard_off?.includes(rule)),
  }
  return { ...own, request, settings, mount: mount && { ...mount, access }, copies }
}

function networkWithin(above: RunSettings, own: RunSettings) {
  const network = least(networkSchema.options, above.network, own.network)
  if (!isProxied(network)) return { network, allow_hosts: [], ask_for_hosts: false }
  const [parents = [], owns = []] = [above.allow_hosts, own.allow_hosts]
  const allowedBy = (settings: RunSettings) => (entry: string) => {
    const host = parseHost(entry)
    if (!host || isListed(settings.allow_hosts ?? [], host)) return Boolean(host)
    // An address may be a private one, which only those networks reach.
    return settings.network === 'host' || (settings.network !== 'listed' && !isAddress(host.name))
  }
  const allow_hosts = [...new Set([...owns.filter(allowedBy(above)), ...parents.filter(allowedBy(own))])]
  const mayAsk = (settings: RunSettings) => Boolean(settings.ask_for_hosts) || settings.network !== 'listed'
  return {
    network,
    allow_hosts,
    ask_for_hosts: mayAsk(above) && mayAsk(own) && Boolean(above.ask_for_hosts || own.ask_for_hosts),
  }
}

/** Its parent's, unless it asks for a tighter one. A bot that asks for a sandbox never runs without. */
function sandboxOfChild(parents: string, own = parents): string {
  return kindOf(own).isManaged && kindOf(own).isolation > kindOf(parents).isolation ? own : parents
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

export function mayDelegate(plan: Plan, depth: number): boolean {
  return plan.settings.delegates !== undefined && depth < MAX_DEPTH && mayUse(plan, 'delegate')
}

export function hasSameRights({ settings: parent }: Plan, { settings: child }: Plan): boolean {
  if (parent.sandbox !== child.sandbox || parent.access !== child.access) return false
  const systemOf = ({ network, allow_hosts = [], ask_for_hosts, image }: RunSettings) =>
    JSON.stringify([network, allow_hosts.toSorted(), ask_for_hosts, image])
  return !kindOf(parent.sandbox).hasSystem || systemOf(parent) === systemOf(child)
}

/** What a specialist would have that its parent cannot, and that cannot simply be taken from it. */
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

/** A child can delegate to no bot that its parent could not. */
export function specialistsOf({ settings: { delegates = [] } }: Plan, parents: Specialist[]): Specialist[] {
  return parents.filter(({ plan }) => delegates.includes(EVERY_BOT) || delegates.includes(plan.bot.id))
}
