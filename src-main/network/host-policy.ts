import { lookup } from 'node:dns/promises'
import { networkInterfaces } from 'node:os'
import ipaddr from 'ipaddr.js'
import { hostText, isAddress, isListed, parseHost, type Host } from '../contract/hosts.ts'

const USUAL_PORTS = [80, 443]
const GLOBAL_IPV6 = ipaddr.IPv6.parseCIDR('2000::/3')

/** An entry that the user may add to the list. */
export interface HostRequest {
  entry: string
  /** Set for an address that is not public. */
  place?: 'this computer' | 'your local network'
  /** The name that led to that address. */
  name?: string
}

export interface HostRules {
  /** Every public host is allowed. */
  web: boolean
  hosts: readonly string[]
  /** Gives nothing when no one is there. */
  ask?: (request: HostRequest) => Promise<boolean | undefined>
  /** Takes the place of the system's resolver. */
  resolve?: (name: string) => Promise<string[]>
}

/** With no addresses, the name is allowed but is not known here. */
export type Verdict = { addresses: string[] } | { refusal: string }

const bare = (name: string) => name.replace(/^\[|\]$/g, '')
const nameOf = (address: string) => parseHost(address.includes(':') ? `[${address}]` : address)?.name ?? address
const systemResolver = async (name: string) => (await lookup(name, { all: true })).map(({ address }) => address)

/** An IPv6 address may only wrap an IPv4 one. */
export function rangeOf(text: string): 'public' | 'loopback' | 'link-local' | 'private' {
  const parsed = ipaddr.process(bare(text))
  const address = parsed.range() === 'rfc6052' ? ipaddr.fromByteArray(parsed.toByteArray().slice(12)) : parsed
  const range = address.range()
  if (range === 'loopback' || range === 'unspecified') return 'loopback'
  if (range === 'linkLocal') return 'link-local'
  if (range !== 'unicast' || (address.kind() === 'ipv6' && !address.match(GLOBAL_IPV6))) return 'private'
  // This computer and its neighbours may have public addresses, as they do on most IPv6 networks.
  const subnets = Object.values(networkInterfaces()).flatMap((all = []) => all.flatMap(({ cidr }) => cidr ?? []))
  const isNear = subnets
    .map((cidr) => ipaddr.parseCIDR(cidr))
    .some((subnet) => subnet[1] > 0 && subnet[0].kind() === address.kind() && address.match(subnet))
  return isNear ? 'private' : 'public'
}

/** Decides which connections a bot may make. */
export class HostPolicy {
  /** Each entry is asked about once, however many connections wait for it. */
  private readonly answers = new Map<string, Promise<boolean | undefined>>()

  constructor(private readonly rules: HostRules) {}

  async judge({ name, port }: Required<Host>): Promise<Verdict> {
    const { web, hosts, resolve = systemResolver } = this.rules
    // Before the name is resolved, since even that would carry it out.
    const isPublicOrName = !isAddress(name) || rangeOf(name) === 'public'
    if (isPublicOrName && !web && !isListed(hosts, { name, port })) {
      const entry = USUAL_PORTS.includes(port) ? name : hostText({ name, port })
      const refusal = await this.ask({ entry }, { name, port }, 'It is not on the bot’s list of hosts')
      if (refusal) return { refusal }
    }
    const found = isAddress(name) ? [bare(name)] : await resolve(name).catch(() => [])
    const addresses = found.filter(
      (address) => rangeOf(address) === 'public' || isListed(hosts, { name: nameOf(address), port }),
    )
    const first = found.find((address) => !address.includes(':')) ?? found[0]
    if (addresses.length > 0 || first === undefined) return { addresses }

    const [range, host] = [rangeOf(first), { name: nameOf(first), port }]
    const entry = hostText(host)
    const why = `${entry} is a ${range} address, and is not on the bot’s list of hosts`
    // A cloud's keys are served at such an address, so it is never one click away.
    if (range === 'link-local') return { refusal: `${why}.` }
    const place = range === 'loopback' ? 'this computer' : 'your local network'
    const refusal = await this.ask({ entry, place, name: isAddress(name) ? undefined : name }, host, why)
    return refusal ? { refusal } : { addresses: [first] }
  }

  /** Resolves to the refusal, unless the user allows it. */
  private async ask(request: HostRequest, host: Host, why: string): Promise<string | undefined> {
    const { ask } = this.rules
    if (!ask) return `${why}.`
    const earlier = this.answers.get(request.entry) ?? (request.place ? undefined : this.answers.get(host.name))
    const answer = earlier ?? ask(request)
    this.answers.set(request.entry, answer)
    const isAllowed = await answer
    if (isAllowed) return undefined
    return isAllowed === false ? 'That was asked, and the answer was no.' : `${why}, and no one was there to ask.`
  }
}
