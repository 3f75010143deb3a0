// Makes a `Model` of something that cannot call tools: a server's model, or a custom one with `ask`.
import type { AssistantMessage, Message, Model, ModelRequest, Reply, UserMessage } from '../agent/model.ts'
import { BotyardError, messageOf } from '../contract/errors.ts'
import { abortable } from '../platform/async.ts'
import type { BareModel } from './bare-model.ts'
import { instructionsFor, readReply, schemaFor, writeReply, type JsonReply } from './json-protocol.ts'
import { hasPictures } from './messages.ts'

/** The reply, or its JSON text. */
export type AskReply = JsonReply | string

/** A model that keeps its own history. */
export interface AskModel {
  ask(message: string): AskReply | Promise<AskReply>
  clearHistory(): unknown
}

const joined = (...parts: string[]) => parts.filter(Boolean).join('\n\n')

export async function replyInJson(bare: BareModel, request: ModelRequest): Promise<Reply> {
  const { system, messages, tools, signal, onDelta } = request
  const { message, usage, cutOff } = await bare.reply({
    ...(tools.length > 0 ? { system: joined(system, instructionsFor(tools)), schema: schemaFor(tools) } : { system }),
    messages: toTurns(messages),
    tools: [],
    signal,
    onDelta: (part, text) => part === 'reasoning' && onDelta(part, text),
  })
  return { ...announce(message.text, request), usage, cutOff }
}

/** The words are known only once the JSON is whole. */
function announce(raw: string, { tools, onDelta }: ModelRequest): Pick<Reply, 'message' | 'malformed'> {
  const reading = readReply(raw, tools)
  if (reading.message.text) onDelta('text', reading.message.text)
  return reading
}

/** Plain turns that alternate, as many chat templates demand. A reply with several calls becomes a step for each. */
function toTurns(messages: readonly Message[]): (UserMessage | AssistantMessage)[] {
  const turns: (UserMessage | AssistantMessage)[] = []
  const write = (text: string) => text && turns.push({ role: 'assistant', text, calls: [] })
  const tell = (text: string, pictures: Uint8Array[] = []) => {
    const last = turns.at(-1)
    if (last?.role !== 'user') turns.push({ role: 'user', text, pictures })
    else Object.assign(last, { text: joined(last.text, text), pictures: [...(last.pictures ?? []), ...pictures] })
  }
  let caller: AssistantMessage = { role: 'assistant', text: '', calls: [] }
  for (const message of messages) {
    if (message.role === 'user') tell(message.text, message.pictures)
    else if (message.role === 'tool') {
      write(writeReply(caller, message.call))
      tell(`Output of ${message.call.name}:\n${message.text}`)
    } else if (message.calls.length > 0) caller = message
    else write(writeReply(message))
  }
  return turns
}

/** What a custom model's own history holds. */
interface Heard {
  opening: string
  messages: readonly Message[]
  reply: AssistantMessage
}

/** One for each custom model, however many bots share it, since it has only one history. */
const adapters = new WeakMap<AskModel, Model>()

export function fromAskModel(custom: AskModel): Model {
  const model = adapters.get(custom) ?? adapt(custom)
  adapters.set(custom, model)
  return model
}

function adapt(custom: AskModel): Model {
  let heard: Heard | 'nothing' | 'unknown' = 'nothing'
  let turn: Promise<unknown> = Promise.resolve()

  async function reply(request: ModelRequest, signal: AbortSignal): Promise<Reply> {
    const { system, tools } = request
    const messages = [...request.messages]
    const opening = joined(system, instructionsFor(tools))
    const news = typeof heard === 'object' ? newSince(heard, opening, messages) : undefined
    const mustClear = !news && heard !== 'nothing'
    heard = 'unknown'
    let raw: string
    try {
      if (mustClear) await custom.clearHistory()
      signal.throwIfAborted()
      const answer = await custom.ask(news ?? joined(opening, retell(messages)))
      raw = typeof answer === 'string' ? answer : (JSON.stringify(answer) ?? '')
    } catch (error) {
      if (error instanceof BotyardError) throw error
      const message = `The custom model failed: ${messageOf(error)}`
      throw new BotyardError('model-custom-failed', message, 'Check its ask and clearHistory.', { cause: error })
    }
    signal.throwIfAborted()
    const reading = announce(raw, request)
    heard = { opening, messages, reply: reading.message }
    return { ...reading, cutOff: false }
  }

  return {
    seesPictures: () => Promise.resolve(false),
    async reply(request) {
      if (hasPictures(request.messages)) {
        throw new BotyardError('model-no-vision', 'A custom model takes only text.', 'Choose a model that has vision.')
      }
      const earlier = turn
      const mine = abortable(request.signal, (signal) =>
        earlier.then(() => (signal.throwIfAborted(), reply(request, signal))),
      )
      turn = Promise.allSettled([earlier, mine]).then(() => {})
      return mine
    },
  }
}

/** Undefined unless `messages` carry on from what was heard. */
function newSince({ opening, messages: old, reply }: Heard, openingNow: string, messages: Message[]) {
  if (opening !== openingNow || !old.every((message, index) => isSame(message, messages[index]))) return undefined
  const rest = messages.slice(old.length)
  if (isSame(reply, rest[0])) rest.shift()
  // A reply with nothing in it may have been left out of the history.
  else if (reply.text || reply.calls.length > 0) return undefined
  if (rest.length === 0 || rest.some(({ role }) => role === 'assistant')) return undefined
  return rest.map(({ text }) => text).join('\n\n')
}

function isSame(a: Message, b: Message | undefined): boolean {
  const callIds = (message: Message) => (message.role === 'assistant' ? message.calls.map(({ id }) => id).join() : '')
  return a.role === b?.role && a.text === b.text && callIds(a) === callIds(b)
}

function retell(messages: readonly Message[]): string {
  const turns = toTurns(messages)
  return joined(...turns.map(({ role, text }) => `# ${role === 'user' ? 'Message to you' : 'Your reply'}\n\n${text}`))
}
