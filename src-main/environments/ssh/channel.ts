import { randomBytes } from 'node:crypto'
import { Transform, type Readable } from 'node:stream'
import { promisify } from 'node:util'
import type { Client, ClientChannel } from 'ssh2'
import type { HostProcess } from '../hosted/host.ts'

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
    channel
      .on('exit', tell)
      .on('close', tell)
      .on('error', () => {})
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
