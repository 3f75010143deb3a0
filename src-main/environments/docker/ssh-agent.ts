// Reaches an engine as the Docker CLI does, through the user's own ssh program, with their config, keys and known hosts.
import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process'
import { Agent } from 'node:http'
import type { Socket } from 'node:net'
import { Duplex } from 'node:stream'
import { quote } from '../../platform/escape.ts'
import { errorCode } from '../../platform/files.ts'
import { AS_GROUP } from '../../platform/process-group.ts'

export const SSH_CONNECTS_WITHIN_SECONDS = 15
const IDLE_MS = 30_000

const OPTIONS = [
  'BatchMode=yes',
  'StrictHostKeyChecking=yes',
  `ConnectTimeout=${SSH_CONNECTS_WITHIN_SECONDS}`,
  'ServerAliveInterval=15',
  'ClearAllForwardings=yes',
  'ForwardAgent=no',
  'RemoteCommand=none',
]

/** Carries what ssh, or the command that it ran, said as it gave up. */
export class SshFailure extends Error {}

const agents = new Map<string, Agent>()

/** One for each address, because a login costs far more than a request. */
export function sshAgentFor(url: URL): Agent {
  const agent = agents.get(url.href) ?? new SshAgent(argumentsFor(url))
  agents.set(url.href, agent)
  return agent
}

function argumentsFor({ username, password, hostname, port, pathname }: URL): string[] {
  if (password) throw new SshFailure('a password cannot be part of the address')
  const socket = pathname.length > 1 ? ` --host ${quote(`unix://${decodeURIComponent(pathname)}`)}` : ''
  return [
    '-T',
    ...OPTIONS.flatMap((option) => ['-o', option]),
    ...(username ? ['-l', decodeURIComponent(username)] : []),
    ...(port ? ['-p', port] : []),
    '--',
    hostname.replace(/^\[|]$/g, ''),
    `docker${socket} system dial-stdio`,
  ]
}

class SshAgent extends Agent {
  constructor(private readonly args: string[]) {
    super({ keepAlive: true, maxFreeSockets: 2 })
  }

  override createConnection(): Duplex {
    // In a session of its own, so that it outlasts a Ctrl+C for as long as the run's work is being saved.
    return new SshConnection(spawn('ssh', this.args, AS_GROUP))
  }
}

/** One ssh process, in the place of a socket. Ending the writing side leaves the reading side open. */
class SshConnection extends Duplex {
  private idle?: NodeJS.Timeout

  constructor(private readonly ssh: ChildProcessWithoutNullStreams) {
    super()
    let complaint = ''
    ssh.stderr.setEncoding('utf8').on('data', (text: string) => (complaint = (complaint + text).slice(-2000)))
    ssh.stdout.on('data', (chunk) => this.push(chunk) || ssh.stdout.pause())
    // Its exit tells why.
    ssh.stdin.on('error', () => {})
    ssh.on('error', (error) => {
      this.destroy(new SshFailure(errorCode(error) === 'ENOENT' ? 'the ssh program is not installed' : error.message))
    })
    ssh.on('close', (status) => {
      if (this.idle) this.destroy()
      else if (status === 0) this.push(null)
      else this.destroy(new SshFailure(lastWords(complaint) || 'ssh ended'))
    })
  }

  /** The agent calls this when the connection has to wait for its next request. */
  unref(): void {
    this.idle = setTimeout(() => this.destroy(), IDLE_MS).unref()
    for (const handle of this.handles) handle.unref()
  }

  ref(): void {
    clearTimeout(this.idle)
    this.idle = undefined
    for (const handle of this.handles) handle.ref()
  }

  // The agent calls these two on any socket. ssh has its own check for silence.
  setKeepAlive(): void {}
  setTimeout(): void {}

  override _read(): void {
    this.ssh.stdout.resume()
  }

  override _write(chunk: Buffer, _: BufferEncoding, done: () => void): void {
    this.ssh.stdin.write(chunk, () => done())
  }

  override _final(done: () => void): void {
    this.ssh.stdin.end(() => done())
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    clearTimeout(this.idle)
    this.ssh.kill()
    for (const pipe of [this.ssh.stdin, this.ssh.stdout, this.ssh.stderr]) pipe.destroy()
    done(error)
  }

  private get handles(): Pick<Socket, 'ref' | 'unref'>[] {
    const { ssh } = this
    return [ssh, ssh.stdin, ssh.stdout, ssh.stderr] as unknown as Socket[]
  }
}

const lastWords = (text: string) => text.trim().split(/\s*\n/).slice(-2).join(' ').replace(/\.$/, '')
