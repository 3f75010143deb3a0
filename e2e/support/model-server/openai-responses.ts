import { newId } from './script.ts'
import {
  base64In,
  cacheDetails,
  demand,
  demandObject,
  demandOnly,
  namedEvent,
  openAiError,
  partsOf,
  pieces,
  sign,
  textOf,
  toolName,
  Transcript,
  type WireFormat,
} from './wire-format.ts'

export const openAiResponses: WireFormat = {
  contentType: 'text/event-stream',
  closingFrames: 1,
  refusals: {
    overflow: [400, 'Your input exceeds the context window of this model. Please adjust your input and try again.'],
    picture: [400, 'The image data you provided does not represent a valid image.'],
    tools: [400, "Unsupported parameter: 'tools' is not supported with this model."],
  },
  error: openAiError,

  read(body) {
    demandOnly(
      body,
      'model instructions input tools tool_choice temperature max_output_tokens reasoning store include stream text prompt_cache_key',
    )
    demand(body.stream === true, 'Only streaming is served.')
    const transcript = new Transcript()
    body.input.forEach((item, index) => {
      if (item.type === 'reasoning') {
        demand(
          item.encrypted_content === sign(item.id),
          `The reasoning ${item.id} is not stored and cannot be decrypted.`,
        )
        demand(body.input[index + 1]?.id, `The reasoning ${item.id} lacks the item that followed it.`)
      } else if (item.type === 'function_call') {
        demandObject(JSON.parse(item.arguments), 'arguments')
        demand(!item.id || item.id.startsWith('fc_'), 'The id of a function call begins with fc_.')
        if (transcript.lastRole !== 'assistant') transcript.say('assistant', '')
        transcript.call(item.call_id)
      } else if (item.type === 'function_call_output') {
        transcript.answer(item.call_id, textOf(item.output))
      } else {
        demand(['user', 'assistant'].includes(item.role), `Unknown role: ${item.role}`)
        demand(partsOf(item.content, 'text').length === 0, 'A part of text has the type input_text.')
        const pictures = partsOf(item.content, 'input_image').map((part) => base64In(part.image_url))
        transcript.say(item.role, textOf(item.content), pictures)
      }
    })
    const tools = (body.tools ?? []).map((tool) => toolName(tool.name, tool.parameters))
    return { system: body.instructions ?? '', messages: transcript.finish(), tools }
  },

  write({ text, reasoning, calls, usage, cutOff }, body) {
    const response = { id: newId('resp'), object: 'response', model: body.model, status: 'in_progress', output: [] }
    const events = [{ type: 'response.created', response }]
    const output = []
    const add = (item, empty, inner) => {
      const output_index = output.push(item) - 1
      events.push(
        { type: 'response.output_item.added', output_index, item: { ...item, ...empty } },
        ...inner.map((event) => ({ ...event, output_index, item_id: item.id })),
        { type: 'response.output_item.done', output_index, item },
      )
    }

    if (reasoning) {
      const id = newId('rs')
      const encrypted_content = body.include?.includes('reasoning.encrypted_content') ? sign(id) : undefined
      add(
        { type: 'reasoning', id, summary: [{ type: 'summary_text', text: reasoning }], encrypted_content },
        { summary: [] },
        pieces(reasoning).map((delta) => ({ type: 'response.reasoning_summary_text.delta', summary_index: 0, delta })),
      )
    }
    if (text) {
      const part = { type: 'output_text', text, annotations: [] }
      add(
        { type: 'message', id: newId('msg'), role: 'assistant', status: 'completed', content: [part] },
        { status: 'in_progress', content: [] },
        [
          { type: 'response.content_part.added', content_index: 0, part: { ...part, text: '' } },
          ...pieces(text).map((delta) => ({ type: 'response.output_text.delta', content_index: 0, delta })),
          { type: 'response.output_text.done', content_index: 0, text },
          { type: 'response.content_part.done', content_index: 0, part },
        ],
      )
    }
    for (const { id, name, json } of calls) {
      add(
        { type: 'function_call', id: newId('fc'), call_id: id, name, arguments: json, status: 'completed' },
        { status: 'in_progress', arguments: '' },
        [
          ...pieces(json).map((delta) => ({ type: 'response.function_call_arguments.delta', delta })),
          { type: 'response.function_call_arguments.done', name, arguments: json },
        ],
      )
    }

    const status = cutOff ? 'incomplete' : 'completed'
    events.push({
      type: `response.${status}`,
      response: {
        ...response,
        status,
        output,
        incomplete_details: cutOff ? { reason: 'max_output_tokens' } : null,
        usage: usage && {
          input_tokens: usage.inputTokens,
          output_tokens: usage.outputTokens,
          input_tokens_details: cacheDetails(usage),
        },
      },
    })
    return events.map((event, sequence_number) => namedEvent({ ...event, sequence_number }))
  },
}
