// The library's `Exec.exec` has no back-pressure either way, and leaves its streams open when the connection drops.
// So this takes only the connection from it.
import { Readable, Writable } from 'node:stream'
import { Exec, type V1Status } from '@kubernetes/client-node'
import { BotyardError, orUndefined } from '../../contract/errors.ts'
import { deferred, unlessAborted } from '../../platform/async.ts'
import type { HostProcess } from '../hosted/host.ts'
import { ANSWER_WITHIN_MS, GRANT_RIGHTS, type Cluster } from './cluster.ts'
import { CONTAINER } from './manifests.ts'

/** The first that can end a process's input and go on reading its output. */
const PROTOCOL = 'v5.channel.k8s.io'
const channel = { stdin: 0, stdout: 1, stderr: 2, status: 3, close: 255 }
const BUFFER_BYTES = 1 << 20
/** Load balancers drop a connection that is quiet for a minute. */
const PING_EVERY_MS = 20_000

/** What is used of the `ws` package, which comes without types. */
interface Socket {
  protocol: string
  send(data: Buffer, sent: () => void): void
  ping(): void
  pause(): void
  resume(): void
  terminate(): void
  once(event: 'close', listener: () => void): void
}

export const tooOld = () =>
  new BotyardError(
    'kubernetes-too-old',
    `The cluster does not speak ${PROTOCOL}, which Botyard needs to send files.`,
    'Use Kubernetes 1.30 or later.',
  )

/** `command` goes into a URL, and from there into the cluster's audit log. */
export async function exec(cluster: Cluster, pod: string, command: string[]): Promise<HostProcess> {
  let socket: Socket | undefined = undefined
  const full = new Set<Readable>()
  const drained = (stream: Readable) => {
    if (full.delete(stream) && full.size === 0) socket?.resume()
  }
  const output = () => {
    const stream: Readable = new Readable({ highWaterMark: BUFFER_BYTES, read: () => drained(stream) })
    return stream.once('close', () => drained(stream))
  }
  const [stdout, stderr] = [output(), output()]

  let isOver = false
  const { promise: exit, resolve: settle } = deferred<number | undefined>()
  const finish = (status?: number) => {
    if (isOver) return
    isOver = true
    stdout.push(null)
    stderr.push(null)
    settle(status)
  }

  const connected = await connect(cluster, pod, command, (number, data) => {
    if (isOver || data.length === 0) return
    if (number === channel.status) return finish(exitCodeIn(data))
    const stream = number === channel.stdout ? stdout : stderr
    if (stream.destroyed || stream.push(data)) return
    full.add(stream)
    socket?.pause()
  })
  socket = connected
  const pinging = setInterval(() => connected.ping(), PING_EVERY_MS).unref()
  connected.once('close', () => finish())
  void exit.then(() => {
    clearInterval(pinging)
    connected.terminate()
  })

  // Input for a process that has ended is dropped: `exit` tells of that.
  const stdin = new Writable({
    write: (data: Buffer, _, done) => connected.send(Buffer.concat([Buffer.of(channel.stdin), data]), () => done()),
    final: (done) => connected.send(Buffer.of(channel.close, channel.stdin), () => done()),
  })
  return { stdin, stdout, stderr, exit, close: () => finish() }
}

async function connect(
  cluster: Cluster,
  pod: string,
  command: string[],
  receive: (channel: number, data: Buffer) => void,
): Promise<Socket> {
  const query = new URLSearchParams({ container: CONTAINER, stdin: 'true', stdout: 'true', stderr: 'true' })
  for (const word of command) query.append('command', word)
  const path = `/api/v1/namespaces/${cluster.target.namespace}/pods/${pod}/exec?${query.toString()}`
  const connecting = new Exec(cluster.client).handler.connect(path, null, (number, data) => {
    receive(number, data)
    return true
  }) as Promise<Socket>

  const late = AbortSignal.timeout(ANSWER_WITHIN_MS)
  const socket = await unlessAborted(connecting, late).catch((error: { message: string }) => {
    connecting.then((tardy) => tardy.terminate()).catch(() => {})
    const cause = late.aborted ? 'no answer came' : error.message
    const hint = cause.endsWith('403') ? GRANT_RIGHTS : 'Check your connection, and that "kubectl exec" works.'
    throw new BotyardError('kubernetes-exec-failed', `No command can start in the pod ${pod}: ${cause}`, hint)
  })
  if (socket.protocol === PROTOCOL) return socket
  socket.terminate()
  throw tooOld()
}

function exitCodeIn(message: Buffer): number | undefined {
  const { status, details } = orUndefined(() => JSON.parse(message.toString()) as V1Status) ?? {}
  const cause = details?.causes?.find(({ reason }) => reason === 'ExitCode')
  return status === 'Success' ? 0 : cause && Number(cause.message)
}
