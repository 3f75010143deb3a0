// Tells "come back later" from "pay first", which servers send with the same status and often the same words.
import { messageOf } from '../contract/errors.ts'
import { statusOf } from './server-wording.ts'

const TOO_MANY = 429
/** Anthropic's. */
const OVERLOADED = 529
/** A shorter wait after any other failure is left to the SDK's own retries. */
const WORTH_TELLING_MS = 5000

const BUSY =
  /rate.?limit|too.many.requests|throttl|overloaded|resource.exhausted|server (is )?busy|(no|over|at).capacity/i
const NO_CREDIT =
  /insufficient.(quota|balance|credits?|funds)|credit.balance|(out of|no) credits|credits are depleted|billing.(hard.limit|not.active)|spend(ing)? (limit|cap)|budget.{0,12}exceeded|API usage limits|余额不足/i
/** Alibaba's limit by the minute, which has OpenAI's code for no credit. */
const ALLOCATED = /allocated quota exceeded|#token-limit/i
/** Gemini's, for a minute's limit and a day's alike. Only the body's details say which. */
const OVER_QUOTA = /exceeded your current quota/i
/** OpenAI's, for one request that is more than a whole minute's allowance. */
const NEVER_FITS = /request too large/i

const UNITS = { ms: 1, mil: 1, s: 1000, m: 60_000, h: 3_600_000 }
const AMOUNT = String.raw`(\d+(?:\.\d+)?) ?(ms|mil|s|m|h)[a-z]* ?`
const WAIT_IN_WORDS = new RegExp(
  String.raw`(?:retryDelay\W+|(?:try again|retry|wait) (?:in |after |for )?)((?:${AMOUNT})+)`,
  'i',
)

function wordsOf(error: unknown): string {
  const { code, error: body } = Object(error) as { code?: unknown; error?: unknown }
  return `${messageOf(error)} ${JSON.stringify([code, body])}`
}

function waitInHeaders(headers?: Headers): number | undefined {
  const after = headers?.get('retry-after') ?? ''
  const waits = [
    parseFloat(headers?.get('retry-after-ms') ?? ''),
    parseFloat(after) * 1000,
    Date.parse(after) - Date.now(),
  ]
  return waits.find((wait) => wait >= 0)
}

function waitInWords(words: string): number | undefined {
  const parts = WAIT_IN_WORDS.exec(words)?.[1]?.toLowerCase().matchAll(new RegExp(AMOUNT, 'g'))
  return (
    parts && [...parts].reduce((sum, [, count, unit]) => sum + Number(count) * UNITS[unit as keyof typeof UNITS], 0)
  )
}

/** Whether an answer is one for us to wait out, in plain sight, and not for an SDK. */
export function asksToWait({ status, headers }: { status?: number; headers?: Headers }): boolean {
  return (
    status === TOO_MANY ||
    status === OVERLOADED ||
    (status === 503 && (waitInHeaders(headers) ?? 0) >= WORTH_TELLING_MS)
  )
}

export function isOutOfCredit(error: unknown): boolean {
  const words = wordsOf(error)
  if (ALLOCATED.test(words)) return false
  if (statusOf(error) === 402 || NO_CREDIT.test(words)) return true
  if (OVER_QUOTA.test(words)) return /PerDay|limit: 0\b/.test(words) || !(waitInWords(words) ?? /PerMinute/.test(words))
  const asked = waitInWords(words) ?? waitInHeaders((Object(error) as { headers?: Headers }).headers)
  return statusOf(error) === TOO_MANY && /per.day/i.test(words) && asked === undefined
}

export const neverFits = (error: unknown) => statusOf(error) === TOO_MANY && NEVER_FITS.test(wordsOf(error))

/** Nothing for any other failure. `askedMs` is missing when the server does not say how long. */
export function rateLimitIn(error: unknown): { askedMs?: number } | undefined {
  const [status, words] = [statusOf(error), wordsOf(error)]
  const { headers } = Object(error) as { headers?: Headers }
  // With no status, it came inside a stream that began well.
  const isBusy = asksToWait({ status, headers }) || ((!status || status >= 500) && BUSY.test(words))
  if (!isBusy || isOutOfCredit(error) || neverFits(error)) return undefined
  const asked = [waitInHeaders(headers), waitInWords(words)].filter((wait) => wait !== undefined)
  return { askedMs: asked.length > 0 ? Math.max(...asked) : undefined }
}
