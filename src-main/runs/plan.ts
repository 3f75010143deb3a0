import { hash } from 'node:crypto'
import { lstat, realpath, stat } from 'node:fs/promises'
import { basename, dirname, join, posix } from 'node:path'
import type { FileCopy, Mount, SandboxSpec } from '../agent/environment.ts'
import { defaultsOf, modelOf, networkOf, withChanges } from '../common/bot-settings.ts'
import { matchesAny } from '../common/names.ts'
import { checked } from '../common/schema-check.ts'
import type { Bot, BotSettings, RunSettings } from '../contract/bot.ts'
import { isSwitchedOn, type Config } from '../contract/config.ts'
import type { Content } from '../contract/content.ts'
import { InputError } from '../contract/errors.ts'
import { runRequestSchema, type RunRequest } from '../contract/run-request.ts'
import { isProxied, type Access } from '../contract/settings.ts'
import type { ToolFile } from '../contract/tool-definition.ts'
import { ifExists, isWithin, resolveUserPath } from '../platform/files.ts'
import { needsOf, resolveCopy, type ToolNeeds } from '../tools/tool-needs.ts'
import { MAIN_PROMPT } from '../workspace/prompts.ts'
import type { Workspace } from '../workspace/workspace.ts'
import { withAbsolutePaths } from './requests.ts'

const MAIN_BOT = 'assistant'
const NO_FILE = 'custom.md'
const SANDBOX_OWN =
  /^\/(tmp|var|home(\/bot)?|root|opt|(\.botyard|outputs|bin|sbin|lib\d*|usr|etc|dev|proc|sys)(\/.*)?)?$/

/** A request, resolved once against the workspace's files. All that follows reads its settings from here. */
export interface Plan {
  request: RunRequest
  config: Config
  content: Content
  /** With the request's overrides. Its gaps stay, since a child fills those from its parent. */
  bot: Bot
  /** The bot's, over the config's. `folder` is a real path, and `model` names its provider. */
  settings: RunSettings & { name: string }
  mount?: Mount
  tools: ToolNeeds[]
  copies: FileCopy[]
  warnings: string[]
}

export async function planRun(workspace: Workspace, given: RunRequest): Promise<Plan> {
  const request = withAbsolutePaths(checked(runRequestSchema, given))
  const [{ config, warnings }, bot] = await Promise.all([workspace.loadConfig(), botFor(workspace, request)])
  const content = await workspace.content(config)
  // The prompt pack's main prompt is the Assistant's.
  const prompt = bot.id === MAIN_BOT && bot.builtIn && (promptAt(content, MAIN_PROMPT) ?? config.llm.system_prompt)
  const plan = await planBot(workspace, { request, config, content }, { ...bot, prompt: prompt || bot.prompt })
  plan.warnings.unshift(...warnings, ...content.broken.map(({ problem }) => `Not loaded: ${problem.message}`))
  if (plan.mount && isWithin(plan.mount.hostPath, workspace.home)) {
    const { home } = workspace
    plan.warnings.push(`The folder holds Botyard's own workspace (${home}), so the bot can reach your settings.`)
  }
  return plan
}

export async function planBot(
  workspace: Workspace,
  { request, config, content }: Pick<Plan, 'request' | 'config' | 'content'>,
  written: Bot,
): Promise<Plan> {
  const bot = withChanges(written, request.overrides ?? {})
  const filled = { ...defaultsOf(config), name: bot.id, ...bot.settings }
  const beside = dirname(bot.file)
  const named = await Promise.all(
    [...(filled.tools ?? []), ...(request.tools ?? [])].map((tool) => workspace.toolCatalog.find(tool, beside)),
  )
  const isOn = ({ definition }: ToolFile) => isSwitchedOn(config, definition.name)
  const wanted = new Map(named.filter(isOn).map((tool) => [tool.definition.name, tool]))

  const folder = filled.folder && resolveUserPath(beside, filled.folder)
  const mount = folder ? await mountOf(folder, filled.access, request.mountAt) : undefined
  if (request.onlyFile !== undefined) await checkOnlyFile(request.onlyFile, mount)
  const tools = await Promise.all([...wanted.values()].map((tool) => needsOf(tool, workspace)))
  const copies = await Promise.all([
    ...(filled.copy ?? []).map((copy) => resolveCopy(copy, beside, 'The bot copies')),
    ...(request.copy ?? []).map((copy) => resolveCopy(copy, '.', 'You asked to copy')),
    ...(request.log ? [resolveCopy({ src: request.log, dest: '/var/log/' }, '.', 'You named the log')] : []),
  ])
  for (const copy of [...copies, ...tools.flatMap((tool) => tool.copies)]) refuseCopyIntoMount(copy, mount)

  const settings = {
    ...filled,
    model: modelOf(bot.settings, config.llm),
    model_provider: '',
    folder: mount?.hostPath,
    ...networkFor(bot.settings, request),
    allow_secrets_in: [...(filled.allow_secrets_in ?? []), ...(request.allowSecretsIn ?? [])],
  }
  const off = named.filter((tool) => !isOn(tool) && !tool.definition.provides)
  const warnings = [
    ...bot.warnings,
    ...tools.flatMap(({ warnings }) => warnings),
    ...off.map(({ definition }) => `The tool "${definition.name}" is switched off in config.toml.`),
  ]
  return { request, config, content, bot, settings, mount, tools, copies, warnings }
}

/** A list is of no use without the proxy, and a bot's own is then only kept for later. */
function networkFor(settings: BotSettings, { allowHosts = [] }: RunRequest) {
  const allow_hosts = [...new Set([...(settings.allow_hosts ?? []), ...allowHosts])]
  const network = networkOf({ ...settings, allow_hosts })
  if (isProxied(network)) return { network, allow_hosts, ask_for_hosts: settings.ask_for_hosts ?? false }
  if (allowHosts.length === 0) return { network, allow_hosts: [], ask_for_hosts: false }
  const message = `A list of hosts cannot be kept to on the network "${network}".`
  throw new InputError('bad-request', message, 'Name no network, or "web".')
}

/** A bot that is only a prompt has none. */
export const hasFile = ({ file }: Bot) => file !== NO_FILE

type SandboxNeeds = Pick<Plan, 'config' | 'mount' | 'tools'> & {
  request: Pick<RunRequest, 'installNetwork'>
  settings: Pick<BotSettings, 'image' | 'network' | 'timeout_seconds'>
}

export function sandboxSpecOf({ request, config, settings, mount, tools }: SandboxNeeds): SandboxSpec {
  const { sandbox } = config
  return {
    mount,
    installations: tools.map(({ installation }) => installation),
    network: settings.network ?? 'none',
    installNetwork: request.installNetwork ?? sandbox.install_network,
    caFile: config.network.ca_file,
    image: settings.image ?? sandbox.image,
    baseImage: sandbox.base_image,
    overlay: sandbox.overlay,
    limits: { memoryMb: sandbox.memory_mb, cpus: sandbox.cpus, processes: sandbox.processes },
    timeoutSeconds: settings.timeout_seconds,
  }
}

export const promptAt = ({ prompts }: Content, path: string) =>
  prompts.find((file) => file.path === path)?.text.trim() || undefined

export const skillsOf = ({ content, settings }: Plan) =>
  content.skills.filter(({ name }) => matchesAny(settings.skills ?? ['*'], name))

/** What holds back the second of each pair holds back the first, which would otherwise be a way around it. */
const KIN = new Map([
  ['write_document', 'edit_file'],
  ['edit_workbook', 'edit_file'],
  ['read_document', 'read_form'],
])
const withKin = (tool: string) => [tool, KIN.get(tool) ?? tool]

/** An empty list to allow is no list. */
export function mayUse({ bot, settings, config }: Plan, tool: string): boolean {
  const passes = ({ tools_allow: allow = [], tools_deny: deny = [] }: BotSettings) =>
    !withKin(tool).some((name) => matchesAny(deny, name)) && (allow.length === 0 || matchesAny(allow, tool))
  return (
    withKin(tool).every((name) => isSwitchedOn(config, name)) &&
    passes(settings) &&
    (bot.id !== MAIN_BOT || passes(config.orchestration.main_agent))
  )
}

export const needsApproval = ({ config }: Plan, tool: string) =>
  withKin(tool).some((name) => matchesAny(config.tools.approval.require_approval, name))

async function botFor({ botCatalog }: Workspace, { bot: name, overrides: { prompt } = {} }: RunRequest): Promise<Bot> {
  if (name !== undefined) return botCatalog.find(name)
  if (prompt === undefined) throw new InputError('bad-request', 'No bot is named.', 'Give bot or systemPrompt.')
  // Notes are kept by id, and two bots with different jobs must not share them.
  const id = `custom-${hash('sha256', prompt).slice(0, 8)}`
  return { id, file: NO_FILE, builtIn: false, settings: { name: 'Custom bot' }, prompt, warnings: [] }
}

async function mountOf(folder: string, access: Access, at = '/workdir/'): Promise<Mount> {
  const hostPath = await ifExists(realpath(folder))
  if (!hostPath) throw new InputError('missing-folder', `There is no folder at ${folder}.`, 'Check the path.')
  if (!(await stat(hostPath)).isDirectory()) {
    const hint = 'Name the folder that holds it, or copy it in with --copy.'
    throw new InputError('not-a-folder', `${folder} is a file.`, hint)
  }
  const sandboxPath = posix.resolve(at, at.endsWith('/') ? basename(folder) || 'root' : '')
  if (SANDBOX_OWN.test(sandboxPath)) {
    const message = `The folder cannot appear at ${sandboxPath}, which the sandbox needs for itself.`
    throw new InputError('bad-mount', message, 'Choose a place such as /workdir/src.')
  }
  return { hostPath, sandboxPath, access }
}

/** Such a copy would overwrite the user's files, or pass for the bot's work. */
function refuseCopyIntoMount({ hostPath, sandboxPath }: FileCopy, mount?: Mount): void {
  if (!mount || (sandboxPath !== '/workdir' && !`${sandboxPath}/`.startsWith(`${mount.sandboxPath}/`))) return
  const message = `${hostPath} cannot be copied to ${sandboxPath}, because the bot's folder is there.`
  throw new InputError('bad-copy', message, 'Copy it somewhere else, such as /data/.')
}

async function checkOnlyFile(name: string, mount?: Mount): Promise<void> {
  if (!mount) throw new InputError('bad-request', `No folder is named for the file ${name}.`, 'Name its folder.')
  const file = join(mount.hostPath, name)
  if (basename(file) !== name || !(await ifExists(lstat(file)))?.isFile()) {
    throw new InputError('missing-item', `There is no file at ${file}.`, 'It may have been moved or renamed.')
  }
}
