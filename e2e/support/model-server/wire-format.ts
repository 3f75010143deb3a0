import { createHash } from 'node:crypto'
import type { IncomingHttpHeaders } from 'node:http'
import type { Conversation, PlannedReply, ScriptedReply } from './script.ts'

export interface WireFormat {
  contentType: string
  /** How many frames at the end of a stream say that it is whole. */
  closingFrames: number
  refusals: Record<ScriptedReply['refuse'], [status: number, message: string]>
  /** Throws a `Refusal` where the real API would answer with an error. */
  read(body, headers: IncomingHttpHeaders): Pick<Conversation, 'system' | 'messages' | 'tools'>
  write(reply: PlannedReply, body): string[]
  error(status: number, message: string): object
}

export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly retryAfter?: number,
  ) {
    super(message)
  }
}

export function demand(condition: unknown, message: string) {
  if (!condition) throw new Refusal(400, message)
}

export function demandOnly(fields: object, allowed: string) {
  const unknown = Object.keys(fields).find((field) => !allowed.split(' ').includes(field))
  demand(!unknown, `Unknown parameter: ${unknown}`)
}

export function demandObject(value: unknown, what: string) {
  demand(value && typeof value === 'object' && !Array.isArray(value), `${what} must be an object.`)
}

export function toolName(name: string, schema: unknown) {
  demand(/^[\w-]{1,64}$/.test(name ?? ''), `Invalid tool name: ${name}`)
  demandObject(schema, `The schema of ${name}`)
  return name
}

/** Collects a history, and holds it to the rule that each call is answered once before the conversation moves on. */
export class Transcript {
  #messages: Conversation['messages'] = []
  #unanswered: string[] = []

  /** `pictures` are base64. */
  say(role: 'user' | 'assistant', text: string, pictures: string[] = []) {
    this.#demandAnswers()
    demand(typeof text === 'string', 'Content must be text.')
    const jpegs = pictures.map((picture) => Buffer.from(picture, 'base64'))
    demand(
      jpegs.every((jpeg) => jpeg.readUInt16BE() === 0xffd8),
      'The upload is not a JPEG.',
    )
    this.#messages.push({ role, text, ...(jpegs.length > 0 && { pictures: jpegs }) })
  }

  call(id: string) {
    demand(id, 'A call needs an id.')
    this.#unanswered.push(id)
  }

  answer(id: string, text: string) {
    demand(this.#unanswered.includes(id), `The result for ${id} follows no such call.`)
    demand(typeof text === 'string', 'A result must be text.')
    this.#unanswered.splice(this.#unanswered.indexOf(id), 1)
    this.#messages.push({ role: 'tool', text })
  }

  get lastRole() {
    return this.#messages.at(-1)?.role
  }

  finish() {
    this.#demandAnswers()
    demand(this.#messages.length > 0, 'There are no messages.')
    return this.#messages
  }

  #demandAnswers() {
    demand(this.#unanswered.length === 0, `No result follows the call ${this.#unanswered[0]}.`)
  }
}

export function textOf(content): string {
  return Array.isArray(content) ? content.map((part) => part.text ?? '').join('') : content
}

export function partsOf(content, type: string) {
  return Array.isArray(content) ? content.filter((part) => part.type === type) : []
}

export function base64In(dataUrl: string) {
  const [kind, data] = dataUrl.split(',')
  demand(kind === 'data:image/jpeg;base64', 'Only a JPEG in a data URL is served.')
  return data
}

/** Small pieces, so that a client has to join them. */
export function pieces(text: string): string[] {
  return text.match(/.{1,12}/gsu) ?? []
}

export function sign(text: string) {
  return `signed-${createHash('sha256').update(text).digest('hex').slice(0, 24)}`
}

export function namedEvent(event: { type: string }) {
  return `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`
}

export function dataEvent(data: object) {
  return `data: ${JSON.stringify(data)}\n\n`
}

export function cacheDetails({ cacheReadTokens = 0, cacheWriteTokens = 0 }) {
  return { cached_tokens: cacheReadTokens, cache_write_tokens: cacheWriteTokens }
}

export function openAiError(status: number, message: string) {
  return { error: { message, type: status >= 500 ? 'server_error' : 'invalid_request_error', param: null, code: null } }
}
