import tls from 'node:tls'
import type { Dispatcher } from 'undici'
import { InputError } from '../contract/errors.ts'
import { extraCertificates, isLoopback, proxiesInUse, type Proxies } from './network-settings.ts'

/** Kept, so that a connection serves many requests. */
const dispatchers = new Map<string, Dispatcher>()

/** What `ca` must be for `extra` to add to Node's own certificates, and not replace them. */
export function withUsualCertificates(extra: string[]): string[] {
  // Newer versions can also use the system's store, and tell what they use.
  const { getCACertificates } = tls as { getCACertificates?: () => string[] }
  return [...new Set([...(getCACertificates?.() ?? tls.rootCertificates), ...extra])]
}

/** A `fetch` for `endpoint` that honours the proxy variables and the company CA. The loopback is never proxied. */
export async function fetchFor(endpoint: string, caFile?: string): Promise<typeof fetch> {
  const proxies = isLoopback(endpoint) ? {} : await proxiesInUse()
  const proxy = (endpoint.startsWith('https:') && proxies.https_proxy) || proxies.http_proxy
  // Node reads NODE_EXTRA_CA_CERTS itself as it starts. The app may learn of it only later, from the login shell.
  const mayLackTrust = endpoint.startsWith('https:') && (caFile || process.versions.electron)
  const extra = proxy || mayLackTrust ? await extraCertificates(caFile) : []
  if (!proxy && extra.length === 0) return fetch

  // The package makes itself the process's dispatcher if there is none yet. This has Node set its own first.
  new Headers()
  const undici = await import('undici')
  const key = JSON.stringify([proxy, proxies.no_proxy, extra])
  const dispatcher = dispatchers.get(key) ?? createDispatcher(undici, proxy, proxies, extra)
  dispatchers.set(key, dispatcher)
  // Node's own fetch is built on another version, which need not work with this dispatcher.
  const send = undici.fetch as unknown as (url: unknown, init: object) => Promise<Response>
  return (url, init) => send(url, { ...init, dispatcher })
}

function createDispatcher(
  { EnvHttpProxyAgent }: typeof import('undici'),
  proxy = '',
  { no_proxy = '' }: Proxies,
  extra: string[],
): Dispatcher {
  if (proxy && !/^(https?|socks5):/i.test(proxy)) {
    const hint = 'Set HTTPS_PROXY and HTTP_PROXY to an address that starts with http://, https:// or socks5://.'
    throw new InputError('proxy-invalid', `Botyard cannot use a ${new URL(proxy).protocol}// proxy.`, hint)
  }
  const trust = extra.length > 0 ? { secureContext: tls.createSecureContext({ ca: withUsualCertificates(extra) }) } : {}
  return new EnvHttpProxyAgent({
    httpProxy: proxy,
    httpsProxy: proxy,
    noProxy: no_proxy,
    connect: trust,
    proxyTls: trust,
    // Many proxies open a tunnel only to port 443.
    proxyTunnel: false,
  })
}
