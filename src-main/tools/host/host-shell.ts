import { spawn, type ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import type { Readable } from 'node:stream'
import { setImmediate, setTimeout as delay } from 'node:timers/promises'
import type { CommandResult, ExecuteOptions } from '../../agent/environment.ts'
import { messageOf, orUndefined } from '../../contract/errors.ts'
import { onAbort } from '../../platform/async.ts'
import { errorCode } from '../../platform/files.ts'
import { AS_GROUP, signalAll } from '../../platform/process-group.ts'

/** What programs need to work at all. The rest of Botyard's environment may hold keys. */
const INHERITED =
  /^(PATH|HOME|USER|LOGNAME|SHELL|LANG|LC_\w+|TZ|TMPDIR|XDG_\w+|(HTTPS?|NO)_PROXY|SSL_CERT_(FILE|DIR)|(REQUESTS|CURL)_CA_BUNDLE|NODE_EXTRA_CA_CERTS|SYSTEM(ROOT|DRIVE)|WINDIR|COMSPEC|PATHEXT|TE?MP|USERPROFILE|(LOCAL)?APPDATA|PROGRAM(FILES|DATA))$/i

/** Runs its first argument, and then reports the directory and exports on descriptor 3. */
const SCRIPT = String.raw`
__report() { printf '%s\0' "$PWD"; local IFS=$'\n' name; for name in $(compgen -e); do printf '%s=%s\0' "$name" "${'$'}{!name}"; done; } >&3
__command=$1; shift
eval "$__command" 3>&- 2>&1
__status=$?; set +eux; __report; exit $__status`

/** How long a background job may hold the output open after its command has ended. */
const LINGER_MS = 200
const NOT_FOUND = 127
const KILLED = 137

/** Runs an external tool's commands on this computer. */
export class HostShell {
  private readonly started = new Set<ChildProcess>()
  private variables: NodeJS.ProcessEnv
  private directory: string

  constructor(
    private readonly folder: string,
    declared: Record<string, string>,
  ) {
    const inherited = Object.entries(process.env).filter(([name]) => INHERITED.test(name))
    this.variables = { ...Object.fromEntries(inherited), ...declared }
    this.directory = folder
  }

  /** One command of a list, in bash. Its `cd` and exports carry on. */
  async execute(command: string, options: ExecuteOptions): Promise<CommandResult> {
    let report = ''
    const argv = ['bash', '--noprofile', '--norc', '-c', SCRIPT, 'bash', command]
    const result = await this.run(argv, this.directory, options, (text) => (report += text))
    const [directory, ...exports] = report.split('\0').slice(0, -1)
    if (directory) {
      this.directory = directory
      const split = (line: string) => [line.slice(0, line.indexOf('=')), line.slice(line.indexOf('=') + 1)] as const
      this.variables = Object.fromEntries(exports.map(split))
    }
    return result
  }

  goHome(): void {
    this.directory = this.folder
  }

  /** A program and its arguments, which no shell reads. */
  call(argv: readonly string[], options: ExecuteOptions): Promise<CommandResult> {
    return this.run(argv, this.folder, options)
  }

  /** Ends what its commands left running. */
  close(): void {
    for (const child of this.started) end(child)
    this.started.clear()
  }

  private async run(
    [program = '', ...args]: readonly string[],
    cwd: string,
    { timeoutSeconds, signal, onOutput }: ExecuteOptions,
    onReport?: (text: string) => void,
  ): Promise<CommandResult> {
    signal.throwIfAborted()
    let child: ChildProcess
    try {
      child = spawn(program, args, {
        cwd,
        env: { ...this.variables, PWD: cwd },
        stdio: ['ignore', 'pipe', 'pipe', onReport ? 'pipe' : 'ignore'],
        ...AS_GROUP,
      })
      if (child.pid === undefined) await once(child, 'spawn')
    } catch (error) {
      const causes: Record<string, string> = { ENOENT: 'it was not found', E2BIG: 'its arguments are too long' }
      onOutput(`${program} could not be started: ${causes[errorCode(error) ?? ''] ?? messageOf(error)}\n`)
      return { exitCode: NOT_FOUND, timedOut: false }
    }

    let isGoing = true
    const listen = (stream: Readable | null, onText?: (text: string) => void) =>
      stream?.setEncoding('utf8').on('data', (text: string) => isGoing && onText?.(text))
    listen(child.stdout, onOutput)
    listen(child.stderr, onOutput)
    listen(child.stdio[3] as Readable | null, onReport)

    let timedOut = false
    const timer = setTimeout(() => {
      timedOut = true
      end(child)
    }, timeoutSeconds * 1000)
    const stopListening = onAbort(signal, () => end(child))
    const closed = new Promise((resolve) => child.once('close', resolve))
    const [exitCode] = (await once(child, 'exit')) as [number | null]
    clearTimeout(timer)
    stopListening()
    await Promise.race([closed, delay(LINGER_MS).then(() => setImmediate())])
    isGoing = false
    // The number of a group with no one left in it may be given to another.
    if (hasGroup(child)) this.started.add(child)
    signal.throwIfAborted()
    return { exitCode: exitCode ?? KILLED, timedOut }
  }
}

function hasGroup({ pid }: ChildProcess): boolean {
  return orUndefined(() => pid !== undefined && process.kill(-pid, 0)) ?? false
}

function end(child: ChildProcess): void {
  signalAll(child, 'SIGKILL')
  // A process that has left the group would hold these open, and Botyard with them.
  for (const stream of child.stdio) stream?.destroy()
}
