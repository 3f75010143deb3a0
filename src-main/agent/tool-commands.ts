import { stripVTControlCharacters } from 'node:util'
import { BotyardError } from '../contract/errors.ts'
import type { ToolStage } from '../contract/tool-definition.ts'
import type { Shell, Watch } from './environment.ts'

const TIMEOUT_SECONDS = 30 * 60
const NO_NETWORK =
  /Temporary failure (in name resolution|resolving)|Could not resolve|Network is unreachable|EAI_AGAIN/i

export interface CommandList {
  tool: string
  stage: Exclude<ToolStage, 'files'>
  commands: readonly string[]
}

/** Runs one of a tool's own lists in order, and rejects at the first command that fails. */
export async function runToolCommands(
  shell: Shell,
  { tool, stage, commands }: CommandList,
  { progress, signal }: Watch,
) {
  for (const [index, command] of commands.entries()) {
    const finish = progress.begin({ stage, tool, index, label: command })
    let ending = ''
    const onOutput = (text: string) => {
      progress.output(text)
      ending = (ending + text).slice(-16_000)
    }
    const { exitCode, timedOut } = await shell.execute(command, { timeoutSeconds: TIMEOUT_SECONDS, signal, onOutput })
    const passed = exitCode === 0 && !timedOut
    finish(passed ? 'ok' : 'failed')
    if (passed) continue

    const how = timedOut ? 'did not end within 30 minutes' : `ended with status ${exitCode}`
    const message = `The tool "${tool}" failed at ${stage}_commands[${index}]: "${command.trim()}" ${how}.`
    throw new BotyardError('tool-failed', message, remedy(stage, stripVTControlCharacters(ending)))
  }
}

export const tellInstalled = (tool: string, { progress }: Watch) =>
  progress.begin({ stage: 'install', tool, label: `${tool} is already installed` })('cached')

function remedy(stage: CommandList['stage'], output: string): string {
  if (stage === 'install' && /Unable to locate package/.test(output)) {
    return 'Check the name of the package, and that "apt-get update" comes first and can reach the network.'
  }
  if (stage === 'install' && NO_NETWORK.test(output)) {
    return 'Installing needs the network. Check your connection, or set install_network = "host" under [sandbox] in config.toml.'
  }
  if (stage === 'setup')
    return 'Its output is in the terminal. Setup runs as you, not as root, with the network of the run.'
  return "Its output is in the terminal. Mend the command in the tool's file."
}
