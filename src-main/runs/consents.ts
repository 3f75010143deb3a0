import { realpath } from 'node:fs/promises'
import { homedir } from 'node:os'
import { basename, dirname, join } from 'node:path'
import { isUnconfined, kindOf, placeInWords, unenforced } from '../common/sandbox-kinds.ts'
import { hostActionsOf, visible } from '../common/tool-words.ts'
import type { Config } from '../contract/config.ts'
import type { AskConsent, HostToolFacts } from '../contract/consent.ts'
import { InputError } from '../contract/errors.ts'
import { changesUnasked } from '../contract/settings.ts'
import type { ToolFile } from '../contract/tool-definition.ts'
import { isWithin } from '../platform/files.ts'
import type { Snapshot } from '../tools/host/snapshot.ts'
import type { ToolNeeds } from '../tools/tool-needs.ts'
import { trustFolder, type SavedConsents } from '../workspace/consents.ts'
import type { Workspace } from '../workspace/workspace.ts'
import type { Plan } from './plan.ts'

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
    const message = `${path} holds far more than a bot needs, such as your saved keys or settings.`
    throw new InputError('broad-folder', message, hint)
  }
}

/** With `ask`, asks for each consent that a run needs and does not have. `others` are its specialists. */
export async function confirmRun(plan: Plan, others: Plan[], workspace: Workspace, ask?: AskConsent): Promise<void> {
  await confirmUnconfined(plan, others, workspace.consents, ask)
  // Whoever can write the config can name a program for Botyard to run outside the sandbox.
  const guarded = changesUnasked(plan.mount?.access) ? [workspace.configFile] : []
  if (!plan.request.allowBroadFolder) await confirmBroadFolders(pathsIn(plan), ask, guarded)
  await confirmDirectAccess(plan, workspace.consents, ask)
  const tools = [plan, ...others].flatMap(({ tools }) => tools)
  await confirmTools(tools, workspace.consents, ask)
}

export const pathsIn = ({ mount, copies }: Plan) =>
  [...(mount ? [mount] : []), ...copies].map(({ hostPath }) => hostPath)

/** No one at this computer starts such a run, so neither a default nor a bot's file is consent enough. */
function requireChannelMay(channel: string, kind: string, config: Config): void {
  if (channel === 'console' || [config.channels[channel]?.may_run_on].flat().includes(kind)) return
  const message = `A message from ${channel} may not start a bot on ${placeInWords(kind)}.`
  const hint = `Give the bot a sandbox, or set may_run_on = ["${kind}"] under [channels.${channel}] in config.toml.`
  throw new InputError('place-not-allowed', message, hint)
}

/**
 * Asks before a bot first works without a sandbox. The answer holds for that job and those tools, so that another bot
 * cannot inherit it by taking the name.
 */
async function confirmUnconfined(plan: Plan, others: Plan[], saved: SavedConsents, ask?: AskConsent): Promise<void> {
  const { request, config, bot, mount } = plan
  const { name, sandbox, network } = plan.settings
  if (!isUnconfined(sandbox)) return
  if (request.chat) requireChannelMay(request.chat.channel, sandbox, config)
  if (!ask) return
  const host = kindOf(sandbox).address?.(config.sandbox)
  if (kindOf(sandbox).address && !host) {
    throw new InputError('no-ssh-host', 'No SSH host is set up.', 'Add one in Settings, under Sandbox.')
  }
  const tools = [plan, ...others]
    .flatMap((plan) => plan.tools)
    .filter((needs) => !needs.host)
    .map(({ tool: { definition: tool } }) => ({
      name: tool.name,
      commands: [...tool.install_commands, ...tool.verify_commands, ...tool.setup_commands, ...tool.uninstall_commands],
    }))
  const consent = { bot: bot.id, sandbox, host, job: bot.prompt, tools }
  if (saved.has(consent)) return
  const agreed = await ask({
    kind: 'unconfined',
    bot: oneLine(name),
    host: host && oneLine(host),
    unenforced: unenforced(sandbox, { access: mount?.access, network }),
    tools: [...new Set(tools.filter(({ commands }) => commands.length > 0).map(({ name }) => oneLine(name)))],
  })
  if (!agreed) {
    const message = `"${name}" was not allowed to run on ${placeInWords(sandbox, host)}.`
    const hint = 'Allow it when asked, or choose a sandbox under “Where it runs”.'
    throw new InputError('place-not-allowed', message, hint)
  }
  await saved.add(consent)
}

/** Asks before a bot first changes a folder with no undo. */
async function confirmDirectAccess({ bot, settings }: Plan, saved: SavedConsents, ask?: AskConsent): Promise<void> {
  const { access, folder, name: botName } = settings
  const consent = { bot: bot.id, access }
  if (!ask || !folder || access !== 'read-write' || saved.has(consent)) return
  if (!(await ask({ kind: 'direct-access', bot: oneLine(botName), folder: visible(folder) }))) {
    const hint = 'Allow it when asked, or choose an access that can be undone under “Folder and access”.'
    throw new InputError('access-not-allowed', `"${botName}" was not allowed to change files directly.`, hint)
  }
  await saved.add(consent)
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
async function confirmHostTool(tool: ToolFile, host: Snapshot, saved: SavedConsents, ask?: AskConsent): Promise<void> {
  if (!(await saved.hostTools.has(tool.file, host.fingerprint))) {
    if (!(await ask?.({ kind: 'host-tool', ...hostToolFacts(tool, host) }))) {
      const message = `The tool "${tool.definition.name}" runs on this computer, outside the sandbox, and you have not trusted it as it is now.`
      const file = /^[\w./-]+$/.test(tool.file) ? tool.file : `'${tool.file.replaceAll("'", `'\\''`)}'`
      const hint = ask
        ? 'Trust it when asked, or go without this tool.'
        : `Read it, then run: botyard tool trust ${file}\nA program can call trustTool instead.`
      throw new InputError('tool-not-trusted', message, hint)
    }
    await saved.hostTools.add(tool.file, host.fingerprint)
  }
  host.isTrusted = true
}

/**
 * Refuses an external tool that is not trusted. With `ask`, also asks once for each other tool that reaches past its
 * own folder, and again when what it runs or takes has changed.
 */
export async function confirmTools(tools: ToolNeeds[], saved: SavedConsents, ask?: AskConsent): Promise<void> {
  for (const { tool, variables: values, copies, host } of tools) {
    if (host) await confirmHostTool(tool, host, saved, ask)
    if (host || !ask) continue
    const { name, install_commands, verify_commands, setup_commands } = tool.definition
    const ownFolder = await realpath(dirname(tool.file))
    const variables = Object.keys(values)
    const outsideFiles = copies.map(({ hostPath }) => hostPath).filter((path) => !isWithin(ownFolder, path))
    if (variables.length + outsideFiles.length === 0) continue

    const commands = [install_commands, verify_commands, setup_commands]
    const consent = { tool: name, variables, outsideFiles, commands }
    if (saved.has(consent)) continue
    if (!(await ask({ kind: 'tool', tool: name, variables, outsideFiles }))) {
      const message = `The tool "${name}" was not allowed to have ${[...variables, ...outsideFiles].join(', ')}.`
      throw new InputError('tool-not-allowed', message, 'Allow it when asked, or go without this tool.')
    }
    await saved.add(consent)
  }
}
