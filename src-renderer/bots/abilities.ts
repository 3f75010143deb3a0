import { isToolPath } from '../../src-main/contract/bot-changes.ts'
import type { ShownBot } from '../../src-main/contract/bot.ts'
import { matchesAny } from '../../src-main/contract/globs.ts'
import type { BotDefaults } from '../../src-main/contract/ipc/bots.ts'
import type { Destination } from '../../src-main/contract/ipc/models.ts'
import type { Hosts } from '../../src-main/contract/ipc/settings.ts'
import { isUnconfined, sshAddress } from '../../src-main/contract/sandbox-kinds.ts'
import { sandboxChoiceSchema } from '../../src-main/contract/settings.ts'
import type { ToolFile } from '../../src-main/contract/tool-definition.ts'
import { baseName, formatCount } from '../ui/format.ts'
import { lengthOfTime, listOf, nameOf } from './wording.ts'

export type Verb = 'Work' | 'Read' | 'Change' | 'Use' | 'Run' | 'Call' | 'Delegate' | 'Contact' | 'Send' | 'Spend'

export interface Ability {
  verb: Verb
  text: string
  /** It deserves a second look before a run. */
  risky?: boolean
}

export interface Surroundings {
  defaults?: BotDefaults
  /** `null` when no usable model is chosen, and nothing while that is being found out. */
  destination?: Destination | null
  tools: ToolFile[]
  /** For the names of those that it may delegate to. */
  bots?: ShownBot[]
  servers?: { name: string; enabled: boolean }[]
  /** The external tools that an import would add. */
  bringsExternal?: string[]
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

export const placeOf = ({ places }: ShownBot, path: string) => (Object.hasOwn(places, path) && places[path]) || path

export function abilitiesOf(bot: ShownBot, around: Surroundings): Ability[] {
  return [
    ...working(around),
    reading(bot, around),
    changing(bot, around),
    ...uses(bot, around),
    ...outside(bot, around),
    ...calling(bot, around),
    ...delegating(bot, around),
    contact(bot, around),
    ...sending(around),
    ...spending(bot, around),
  ]
}

export const isFromExtension = (sandbox?: string) =>
  sandbox !== undefined && !sandboxChoiceSchema.safeParse(sandbox).success

function working({ sandbox, hosts }: Surroundings): Ability[] {
  const work = (text: string, risky = true): Ability[] => [{ verb: 'Work', text, risky }]
  if (sandbox === 'local') return work('on this computer, with no sandbox, once you agree.')
  if (sandbox === 'kubernetes') return work('in a pod of your Kubernetes cluster. Its files are copied there.', false)
  if (sandbox === 'ssh') {
    const address = sshAddress(hosts?.ssh ?? {})
    return work(
      `on ${address ? `the SSH host ${address}` : 'your SSH host'}, once you agree. Its files are copied there.`,
    )
  }
  return isFromExtension(sandbox)
    ? work(`in “${sandbox}”, from an extension. Keeping to the rest is up to that extension.`)
    : []
}

function reading(bot: ShownBot, around: Surroundings): Ability {
  const { folder, copy = [], allow_secrets_in: secretFiles = [] } = bot.settings
  const label = (path: string) => (around.wholePaths ? placeOf(bot, path) : `“${baseName(placeOf(bot, path))}”`)
  const readable = [
    ...(folder ? [`everything in ${label(folder)}`] : []),
    ...(copy.length > 0 ? [`a copy of ${listOf(copy.map(({ src }) => label(src)))}`] : []),
    ...(around.log ? [`a copy of the log ${label(around.log)}`] : []),
  ]
  const given = readable.join(', and ')
  if (!isUnconfined(around.sandbox)) {
    const text = given ? `${given}.` : 'none of your files yet.'
    if (secretFiles.length === 0) return { verb: 'Read', text }
    return { verb: 'Read', text: `${text} The model may see the keys in ${listOf(secretFiles)}.`, risky: true }
  }
  const all = around.sandbox === 'local' ? 'all your files and keys' : 'all that your account there can'
  return { verb: 'Read', text: given ? `${all}. It is given ${given}.` : `${all}.`, risky: true }
}

function changing({ settings: { folder, access = 'review' } }: ShownBot, { sandbox }: Surroundings): Ability {
  const level = folder ? access : 'read-only'
  const change = (text: string, risky = true): Ability => ({ verb: 'Change', text, risky })
  if (sandbox === 'local') {
    const start =
      folder && access !== 'read-write' ? ' It starts in a copy of that folder, but nothing keeps it there.' : ''
    return change(`or delete any of your files, with no undo.${start}`)
  }
  if (sandbox === 'ssh') {
    const back = {
      'read-only': 'No change comes back here.',
      review: 'You choose which changes to that folder to keep.',
      'auto-apply': 'Its changes to that folder are applied here when it ends.',
      'read-write': 'Its changes to that folder are applied here when it ends.',
    }
    return change(`all that your account there can. ${back[level]}`)
  }
  if (level === 'read-only') return change('none of your files.', false)
  if (level === 'review') return change('a copy of that folder. You choose what to keep.', false)
  const isDirect = level === 'read-write' ? sandbox !== 'kubernetes' : isFromExtension(sandbox)
  if (isDirect) return change('or delete any file in that folder, with no undo.')
  return change('or delete any file in that folder, when it ends. You can undo that.', false)
}

function uses({ settings }: ShownBot, { tools, sandbox }: Surroundings): Ability[] {
  const { tools: named = [], guard_off = [], ask_before_commands, image } = settings
  const secrets = [...new Set(named.flatMap((entry) => toolNamed(entry, tools)?.definition.env_variables ?? []))]
  const keepsNotes = named.some((entry) => toolNamed(entry, tools)?.definition.provides === 'memory')
  const schedules = named.some((entry) => toolNamed(entry, tools)?.definition.provides === 'schedule')
  const inImage = image ? `the programs in the image ${image}` : 'basic commands'
  const sentences = [
    `${listOf([isUnconfined(sandbox) ? 'any program there' : inImage, ...named])}${ask_before_commands ? ', asking you before each command' : ''}.`,
    keepsNotes && 'It keeps notes between runs.',
    schedules && 'It can schedule itself to run later.',
    secrets.length > 0 && `It gets the secret${secrets.length > 1 ? 's' : ''} ${listOf(secrets)}.`,
    guard_off.length > 0 &&
      `${formatCount(guard_off.length, 'safety rule')} ${guard_off.length > 1 ? 'are' : 'is'} off.`,
  ]
  return [{ verb: 'Use', text: sentences.filter(Boolean).join(' '), risky: secrets.length + guard_off.length > 0 }]
}

function externalTools({ settings }: ShownBot, { tools }: Surroundings): string[] {
  return (settings.tools ?? []).filter((entry) => toolNamed(entry, tools)?.definition.tool_type === 'external')
}

function outside(bot: ShownBot, around: Surroundings): Ability[] {
  const external = [...new Set([...externalTools(bot, around), ...(around.bringsExternal ?? [])])]
  const unknown = (bot.settings.tools ?? []).filter((entry) => isToolPath(entry) && !toolNamed(entry, around.tools))
  const sentences = [
    external.length > 0 &&
      `${listOf(external)} on this computer, outside the sandbox and with all of your rights, once you trust ${external.length > 1 ? 'them' : 'it'}. The limits on files and the network do not apply there.`,
    unknown.length > 0 && `${listOf(unknown)} as the file says. You are asked first if that is outside the sandbox.`,
  ].filter(Boolean)
  return sentences.length > 0 ? [{ verb: 'Run', text: sentences.join(' '), risky: external.length > 0 }] : []
}

function calling({ settings: { mcp_servers: named = [] } }: ShownBot, { servers = [] }: Surroundings): Ability[] {
  if (named.length === 0) return []
  const names = servers.filter(({ name, enabled }) => enabled && matchesAny(named, name)).map(({ name }) => name)
  if (names.length === 0) {
    const which = named.includes('*') ? '' : ` as ${listOf(named)}`
    return [{ verb: 'Call', text: `any MCP server that you set up${which}. None is on now.` }]
  }
  const text = `the MCP server${names.length > 1 ? 's' : ''} ${listOf(names)}, outside the sandbox. The limits on files and the network do not apply there.`
  return [{ verb: 'Call', text, risky: true }]
}

function delegating({ settings: { delegates } }: ShownBot, { bots = [] }: Surroundings): Ability[] {
  if (!delegates) return []
  const isAny = delegates.includes('*')
  const names = delegates.map((id) => bots.filter((bot) => bot.id === id).map(nameOf)[0] ?? id)
  const whom = isAny ? 'any of your bots' : listOf(['helpers like itself', ...names])
  return [{ verb: 'Delegate', text: `to ${whom}, with no more access than its own and within its limits.` }]
}

function contact({ settings: { network = 'none' } }: ShownBot, { sandbox, withoutDocker }: Surroundings): Ability {
  if (isUnconfined(sandbox)) {
    const text = `the internet, and all else that ${sandbox === 'local' ? 'this computer' : 'the host'} can.`
    return { verb: 'Contact', text, risky: true }
  }
  if (sandbox === 'kubernetes') {
    const text =
      network === 'none'
        ? 'the network only if the cluster ignores network policies, as some do.'
        : 'all that the cluster lets a pod reach.'
    return { verb: 'Contact', text, risky: true }
  }
  if (isFromExtension(sandbox)) return { verb: 'Contact', text: 'all that the extension lets it reach.', risky: true }
  if (network === 'none') return { verb: 'Contact', text: 'nothing. It has no network.' }
  if (withoutDocker) return { verb: 'Contact', text: 'nothing, as the built-in sandbox has no network.' }
  const reach =
    network === 'host' ? 'the internet, your local network and this computer' : 'the internet and your local network'
  return { verb: 'Contact', text: `${reach}.`, risky: true }
}

function sending({ destination }: Surroundings): Ability[] {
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

function spending({ settings }: ShownBot, { defaults, destination }: Surroundings): Ability[] {
  if (!defaults) return []
  const steps = formatCount(settings.max_tool_iterations ?? defaults.maxIterations, 'step')
  const tokens = settings.max_new_tokens ?? defaults.maxNewTokens
  const each = tokens ? ` of ${formatCount(tokens, 'token')}` : ''
  const time = lengthOfTime(settings.timeout_seconds ?? defaults.timeoutSeconds)
  const { max_total_tokens, max_cost_usd } = settings
  const caps = [
    max_total_tokens && formatCount(max_total_tokens, 'token'),
    max_cost_usd && dollars.format(max_cost_usd),
  ]
  const stops = caps.some(Boolean) ? ` It stops at ${caps.filter(Boolean).join(' or ')} in all.` : ''
  const cost = destination && !destination.local ? ` ${destination.provider} may charge for each step.` : ''
  return [{ verb: 'Spend', text: `up to ${steps}${each} and ${time} on a run.${stops}${cost}` }]
}
