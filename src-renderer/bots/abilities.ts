import { isToolPath, networkOf } from '../../src-main/common/bot-settings.ts'
import { matchesAny } from '../../src-main/common/names.ts'
import { isUnconfined, kindOf } from '../../src-main/common/sandbox-kinds.ts'
import type { ShownBot } from '../../src-main/contract/bot.ts'
import type { BotDefaults } from '../../src-main/contract/ipc/bots.ts'
import type { Destination } from '../../src-main/contract/ipc/models.ts'
import type { Hosts } from '../../src-main/contract/ipc/settings.ts'
import { isProxied } from '../../src-main/contract/settings.ts'
import type { ToolFile } from '../../src-main/contract/tool-definition.ts'
import { baseName, formatCount } from '../ui/format.ts'
import { wordingOf } from './sandbox-wording.ts'
import { describeSeconds, formatList, nameOf } from './wording.ts'

export type Verb = 'Work' | 'Read' | 'Change' | 'Use' | 'Run' | 'Call' | 'Delegate' | 'Contact' | 'Send' | 'Spend'

export interface Ability {
  verb: Verb
  text: string
  /** It deserves a second look before a run. */
  risky?: boolean
}

export interface BotContext {
  defaults?: BotDefaults
  /** `null` when no usable model is chosen, and nothing while that is being found out. */
  destination?: Destination | null
  tools: ToolFile[]
  /** For the names of those that it may delegate to. */
  bots?: ShownBot[]
  servers?: { name: string; enabled: boolean }[]
  /** The external tools that an import would add. */
  importedExternalTools?: string[]
  /** Chosen for the next run. */
  log?: string
  /** Its own choice, or else the default. */
  sandbox?: string
  hosts?: Hosts
  /** The run would be in the built-in sandbox. */
  withoutDocker?: boolean
  /** Give paths whole, where nothing else on the screen does. */
  wholePaths?: boolean
}

/** As the engine finds it: by its name, or else by the name of its file. */
export function toolNamed(entry: string, tools: ToolFile[]): ToolFile | undefined {
  if (isToolPath(entry)) return undefined
  const stemOf = ({ file }: ToolFile) => baseName(file).replace(/\.[^.]*$/, '')
  return tools.find(({ definition }) => definition.name === entry) ?? tools.find((tool) => stemOf(tool) === entry)
}

export const resolvedPath = ({ places }: ShownBot, path: string) =>
  (Object.hasOwn(places, path) && places[path]) || path

export function abilitiesOf(bot: ShownBot, context: BotContext): Ability[] {
  return [
    ...working(context),
    reading(bot, context),
    changing(bot, context),
    ...uses(bot, context),
    ...outside(bot, context),
    ...calling(bot, context),
    ...delegating(bot, context),
    contact(bot, context),
    ...sending(context),
    ...spending(bot, context),
  ]
}

function working({ sandbox, hosts }: BotContext): Ability[] {
  const { address, isManaged } = kindOf(sandbox)
  const text = wordingOf(sandbox).work?.(address ? address({ ssh: hosts?.ssh ?? {} }) : sandbox)
  return text ? [{ verb: 'Work', text, risky: isUnconfined(sandbox) || !isManaged }] : []
}

function reading(bot: ShownBot, context: BotContext): Ability {
  const { folder, copy = [], allow_secrets_in: secretFiles = [] } = bot.settings
  const label = (path: string) =>
    context.wholePaths ? resolvedPath(bot, path) : `“${baseName(resolvedPath(bot, path))}”`
  const readable = [
    ...(folder ? [`everything in ${label(folder)}`] : []),
    ...(copy.length > 0 ? [`a copy of ${formatList(copy.map(({ src }) => label(src)))}`] : []),
    ...(context.log ? [`a copy of the log ${label(context.log)}`] : []),
  ]
  const given = readable.join(', and ')
  const all = wordingOf(context.sandbox).account?.reads
  if (!all) {
    const text = given ? `${given}.` : 'none of your files yet.'
    if (secretFiles.length === 0) return { verb: 'Read', text }
    return { verb: 'Read', text: `${text} The model may see the keys in ${formatList(secretFiles)}.`, risky: true }
  }
  return { verb: 'Read', text: given ? `${all}. It is given ${given}.` : `${all}.`, risky: true }
}

function changing({ settings: { folder, access = 'review' } }: ShownBot, { sandbox }: BotContext): Ability {
  const level = folder ? access : 'read-only'
  const change = (text: string, risky = true): Ability => ({ verb: 'Change', text, risky })
  const { account } = wordingOf(sandbox)
  if (account) return change(account.changes(level, Boolean(folder)))
  if (level === 'read-only') return change('none of your files.', false)
  if (level === 'review') return change('a copy of that folder. You choose what to keep.', false)
  const isDirect = level === 'read-write' ? !kindOf(sandbox).host : !kindOf(sandbox).isManaged
  if (isDirect) return change('or delete any file in that folder, with no undo.')
  return change('or delete any file in that folder, when it ends. You can undo that.', false)
}

function uses({ settings }: ShownBot, { tools, sandbox }: BotContext): Ability[] {
  const { tools: named = [], guard_off = [], ask_before_commands, image } = settings
  const secrets = [...new Set(named.flatMap((entry) => toolNamed(entry, tools)?.definition.env_variables ?? []))]
  const keepsNotes = named.some((entry) => toolNamed(entry, tools)?.definition.provides === 'memory')
  const schedules = named.some((entry) => toolNamed(entry, tools)?.definition.provides === 'schedule')
  const inImage = image ? `the programs in the image ${image}` : 'basic commands'
  const sentences = [
    `${formatList([isUnconfined(sandbox) ? 'any program there' : inImage, ...named])}${ask_before_commands ? ', asking you before each command' : ''}.`,
    keepsNotes && 'It keeps notes between runs.',
    schedules && 'It can schedule itself to run later.',
    secrets.length > 0 && `It gets the secret${secrets.length > 1 ? 's' : ''} ${formatList(secrets)}.`,
    guard_off.length > 0 &&
      `${formatCount(guard_off.length, 'safety rule')} ${guard_off.length > 1 ? 'are' : 'is'} off.`,
  ]
  return [{ verb: 'Use', text: sentences.filter(Boolean).join(' '), risky: secrets.length + guard_off.length > 0 }]
}

function externalTools({ settings }: ShownBot, { tools }: BotContext): string[] {
  return (settings.tools ?? []).filter((entry) => toolNamed(entry, tools)?.definition.tool_type === 'external')
}

function outside(bot: ShownBot, context: BotContext): Ability[] {
  const external = [...new Set([...externalTools(bot, context), ...(context.importedExternalTools ?? [])])]
  const unknown = (bot.settings.tools ?? []).filter((entry) => isToolPath(entry) && !toolNamed(entry, context.tools))
  const sentences = [
    external.length > 0 &&
      `${formatList(external)} on this computer, outside the sandbox and with all of your rights, once you trust ${external.length > 1 ? 'them' : 'it'}. The limits on files and the network do not apply there.`,
    unknown.length > 0 &&
      `${formatList(unknown)} as the file says. You are asked first if that is outside the sandbox.`,
  ].filter(Boolean)
  return sentences.length > 0 ? [{ verb: 'Run', text: sentences.join(' '), risky: external.length > 0 }] : []
}

function calling({ settings: { mcp_servers: named = [] } }: ShownBot, { servers = [] }: BotContext): Ability[] {
  if (named.length === 0) return []
  const names = servers.filter(({ name, enabled }) => enabled && matchesAny(named, name)).map(({ name }) => name)
  if (names.length === 0) {
    const which = named.includes('*') ? '' : ` as ${formatList(named)}`
    return [{ verb: 'Call', text: `any MCP server that you set up${which}. None is on now.` }]
  }
  const text = `the MCP server${names.length > 1 ? 's' : ''} ${formatList(names)}, outside the sandbox. The limits on files and the network do not apply there.`
  return [{ verb: 'Call', text, risky: true }]
}

function delegating({ settings: { delegates } }: ShownBot, { bots = [] }: BotContext): Ability[] {
  if (!delegates) return []
  const isAny = delegates.includes('*')
  const names = delegates.map((id) => bots.filter((bot) => bot.id === id).map(nameOf)[0] ?? id)
  const whom = isAny ? 'any of your bots' : formatList(['helpers like itself', ...names])
  return [{ verb: 'Delegate', text: `to ${whom}, with no more access than its own and within its limits.` }]
}

function contact({ settings }: ShownBot, { sandbox, withoutDocker }: BotContext): Ability {
  const network = networkOf(settings)
  const text = wordingOf(sandbox).contacts?.(network)
  if (text) return { verb: 'Contact', text, risky: true }
  if (network === 'none') return { verb: 'Contact', text: 'nothing. It has no network.' }
  if (withoutDocker) return { verb: 'Contact', text: 'nothing, as the built-in sandbox has no network.' }
  if (isProxied(network)) {
    const { allow_hosts: hosts = [], ask_for_hosts: asks } = settings
    const open = [...(network === 'web' ? ['any public website'] : []), ...hosts]
    const all = [
      ...open,
      ...(asks ? [open.length > 0 ? 'what you allow when it asks' : 'only what you allow when it asks'] : []),
    ]
    return { verb: 'Contact', text: `${formatList(all) || 'nothing, as its list is empty'}.`, risky: open.length > 0 }
  }
  const reachable =
    network === 'host' ? 'the internet, your local network and this computer' : 'the internet and your local network'
  return { verb: 'Contact', text: `${reachable}.`, risky: true }
}

function sending({ destination }: BotContext): Ability[] {
  if (destination === undefined) return []
  if (!destination) return [{ verb: 'Send', text: 'nothing until you choose a model.' }]
  const { provider, host, local } = destination
  return [
    {
      verb: 'Send',
      text: `your task and what it reads to ${provider} ${local ? `on this computer (${host})` : `at ${host}`}.`,
    },
  ]
}

const dollars = new Intl.NumberFormat('en-US', { style: 'currency', currency: 'USD', maximumFractionDigits: 6 })

function spending({ settings }: ShownBot, { defaults, destination }: BotContext): Ability[] {
  if (!defaults) return []
  const steps = formatCount(settings.max_tool_iterations ?? defaults.max_tool_iterations, 'step')
  const tokens = settings.max_new_tokens ?? defaults.max_new_tokens
  const each = tokens ? ` of ${formatCount(tokens, 'token')}` : ''
  const time = describeSeconds(settings.timeout_seconds ?? defaults.timeout_seconds)
  const { max_total_tokens, max_cost_usd } = settings
  const caps = [
    max_total_tokens && formatCount(max_total_tokens, 'token'),
    max_cost_usd && dollars.format(max_cost_usd),
  ]
  const stops = caps.some(Boolean) ? ` It stops at ${caps.filter(Boolean).join(' or ')} in all.` : ''
  const cost = destination && !destination.local ? ` ${destination.provider} may charge for each step.` : ''
  return [{ verb: 'Spend', text: `up to ${steps}${each} and ${time} on a run.${stops}${cost}` }]
}
