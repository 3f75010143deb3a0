// Our end of resources/sandbox/relay.pl. It goes through the engine's API, so a remote engine serves as well.
// A frame is a letter, a connection's id and a number, of four bytes each:
//   R  the relay is listening             O  a connection is open; from us, open one to this port
//   D  so many bytes follow               A  so many bytes have been taken, and may be sent again
//   E  no more bytes will come            C  the connection is closed
// The bot can write frames itself, so none is trusted further than a connection of its own would be.
import { readFile } from 'node:fs/promises'
import { Duplex } from 'node:stream'
import type Docker from 'dockerode'
import type { Gateway } from '../../agent/environment.ts'
import { BotyardError } from '../../contract/errors.ts'
import { deferred, unlessAborted } from '../../platform/async.ts'
import { packagePath } from '../../platform/package-path.ts'
import { demux } from './first-process.ts'

const PORT = 3128
const HEAD = 9
/** The most bytes under way for one connection, so that a slow reader holds up no other and fills no memory. */
const WINDOW = 512 * 1024
const MOST_CONNECTIONS = 256
/** The ids of the connections that we open are above those of the relay. */
const OURS = 2 ** 31

const address = `http://127.0.0.1:${PORT}`
const inBothCases = Object.entries({ http_proxy: address, https_proxy: address, no_proxy: 'localhost' }).flatMap(
  ([name, value]) => [name, name.toUpperCase()].map((key) => [key, value] as const),
)
export const RELAY_VARIABLES = { ...Object.fromEntries(inBothCases), NODE_USE_ENV_PROXY: '1' }

type Send = (type: string, number?: number, data?: Buffer) => void

/** As much of a socket as an HTTP server and the proxy need. */
class Connection extends Duplex {
  readonly remoteAddress = 'sandbox'
  private credit = WINDOW
  private unacknowledged = 0
  private writing?: { rest: Buffer; done: () => void }

  constructor(private readonly send: Send) {
    super()
  }

  get readyState(): string {
    return this.writable ? 'open' : 'closed'
  }

  /** Only the proxy's last wait, for a refusal to be read, has a callback. */
  setTimeout(ms: number, then?: () => void): this {
    if (then) setTimeout(then, ms).unref()
    return this
  }

  receive(type: string, number: number, data: Buffer): void {
    if (type === 'C') this.destroy()
    if (type === 'E') this.push(null)
    if (type === 'A') {
      this.credit = Math.min(WINDOW, this.credit + number)
      this.sendWaiting()
    }
    if (type !== 'D' || number === 0) return
    if ((this.unacknowledged += number) > WINDOW) this.destroy()
    else if (this.push(data)) this._read()
  }

  override _read(): void {
    if (this.unacknowledged > 0) this.send('A', this.unacknowledged)
    this.unacknowledged = 0
  }

  override _write(rest: Buffer, _: string, done: () => void): void {
    this.writing = { rest, done }
    this.sendWaiting()
  }

  override _final(done: () => void): void {
    this.send('E')
    done()
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.send('C')
    done(error)
  }

  private sendWaiting(): void {
    const { writing } = this
    if (!writing) return
    const piece = writing.rest.subarray(0, this.credit)
    if (piece.length > 0) this.send('D', piece.length, piece)
    this.credit -= piece.length
    writing.rest = writing.rest.subarray(piece.length)
    if (writing.rest.length > 0) return
    this.writing = undefined
    writing.done()
  }
}

export class Relay {
  private readonly connections = new Map<number, Connection>()
  private readonly dialling = new Map<number, (connection?: Connection) => void>()
  private readonly ready = deferred<boolean>()
  private unread: Buffer = Buffer.alloc(0)
  private lastId = OURS

  private constructor(
    private readonly stream: Duplex,
    private readonly gateway: Gateway,
  ) {}

  static async start(api: Docker.Container, gateway: Gateway, signal: AbortSignal): Promise<Relay> {
    const script = await readFile(packagePath('resources', 'sandbox', 'relay.pl'), 'utf8')
    const Cmd = ['bash', '-c', 'exec perl -e "$0" "$@"', script, String(PORT), String(WINDOW)]
    const exec = await api.exec({ Cmd, AttachStdin: true, AttachStdout: true, AttachStderr: true })
    const relay = new Relay(await exec.start({ hijack: true, stdin: true }), gateway)
    let complaint = ''
    demux(api, relay.stream, {
      stdout: (bytes) => relay.read(bytes),
      stderr: (bytes) => (complaint = (complaint + String(bytes)).slice(-300)),
      closed: () => relay.close(),
    })
    if (await unlessAborted(relay.ready.promise, signal)) return relay
    const message = `The sandbox cannot be connected to Botyard's proxy: ${complaint.trim()}`
    throw new BotyardError('hosts-unenforced', message, 'Its image needs perl, as every Debian and Ubuntu image has.')
  }

  get isAlive(): boolean {
    return !this.stream.destroyed
  }

  close(): void {
    this.stream.destroy()
    this.ready.resolve(false)
    for (const connection of this.connections.values()) connection.destroy()
    for (const answer of this.dialling.values()) answer()
  }

  private read(bytes: Buffer): void {
    let unread = this.unread.length > 0 ? Buffer.concat([this.unread, bytes]) : bytes
    while (unread.length >= HEAD && this.isAlive) {
      const [type, id, number] = [unread.toString('latin1', 0, 1), unread.readUInt32BE(1), unread.readUInt32BE(5)]
      const end = HEAD + (type === 'D' ? number : 0)
      if (end > HEAD + WINDOW) return this.close()
      if (unread.length < end) break
      this.take(type, id, number, unread.subarray(HEAD, end))
      unread = unread.subarray(end)
    }
    this.unread = unread
  }

  private take(type: string, id: number, number: number, data: Buffer): void {
    if (type === 'R') this.ready.resolve(true)
    const answer = this.dialling.get(id)
    this.dialling.delete(id)
    if (answer) return answer(type === 'O' ? this.add(id) : undefined)
    if (type !== 'O' || id >= OURS || this.connections.has(id))
      return this.connections.get(id)?.receive(type, number, data)
    if (this.connections.size >= MOST_CONNECTIONS) this.send('C', id)
    else this.gateway.accept(this.add(id), (port) => this.dial(port))
  }

  private add(id: number): Connection {
    const connection = new Connection((type, number, data) => this.send(type, id, number, data))
    this.connections.set(id, connection)
    return connection.on('error', () => {}).on('close', () => this.connections.delete(id))
  }

  private dial(port: number): Promise<Connection | undefined> {
    if (!this.isAlive || port === PORT) return Promise.resolve(undefined)
    this.send('O', ++this.lastId, port)
    return new Promise((answer) => this.dialling.set(this.lastId, answer))
  }

  private send(type: string, id: number, number = 0, data?: Buffer): void {
    // Only a relay that acknowledges what it has not read lets so much pile up.
    if (this.stream.writableLength > MOST_CONNECTIONS * WINDOW && this.isAlive) this.close()
    if (!this.isAlive) return
    const head = Buffer.alloc(HEAD, type)
    head.writeUInt32BE(id, 1)
    head.writeUInt32BE(number, 5)
    this.stream.cork()
    this.stream.write(head)
    if (data) this.stream.write(data)
    this.stream.uncork()
  }
}
