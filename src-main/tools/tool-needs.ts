import { dirname, resolve } from 'node:path'
import type { Environment, FileCopy, Installation, Progress, StartOptions, Watch } from '../agent/environment.ts'
import { runToolCommands } from '../agent/tool-commands.ts'
import { InputError } from '../contract/errors.ts'
import type { Preparation } from '../contract/run-events.ts'
import type { Copy } from '../contract/settings.ts'
import type { ToolFile } from '../contract/tool-definition.ts'
import { resolveCopy } from './copies.ts'

/** What a YAML tool asks of a sandbox. */
export interface ToolNeeds {
  tool: ToolFile
  installation: Installation
  variables: Record<string, string>
  copies: FileCopy[]
  warnings: string[]
}

/** `progress` is told which file to copy is at fault. */
export async function needsOf(
  tool: ToolFile,
  lookUp: (name: string) => Promise<string | undefined>,
  progress?: Progress,
): Promise<ToolNeeds> {
  const { name, tool_type, install_commands, verify_commands, env_variables, files_to_copy } = tool.definition
  if (tool_type === 'external') {
    const hint = 'Botyard runs tools only in the sandbox. Set "tool_type: internal" if it can work there.'
    throw new InputError('external-tool', `The tool "${name}" is external: it would run on this computer.`, hint)
  }

  const variables: Record<string, string> = {}
  const warnings: string[] = []
  for (const variable of env_variables) {
    const value = await lookUp(variable)
    if (value === undefined) warnings.push(`The tool "${name}" asks for ${variable}, which is not set.`)
    else variables[variable] = value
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
  return {
    tool,
    installation: { tool: name, install: install_commands, verify: verify_commands },
    variables,
    copies,
    warnings,
  }
}

export function copyStep(tool: string, { src, dest }: Copy, index: number): Preparation {
  return { stage: 'files', tool, index, label: `copy ${src} to ${dest}` }
}

export function startOptionsFor(
  tools: ToolNeeds[],
  extra: FileCopy[] = [],
): Pick<StartOptions, 'variables' | 'copies'> {
  return {
    variables: Object.fromEntries(tools.flatMap(({ variables }) => Object.entries(variables))),
    copies: [...tools.flatMap(({ copies }) => copies), ...extra],
  }
}

export async function setUpTools(environment: Environment, tools: ToolNeeds[], watch: Watch): Promise<void> {
  for (const { name, setup_commands } of tools.map(({ tool }) => tool.definition)) {
    await runToolCommands(environment, { tool: name, stage: 'setup', commands: setup_commands }, watch)
  }
}
