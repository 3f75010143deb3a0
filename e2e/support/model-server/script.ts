import { randomUUID } from 'node:crypto'

export interface Conversation {
  system: string
  /** `aside` is what Botyard added to the text: the top of the folder, or a word on the budget. */
  messages: { role: 'user' | 'assistant' | 'tool'; text: string; aside?: string; pictures?: Buffer[] }[]
  tools: string[]
  /** The text of the latest tool result. */
  lastObservation?: string
  /** How many replies the assistant has given so far. */
  turn: number
}

export interface ScriptedReply {
  text?: string
  reasoning?: string
  /** Short for one call of `shell`. */
  command?: string
  /** Arguments given as a string are sent as they are, so they can be malformed. */
  calls?: { name: string; arguments: object | string }[]
  /** 10 in and 5 out unless given; null reports none. */
  usage?: { inputTokens: number; outputTokens: number; cacheReadTokens?: number; cacheWriteTokens?: number } | null
  /** Report that the reply reached the limit on output tokens. */
  cutOff?: boolean

  /** Fail with this HTTP status, `error` as its message, and `retryAfter` seconds to wait. */
  status?: number
  error?: string
  retryAfter?: number
  /** Refuse in this API's own words: the conversation is too long, or a picture or tools are not taken. */
  refuse?: 'overflow' | 'picture' | 'tools'
  /** Never answer, or stream the reply and never finish it. */
  hang?: true | 'mid-stream'
  /** Stream the reply without its closing events, then end the response or reset the connection. */
  cut?: true | 'reset'
  /** Send exactly these pieces of a stream, to imitate one server's habits. */
  frames?: string[]
}

export type Script = (conversation: Conversation) => ScriptedReply | Promise<ScriptedReply>

export function toConversation({
  system,
  messages: whole,
  tools,
}: Pick<Conversation, 'system' | 'messages' | 'tools'>): Conversation {
  const messages = whole.map((message) => {
    const [text, aside] = message.text.split(
      /\n\n(\[(?:The top of|Botyard: this is|Botyard: your budget) .*\](?:\n\[.*\])?)$/,
    )
    return aside ? { ...message, text, aside } : message
  })
  const lastObservation = messages.findLast(({ role }) => role === 'tool')?.text
  return { system, messages, tools, lastObservation, turn: messages.filter(({ role }) => role === 'assistant').length }
}

export function planReply({ text = '', reasoning = '', command, calls = [], usage, cutOff = false }: ScriptedReply) {
  const all = command === undefined ? calls : [{ name: 'shell', arguments: { command } }, ...calls]
  return {
    text,
    reasoning,
    cutOff,
    usage: usage === undefined ? { inputTokens: 10, outputTokens: 5 } : usage,
    calls: all.map((call) => ({
      id: newId('call'),
      name: call.name,
      json: typeof call.arguments === 'string' ? call.arguments : JSON.stringify(call.arguments),
    })),
  }
}

export type PlannedReply = ReturnType<typeof planReply>

export function newId(prefix: string) {
  return `${prefix}_${randomUUID().replaceAll('-', '')}`
}
