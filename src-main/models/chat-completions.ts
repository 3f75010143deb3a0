import type { ChatCompletionMessageParam } from 'openai/resources/chat/completions'
import type { ReasoningEffort } from 'openai/resources/shared'
import type { AssistantMessage, Message, UserMessage } from '../agent/model.ts'
import type { BareModel, ModelSettings } from './bare-model.ts'
import { readChatStream, type ChatExtras } from './chat-stream.ts'
import { apiFormats, type ApiFormat } from './known-providers.ts'
import { argumentsJson, dataUrlOf, nativeContent } from './messages.ts'
import { openAiClient } from './openai-client.ts'
import { concessions } from './requests.ts'
import { NO_SCHEMA, notTaken } from './server-wording.ts'

/** Gemini refuses a turn whose first call has no signature, and takes this one for calls that it did not make. */
const UNSIGNED_FOR_GEMINI = { google: { thought_signature: 'skip_thought_signature_validator' } }

const COMPLAINTS = {
  noUsage: /stream_options|include_usage/,
  // Compatible servers know the older name of the limit; OpenAI's reasoning models take only the newer.
  newerLimit: /max_completion_tokens/,
  // DeepSeek and Kimi want reasoning with every call, and a history from a log has none.
  blankReasoning: /reasoning_content.*(missing|passed back)|missing.*reasoning_content/i,
  // Mistral. A picture from a tool comes in a user message.
  bridgeToUser: /role 'user' after role 'tool'/,
  noCaching: /cache_control/,
  noEffort: notTaken(/reasoning.?effort|thinking/),
  noTemperature: notTaken(/temperature/),
  noSchema: NO_SCHEMA,
}
type Conceded = ReadonlySet<keyof typeof COMPLAINTS>

export function createModel(settings: ModelSettings): BareModel {
  const { provider, sampling } = settings
  const client = openAiClient(settings)
  const native = nativeContent<ChatExtras>(settings)
  const attempt = concessions(COMPLAINTS)
  const speaks = (format: ApiFormat) => provider.format === format || provider.endpoint === apiFormats[format].vendorUrl
  const withoutExtras: ChatExtras = { message: {}, calls: speaks('google') ? [UNSIGNED_FOR_GEMINI] : [] }
  // Anthropic's models cache only when asked, also through OpenRouter.
  const cachesOnRequest = speaks('openrouter') && settings.name.startsWith('anthropic/')

  function toParams(message: Message, previous: Message | undefined, conceded: Conceded): ChatCompletionMessageParam[] {
    if (message.role === 'tool') return [{ role: 'tool', tool_call_id: message.call.id, content: message.text }]
    if (message.role === 'user') {
      const needsBridge = previous?.role === 'tool' && conceded.has('bridgeToUser')
      return [...(needsBridge ? [{ role: 'assistant' as const, content: 'Noted.' }] : []), toUserParam(message)]
    }
    const extras = native.read(message) ?? withoutExtras
    const blank = conceded.has('blankReasoning') && { reasoning_content: ' ' }
    return toAssistantParams(message, { ...extras, message: { ...blank, ...extras.message } })
  }

  return {
    async reply({ system, messages, tools, schema, signal, onDelta }) {
      const stream = await attempt((conceded) =>
        client.chat.completions.create(
          {
            model: settings.name,
            messages: [
              ...(system ? [{ role: 'system' as const, content: system }] : []),
              ...messages.flatMap((message, index) => toParams(message, messages[index - 1], conceded)),
            ],
            tools: tools.length > 0 ? tools.map((tool) => ({ type: 'function', function: tool })) : undefined,
            response_format:
              schema && !conceded.has('noSchema')
                ? { type: 'json_schema', json_schema: { name: 'reply', schema } }
                : undefined,
            temperature: conceded.has('noTemperature') ? undefined : sampling.temperature,
            [conceded.has('newerLimit') ? 'max_completion_tokens' : 'max_tokens']: sampling.max_new_tokens,
            reasoning_effort: conceded.has('noEffort') ? undefined : (sampling.reasoning_effort as ReasoningEffort),
            ...(cachesOnRequest &&
              tools.length > 0 &&
              !conceded.has('noCaching') && { cache_control: { type: 'ephemeral' } }),
            stream_options: conceded.has('noUsage') ? undefined : { include_usage: true },
            stream: true,
          },
          { signal },
        ),
      )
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
