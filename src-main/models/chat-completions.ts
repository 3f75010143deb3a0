import type { ChatCompletionMessageParam } from 'openai/resources/chat/completions'
import type { ReasoningEffort } from 'openai/resources/shared'
import type { AssistantMessage, Message, Model, UserMessage } from '../agent/model.ts'
import { readChatStream, type ChatExtras } from './chat-stream.ts'
import { apiFormats } from './known-providers.ts'
import type { ModelSettings } from './model-settings.ts'
import { nativeContent } from './native-content.ts'
import { openAiClient, untilRefused } from './openai-client.ts'
import { dataUrlOf } from './pictures.ts'
import { argumentsJson } from './tool-calls.ts'

/** Gemini refuses a turn whose first call has no signature, and takes this one for calls that it did not make. */
const UNSIGNED_FOR_GEMINI = { google: { thought_signature: 'skip_thought_signature_validator' } }

export function createModel(settings: ModelSettings): Model {
  const { provider, sampling } = settings
  const client = openAiClient(settings)
  const native = nativeContent<ChatExtras>(settings)
  const askForUsage = untilRefused(/stream_options|include_usage/)
  // Compatible servers know the older name of the limit; OpenAI's reasoning models take only the newer.
  const useOlderLimit = untilRefused(/max_completion_tokens/)
  const isGemini = provider.format === 'google' || provider.endpoint === apiFormats.google.vendorUrl
  const withoutExtras: ChatExtras = { message: {}, calls: isGemini ? [UNSIGNED_FOR_GEMINI] : [] }

  function toParams(message: Message): ChatCompletionMessageParam[] {
    if (message.role === 'user') return [toUserParam(message)]
    if (message.role === 'tool') return [{ role: 'tool', tool_call_id: message.call.id, content: message.text }]
    return toAssistantParams(message, native.read(message) ?? withoutExtras)
  }

  return {
    async reply({ system, messages, tools, signal, onDelta }) {
      const send = (usage: boolean, olderLimit: boolean) =>
        client.chat.completions.create(
          {
            model: settings.name,
            messages: [
              ...(system ? [{ role: 'system' as const, content: system }] : []),
              ...messages.flatMap(toParams),
            ],
            tools: tools.length > 0 ? tools.map((tool) => ({ type: 'function', function: tool })) : undefined,
            temperature: sampling.temperature,
            [olderLimit ? 'max_tokens' : 'max_completion_tokens']: sampling.max_new_tokens,
            reasoning_effort: sampling.reasoning_effort as ReasoningEffort | undefined,
            stream_options: usage ? { include_usage: true } : undefined,
            stream: true,
          },
          { signal },
        )
      const stream = await askForUsage((usage) => useOlderLimit((olderLimit) => send(usage, olderLimit)))
      const { text, calls, extras, usage, cutOff } = await readChatStream(stream, onDelta)
      return { message: native.write(text, calls, extras), usage, cutOff }
    },
  }
}

/** Some compatible servers take only plain text. */
function toUserParam({ text, pictures = [] }: UserMessage): ChatCompletionMessageParam {
  const images = pictures.map((jpeg) => ({ type: 'image_url' as const, image_url: { url: dataUrlOf(jpeg) } }))
  return { role: 'user', content: images.length > 0 ? [...images, { type: 'text', text }] : text }
}

function toAssistantParams({ text, calls }: AssistantMessage, extras: ChatExtras): ChatCompletionMessageParam[] {
  if (calls.length === 0) return text ? [{ role: 'assistant', content: text, ...extras.message }] : []
  const tool_calls = calls.map((call, index) => ({
    type: 'function' as const,
    id: call.id,
    function: { name: call.name, arguments: argumentsJson(call.arguments) },
    extra_content: extras.calls[index] ?? undefined,
  }))
  return [{ role: 'assistant', content: text || null, tool_calls, ...extras.message }]
}
