import { randomBytes } from 'node:crypto'
import { Transform, type Readable } from 'node:stream'
import { text } from 'node:stream/consumers'
import { promisify } from 'node:util'
import type { Client, ClientChannel } from 'ssh2'
import type { SandboxSpec, Watch } from '../../agent/environment.ts'
import type { SshConfig } from '../../contract/config.ts'
import { BotyardError, messageOf } from '../../contract/errors.ts'
import { loginShellAdopted } from '../../platform/login-shell.ts'
import type { Host, HostAddress, HostProcess } from '../hosted/host.ts'
import { connectSsh } from './connect.ts'
import { nameOf, targetOf, type Target } from './target.ts'

const CONNECT_WITHIN_MS = 20_000
/** Shorter, since a start waits for it while a run has work left on the host. */
const RECONNECT_WITHIN_MS = 5000

export async function newHost({ passphrase, ...address }: SshConfig): Promise<SshHost> {
  await loginShellAdopted()
  return new SshHost(await targetOf({ ...address, passphrase }), address, address.scratch_dir)
}

export async function check(config: SshConfig): Promise<string> {
  const host = await newHost(config)
  try {
    await host.open()
    const child = await host.spawn('hash tar grep && uname -s')
    const [status, system, complaint] = await Promise.all([child.exit, text(child.stdout), text(child.stderr)])
    if (status === 0) return `${host.shared.name}, ${system.trim()}`
    const message = `${host.shared.name} cannot run a bot: ${`${system} ${complaint}`.trim()}`
    throw new BotyardError('no-shell', message, 'The account needs a shell, with bash, coreutils, grep and tar.')
  } finally {
    host.disconnect()
  }
}

/** An account on another machine, over one connection. */
class SshHost implements Host {
  readonly kind = 'ssh'
  readonly shared: NonNullable<Host['shared']>
  private client?: Client
  private cause = 'the host closed it'

  constructor(
    private readonly target: Target,
    readonly address: HostAddress,
    scratchParent?: string,
  ) {
    this.shared = { name: nameOf(target), scratchParent }
  }

  async open(_spec?: SandboxSpec, watch?: Watch): Promise<void> {
    this.use(await connectSsh(this.target, CONNECT_WITHIN_MS, watch?.signal))
  }

  async reopen(): Promise<boolean> {
    this.disconnect()
    this.use(await connectSsh(this.target, RECONNECT_WITHIN_MS))
    return true
  }

  async spawn(script: string): Promise<HostProcess> {
    if (!this.client) throw this.loss()
    return spawnOver(this.client, script).catch(async (error: unknown) => {
      const message = `${this.shared.name} would not start a command: ${messageOf(error)}`
      const hint = 'Botyard needs four sessions on one connection: see MaxSessions in its sshd_config.'
      throw (await this.whyLost()) ?? new BotyardError('ssh-refused', message, hint)
    })
  }

  async whyLost(): Promise<BotyardError | undefined> {
    // The channels hear of a drop a moment before the connection says so.
    await new Promise(setImmediate)
    return this.client ? undefined : this.loss()
  }

  close(): Promise<void> {
    this.disconnect()
    return Promise.resolve()
  }

  disconnect(): void {
    this.client?.destroy()
    this.client = undefined
  }

  private use(client: Client): void {
    const drop = () => this.client === client && this.disconnect()
    this.client = client.on('end', drop).on('close', drop)
    client.on('error', (error) => {
      this.cause = error.message
      drop()
    })
  }

  private loss(): BotyardError {
    const message = `The SSH connection to ${this.shared.name} was lost: ${this.cause}.`
    return new BotyardError('connection-lost', message, 'Check your network or VPN, then resume the run.')
  }
}

const MAX_GREETING_BYTES = 65_536

/** The account's own shell reads the command line first. It may be any shell, and its start-up files may print. */
export async function spawnOver(client: Client, script: string): Promise<HostProcess> {
  const marker = randomBytes(12).toString('hex')
  const encoded = Buffer.from(`printf ${marker}; printf ${marker} >&2\n${script}`).toString('base64')
  const command = `exec bash --norc -c 'eval "$(echo ${encoded} | base64 -d || echo exit 127)"'`
  const channel = await promisify<string, ClientChannel>(client.exec.bind(client))(command)
  const [stdout, stderr] = [after(marker, channel), after(marker, channel.stderr)]
  const exit = new Promise<number | undefined>((resolve) => {
    const tell = (status?: number | null) => resolve(status ?? undefined)
    channel.on('exit', tell).on('close', tell)
    channel.on('error', () => {})
  })
  return {
    stdin: channel,
    stdout,
    stderr,
    exit,
    close() {
      channel.close()
      // A channel that is not read never ends.
      for (const stream of [channel, channel.stderr]) stream.unpipe().resume()
      for (const stream of [stdout, stderr]) stream.end()
    },
  }
}

/** Drops all up to the marker. If that never comes, what came instead tells why. */
function after(marker: string, source: Readable): Transform {
  let greeting: Buffer | undefined = Buffer.alloc(0)
  const rest = new Transform({
    transform(chunk: Buffer, _, done) {
      if (!greeting) return done(null, chunk)
      const seen = Buffer.concat([greeting, chunk])
      const at = seen.indexOf(marker)
      greeting = at < 0 ? seen.subarray(-MAX_GREETING_BYTES) : undefined
      done(null, at < 0 ? undefined : seen.subarray(at + marker.length))
    },
    flush: (done) => done(null, greeting),
  })
  return source.pipe(rest)
}
