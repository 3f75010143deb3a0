import { BotyardError, messageOf } from '../contract/errors.ts'
import type { ModelSettings } from './bare-model.ts'
import { isOutOfCredit, neverFits, rateLimitIn } from './rate-limits.ts'
import { NO_TOOLS, OVERFLOW, presentable, REFUSED_PICTURE, statusOf } from './server-wording.ts'

/** The stream closed before the protocol's own mark of a finished reply. */
export class UnfinishedStream extends Error {
  constructor(
    message?: string,
    readonly code?: string | null,
  ) {
    super(message)
  }
}

/** The provider's content filter withheld the reply. */
export class FilteredReply extends Error {}

type Explanation = [code: string, message: string, hint: string]

const UNTRUSTED = /CERT|UNABLE_TO_VERIFY/

/** The SDK's error is not kept as the cause, because servers quote the key in theirs. */
export function explainFailure(error: unknown, settings: ModelSettings, sentPictures = false): BotyardError {
  const causes = causesOf(error)
  const explained = causes.find((cause) => cause instanceof BotyardError)
  if (explained) return explained
  const detail = presentable(serverWords(error) ?? messageOf(causes.at(-1)), secretsOf(settings.provider))
  const status = statusOf(error)
  return new BotyardError(
    ...(explainLimit(error, detail, settings) ??
      explainContent(error, detail, settings, sentPictures) ??
      (status ? explainStatus(status, detail, settings) : explainBreakdown(causes, detail, settings))),
  )
}

/** Whether the server turned a request down over the parameter that `mention` matches. */
export function rejectsParameter(error: unknown, mention: RegExp): boolean {
  const words = allWords(error)
  return [400, 422].includes(statusOf(error) ?? 0) && mention.test(words) && !OVERFLOW.test(words)
}

export function refusesTools(error: unknown): boolean {
  return mayBeAboutContent(error) && NO_TOOLS.test(allWords(error))
}

/** Servers refuse what a request holds with any of these statuses, or from inside a stream that began well. */
function mayBeAboutContent(error: unknown): boolean {
  const status = statusOf(error)
  return status ? [400, 404, 413, 415, 422, 500].includes(status) : causesOf(error).length === 1
}

function explainLimit(error: unknown, detail: string, { provider, name }: ModelSettings): Explanation | undefined {
  const said = `It said: ${detail}`
  if (isOutOfCredit(error)) {
    const hint = 'Add credit or raise the quota at the provider, or choose another model.'
    return ['model-quota', `The account at ${provider.name} has used up its quota. ${said}`, hint]
  }
  if (neverFits(error)) {
    const hint = 'Split the task, or raise the limit at the provider.'
    return ['model-context-full', `The conversation is too long for this account's limit on "${name}". ${said}`, hint]
  }
  const limit = rateLimitIn(error)
  if (!limit) return undefined
  const wait = limit.askedMs ? `, and asks for a wait of ${Math.ceil(limit.askedMs / 1000)} seconds` : ''
  const hint = 'Go on later, allow the run more time, or choose another model.'
  return ['model-rate-limited', `${provider.name} is limiting the rate of requests${wait}. ${said}`, hint]
}

function explainContent(
  error: unknown,
  detail: string,
  { name, provider }: ModelSettings,
  sentPictures: boolean,
): Explanation | undefined {
  if (!mayBeAboutContent(error)) return undefined
  const words = allWords(error)
  const overflows = OVERFLOW.test(words)
  const tooLarge = statusOf(error) === 413
  // The model's own name may hold one of the words.
  if (sentPictures && !overflows && (tooLarge || REFUSED_PICTURE.test(words.replaceAll(name, '')))) {
    const message = `"${name}" did not take the picture. It said: ${detail}`
    return ['model-no-vision', message, 'Choose a model that has vision, or use a smaller picture.']
  }
  if (!overflows && !tooLarge) return undefined
  const remedy =
    provider.protocol === 'ollama'
      ? "raise the model's context size in Settings"
      : 'choose a model with a larger context'
  const message = `The conversation is too long for "${name}". It said: ${detail}`
  return ['model-context-full', message, `Split the task, or ${remedy}.`]
}

function explainStatus(status: number, detail: string, { provider, name, retries }: ModelSettings): Explanation {
  const said = `It said: ${detail}`
  const attempts = retries > 0 ? ` after ${retries + 1} attempts` : ''
  if (status >= 300 && status < 400) {
    const message = `${provider.name} at ${provider.endpoint} points to another address, which Botyard does not follow.`
    return ['model-redirected', message, `If you trust the new address, use it in ${provider.urlPlace}.`]
  }
  if (provider.tokens && (status === 401 || status === 403)) {
    const { title, remedy } = provider.tokens.source
    return ['model-token-rejected', `${title} gave a token that ${provider.name} did not accept. ${said}`, remedy]
  }
  // Gemini answers a wrong key with 400.
  if (status === 401 || (status === 400 && /valid api key|api key (not valid|expired)/i.test(detail))) {
    return provider.apiKey
      ? ['model-key-rejected', `${provider.name} did not accept the API key.`, `Check ${provider.keyPlace}.`]
      : ['model-key-missing', `${provider.name} asks for an API key.`, `Set ${provider.keyPlace}.`]
  }
  if (status === 403) {
    const hint = `Check that this account may use "${name}" from here, and check ${provider.keyPlace}.`
    return ['model-forbidden', `${provider.name} denied access. ${said}`, hint]
  }
  if (status === 404 || (status === 400 && /not a valid model|invalid model|unknown model/i.test(detail))) {
    const message = `${provider.name} has no model "${name}" at ${provider.endpoint}. ${said}`
    return ['model-unknown', message, `${findModelHint(provider.protocol, name)} If it is right, check the address.`]
  }
  if (status >= 500) {
    const hint = 'The fault is on the server. Run again later, or choose another model.'
    return ['model-server-error', `${provider.name} failed with status ${status}${attempts}. ${said}`, hint]
  }
  const hint = `Check that "${name}" takes any temperature, max_new_tokens and reasoning_effort you set.`
  return ['model-request-rejected', `${provider.name} turned the request down. ${said}`, hint]
}

function findModelHint(protocol: string, name: string): string {
  if (protocol === 'ollama') return `Download it with "ollama pull ${name}", or check the name against "ollama list".`
  if (protocol === 'azure-responses') return 'Use the name of your deployment, which may differ from that of its model.'
  return "Check the name against the provider's list of models."
}

function explainBreakdown(causes: unknown[], detail: string, { provider, name }: ModelSettings): Explanation {
  if (causes[0] instanceof FilteredReply) {
    const message = `The content filter of ${provider.name} withheld the reply.`
    return ['model-filtered', message, 'Reword the task, or choose another model.']
  }
  if (causes.some((cause) => /^request (to \S+ )?timed out|^headers timeout/i.test(messageOf(cause)))) {
    const hint = `Check that the server is up. If "${name}" is just slow, raise request_timeout_seconds under [llm] in config.toml.`
    return ['model-timeout', `${provider.name} did not answer in time at ${provider.endpoint}.`, hint]
  }
  if (causes.some((cause) => UNTRUSTED.test(String((Object(cause) as { code?: unknown }).code)))) {
    const message = `The certificate of ${provider.name} at ${provider.endpoint} is not trusted (${detail}).`
    const hint =
      'If your company has a CA of its own, set ca_file under [network] in config.toml, or NODE_EXTRA_CA_CERTS.'
    return ['model-untrusted', message, hint]
  }
  // Node's fetch says this only when no answer began.
  if (causes.some((cause) => messageOf(cause) === 'fetch failed')) {
    const first =
      provider.protocol === 'ollama'
        ? 'Start it with "ollama serve"'
        : 'Check the network, the server, and HTTPS_PROXY if you have a proxy'
    const message = `Cannot reach ${provider.name} at ${provider.endpoint} (${detail || 'no connection'}).`
    return ['model-unreachable', message, `${first}. The address comes from ${provider.urlPlace}.`]
  }
  const message = `The reply from ${provider.name} broke off${detail ? `: ${detail}` : '.'}`
  return ['model-stream-broken', message, `Run again. If it keeps happening, check the server at ${provider.endpoint}.`]
}

/** The SDKs keep the parsed body as `error`, and Anthropic's nests another inside it. */
function serverWords(error: unknown): string | undefined {
  const { error: body } = Object(error) as { error?: { message?: unknown; error?: { message?: unknown } } }
  return [body, body?.message, body?.error?.message].find((value) => typeof value === 'string')
}

/** OpenRouter says only that the provider failed, and keeps that provider's words apart. */
function allWords(error: unknown): string {
  const { code, error: body } = Object(error) as { code?: unknown; error?: { metadata?: { raw?: unknown } } }
  return [messageOf(error), code, body?.metadata?.raw].filter((words) => typeof words === 'string').join(' ')
}

function causesOf(error: unknown): unknown[] {
  const inner: unknown = error instanceof AggregateError ? error.errors[0] : error instanceof Error && error.cause
  return inner ? [error, ...causesOf(inner)] : [error]
}

export function secretsOf({ secrets, tokens }: ModelSettings['provider']): string[] {
  return [...secrets, ...(tokens?.seen ?? [])]
}
