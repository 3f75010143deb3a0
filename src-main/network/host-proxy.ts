import { Agent, type IncomingMessage, type Server as HttpServer } from 'node:http'
import { Agent as TlsAgent } from 'node:https'
import { isIP, type LookupFunction } from 'node:net'
import { pipeline, type Duplex, type Readable } from 'node:stream'
import { RequestError, Server, type PrepareRequestFunctionOpts, type PrepareRequestFunctionResult } from 'proxy-chain'
import type { Gateway } from '../agent/environment.ts'
import { hostText, parseHost, type Host } from '../contract/hosts.ts'
import { withUsualCertificates } from '../platform/network-fetch.ts'
import { extraCertificates, proxiesInUse, type Proxies } from '../platform/network-settings.ts'
import { rangeOf, type HostPolicy } from './host-policy.ts'

type Dial = Parameters<Gateway['accept']>[1]

export interface Traffic {
  contacted(host: string, sent: number, received: number): void
  refused(host: string, reason: string): void
}

/** An HTTP proxy that listens on no port: it serves only the connections that a sandbox hands it. */
export class HostProxy implements Gateway {
  private readonly proxy = new Server({ authRealm: 'Botyard', prepareRequestFunction: (call) => this.route(call) })
  private readonly dials = new WeakMap<object, Dial>()
  /** For each connection, where it leads and how much of its traffic has been told. */
  private readonly open = new Map<number, { host: string; sent: number; received: number }>()
  /** Node's own agents keep connections, and would lend the bot those of Botyard. */
  private readonly agents: { httpAgent: Agent; httpsAgent: TlsAgent }

  private constructor(
    private readonly policy: HostPolicy,
    private readonly traffic: Traffic,
    private readonly company: Proxies,
    certificates: string[],
  ) {
    this.agents = { httpAgent: new Agent(), httpsAgent: new TlsAgent({ ca: withUsualCertificates(certificates) }) }
    this.proxy.on('connectionClosed', ({ connectionId }: { connectionId: number }) => {
      this.count(connectionId)
      this.open.delete(connectionId)
    })
  }

  static async open(policy: HostPolicy, traffic: Traffic, caFile?: string): Promise<HostProxy> {
    return new HostProxy(policy, traffic, await proxiesInUse(), await extraCertificates(caFile))
  }

  accept(connection: Duplex, dial: Dial): void {
    this.dials.set(connection, dial)
    // The library only half closes a tunnel's far end, which could then go on sending for ever.
    connection.on('pipe', (far: Readable) => connection.once('close', () => far.destroy()))
    this.proxy.server.emit('connection', connection)
  }

  /** Tells of the traffic on the connections that are still open. */
  countOpen(): void {
    for (const id of this.open.keys()) this.count(id)
  }

  close(): void {
    this.countOpen()
    this.proxy.closeConnections()
    for (const agent of Object.values(this.agents)) agent.destroy()
  }

  private count(id: number): void {
    const [told, stats] = [this.open.get(id), this.proxy.getConnectionStats(id)]
    if (!told || !stats) return
    const [sent, received] = [stats.trgTxBytes ?? 0, stats.trgRxBytes ?? 0]
    if (sent + received > told.sent + told.received)
      this.traffic.contacted(told.host, sent - told.sent, received - told.received)
    Object.assign(told, { sent, received })
  }

  private async route(call: PrepareRequestFunctionOpts): Promise<PrepareRequestFunctionResult> {
    const { request, hostname, port, isHttp, connectionId } = call
    const name = parseHost(hostname)?.name
    if (!name || name.startsWith('*') || !port) throw new RequestError('That is not the name of a host.', 400)
    const host = { name, port }
    // A server that the bot has started comes first.
    const own = /^(127\.0\.0\.1|0\.0\.0\.0|localhost)$/.test(name) && (await this.dials.get(request.socket)?.(port))
    this.count(connectionId)
    if (own) return (this.open.delete(connectionId), joinTo(own, request))

    const verdict = namesOtherHost(call, host)
      ? { refusal: 'The Host header of the request names another host.' }
      : await this.policy.judge(host)
    if ('refusal' in verdict) {
      this.traffic.refused(hostText(host), verdict.refusal)
      throw new RequestError(`Botyard refused the connection to ${hostText(host)}. ${verdict.refusal}\n`, 403)
    }
    const { addresses } = verdict
    const isHere = addresses.some((address) => rangeOf(address) === 'loopback')
    const upstreamProxyUrl = isHere ? undefined : this.companyProxyFor(host, isHttp)
    if (request.socket.destroyed) throw new RequestError('The connection has closed.', 400)
    if (!upstreamProxyUrl && addresses.length === 0) throw new RequestError(`No address is known for ${name}.\n`, 502)

    const stats = this.proxy.getConnectionStats(connectionId)
    const told = { host: hostText(host), sent: stats?.trgTxBytes ?? 0, received: stats?.trgRxBytes ?? 0 }
    this.open.set(connectionId, told)
    this.traffic.contacted(told.host, 0, 0)
    // Whoever reads the target next must not be able to read it otherwise.
    const { pathname, search } = new URL(isHttp ? (request.url ?? '') : 'http://unused')
    request.url = isHttp ? `http://${port === 80 ? name : told.host}${pathname}${search}` : told.host
    if (upstreamProxyUrl) return { ...this.agents, upstreamProxyUrl }
    return { ...this.agents, dnsLookup: answerWith(addresses) as PrepareRequestFunctionResult['dnsLookup'] }
  }

  private companyProxyFor({ name, port }: Required<Host>, isHttp: boolean): string | undefined {
    const { http_proxy, https_proxy, no_proxy = '' } = this.company
    const exceptions = no_proxy.split(/[\s,]+/).map((entry) => entry.toLowerCase().replace(/^\*?\./, ''))
    const isDirect = (entry: string) =>
      entry === '*' || [name, `${name}:${port}`].some((one) => `.${one}`.endsWith(`.${entry}`))
    return exceptions.filter(Boolean).some(isDirect) ? undefined : (!isHttp && https_proxy) || http_proxy
  }
}

/** One address may serve many sites, and a company's proxy may go by this header. */
function namesOtherHost({ request, isHttp }: PrepareRequestFunctionOpts, { name }: Host): boolean {
  return isHttp && (request.headersDistinct.host ?? []).some((header) => parseHost(header)?.name !== name)
}

/** The name is not resolved again, since the answer could have changed since it was judged. */
function answerWith(addresses: string[]): LookupFunction {
  const all = addresses.map((address) => ({ address, family: isIP(address) }))
  return (_, options, done) =>
    process.nextTick(() => (options.all ? done(null, all) : done(null, all[0]?.address ?? '', all[0]?.family)))
}

function joinTo(own: Duplex, { socket }: IncomingMessage): PrepareRequestFunctionResult {
  socket.once('close', () => own.destroy())
  const tunnel = { emit: (_: string, client: Duplex) => pipeline(client, own, client, () => {}) }
  return {
    httpAgent: Object.assign(new Agent(), { createConnection: () => own }),
    customConnectServer: tunnel as unknown as HttpServer,
  }
}
