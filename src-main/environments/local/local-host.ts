import { spawn, type ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { tmpdir } from 'node:os'
import { BotyardError, InputError, messageOf } from '../../contract/errors.ts'
import { loginShellAdopted } from '../../platform/login-shell.ts'
import type { Host, HostProcess, Role } from '../hosted/host.ts'

/** All of Botyard's variables that a command sees. Any other may be a key. */
const PASSED_ON = /^(PATH|HOME|USER|LOGNAME|SHELL|TMPDIR|TZ|LANG|LC_\w+|SSL_CERT_(FILE|DIR))$/
/** Only for installing, since a proxy's address may hold a password. */
const PROXIES = /^(https?|no)_proxy$/i

/** This computer. It is no sandbox, so nothing but the user's own word may lead here. */
export class LocalHost implements Host {
  readonly kind = 'local'
  readonly address = {}
  readonly shared = { name: 'local', scratchParent: tmpdir() }
  private readonly running = new Set<ChildProcess>()

  async open(): Promise<void> {
    if (process.platform === 'win32') {
      const hint = 'Use Docker or the built-in sandbox.'
      throw new InputError('local-unsupported', 'Bots cannot run directly on Windows.', hint)
    }
    await loginShellAdopted()
  }

  reopen(): Promise<boolean> {
    return Promise.resolve(true)
  }

  async spawn(script: string, role: Role): Promise<HostProcess> {
    const isPassedOn = (name: string) => PASSED_ON.test(name) || (role === 'installer' && PROXIES.test(name))
    const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => isPassedOn(name)))
    // Given a socket as its input, bash would read ~/.bashrc.
    const child = spawn('bash', ['--norc', '-c', script], { cwd: '/', env, detached: true })
    const exit = new Promise<number | undefined>((resolve) => {
      child.on('exit', (status) => {
        this.running.delete(child)
        resolve(status ?? undefined)
      })
    })
    await once(child, 'spawn').catch((error: unknown) => {
      throw new BotyardError('no-shell', `bash does not start: ${messageOf(error)}`, 'Install bash, or use a sandbox.')
    })
    this.running.add(child)
    const { stdin, stdout, stderr } = child
    return { stdin, stdout, stderr, exit, close: () => letGo(child) }
  }

  whyLost(): Promise<undefined> {
    return Promise.resolve(undefined)
  }

  close(): Promise<void> {
    this.disconnect()
    return Promise.resolve()
  }

  disconnect(): void {
    for (const child of this.running) letGo(child)
  }
}

function letGo(child: ChildProcess): void {
  for (const stream of child.stdio) stream?.destroy()
  child.unref()
}
