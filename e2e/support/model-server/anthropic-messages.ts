import { newId } from './script.ts'
import {
  demand,
  demandObject,
  demandOnly,
  namedEvent,
  pieces,
  sign,
  textOf,
  toolName,
  Transcript,
  type WireFormat,
} from './wire-format.ts'

const errorTypes = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  404: 'not_found_error',
  429: 'rate_limit_error',
}

export const anthropicMessages: WireFormat = {
  contentType: 'text/event-stream',
  closingFrames: 2,
  refusals: {
    overflow: [400, 'prompt is too long: 213462 tokens > 200000 maximum'],
    picture: [400, 'messages.2.content.1.image.source.base64: image exceeds 5 MB maximum'],
    tools: [400, 'This model does not support tool use.'],
  },
  error: (status, message) => ({ type: 'error', error: { type: errorTypes[status] ?? 'api_error', message } }),

  read(body, headers) {
    demand(headers['anthropic-version'], 'The anthropic-version header is required.')
    demandOnly(body, 'model system messages tools tool_choice max_tokens thinking output_config cache_control stream')
    demand(body.stream === true, 'Only streaming is served.')
    demand(body.max_tokens > 0, 'max_tokens is required.')
    demand(JSON.stringify(body).split('"cache_control":').length <= 5, 'At most 4 blocks may be marked for caching.')
    const transcript = new Transcript()
    for (const { role, content } of body.messages) {
      const blocks = typeof content === 'string' ? [{ type: 'text', text: content }] : content
      demand(['user', 'assistant'].includes(role), `Unexpected role: ${role}`)
      demand(blocks.length > 0, 'A message may not be empty.')
      demand(
        blocks.every((block) => block.type !== 'text' || block.text.trim()),
        'A text block may not be blank.',
      )
      if (role === 'user') readUserTurn(blocks, transcript)
      else readAssistantTurn(blocks, transcript)
    }
    const tools = (body.tools ?? []).map((tool) => toolName(tool.name, tool.input_schema))
    return { system: textOf(body.system ?? ''), messages: transcript.finish(), tools }
  },

  write({ text, reasoning, calls, usage, cutOff }, body) {
    const blocks = []
    if (reasoning) {
      const deltas = pieces(reasoning).map((thinking) => ({ type: 'thinking_delta', thinking }))
      blocks.push([
        { type: 'thinking', thinking: '', signature: '' },
        [...deltas, { type: 'signature_delta', signature: sign(reasoning) }],
      ])
    }
    if (text)
      blocks.push([{ type: 'text', text: '' }, pieces(text).map((piece) => ({ type: 'text_delta', text: piece }))])
    for (const { id, name, json } of calls) {
      blocks.push([
        { type: 'tool_use', id, name, input: {} },
        pieces(json).map((partial_json) => ({ type: 'input_json_delta', partial_json })),
      ])
    }
    const message = { id: newId('msg'), type: 'message', role: 'assistant', model: body.model, content: [] }
    const stop_reason = cutOff ? 'max_tokens' : calls.length > 0 ? 'tool_use' : 'end_turn'
    return [
      {
        type: 'message_start',
        message: { ...message, usage: usage && openingCounts(usage) },
      },
      { type: 'ping' },
      ...blocks.flatMap(([content_block, deltas], index) => [
        { type: 'content_block_start', index, content_block },
        ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
        { type: 'content_block_stop', index },
      ]),
      {
        type: 'message_delta',
        delta: { stop_reason },
        usage: usage && { input_tokens: null, output_tokens: usage.outputTokens },
      },
      { type: 'message_stop' },
    ].map(namedEvent)
  },
}

function openingCounts({ inputTokens, cacheReadTokens = 0, cacheWriteTokens = 0 }) {
  return {
    input_tokens: inputTokens - cacheReadTokens - cacheWriteTokens,
    cache_read_input_tokens: cacheReadTokens,
    cache_creation_input_tokens: cacheWriteTokens,
    output_tokens: 1,
  }
}

function readUserTurn(blocks, transcript: Transcript) {
  const pictures = []
  for (const block of blocks) {
    if (block.type === 'tool_result') {
      demand(!block.is_error || block.content, 'A failed result may not be empty.')
      transcript.answer(block.tool_use_id, textOf(block.content ?? ''))
    } else if (block.type === 'image') {
      demand(
        block.source.type === 'base64' && block.source.media_type === 'image/jpeg',
        'Only a base64 JPEG is served.',
      )
      pictures.push(block.source.data)
    } else {
      transcript.say('user', block.text ?? '', pictures.splice(0))
    }
  }
  // Every result belongs in the one turn after the calls.
  transcript.finish()
}

function readAssistantTurn(blocks, transcript: Transcript) {
  demand(blocks.at(-1).type !== 'thinking', 'A turn may not end in thinking.')
  transcript.say('assistant', textOf(blocks))
  for (const block of blocks) {
    demand(['text', 'thinking', 'tool_use'].includes(block.type), `Unknown block: ${block.type}`)
    if (block.type === 'thinking')
      demand(block.signature === sign(block.thinking), 'Invalid signature in a thinking block.')
    if (block.type === 'tool_use') {
      demand(/^[\w-]+$/.test(block.id), `Invalid tool_use id: ${block.id}`)
      demandObject(block.input, 'input')
      transcript.call(block.id)
    }
  }
}
