import type { Provider } from './resolve-provider.ts'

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
