import { realpath } from 'node:fs/promises'
import { homedir } from 'node:os'
import { basename, dirname, join } from 'node:path'
import type { Config } from '../contract/config.ts'
import type { AskConsent, HostToolFacts } from '../contract/consent.ts'
import { InputError } from '../contract/errors.ts'
import { isUnconfined, sshAddress, unenforced, type Unconfined } from '../contract/sandbox-kinds.ts'
import { hostActionsOf, visible } from '../contract/tool-actions.ts'
import type { ToolFile } from '../contract/tool-definition.ts'
import { isWithin } from '../platform/files.ts'
import { trustFolder } from '../platform/trust-folder.ts'
import type { Snapshot } from '../tools/host/snapshot.ts'
import type { ToolNeeds } from '../tools/tool-needs.ts'
import type { Plan } from './plan.ts'
import { placeInWords } from './reach.ts'

interface GrantStore {
  has(grant: object): boolean
  add(grant: object): Promise<void>
  hostTools: {
    has(file: string, fingerprint: string): Promise<boolean>
    add(file: string, fingerprint: string): Promise<void>
  }
}

async function realPathOf(path: string): Promise<string> {
  const real = await realpath(path).catch(() => undefined)
  return real ?? (dirname(path) === path ? path : join(await realPathOf(dirname(path)), basename(path)))
}

/** The top of a disk, or any folder that holds the home folder, the trust in external tools, or one of `more`. */
async function isBroad(path: string, more: string[]): Promise<boolean> {
  const guarded = await Promise.all([homedir(), trustFolder(), ...more].map(realPathOf))
  return dirname(path) === path || guarded.some((folder) => isWithin(path, folder))
}

/** With no one to ask, such a folder is refused. */
export async function confirmBroadFolders(paths: string[], ask?: AskConsent, guarded: string[] = []): Promise<void> {
  for (const path of paths) {
    if (!(await isBroad(path, guarded)) || (await ask?.({ kind: 'broad-folder', path }))) continue
    const hint = ask ? 'Choose a folder inside it.' : 'Name a folder inside it, or confirm with --allow-broad-folder.'
    throw new InputError(
      'broad-folder',
      `${path} holds far more than a bot needs, such as your saved keys or settings.`,
      hint,
    )
  }
}

/** No one at this computer starts such a run, so neither a default nor a bot's file is consent enough. */
function requireChannelMay(channel: string, kind: Unconfined, config: Config): void {
  if (channel === 'console' || [config.channels[channel]?.may_run_on].flat().includes(kind)) return
  const where = kind === 'local' ? placeInWords(kind, config) : 'the SSH host'
  const hint = `Give the bot a sandbox, or set may_run_on = ["${kind}"] under [channels.${channel}] in config.toml.`
  throw new InputError('place-not-allowed', `A message from ${channel} may not start a bot on ${where}.`, hint)
}

/**
 * With `ask`, asks before a bot first works without a sandbox. The answer holds for that job and those tools, so that
 * another bot cannot inherit it by taking the name. `crew` starts with the run's own plan.
 */
export async function confirmPlace(
  crew: [Plan, ...Plan[]],
  config: Config,
  grants: GrantStore,
  ask?: AskConsent,
): Promise<void> {
  const [{ sandbox, bot, setup, spec }] = crew
  if (!isUnconfined(sandbox)) return
  if (setup.request.chat) requireChannelMay(setup.request.chat.channel, sandbox, config)
  if (!ask) return
  const host = sandbox === 'ssh' ? sshAddress(config.sandbox.ssh) : undefined
  if (sandbox === 'ssh' && !host) {
    throw new InputError('no-ssh-host', 'No SSH host is set up.', 'Add one in Settings, under Sandbox.')
  }

  const tools = crew
    .flatMap((plan) => plan.tools)
    .filter((needs) => !needs.host)
    .map(({ tool: { definition: tool } }) => ({
      name: tool.name,
      commands: [...tool.install_commands, ...tool.verify_commands, ...tool.setup_commands, ...tool.uninstall_commands],
    }))
  const grant = { bot: bot.id, sandbox, host, job: bot.prompt, tools }
  if (grants.has(grant)) return
  const agreed = await ask({
    kind: 'unconfined',
    bot: oneLine(setup.botName),
    host: host && oneLine(host),
    unenforced: unenforced(sandbox, { access: spec.mount?.access, network: spec.network }),
    tools: [...new Set(tools.filter(({ commands }) => commands.length > 0).map(({ name }) => oneLine(name)))],
  })
  if (!agreed) {
    const message = `"${setup.botName}" was not allowed to run on ${placeInWords(sandbox, config)}.`
    throw new InputError(
      'place-not-allowed',
      message,
      'Allow it when asked, or choose a sandbox under “Where it runs”.',
    )
  }
  await grants.add(grant)
}

/** With `ask`, asks before a bot first changes a folder with no undo. */
export async function confirmDirectAccess({ bot, setup }: Plan, grants: GrantStore, ask?: AskConsent): Promise<void> {
  const { access, folder, botName } = setup
  const grant = { bot: bot.id, access }
  if (!ask || !folder || access !== 'read-write' || grants.has(grant)) return
  if (!(await ask({ kind: 'direct-access', bot: oneLine(botName), folder: visible(folder) }))) {
    const hint = 'Allow it when asked, or choose an access that can be undone under “Folder and access”.'
    throw new InputError('access-not-allowed', `"${botName}" was not allowed to change files directly.`, hint)
  }
  await grants.add(grant)
}

/** A name must not push the rest of a question out of sight. */
const oneLine = (name: string) => visible(name.replace(/\s+/g, ' ')).slice(0, 100)

export function hostToolFacts({ file, definition }: ToolFile, { companions }: Snapshot): HostToolFacts {
  return {
    tool: visible(definition.name),
    file: visible(file),
    actions: hostActionsOf(definition),
    variables: definition.env_variables,
    companions: companions.map(({ source }) => visible(source)),
  }
}

/** Naming an external tool is never consent enough. */
async function confirmHostTool(tool: ToolFile, host: Snapshot, grants: GrantStore, ask?: AskConsent): Promise<void> {
  if (!(await grants.hostTools.has(tool.file, host.fingerprint))) {
    if (!(await ask?.({ kind: 'host-tool', ...hostToolFacts(tool, host) }))) {
      const message = `The tool "${tool.definition.name}" runs on this computer, outside the sandbox, and you have not trusted it as it is now.`
      const file = /^[\w./-]+$/.test(tool.file) ? tool.file : `'${tool.file.replaceAll("'", `'\\''`)}'`
      const hint = ask
        ? 'Trust it when asked, or go without this tool.'
        : `Read it, then run: botyard tool trust ${file}\nA program can call trustTool instead.`
      throw new InputError('tool-not-trusted', message, hint)
    }
    await grants.hostTools.add(tool.file, host.fingerprint)
  }
  host.isTrusted = true
}

/**
 * Refuses an external tool that is not trusted. With `ask`, also asks once for each other tool that reaches past its
 * own folder, and again when what it runs or takes has changed.
 */
export async function confirmTools(tools: ToolNeeds[], grants: GrantStore, ask?: AskConsent): Promise<void> {
  for (const { tool, variables: values, copies, host } of tools) {
    if (host) await confirmHostTool(tool, host, grants, ask)
    if (host || !ask) continue
    const { name, install_commands, verify_commands, setup_commands } = tool.definition
    const ownFolder = await realpath(dirname(tool.file))
    const variables = Object.keys(values)
    const outsideFiles = copies.map(({ hostPath }) => hostPath).filter((path) => !isWithin(ownFolder, path))
    if (variables.length + outsideFiles.length === 0) continue

    const grant = { tool: name, variables, outsideFiles, commands: [install_commands, verify_commands, setup_commands] }
    if (grants.has(grant)) continue
    if (!(await ask({ kind: 'tool', tool: name, variables, outsideFiles }))) {
      const message = `The tool "${name}" was not allowed to have ${[...variables, ...outsideFiles].join(', ')}.`
      throw new InputError('tool-not-allowed', message, 'Allow it when asked, or go without this tool.')
    }
    await grants.add(grant)
  }
}
