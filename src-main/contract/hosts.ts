// The entries of a bot's list of hosts.
import { orUndefined } from './errors.ts'

/** `name` is spelled as in a URL, and may begin with `*.`. Without a port it stands for every port. */
export interface Host {
  name: string
  port?: number
}

export const HOST_FORM = 'give a host as pypi.org, *.example.org or 10.0.0.5:8080, with no path'

/** Gives each host one spelling, so that `0x7f.1` is `127.0.0.1`. */
export function parseHost(text: string): Host | undefined {
  const form = /^(?:https?:\/\/)?(\*\.)?(\[[\da-f:.]+\]|[^\s/\\:@?#*%,;[\]]+?)\.?(?::(\d{1,5}))?\/?$/i
  const [, wildcard = '', given, port] = form.exec(text.trim()) ?? []
  const name = given && orUndefined(() => new URL(`http://${given}`).hostname)
  if (!name || !/^(\[.*\]|[\w-]+(\.[\w-]+)*)$/.test(name) || name.length > 253) return undefined
  if (wildcard && (isAddress(name) || !name.includes('.'))) return undefined
  if (port === undefined) return { name: wildcard + name }
  return Number(port) > 0 && Number(port) < 65_536 ? { name: wildcard + name, port: Number(port) } : undefined
}

export const isAddress = (name: string) => /^(\[.*\]|[\d.]+)$/.test(name)

export const hostText = ({ name, port }: Host) => (port === undefined ? name : `${name}:${port}`)

/** Whether the list lets a bot reach all that `wanted` stands for. */
export function isListed(list: readonly string[], wanted: Host): boolean {
  return list
    .flatMap((text) => parseHost(text) ?? [])
    .filter(({ port }) => port === undefined || port === wanted.port)
    .some(({ name }) => name === wanted.name || (name.startsWith('*.') && wanted.name.endsWith(name.slice(1))))
}
