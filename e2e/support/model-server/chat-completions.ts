import { newId } from './script.ts'
import {
  base64In,
  cacheDetails,
  dataEvent,
  demand,
  demandObject,
  demandOnly,
  openAiError,
  partsOf,
  pieces,
  sign,
  textOf,
  toolName,
  Transcript,
  type WireFormat,
} from './wire-format.ts'

/** Reasoning is sent as DeepSeek and vLLM send it, and signed on the first call as Gemini signs it. */
export const chatCompletions: WireFormat = {
  contentType: 'text/event-stream',
  closingFrames: 3,
  refusals: {
    overflow: [400, "This model's maximum context length is 8192 tokens. However, you requested 9120 tokens."],
    picture: [400, 'Invalid content type. image_url is only supported by certain models.'],
    tools: [400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'],
  },
  error: openAiError,

  read(body) {
    demandOnly(
      body,
      'model messages tools tool_choice temperature max_tokens max_completion_tokens reasoning_effort response_format stream stream_options',
    )
    demand(body.stream === true, 'Only streaming is served.')
    demand(body.tools?.length !== 0, 'tools may not be empty.')
    const transcript = new Transcript()
    const system = body.messages[0]?.role === 'system' ? textOf(body.messages[0].content) : undefined
    for (const message of body.messages.slice(system === undefined ? 0 : 1)) {
      if (message.role === 'tool') {
        transcript.answer(message.tool_call_id, textOf(message.content))
        continue
      }
      demand(['user', 'assistant'].includes(message.role), `Unexpected role: ${message.role}`)
      demand(message.tool_calls?.length !== 0, 'tool_calls may not be empty.')
      demand(message.content || message.tool_calls, 'A message needs content or tool_calls.')
      const pictures = partsOf(message.content, 'image_url').map((part) => base64In(part.image_url.url))
      transcript.say(message.role, textOf(message.content ?? ''), pictures)
      for (const call of message.tool_calls ?? []) {
        demandObject(JSON.parse(call.function.arguments), 'arguments')
        const signature = call.extra_content?.google.thought_signature
        demand(
          [undefined, sign(call.id), 'skip_thought_signature_validator'].includes(signature),
          'Corrupt thought signature.',
        )
        transcript.call(call.id)
      }
    }
    const tools = (body.tools ?? []).map((tool) => toolName(tool.function.name, tool.function.parameters))
    return { system: system ?? '', messages: transcript.finish(), tools }
  },

  write({ text, reasoning, calls, usage, cutOff }, body) {
    const head = { id: newId('chatcmpl'), object: 'chat.completion.chunk', model: body.model }
    const chunk = (delta, finish_reason = null) => dataEvent({ ...head, choices: [{ index: 0, delta, finish_reason }] })
    const callChunks = ({ id, name, json }, index) => {
      const extra_content = reasoning && index === 0 ? { google: { thought_signature: sign(id) } } : undefined
      return [
        chunk({ tool_calls: [{ index, id, type: 'function', function: { name, arguments: '' }, extra_content }] }),
        ...pieces(json).map((piece) => chunk({ tool_calls: [{ index, function: { arguments: piece } }] })),
      ]
    }
    const counts = usage && {
      prompt_tokens: usage.inputTokens,
      completion_tokens: usage.outputTokens,
      prompt_tokens_details: cacheDetails(usage),
    }
    return [
      chunk({ role: 'assistant', content: '' }),
      ...pieces(reasoning).map((reasoning_content) => chunk({ reasoning_content })),
      ...pieces(text).map((content) => chunk({ content })),
      ...calls.flatMap(callChunks),
      chunk({}, cutOff ? 'length' : calls.length > 0 ? 'tool_calls' : 'stop'),
      counts && body.stream_options?.include_usage ? dataEvent({ ...head, choices: [], usage: counts }) : '',
      'data: [DONE]\n\n',
    ]
  },
}
