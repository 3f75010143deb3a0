import { stat } from 'node:fs/promises'
import { hostname } from 'node:os'
import { release } from 'node:os'
import type Docker from 'dockerode'
import { capture, type InteractiveShell, type Mount } from '../../agent/environment.ts'
import type { TerminalSize } from '../../contract/workbench.ts'
import { thisOwner } from '../../platform/owner.ts'
import type { User } from '../copy/archive.ts'
import { readExports } from '../shell/own-commands.ts'
import { QUIET } from '../shell/scripts.ts'
import { ShellSession, type ShellTransport } from '../shell/shell-session.ts'
import type { DockerEngine } from './connect.ts'
import { ifFound, statusOf } from './failures.ts'
import { demux, FIRST_PROCESS, FirstProcess } from './first-process.ts'

export const label = {
  machine: 'botyard.machine',
  owner: 'botyard.owner',
  workspace: 'botyard.workspace',
  sandbox: 'botyard.sandbox',
} as const

export function labelsFor(workspace: string, sandboxId: string): Record<string, string> {
  return {
    [label.machine]: hostname(),
    [label.owner]: thisOwner,
    [label.workspace]: workspace,
    [label.sandbox]: sandboxId,
  }
}

type Limit = 'Memory' | 'MemorySwap' | 'CpuPeriod' | 'CpuQuota' | 'PidsLimit'

export interface ContainerOptions {
  image: string
  user: string
  labels: Record<string, string>
  host: Pick<Docker.HostConfig, 'NetworkMode' | 'Mounts' | 'CapDrop' | 'CapAdd' | 'SecurityOpt' | Limit>
}

/** A container with a shell in it. Its options cannot ask for privileges or publish a port. */
export class Container {
  readonly shell: ShellSession
  private first?: FirstProcess
  private hasRelayed = false

  constructor(readonly api: Docker.Container) {
    this.shell = new ShellSession(this.transport())
  }

  static async create(docker: Docker, { image, user, labels, host }: ContainerOptions): Promise<Container> {
    const api = await docker.createContainer({
      Image: image,
      User: user,
      Labels: labels,
      Entrypoint: ['bash', '-c', FIRST_PROCESS],
      Cmd: [],
      Env: ['HOME=/root', ...QUIET],
      WorkingDir: '/',
      OpenStdin: true,
      StdinOnce: true,
      // Setting up even the empty network would double the time to start. The loopback works without.
      NetworkDisabled: host.NetworkMode === 'none',
      Healthcheck: { Test: ['NONE'] },
      HostConfig: { ...host, LogConfig: { Type: 'none', Config: {} } },
    })
    return new Container(api)
  }

  /** False once the container has stopped. */
  get isAttached(): boolean {
    return this.first?.isAlive ?? false
  }

  /** Also after `kill`, when its shell is back in the same directory with the same exports. */
  async start(signal: AbortSignal, onWaiting?: () => void): Promise<void> {
    this.hasRelayed = false
    this.first = await FirstProcess.attach(this.api)
    // By then the request has left.
    if (onWaiting) setTimeout(onWaiting, 1)
    await this.api.start()
    await this.shell.ensureShell(signal)
  }

  /** The size of what is in it but not in its image, mounts aside. The engine measures this. */
  async ownBytes(): Promise<number> {
    const info = await this.api.inspect({ size: true } as Docker.ContainerInspectOptions)
    return (info as { SizeRw?: number }).SizeRw ?? 0
  }

  /** Beside the shell, which may be busy. 0 when it cannot be told. */
  async bytesIn(folder: string): Promise<number> {
    const exec = await this.api.exec({ Cmd: ['du', '-sb', folder], AttachStdout: true })
    const stream = await exec.start({})
    let printed = ''
    await new Promise<void>((closed) => {
      demux(this.api, stream, { stdout: (data) => (printed += String(data)), stderr() {}, closed })
    })
    return parseInt(printed) || 0
  }

  /** Ends every process. The files stay. */
  async kill(): Promise<void> {
    this.shell.close()
    await this.api.kill().catch((error: unknown) => {
      // It has stopped already.
      if (statusOf(error) === undefined) throw error
    })
    await this.api.wait()
    this.first?.detach()
  }

  async remove(): Promise<void> {
    this.shell.close()
    try {
      await ifFound(this.api.remove({ force: true, v: true }))
    } finally {
      this.first?.detach()
    }
  }

  private transport(): ShellTransport {
    return {
      open: async (script, listener) => {
        if (!this.hasRelayed && this.first) {
          this.hasRelayed = true
          return this.first.relay(script, listener)
        }
        const streams = { AttachStdin: true, AttachStdout: true, AttachStderr: true }
        const exec = await this.api.exec({ Cmd: ['bash', '-c', script], ...streams })
        const stream = await exec.start({ hijack: true, stdin: true })
        demux(this.api, stream, listener)
        return { write: (data) => stream.write(data), close: () => stream.destroy() }
      },
      runAside: (script) => this.first?.run(script),
    }
  }
}

/** The ids under which what the bot creates belongs to the user. */
export async function sandboxUser({ rootless, isDesktop }: DockerEngine, mount?: Mount): Promise<User> {
  // Docker Desktop for Linux shows the user's files as root's too. Under WSL it shows their real owner.
  const isDesktopForLinux = isDesktop && process.platform === 'linux' && !/microsoft/i.test(release())
  if (rootless || isDesktopForLinux) return { uid: 0, gid: 0 }
  // Windows has no such ids, and Docker Desktop gives shared files to whoever asks.
  const user = { uid: process.geteuid?.() ?? 1000, gid: process.getegid?.() ?? 1000 }
  if (user.uid !== 0 || !mount) return user
  // Under sudo the user is whoever owns the folder. Root without capabilities could not even write there.
  const { uid, gid } = await stat(mount.hostPath)
  return { uid, gid }
}

/** Of cgroup versions 2 and 1. Only builtins read them, since nothing else may be able to start. */
const COUNTERS = ['/sys/fs/cgroup/memory.events', '/sys/fs/cgroup/memory/memory.oom_control']
const READ_COUNTERS = COUNTERS.map((file) => `[[ ! -r ${file} ]] || builtin echo "$(<${file})"`).join('\n')

/** How many of the container's processes the kernel has killed for lack of memory. */
export async function memoryKillsIn(shell: ShellSession, signal: AbortSignal): Promise<number> {
  const { output } = await capture(shell, READ_COUNTERS, signal, 5)
  return Number(/^oom_kill (\d+)/m.exec(output)?.[1] ?? 0)
}

export const outOfMemory = (memoryMb: number) =>
  `The sandbox ran out of memory at its limit of ${memoryMb} MB (memory_mb under [sandbox] in config.toml).`

const FOR_A_PERSON = ['TERM=xterm-256color', String.raw`PS1=\[\e[1;34m\]\w\[\e[0m\] $ `]

/** A second shell in the container, so with the same user and limits. It starts where the first one stands. */
export async function openTerminal({ api, shell }: Container, size: TerminalSize, signal: AbortSignal) {
  const { directory, variables } = await readExports(shell, signal)
  const exec = await api.exec({
    Cmd: ['bash', '--norc'],
    Env: [...variables.filter((variable) => !/^(TERM|PS1)=/.test(variable)), ...FOR_A_PERSON],
    WorkingDir: directory,
    Tty: true,
    AttachStdin: true,
    AttachStdout: true,
    AttachStderr: true,
    // Docker would otherwise keep Ctrl+P for itself.
    DetachKeys: 'ctrl-^,ctrl-^,ctrl-^',
  })
  const stream = await exec.start({ hijack: true, stdin: true, Tty: true })
  stream.on('error', () => stream.destroy())
  // It fails only when the shell has ended, which the output tells.
  const resize = ({ columns, rows }: TerminalSize) => exec.resize({ w: columns, h: rows }).catch(() => {})
  await resize(size)
  return {
    output: stream.setEncoding('utf8'),
    write: (text) => void (stream.writable && stream.write(text)),
    resize: (size) => void resize(size),
  } satisfies InteractiveShell
}
