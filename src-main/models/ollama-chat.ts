import { Ollama, type ChatRequest, type ChatResponse, type Message as OllamaMessage } from 'ollama'
import type { Message, Model, ModelRequest, Reply } from '../agent/model.ts'
import type { ToolCall } from '../contract/run-events.ts'
import { UnfinishedStream } from './failures.ts'
import type { ModelSettings } from './model-settings.ts'
import { nativeContent, type NativeContent } from './native-content.ts'
import { ollamaFetch } from './ollama-fetch.ts'
import { argumentsObject, completeCall } from './tool-calls.ts'

/** The model's thinking. */
type Native = NativeContent<string>

/** Ollama's own default can be as low as 4096, and it drops the start of a longer conversation without a word. */
const DEFAULT_CONTEXT_TOKENS = 16_384

/** The SDK takes no signal, so each request has a client whose fetch knows it. */
export function ollamaClient(settings: ModelSettings, signal: AbortSignal): Ollama {
  const { provider } = settings
  const headers = new Headers(provider.apiKey ? { authorization: `Bearer ${provider.apiKey}` } : {})
  for (const [name, value] of Object.entries(provider.headers)) headers.set(name, value)
  return new Ollama({ host: provider.endpoint, headers, fetch: ollamaFetch(settings, signal) })
}

export function createModel(settings: ModelSettings): Model {
  const { sampling } = settings
  const native: Native = nativeContent(settings)

  return {
    async reply({ system, messages, tools, signal, onDelta }) {
      const stream = await ollamaClient(settings, signal).chat({
        model: settings.name,
        messages: [
          ...(system ? [{ role: 'system', content: system }] : []),
          ...messages.map((message) => toOllamaMessage(message, native)),
        ],
        tools: tools.length > 0 ? tools.map((tool) => ({ type: 'function', function: tool })) : undefined,
        think: thinkLevel(sampling.reasoning_effort),
        options: { num_ctx: contextTokens(), temperature: sampling.temperature, num_predict: sampling.max_new_tokens },
        stream: true,
      })
      return readReply(stream, onDelta, native)
    },

    // Ollama may drop a picture without a word, and the model would then make up what it shows.
    async seesPictures(signal) {
      const { capabilities = [] } = await ollamaClient(settings, signal).show({ model: settings.name })
      return capabilities.includes('vision')
    },
  }
}

function contextTokens(): number {
  const chosen = Number(process.env.OLLAMA_CONTEXT_LENGTH)
  return Number.isInteger(chosen) && chosen > 0 ? chosen : DEFAULT_CONTEXT_TOKENS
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
