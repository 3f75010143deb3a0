import { realpath, stat } from 'node:fs/promises'
import { basename, dirname, posix, resolve } from 'node:path'
import type { FileCopy, Mount, SandboxSpec } from '../agent/environment.ts'
import type { Bot } from '../contract/bot.ts'
import type { Config, Sampling } from '../contract/config.ts'
import type { Content } from '../contract/content.ts'
import { InputError } from '../contract/errors.ts'
import type { RunSetup } from '../contract/run-events.ts'
import type { RunRequest } from '../contract/run-request.ts'
import type { Access } from '../contract/settings.ts'
import type { ToolFile } from '../contract/tool-definition.ts'
import { ifExists, resolveUserPath } from '../platform/files.ts'
import { resolveCopy } from '../tools/copies.ts'
import type { ShellSettings } from '../tools/shell-tool.ts'
import { needsOf, type ToolNeeds } from '../tools/tool-needs.ts'
import { guidanceFor, promptOf, type Guidance } from './guidance.ts'
import { checkOnlyFile } from './only-file.ts'
import { withAbsolutePaths } from './stored-request.ts'

const SANDBOX_OWN =
  /^\/(tmp|var|home(\/bot)?|root|opt|(\.botyard|outputs|bin|sbin|lib\d*|usr|etc|dev|proc|sys)(\/.*)?)?$/

export interface PlanInput {
  request: RunRequest
  bot: Bot
  tools: ToolFile[]
  config: Config
  content: Content
  lookUpVariable: (name: string) => Promise<string | undefined>
}

/** A request with every gap filled: from the bot's file, then from the config. */
export interface Plan {
  setup: RunSetup
  bot: Bot
  guidance: Guidance
  sampling: Sampling
  sandbox: string
  spec: SandboxSpec
  tools: ToolNeeds[]
  copies: FileCopy[]
  shell: ShellSettings
  /** Files in the folder whose secrets are not masked. */
  allowedSecretFiles: string[]
  warnings: string[]
}

export function modelFor({ llm }: Config, settings: Bot['settings'] = {}): string | undefined {
  const model = settings.model ?? llm.model
  // A bot's model stands alone when it names its provider, and otherwise runs on the config's.
  const provider = settings.model_provider ?? (settings.model?.includes('/') ? undefined : llm.provider)
  return model && provider ? `${provider}/${model}` : model
}

export async function planRun({ request, bot, tools, config, content, lookUpVariable }: PlanInput): Promise<Plan> {
  const { settings } = bot
  const beside = dirname(bot.file)
  const access = request.access ?? settings.access ?? 'review'
  const network = request.network ?? settings.network ?? 'none'
  const folder = request.folder ? resolve(request.folder) : settings.folder && resolveUserPath(beside, settings.folder)
  const mount = folder ? await mountOf(folder, access, request.mountAt) : undefined
  if (request.onlyFile !== undefined) await checkOnlyFile(request.onlyFile, mount)

  const needs = await Promise.all(tools.map((tool) => needsOf(tool, lookUpVariable)))
  const copies = await Promise.all([
    ...(settings.copy ?? []).map((copy) => resolveCopy(copy, beside, 'The bot copies')),
    ...(request.copy ?? []).map((copy) => resolveCopy(copy, '.', 'You asked to copy')),
    ...(request.log ? [resolveCopy({ src: request.log, dest: '/var/log/' }, '.', 'You named the log')] : []),
  ])
  for (const copy of [...copies, ...needs.flatMap((tool) => tool.copies)]) refuseCopyIntoMount(copy, mount)

  const { llm, runtime, sandbox } = config
  const timeoutSeconds = request.timeoutSeconds ?? settings.timeout_seconds ?? runtime.agent_timeout_seconds
  return {
    setup: {
      request: withAbsolutePaths(request),
      botName: settings.name ?? bot.id,
      model: request.model ?? modelFor(config, settings) ?? '',
      folder: mount?.hostPath,
      access,
      network,
      tools: tools.map(({ definition }) => definition.name),
      askBeforeCommands: request.askBeforeCommands ?? settings.ask_before_commands ?? false,
      maxIterations: request.maxIterations ?? settings.max_tool_iterations ?? llm.max_tool_iterations,
      timeoutSeconds,
      maxTokens: request.maxTokens ?? settings.max_total_tokens,
      maxCost: request.maxCost ?? settings.max_cost_usd,
      maxWriteMb: sandbox.max_write_mb,
    },
    bot: { ...bot, prompt: request.systemPrompt ?? promptOf(bot, content, config) },
    guidance: guidanceFor(bot, request, content, config),
    sampling: {
      temperature: settings.temperature ?? llm.temperature,
      max_new_tokens: settings.max_new_tokens ?? llm.max_new_tokens,
      reasoning_effort: settings.reasoning_effort ?? llm.reasoning_effort,
    },
    sandbox: request.sandbox ?? settings.sandbox ?? sandbox.kind,
    spec: {
      ...specFrom(config, { image: request.image ?? settings.image, installNetwork: request.installNetwork }),
      mount,
      network,
      timeoutSeconds,
      installations: needs.map(({ installation }) => installation),
    },
    tools: needs,
    copies,
    shell: { defaultTimeoutSeconds: runtime.command_timeout_seconds, guardOff: settings.guard_off ?? [] },
    allowedSecretFiles: [...(settings.allow_secrets_in ?? []), ...(request.allowSecretsIn ?? [])],
    warnings: [...bot.warnings, ...needs.flatMap(({ warnings }) => warnings)],
  }
}

/** A sandbox with no folder, tools or network. */
export function specFrom(
  { sandbox, network }: Config,
  { image, installNetwork }: Pick<RunRequest, 'image' | 'installNetwork'>,
): SandboxSpec {
  return {
    installations: [],
    network: 'none',
    installNetwork: installNetwork ?? sandbox.install_network,
    caFile: network.ca_file,
    image: image ?? sandbox.image,
    baseImage: sandbox.base_image,
    overlay: sandbox.overlay,
    limits: { memoryMb: sandbox.memory_mb, cpus: sandbox.cpus, processes: sandbox.processes },
  }
}

async function mountOf(folder: string, access: Access, at = '/workdir/'): Promise<Mount> {
  const hostPath = await ifExists(realpath(folder))
  if (!hostPath) throw new InputError('missing-folder', `There is no folder at ${folder}.`, 'Check the path.')
  if (!(await stat(hostPath)).isDirectory()) {
    throw new InputError(
      'not-a-folder',
      `${folder} is a file.`,
      'Name the folder that holds it, or copy it in with --copy.',
    )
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
