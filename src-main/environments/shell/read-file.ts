import type { Environment, ReadFileOptions, SandboxFile } from '../../agent/environment.ts'
import { quote } from './scripts.ts'

const TIMEOUT_SECONDS = 120
const faults = { 3: 'missing', 4: 'folder', 5: 'too-large' } as const

/** Through the bot's own shell, so that a path or a link leads only where the bot can go. */
export async function readFileByShell(
  environment: Pick<Environment, 'execute'>,
  path: string,
  { maxBytes, signal }: ReadFileOptions,
): Promise<SandboxFile> {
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
  const { exitCode } = await environment.execute(command, { timeoutSeconds: TIMEOUT_SECONDS, signal, onOutput })
  if (exitCode in faults) return { fault: faults[exitCode as keyof typeof faults] }
  // A background job may have printed in between.
  if (exitCode !== 0 || /[^A-Za-z0-9+/=\n]/.test(text)) return { fault: 'unreadable' }
  const bytes = Buffer.from(text, 'base64')
  return bytes.length > maxBytes ? { fault: 'too-large' } : { bytes }
}
