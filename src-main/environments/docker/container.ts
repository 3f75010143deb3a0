import { hostname } from 'node:os'
import type Docker from 'dockerode'
import { thisOwner } from '../../platform/owner.ts'
import { ShellSession, type ShellTransport } from '../shell/shell-session.ts'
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

const QUIET_SHELL = ['HOME=/root', 'TERM=dumb', 'PAGER=cat', 'GIT_PAGER=cat', 'DEBIAN_FRONTEND=noninteractive']

export interface ContainerOptions {
  image: string
  user: string
  labels: Record<string, string>
  host: Pick<
    Docker.HostConfig,
    | 'NetworkMode'
    | 'Mounts'
    | 'CapDrop'
    | 'CapAdd'
    | 'SecurityOpt'
    | 'Memory'
    | 'MemorySwap'
    | 'CpuPeriod'
    | 'CpuQuota'
    | 'PidsLimit'
  >
}

/** A container with a shell in it. Its options cannot ask for privileges or publish a port. */
export class Container {
  readonly shell: ShellSession
  private first?: FirstProcess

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
      Env: QUIET_SHELL,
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

  async start(signal: AbortSignal): Promise<void> {
    this.first = await FirstProcess.attach(this.api)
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
    let isFirstShell = true
    return {
      open: async (script, listener) => {
        if (isFirstShell && this.first) {
          isFirstShell = false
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
