import OpenAI, { type APIError } from 'openai'
import type { ModelSettings } from './bare-model.ts'
import { providerFetch, requestHeaders, type RequestHeaders } from './requests.ts'

/** The SDK drops an error body that is not `{error}`: Gemini's is a list, and vLLM's has its fields at the top. */
class TolerantClient extends OpenAI {
  protected override makeStatusError(
    status: number,
    body: object | undefined,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    const first: unknown = Array.isArray(body) ? body[0] : body
    const { error = first } = Object(first) as { error?: unknown }
    return super.makeStatusError(status, { error }, text, headers)
  }
}

export function openAiClient({ provider, retries, timeoutMs }: ModelSettings): OpenAI {
  const { apiKey = null } = provider
  const signIn: RequestHeaders =
    provider.protocol === 'azure-responses'
      ? { authorization: null, 'api-key': apiKey }
      : { authorization: apiKey && `Bearer ${apiKey}` }
  return new TolerantClient({
    baseURL: provider.endpoint,
    // The SDK fills each option left undefined from OpenAI's variables. It insists on a key; `signIn` decides what is sent.
    apiKey: apiKey ?? 'unused',
    adminAPIKey: null,
    ...(provider.name !== 'openai' && { organization: null, project: null }),
    defaultHeaders: requestHeaders(provider, 'openai', signIn),
    defaultQuery: provider.query,
    maxRetries: retries,
    timeout: timeoutMs,
    fetch: providerFetch(provider),
    logLevel: 'off',
  })
}
