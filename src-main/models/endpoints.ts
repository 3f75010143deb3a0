import type { Protocol } from './known-providers.ts'

export interface Endpoint {
  /** What the protocol's SDK takes as its base URL. It holds no query and no password, so it is safe to show. */
  endpoint: string
  query: Record<string, string>
}

/** Azure's dated API versions have the Responses API from this one on. */
const FIRST_AZURE_RESPONSES_VERSION = '2025-03-01'

/** People paste the URL of a request as often as a base URL. These are the parts that each SDK adds itself. */
const requestPaths = {
  responses: /\/(responses|chat\/completions)$/,
  chat: /\/(responses|chat\/completions)$/,
  messages: /\/v1(\/messages)?$/,
  ollama: /\/(v1|api(\/chat|\/generate)?)$/,
}

/** Undefined when `address` is nothing that a request can go to. */
export function parseEndpoint(address: string, protocol: Protocol, azureVersion?: string): Endpoint | undefined {
  const url = URL.parse(protocol === 'ollama' ? completeOllamaAddress(address) : address)
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) return undefined
  const path = url.pathname.replace(/\/+$/, '')
  const query = Object.fromEntries(url.searchParams)
  if (protocol === 'azure-responses') return azureEndpoint(url.origin, path, query, azureVersion)
  return { endpoint: url.origin + path.replace(requestPaths[protocol], ''), query }
}

/** Ollama's settings may be a port alone or a host alone, and often name the address that the server binds. */
function completeOllamaAddress(address: string): string {
  const withHost = address.replace(/^:?(\d+)$/, '127.0.0.1:$1').replace(/(?<=^|\/\/)0\.0\.0\.0\b/, '127.0.0.1')
  if (withHost.includes('://')) return withHost
  return `http://${withHost.replace(/^[^/]+/, (host) => (/:\d+$/.test(host) ? host : `${host}:11434`))}`
}

function azureEndpoint(origin: string, path: string, pasted: Record<string, string>, configured?: string): Endpoint {
  const { 'api-version': pastedVersion, ...query } = pasted
  const [, prefix = '', rest = ''] = /^(.*)\/openai(\/.*)?$/.exec(path) ?? ['', path]
  const version = pastedVersion ?? configured ?? ''
  const classic = !/^\/v1(\/|$)/.test(rest) && /^\d{4}-/.test(version) && version >= FIRST_AZURE_RESPONSES_VERSION
  return {
    endpoint: `${origin}${prefix}/openai${classic ? '' : '/v1'}`,
    query: classic || version === 'preview' ? { ...query, 'api-version': version } : query,
  }
}
