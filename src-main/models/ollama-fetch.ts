import withRetries from 'fetch-retry'
import type { ModelSettings } from './model-settings.ts'
import { providerFetch } from './provider-fetch.ts'
import { OVERFLOW } from './server-wording.ts'

const FIRST_DELAY_MS = 500
const LONGEST_DELAY_MS = 8000

/** Adds what the other SDKs have and Ollama's lacks: retries, a timeout, and a stop before the first byte. */
export function ollamaFetch({ provider, retries, timeoutMs }: ModelSettings, stop: AbortSignal): typeof fetch {
  const attempt: typeof fetch = async (url, init) => {
    const late = new AbortController()
    const timer = setTimeout(() => late.abort(new Error('Request timed out.')), timeoutMs)
    try {
      return await providerFetch(provider)(url, { ...init, signal: AbortSignal.any([stop, late.signal]) })
    } finally {
      clearTimeout(timer)
    }
  }

  const retrying = withRetries(attempt, {
    async retryOn(retriesSoFar, _error, response) {
      const passing = !response || response.status === 408 || response.status === 429 || response.status >= 500
      if (!passing || retriesSoFar >= retries || stop.aborted) return false
      // Some versions report an overflow as a fault of their own.
      if (OVERFLOW.test((await response?.clone().text()) ?? '')) return false
      await response?.body?.cancel()
      return true
    },
    retryDelay(retriesSoFar, _error, response) {
      const asked = Number.parseFloat(response?.headers.get('retry-after') ?? '') * 1000
      return asked >= 0 ? asked : Math.min(FIRST_DELAY_MS * 2 ** retriesSoFar, LONGEST_DELAY_MS)
    },
  })

  return async (url, init) => {
    const response = await retrying(url, init)
    // Left to the SDK, an error that is not JSON is announced on standard output, where results go.
    if (!response.ok) throw Object.assign(new Error(await errorText(response)), { status: response.status })
    return response
  }
}

async function errorText(response: Response): Promise<string> {
  const body = await response.text()
  try {
    const { error } = JSON.parse(body) as { error?: unknown }
    return typeof error === 'string' ? error : body
  } catch {
    return body || response.statusText
  }
}
