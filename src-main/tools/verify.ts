import type { Environment, Progress, Watch } from '../agent/environment.ts'
import { Redactor } from '../agent/redactor.ts'
import { runToolCommands } from '../agent/tool-commands.ts'
import { withStateFolder } from './state-folder.ts'
import { copyStep, setUpTools, startOptionsFor, type ToolNeeds } from './tool-needs.ts'

/** Takes a tool through its whole life in a sandbox of its own. Rejects at the first command that fails. */
export async function verifyTool(
  environment: Environment,
  needs: ToolNeeds,
  { progress, signal }: Watch,
): Promise<void> {
  const { name, uninstall_commands: commands, files_to_copy } = needs.tool.definition
  const watch = { progress: masking(progress, needs), signal }
  await withStateFolder(environment, async (stateFolder) => {
    for (const warning of needs.warnings) progress.notice('warning', warning)
    await environment.start({ ...startOptionsFor([needs]), stateFolder, verifyAgain: true, ...watch })
    for (const [index, copy] of files_to_copy.entries()) progress.begin(copyStep(name, copy, index))('ok')
    await setUpTools(environment, [needs], watch)
    if (commands.length === 0) return
    if (environment.uninstall) await environment.uninstall(name, commands, watch)
    else await runToolCommands(environment, { tool: name, stage: 'uninstall', commands }, watch)
  })
}

/** The same for an external tool, on this computer. */
export async function verifyHostTool(needs: ToolNeeds, { progress, signal }: Watch): Promise<void> {
  const { leaseHostTool } = await import('./host/shared-tools.ts')
  await (await leaseHostTool(needs, { progress: masking(progress, needs), signal })).release()
}

export function masking(progress: Progress, { variables }: ToolNeeds): Progress {
  const redactor = new Redactor(Object.values(variables))
  const output = redactor.stream()
  return {
    notice: (level, text) => progress.notice(level, redactor.text(text)),
    output: (text) => progress.output(output.push(text)),
    begin(preparation) {
      const finish = progress.begin(preparation)
      return (status) => {
        progress.output(output.end())
        finish(status)
      }
    },
  }
}
