import { demand, demandObject, pieces, toolName, Transcript, type WireFormat } from './wire-format.ts'

export const ollamaChat: WireFormat = {
  contentType: 'application/x-ndjson',
  closingFrames: 1,
  refusals: {
    overflow: [400, 'the input length exceeds the context length'],
    picture: [500, 'this model is missing data required for image input'],
    tools: [400, 'registry.ollama.ai/library/scripted:latest does not support tools'],
  },
  error: (_status, error) => ({ error }),

  /** Stricter than Ollama, which would truncate without num_ctx and pass an unanswered call on to the model. */
  read(body) {
    demand(body.stream !== false, 'Only streaming is served.')
    demand(body.options?.num_ctx > 0, 'num_ctx is missing.')
    const transcript = new Transcript()
    const system = body.messages[0]?.role === 'system' ? body.messages[0].content : undefined
    for (const message of body.messages.slice(system === undefined ? 0 : 1)) {
      if (message.role === 'tool') transcript.answer(message.tool_name, message.content)
      else transcript.say(message.role, message.content, message.images)
      for (const call of message.tool_calls ?? []) {
        demandObject(call.function.arguments, 'arguments')
        transcript.call(call.function.name)
      }
    }
    const tools = (body.tools ?? []).map((tool) => toolName(tool.function.name, tool.function.parameters))
    return { system: system ?? '', messages: transcript.finish(), tools }
  },

  write({ text, reasoning, calls, usage, cutOff }, { model }) {
    const line = (message, rest = {}) =>
      `${JSON.stringify({ model, message: { role: 'assistant', content: '', ...message }, done: false, ...rest })}\n`
    const counts = { prompt_eval_count: usage?.inputTokens, eval_count: usage?.outputTokens }
    return [
      ...pieces(reasoning).map((thinking) => line({ thinking })),
      ...pieces(text).map((content) => line({ content })),
      ...calls.map(({ name, json }, index) =>
        line({ tool_calls: [{ function: { index, name, arguments: parsed(json) } }] }),
      ),
      line({}, { done: true, done_reason: cutOff ? 'length' : 'stop', ...counts }),
    ]
  },
}

/** Ollama parses arguments itself, so malformed ones cannot cross this wire. */
function parsed(json: string) {
  try {
    return JSON.parse(json)
  } catch {
    return {}
  }
}
