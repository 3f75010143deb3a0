import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Environment, Progress, Watch } from '../agent/environment.ts'
import { Redactor } from '../agent/redactor.ts'
import { runToolCommands } from '../agent/tool-commands.ts'
import { setUpTools, startOptionsFor, type ToolNeeds } from './tool-needs.ts'

/** Takes a tool through its whole life in a sandbox of its own. Rejects at the first command that fails. */
export async function verifyTool(
  environment: Environment,
  needs: ToolNeeds,
  { progress, signal }: Watch,
): Promise<void> {
  const { name, uninstall_commands: commands, files_to_copy } = needs.tool.definition
  const watch = { progress: masking(progress, new Redactor(Object.values(needs.variables))), signal }
  const stateFolder = await mkdtemp(join(tmpdir(), 'botyard-verify-'))
  try {
    for (const warning of needs.warnings) progress.notice('warning', warning)
    await environment.start({ ...startOptionsFor([needs]), stateFolder, verifyAgain: true, ...watch })
    for (const [index, { src, dest }] of files_to_copy.entries()) {
      progress.begin({ stage: 'files', tool: name, index, label: `copy ${src} to ${dest}` })('ok')
    }
    await setUpTools(environment, [needs], watch)
    if (commands.length === 0) return
    if (environment.uninstall) await environment.uninstall(name, commands, watch)
    else await runToolCommands(environment, { tool: name, stage: 'uninstall', commands }, watch)
  } finally {
    await environment.stop().finally(() => rm(stateFolder, { recursive: true, force: true }))
  }
}

function masking(progress: Progress, redactor: Redactor): Progress {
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
