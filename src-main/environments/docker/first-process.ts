import type { Duplex, Writable } from 'node:stream'
import type Docker from 'dockerode'
import { quote } from '../../platform/escape.ts'
import { record } from '../shell/scripts.ts'
import type { Channel, ChannelListener } from '../shell/shell-session.ts'
import { request } from './client.ts'

const CHECK_EVERY_MS = 500

/**
 * A container's first process runs the lines that we send it, and ends with its input. So it can kill a stuck command
 * without a fork, and the container stops when this process dies, however it dies.
 * Before that it names localhost, since Docker leaves the hosts file empty when the network is disabled.
 */
export const FIRST_PROCESS = `
[[ -s /etc/hosts ]] || { rm /etc/hosts && printf '127.0.0.1 localhost %s\\n::1 localhost\\n' $HOSTNAME >/etc/hosts; } 2>&-
exec 8>&1 9>&2 >/dev/null 2>&1
while IFS= read -r __line; do eval "$__line"; done`

export function demux(api: Docker.Container, stream: Duplex, { stdout, stderr, closed }: ChannelListener): void {
  stream.on('error', closed).on('end', closed)
  const modem = api.modem as Docker['modem']
  modem.demuxStream(stream, { write: stdout } as unknown as Writable, { write: stderr } as unknown as Writable)
}

/** Our end of the first process. */
export class FirstProcess {
  private constructor(
    private readonly api: Docker.Container,
    private readonly stream: Duplex,
  ) {}

  static async attach(api: Docker.Container): Promise<FirstProcess> {
    const stream = await request<Duplex>(api, {
      path: `/containers/${api.id}/attach?`,
      method: 'POST',
      options: { stream: true, stdin: true, stdout: true, stderr: true },
      // dockerode's own attach repeats the options as a body, which Podman passes on as input.
      file: Buffer.alloc(0),
      hijack: true,
      isStream: true,
    })
    return new FirstProcess(api, stream.on('error', () => stream.destroy()).resume())
  }

  /** False once the container has stopped. */
  get isAlive(): boolean {
    return this.stream.readable
  }

  run(script: string): void {
    this.stream.write(`\neval ${quote(script)}\n`)
  }

  /** Starts a script on the container's own streams, which saves the time of an exec. It can do so only once. */
  relay(script: string, listener: ChannelListener): Channel {
    demux(this.api, this.stream, listener)
    // Job control gives it a process group of its own.
    this.run(`set -m; coproc __relayed { exec bash -c ${quote(script)} >&8 2>&9 8>&- 9>&-; }; set +m`)
    // These streams outlive it, so their end does not tell of its death.
    const check = () => this.run(`[[ $__relayed_PID ]] || printf '\\0${record.gone}\\0' >&9`)
    const checking = setInterval(check, CHECK_EVERY_MS).unref()
    return {
      write: (data) => void this.stream.write(`printf %s ${quoteBytes(Buffer.from(data))} >&"\${__relayed[1]}"\n`),
      close: () => {
        clearInterval(checking)
        this.run('__input=${__relayed[1]}; exec {__input}>&-')
      },
    }
  }

  detach(): void {
    this.stream.destroy()
  }
}

/** In ASCII, since bash may misread a line that is not valid in its locale. */
function quoteBytes(bytes: Buffer): string {
  return quote(bytes.toString('latin1')).replace(/[\x80-\xff]/g, (byte) => `\\x${byte.charCodeAt(0).toString(16)}`)
}
