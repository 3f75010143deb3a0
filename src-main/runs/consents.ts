import { realpath } from 'node:fs/promises'
import { homedir } from 'node:os'
import { dirname } from 'node:path'
import type { AskConsent } from '../contract/consent.ts'
import { InputError } from '../contract/errors.ts'
import { ifExists, isWithin } from '../platform/files.ts'
import type { ToolNeeds } from '../tools/tool-needs.ts'

interface GrantStore {
  has(grant: object): boolean
  add(grant: object): Promise<void>
}

/** The top of a disk, the home folder, or any folder that holds it. */
async function isBroad(path: string): Promise<boolean> {
  return dirname(path) === path || isWithin(path, (await ifExists(realpath(homedir()))) ?? homedir())
}

/** With no one to ask, such a folder is refused. */
export async function confirmBroadFolders(paths: string[], ask?: AskConsent): Promise<void> {
  for (const path of paths) {
    if (!(await isBroad(path)) || (await ask?.({ kind: 'broad-folder', path }))) continue
    const hint = ask ? 'Choose a folder inside it.' : 'Name a folder inside it, or confirm with --allow-broad-folder.'
    throw new InputError('broad-folder', `${path} holds far more than a bot needs, such as your saved keys.`, hint)
  }
}

/** Asks once for each tool that reaches past its own folder, and again when what it runs or takes has changed. */
export async function confirmTools(tools: ToolNeeds[], grants: GrantStore, ask?: AskConsent): Promise<void> {
  if (!ask) return
  for (const { tool, variables: values, copies } of tools) {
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
