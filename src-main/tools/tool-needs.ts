import { dirname, resolve } from 'node:path'
import type { Environment, FileCopy, Installation, StartOptions, Watch } from '../agent/environment.ts'
import { runToolCommands } from '../agent/tool-commands.ts'
import { InputError } from '../contract/errors.ts'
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

export async function needsOf(
  tool: ToolFile,
  lookUp: (name: string) => Promise<string | undefined>,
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

  const copies = await Promise.all(
    files_to_copy.map(async ({ src, dest, permissions }) => ({
      ...(await resolveCopy({ src, dest }, dirname(resolve(tool.file)), `The tool "${name}" copies`)),
      mode: permissions * 0o110,
    })),
  )
  return {
    tool,
    installation: { tool: name, install: install_commands, verify: verify_commands },
    variables,
    copies,
    warnings,
  }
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
