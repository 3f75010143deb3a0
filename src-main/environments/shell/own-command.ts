import { BotyardError } from '../../contract/errors.ts'
import type { ShellSession } from './shell-session.ts'

/** Runs a command of Botyard's own, which is expected to work, and returns its output. */
export async function runOwnCommand(shell: ShellSession, command: string, signal: AbortSignal): Promise<string> {
  let output = ''
  const { exitCode } = await shell.execute(command, {
    timeoutSeconds: 600,
    signal,
    onOutput: (text) => (output += text),
  })
  if (exitCode === 0) return output
  const message = `The sandbox could not be set up: ${output.trim().slice(-500) || `status ${exitCode}`}`
  throw new BotyardError(
    'sandbox-failed',
    message,
    'The image needs bash and coreutils, and you need access to the folder.',
  )
}
