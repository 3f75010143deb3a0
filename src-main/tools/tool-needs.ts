import { realpath } from 'node:fs/promises'
import { basename, dirname, posix, resolve } from 'node:path'
import type { Environment, FileCopy, Installation, Progress, Watch } from '../agent/environment.ts'
import { runToolCommands } from '../agent/tool-commands.ts'
import { InputError } from '../contract/errors.ts'
import type { Preparation } from '../contract/run-events.ts'
import type { Copy } from '../contract/settings.ts'
import type { ToolFile } from '../contract/tool-definition.ts'
import { ifExists, resolveUserPath } from '../platform/files.ts'
import type { Workspace } from '../workspace/workspace.ts'
import type { Snapshot } from './host/snapshot.ts'

/** What a YAML tool asks for. */
export interface ToolNeeds {
  tool: ToolFile
  installation: Installation
  variables: Record<string, string>
  copies: FileCopy[]
  warnings: string[]
  /** Only for an external tool, of which nothing enters the sandbox. */
  host?: Snapshot
}

const inSandbox = (tools: ToolNeeds[]) => tools.filter(({ host }) => !host)

/** `progress` is told which file to copy is at fault. */
export async function needsOf(tool: ToolFile, workspace: Workspace, progress?: Progress): Promise<ToolNeeds> {
  const { name, tool_type, env_variables, files_to_copy } = tool.definition
  const { install_commands, verify_commands, uninstall_commands } = tool.definition
  const isExternal = tool_type === 'external'

  const variables: Record<string, string> = {}
  const warnings: string[] = []
  for (const variable of env_variables) {
    const value = await workspace.variable(variable)
    const unset = `The tool "${name}" asks for ${variable}, which is not set.`
    if (value !== undefined) variables[variable] = value
    else if (!isExternal) warnings.push(unset)
    else throw new InputError('missing-variable', unset, `Set it, or save it with "botyard secrets set ${variable}".`)
  }

  const copies: FileCopy[] = []
  for (const [index, copy] of files_to_copy.entries()) {
    try {
      const resolved = await resolveCopy(copy, dirname(resolve(tool.file)), `The tool "${name}" copies`)
      copies.push({ ...resolved, mode: copy.permissions * 0o110 })
    } catch (error) {
      progress?.begin(copyStep(name, copy, index))('failed')
      throw error
    }
  }
  if (isExternal) {
    const host = await (await import('./host/snapshot.ts')).snapshotOf(tool)
    return { tool, installation: { tool: name, install: [], verify: [] }, variables, copies: [], warnings, host }
  }
  const installation = { tool: name, install: install_commands, verify: verify_commands, uninstall: uninstall_commands }
  return { tool, installation, variables, copies, warnings }
}

export function copyStep(tool: string, { src, dest }: Copy, index: number): Preparation {
  return { stage: 'files', tool, index, label: `copy ${src} to ${dest}` }
}

export function startOptionsFor(tools: ToolNeeds[], extra: FileCopy[] = []) {
  return {
    variables: Object.fromEntries(inSandbox(tools).flatMap(({ variables }) => Object.entries(variables))),
    copies: [...tools.flatMap(({ copies }) => copies), ...extra],
  }
}

export async function setUpTools(environment: Environment, tools: ToolNeeds[], watch: Watch): Promise<void> {
  for (const { name, setup_commands } of inSandbox(tools).map(({ tool }) => tool.definition)) {
    const commands = setup_commands.map((command) => environment.relocate?.(command) ?? command)
    await runToolCommands(environment, { tool: name, stage: 'setup', commands }, watch)
  }
}

/** `dest` is from the sandbox's root; with a trailing slash it is the folder that receives `src`. */
export async function resolveCopy({ src, dest }: Copy, base: string, who: string): Promise<FileCopy> {
  const named = resolveUserPath(base, src)
  const hostPath = await ifExists(realpath(named))
  if (!hostPath) throw new InputError('missing-file', `${who} ${named}, which does not exist.`, 'Check the path.')
  const sandboxPath = posix.resolve('/', dest, dest.endsWith('/') ? basename(named) : '')
  if (sandboxPath === '/') {
    throw new InputError('bad-copy', `${who} ${named} over the whole sandbox.`, 'Give it a place such as /data.')
  }
  return { hostPath, sandboxPath }
}

export const toolName = ({ tool }: ToolNeeds) => tool.definition.name
