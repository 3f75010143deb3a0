import type { Duplex, Writable } from 'node:stream'
import type Docker from 'dockerode'
import { thisOwner } from '../../platform/owner.ts'
import { quote } from '../shell/scripts.ts'
import { ShellSession, type ShellTransport } from '../shell/shell-session.ts'
import { ifFound, statusOf } from './failures.ts'

export const label = { owner: 'botyard.owner', workspace: 'botyard.workspace', sandbox: 'botyard.sandbox' } as const

export function labelsFor(workspace: string, sandboxId: string): Record<string, string> {
  return { [label.owner]: thisOwner, [label.workspace]: workspace, [label.sandbox]: sandboxId }
}

/**
 * The first process runs what we send it and ends with its input. So it can kill a stuck command without a fork,
 * and the container stops when this process dies, however it dies.
 */
const FIRST_PROCESS = 'while IFS= read -r __line; do eval "$__line"; done >/dev/null 2>&1'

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
  private lifeline?: Duplex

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
      Healthcheck: { Test: ['NONE'] },
      HostConfig: { ...host, LogConfig: { Type: 'none', Config: {} } },
    })
    return new Container(api)
  }

  /** False once the container has stopped. */
  get isAttached(): boolean {
    return this.lifeline?.readable ?? false
  }

  async start(signal: AbortSignal): Promise<void> {
    // Nothing is printed, but only with an output attached does the engine hang up when the container stops.
    const lifeline = (await this.api.attach({ stream: true, hijack: true, stdin: true, stdout: true })) as Duplex
    this.lifeline = lifeline.on('error', () => lifeline.destroy()).resume()
    await this.api.start()
    await this.shell.ensureShell(signal)
  }

  /** Ends every process. The files stay. */
  async kill(): Promise<void> {
    this.shell.close()
    await this.api.kill().catch((error: unknown) => {
      // It has stopped already.
      if (statusOf(error) === undefined) throw error
    })
    await this.api.wait()
    this.lifeline?.destroy()
  }

  async remove(): Promise<void> {
    this.shell.close()
    try {
      await ifFound(this.api.remove({ force: true, v: true }))
    } finally {
      this.lifeline?.destroy()
    }
  }

  private transport(): ShellTransport {
    return {
      open: async (script, { stdout, stderr, closed }) => {
        const streams = { AttachStdin: true, AttachStdout: true, AttachStderr: true }
        const exec = await this.api.exec({ Cmd: ['bash', '-c', script], ...streams })
        const stream = await exec.start({ hijack: true, stdin: true })
        stream.on('error', closed).on('end', closed)
        const modem = this.api.modem as Docker['modem']
        modem.demuxStream(stream, { write: stdout } as unknown as Writable, { write: stderr } as unknown as Writable)
        return { write: (data) => stream.write(data), close: () => stream.destroy() }
      },
      runAside: (script) => this.lifeline?.write(`\neval ${quote(script)}\n`),
    }
  }
}
