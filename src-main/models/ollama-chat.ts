import withRetries from 'fetch-retry'
import { Ollama, type ChatRequest, type ChatResponse, type Message as OllamaMessage } from 'ollama'
import type { Message, ModelRequest, Reply } from '../agent/model.ts'
import { BotyardError, orUndefined } from '../contract/errors.ts'
import type { ToolCall } from '../contract/run-events.ts'
import type { BareModel, ModelSettings } from './bare-model.ts'
import { UnfinishedStream } from './failures.ts'
import { isOllamaCloud } from './known-providers.ts'
import { argumentsObject, completeCall, hasPictures, nativeContent, type NativeContent } from './messages.ts'
import { asksToWait } from './rate-limits.ts'
import { concessions, providerFetch } from './requests.ts'
import { NO_SCHEMA, notTaken, OVERFLOW } from './server-wording.ts'

/** The model's thinking. */
type Native = NativeContent<string>

/** Ollama's own default can be as low as 4096. */
const DEFAULT_CONTEXT_TOKENS = 16_384

/** Otherwise Ollama drops the start of a long conversation without a word, before the reply or during it. */
const NEVER_FORGET = { truncate: false, shift: false }

const SHOW_PATIENCE_MS = 15_000

/** The SDK takes no signal, so each request has a client whose fetch knows it. */
export function ollamaClient(settings: ModelSettings, signal: AbortSignal): Ollama {
  const { provider } = settings
  const headers = new Headers(provider.apiKey ? { authorization: `Bearer ${provider.apiKey}` } : {})
  for (const [name, value] of Object.entries(provider.headers)) headers.set(name, value)
  return new Ollama({ host: provider.endpoint, headers, fetch: ollamaFetch(settings, signal) })
}

export function createModel(settings: ModelSettings): BareModel {
  const { name: model, sampling } = settings
  const native: Native = nativeContent(settings)
  const attempt = concessions({ schema: NO_SCHEMA, level: notTaken(/think value/), thinking: notTaken(/think/) })
  const think = thinkLevel(sampling.reasoning_effort)
  let shown: Shown | undefined

  async function show(signal: AbortSignal): Promise<Shown> {
    const impatient = { ...settings, retries: 0, timeoutMs: Math.min(settings.timeoutMs, SHOW_PATIENCE_MS) }
    return (shown ??= (await ollamaClient(impatient, signal).show({ model })) as unknown as Shown)
  }

  return {
    async facts(signal) {
      await show(signal).catch(() => {})
      return {
        callsTools: shown?.capabilities?.includes('tools'),
        contextWindow: contextWindow(settings, shown),
        runsElsewhere: Boolean(shown?.remote_host),
      }
    },

    async reply({ system, messages, tools, schema, signal, onDelta }) {
      // Ollama may drop a picture without a word, and the model would then make up what it shows.
      if (hasPictures(messages) && shown?.capabilities?.includes('vision') === false) {
        throw new BotyardError('model-no-vision', `"${model}" takes no pictures.`, 'Choose a model that has vision.')
      }
      const stream = await attempt((without) =>
        ollamaClient(settings, signal).chat({
          model,
          messages: [
            ...(system ? [{ role: 'system', content: system }] : []),
            ...messages.map((message) => toOllamaMessage(message, native)),
          ],
          tools: tools.length > 0 ? tools.map((tool) => ({ type: 'function', function: tool })) : undefined,
          format: without.has('schema') ? undefined : schema,
          think: without.has('thinking') ? undefined : without.has('level') ? Boolean(think) : think,
          options: {
            num_ctx: contextWindow(settings, shown),
            temperature: sampling.temperature,
            num_predict: sampling.max_new_tokens,
          },
          ...NEVER_FORGET,
          stream: true,
        }),
      )
      return readReply(stream, onDelta, native)
    },

    seesPictures: async (signal) => (await show(signal)).capabilities?.includes('vision') ?? false,
  }
}

/** The part of the answer to /api/show that matters here. Older versions leave some of it out. */
interface Shown {
  capabilities?: string[]
  model_info?: Record<string, unknown>
  remote_host?: string
}

function contextWindow({ name, overrides }: ModelSettings, { model_info, remote_host }: Shown = {}): number {
  const count = (value: unknown) => (Number.isInteger(value) && Number(value) > 0 ? Number(value) : undefined)
  const trained = count(Object.entries(model_info ?? {}).find(([key]) => /^[^.]+\.context_length$/.test(key))?.[1])
  // The default spares this computer's memory, which a cloud model does not use.
  const usual = ((remote_host || isOllamaCloud(name)) && trained) || DEFAULT_CONTEXT_TOKENS
  const wanted = overrides?.context_tokens ?? count(Number(process.env.OLLAMA_CONTEXT_LENGTH)) ?? usual
  return Math.min(wanted, trained ?? Infinity)
}

function thinkLevel(effort: string | undefined): ChatRequest['think'] {
  if (!effort) return undefined
  if (effort === 'none') return false
  if (effort === 'minimal' || effort === 'low') return 'low'
  return effort === 'medium' ? 'medium' : 'high'
}

function toOllamaMessage(message: Message, native: Native): OllamaMessage {
  const { role, text: content } = message
  if (role === 'user') return { role, content, images: message.pictures }
  if (role === 'tool') return { role, content, tool_name: message.call.name }
  const tool_calls = message.calls.map((call) => ({
    function: { name: call.name, arguments: argumentsObject(call.arguments) },
  }))
  return { role, content, thinking: native.read(message) || undefined, tool_calls }
}

async function readReply(
  stream: AsyncIterable<ChatResponse>,
  onDelta: ModelRequest['onDelta'],
  native: Native,
): Promise<Reply> {
  const calls: ToolCall[] = []
  let text = ''
  let thinking = ''
  for await (const { message, done, done_reason, prompt_eval_count, eval_count } of stream) {
    if (message?.thinking) {
      thinking += message.thinking
      onDelta('reasoning', message.thinking)
    }
    if (message?.content) {
      text += message.content
      onDelta('text', message.content)
    }
    for (const { function: called } of message?.tool_calls ?? []) {
      calls.push(completeCall({ name: called.name, arguments: JSON.stringify(called.arguments ?? {}) }, calls))
    }
    if (done) {
      // Ollama leaves out a count that is zero.
      const usage = { inputTokens: prompt_eval_count ?? 0, outputTokens: eval_count ?? 0 }
      const counted = usage.inputTokens + usage.outputTokens > 0
      return {
        message: native.write(text, calls, thinking),
        usage: counted ? usage : undefined,
        cutOff: done_reason === 'length',
      }
    }
  }
  throw new UnfinishedStream()
}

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
      const passing = !response || response.status === 408 || (response.status >= 500 && !asksToWait(response))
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
    const { ok, status, headers } = response
    if (!ok) throw Object.assign(new Error(await errorText(response)), { status, headers })
    return response
  }
}

async function errorText(response: Response): Promise<string> {
  const body = await response.text()
  const error = orUndefined(() => (JSON.parse(body) as { error?: unknown }).error)
  return typeof error === 'string' ? error : body || response.statusText
}
