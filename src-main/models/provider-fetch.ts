import { fetchFor } from '../platform/network-fetch.ts'
import type { Provider } from './resolve-provider.ts'

/** Every request to a provider goes through this, for the proxy, the company CA and the token. */
export function providerFetch({ endpoint, caFile, tokens }: Provider): typeof fetch {
  return async (url, init) => {
    const send = await fetchFor(endpoint, caFile)
    const headers = new Headers(init?.headers)
    if (tokens?.current) headers.set('authorization', `Bearer ${tokens.current}`)
    // Across a redirect, fetch drops only `authorization`, and would take any other key and the conversation along.
    return send(url, { ...init, headers, redirect: 'manual' })
  }
}
