import type * as Api from 'openai/resources/responses/responses'
import type { ReasoningEffort } from 'openai/resources/shared'
import type { Message, ModelRequest, Reply, UserMessage } from '../agent/model.ts'
import type { ToolCall } from '../contract/run-events.ts'
import type { Usage } from '../contract/spending.ts'
import type { BareModel, ModelSettings } from './bare-model.ts'
import { FilteredReply, UnfinishedStream } from './failures.ts'
import { argumentsJson, completeCall, dataUrlOf, nativeContent, type NativeContent } from './messages.ts'
import { openAiClient } from './openai-client.ts'
import { concessions } from './requests.ts'
import { NO_SCHEMA, notTaken } from './server-wording.ts'

type Native = NativeContent<(Api.ResponseReasoningItem | Api.ResponseOutputMessage | Api.ResponseFunctionToolCall)[]>

export function createModel(settings: ModelSettings): BareModel {
  const client = openAiClient(settings)
  const native: Native = nativeContent(settings)
  const attempt = concessions({
    reasoning: /encrypted.content|\binclude\b/i,
    // OpenAI gives summaries only to verified organisations.
    summary: /summar/i,
    effort: notTaken(/reasoning|thinking/),
    temperature: notTaken(/temperature/),
    schema: NO_SCHEMA,
  })
  const { temperature, max_new_tokens, reasoning_effort } = settings.sampling
  const effort = reasoning_effort as ReasoningEffort | undefined

  return {
    async reply({ system, messages, tools, schema, signal, onDelta }) {
      const stream = await attempt((without) =>
        client.responses.create(
          {
            model: settings.name,
            instructions: system || undefined,
            input: messages.flatMap((message) => toItems(message, without.has('reasoning') ? undefined : native)),
            tools: tools.length > 0 ? tools.map((tool) => ({ type: 'function', ...tool, strict: false })) : undefined,
            text:
              schema && !without.has('schema')
                ? { format: { type: 'json_schema', name: 'reply', schema, strict: false } }
                : undefined,
            temperature: without.has('temperature') ? undefined : temperature,
            max_output_tokens: max_new_tokens,
            reasoning:
              effort && !without.has('effort')
                ? { effort, summary: without.has('summary') ? undefined : 'auto' }
                : undefined,
            // Nothing is stored at the provider, so reasoning has to travel with the history.
            store: false,
            include: without.has('reasoning') ? undefined : ['reasoning.encrypted_content'],
            stream: true,
          },
          { signal },
        ),
      )
      const reply = toReply(await readResponse(stream, onDelta), native)
      // Ollama calls a reply complete even when the limit ended it.
      const reachedLimit = (reply.usage?.outputTokens ?? 0) >= (max_new_tokens ?? Infinity)
      return { ...reply, cutOff: reply.cutOff || reachedLimit }
    },
  }
}

function toItems(message: Message, native?: Native): Api.ResponseInputItem[] {
  if (message.role === 'user') return [toUserItem(message)]
  if (message.role === 'tool') return [{ type: 'function_call_output', call_id: message.call.id, output: message.text }]
  return (
    native?.read(message) ?? [
      ...(message.text ? [{ role: 'assistant' as const, content: message.text }] : []),
      ...message.calls.map(toCallItem),
    ]
  )
}

function toUserItem({ text, pictures = [] }: UserMessage): Api.ResponseInputItem {
  const images = pictures.map((jpeg) => ({ type: 'input_image', image_url: dataUrlOf(jpeg), detail: 'high' }) as const)
  return { role: 'user', content: images.length > 0 ? [...images, { type: 'input_text', text }] : text }
}

function toCallItem({ id, name, arguments: json }: ToolCall): Api.ResponseFunctionToolCall {
  return { type: 'function_call', call_id: id, name, arguments: argumentsJson(json) }
}

async function readResponse(
  stream: AsyncIterable<Api.ResponseStreamEvent>,
  onDelta: ModelRequest['onDelta'],
): Promise<Api.Response> {
  const streamed: Api.ResponseOutputItem[] = []
  let finished: Api.Response | undefined
  for await (const event of stream) {
    switch (event.type) {
      case 'response.output_text.delta':
      case 'response.refusal.delta':
        onDelta('text', event.delta)
        break
      case 'response.reasoning_summary_text.delta':
      case 'response.reasoning_text.delta':
        onDelta('reasoning', event.delta)
        break
      case 'response.output_item.done':
        streamed.push(event.item)
        break
      case 'response.completed':
      case 'response.incomplete':
        finished = event.response
        break
      case 'response.failed':
        throw new UnfinishedStream(event.response.error?.message, event.response.error?.code)
      case 'error':
        throw new UnfinishedStream(event.message, event.code)
    }
  }
  if (!finished) throw new UnfinishedStream()
  // Some servers do not repeat the items in the closing event.
  return finished.output?.length ? finished : { ...finished, output: streamed }
}

function toReply({ output, usage, incomplete_details, status }: Api.Response, native: Native): Reply {
  if (incomplete_details?.reason === 'content_filter') throw new FilteredReply()
  const calls: ToolCall[] = []
  const items: Parameters<Native['write']>[2] = []
  let text = ''
  for (const item of output) {
    if (item.type === 'reasoning') items.push(item)
    if (item.type === 'message') {
      text += item.content.map((part) => (part.type === 'refusal' ? part.refusal : part.text)).join('')
      items.push(item)
    }
    if (item.type === 'function_call') {
      const call = completeCall({ ...item, id: item.call_id }, calls)
      calls.push(call)
      items.push({ ...item, ...toCallItem(call) })
    }
  }
  // The API refuses reasoning that it cannot decrypt or that leads to nothing, and items parted from their reasoning.
  const replayable =
    items.at(-1)?.type !== 'reasoning' && items.every((item) => item.type !== 'reasoning' || item.encrypted_content)
  return {
    message: replayable ? native.write(text, calls, items) : { role: 'assistant', text, calls },
    usage: usage ? toUsage(usage) : undefined,
    cutOff: status === 'incomplete',
  }
}

function toUsage({ input_tokens, output_tokens, input_tokens_details: details }: Api.ResponseUsage): Usage {
  return {
    inputTokens: input_tokens,
    outputTokens: output_tokens,
    cacheReadTokens: details?.cached_tokens || undefined,
    cacheWriteTokens: details?.cache_write_tokens || undefined,
  }
}
