import { stat } from 'node:fs/promises'
import { basename, posix } from 'node:path'
import { capture, type Environment, type FileCopy, type Shell } from '../../agent/environment.ts'
import { BotyardError } from '../../contract/errors.ts'
import { quote } from '../../platform/escape.ts'

/** For a command that is expected to work. Returns its output. */
export async function runOwnCommand(shell: Shell, command: string, signal: AbortSignal): Promise<string> {
  const { exitCode, output } = await capture(shell, command, signal)
  if (exitCode === 0) return output
  const message = `The sandbox could not be set up: ${output.trim().slice(-500) || `status ${exitCode}`}`
  const hint = 'The image needs bash and coreutils, and you need access to the folder.'
  throw new BotyardError('sandbox-failed', message, hint)
}

const SHELL_OWN_VARIABLES = /^(PWD|OLDPWD|SHLVL|HOSTNAME|_)=/

/** Fenced, because a job that an install left running may still be printing. */
export async function readExports(shell: Shell, signal: AbortSignal) {
  const command = `printf '<exports>%s</exports>' "$({ printf '%s\\0' "$PWD"; command -p env -0; } | command -p base64)"`
  const output = await runOwnCommand(shell, command, signal)
  const encoded = /<exports>(.*)<\/exports>/s.exec(output)?.[1] ?? ''
  const [directory = '/', ...variables] = Buffer.from(encoded, 'base64').toString().split('\0')
  return { directory, variables: variables.filter((variable) => variable && !SHELL_OWN_VARIABLES.test(variable)) }
}

export function exportCommands(variables: Record<string, string>): string[] {
  return Object.entries(variables).map(([name, value]) => `export ${name}=${quote(value)}`)
}

const TIMEOUT_SECONDS = 120
const faults = { 3: 'missing', 4: 'folder', 5: 'too-large' } as const

/** Through the bot's own shell, so that a path or a link leads only where the bot can go. */
export const fileReaderIn =
  (shell: Shell): Environment['readFile'] =>
  async (path, { maxBytes, signal }) => {
    const command = `(
    file=${quote(path.startsWith('/') ? path : `./${path}`)}
    [[ -d $file ]] && exit 4
    [[ -f $file ]] || exit 3
    [[ $(command -p stat -L -c %s "$file") -gt ${maxBytes} ]] && exit 5
    command -p base64 "$file"
  ) 2>/dev/null`
    let text = ''
    // The file may grow meanwhile.
    const onOutput = (piece: string) => void (text.length < 2 * maxBytes + 8 && (text += piece))
    const { exitCode } = await shell.execute(command, { timeoutSeconds: TIMEOUT_SECONDS, signal, onOutput })
    if (exitCode in faults) return { fault: faults[exitCode as keyof typeof faults] }
    // A background job may have printed in between.
    if (exitCode !== 0 || /[^A-Za-z0-9+/=\n]/.test(text)) return { fault: 'unreadable' }
    const bytes = Buffer.from(text, 'base64')
    return bytes.length > maxBytes ? { fault: 'too-large' } : { bytes }
  }

/** As with `cp`, a file copied to a folder goes inside it. Folders above it are made as the bot where they can be. */
export async function placeCopy(
  copy: FileCopy,
  succeeds: (test: string) => Promise<boolean>,
  root = '',
): Promise<FileCopy> {
  const { hostPath, sandboxPath } = copy
  const makeParent = `mkdir -p -- ${quote(root + posix.dirname(sandboxPath))}`
  const isFolder = await succeeds(`${makeParent}; [[ -d ${quote(sandboxPath)} || -d ${quote(root + sandboxPath)} ]]`)
  const goesInside = isFolder && !(await stat(hostPath)).isDirectory()
  return goesInside ? { ...copy, sandboxPath: posix.join(sandboxPath, basename(hostPath)) } : copy
}
