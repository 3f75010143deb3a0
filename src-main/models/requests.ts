import { fetchFor } from '../platform/network-fetch.ts'
import { rejectsParameter } from './failures.ts'
import { asksToWait } from './rate-limits.ts'
import type { Provider } from './resolve-provider.ts'

const NO_RETRY: [string, string] = ['x-should-retry', 'false']

/** Every request to a provider goes through this, for the proxy, the company CA and the token. */
export function providerFetch({ endpoint, caFile, tokens }: Provider): typeof fetch {
  return async (url, init) => {
    const send = await fetchFor(endpoint, caFile)
    const headers = new Headers(init?.headers)
    if (tokens?.current) headers.set('authorization', `Bearer ${tokens.current}`)
    // Across a redirect, fetch drops only `authorization`, and would take any other key and the conversation along.
    const response = await send(url, { ...init, headers, redirect: 'manual' })
    if (!asksToWait(response)) return response
    // Both SDKs obey this header. They would wait unseen, and give up after a few tries.
    const { body, status, statusText } = response
    return new Response(body, {
      status,
      statusText,
      headers: [...response.headers].filter(([name]) => name !== NO_RETRY[0]).concat([NO_RETRY]),
    })
  }
}

/** To the OpenAI and Anthropic SDKs, null means "leave this header out". */
export type RequestHeaders = Record<string, string | null>

/**
 * Both SDKs add the headers listed in `<VENDOR>_CUSTOM_HEADERS` to every request, and no option turns that off.
 * They often hold a gateway's key, so they are cancelled for any provider but the vendor's own.
 */
export function requestHeaders(
  provider: Provider,
  vendor: 'openai' | 'anthropic',
  signIn: RequestHeaders,
): RequestHeaders {
  const isVendor = provider.name === vendor && provider.keysFromEnvironment
  const foreign = isVendor ? '' : (process.env[`${vendor.toUpperCase()}_CUSTOM_HEADERS`] ?? '')
  const cancelled = foreign.match(/^[^:\n]+(?=:)/gm)?.map((name) => [name.trim(), null] as const) ?? []
  const inOrder = [...cancelled, ...Object.entries(signIn), ...Object.entries(provider.headers)]
  return Object.fromEntries(inOrder.map(([name, value]) => [name.toLowerCase(), value]))
}

type Attempt<Name> = <Result>(send: (conceded: ReadonlySet<Name>) => Promise<Result>) => Promise<Result>

/**
 * For the points on which servers differ. A request goes out in its usual form until a refusal matches one of
 * `complaints`. It is then sent again with that point conceded, as every later one is.
 */
export function concessions<Name extends string>(complaints: Record<Name, RegExp>): Attempt<Name> {
  const conceded = new Set<Name>()
  return async (send) => {
    for (;;) {
      const sentWith = new Set(conceded)
      try {
        return await send(sentWith)
      } catch (error) {
        const open = (Object.keys(complaints) as Name[]).filter((name) => !sentWith.has(name))
        const point = open.find((name) => rejectsParameter(error, complaints[name]))
        if (!point) throw error
        conceded.add(point)
      }
    }
  }
}
