import type { ToolCall } from '../contract/run-events.ts'
import type { Usage } from '../contract/spending.ts'

export interface ToolSpec {
  name: string
  description: string
  /** JSON Schema of the arguments. */
  parameters: Record<string, unknown>
}

export interface AssistantMessage {
  role: 'assistant'
  text: string
  calls: ToolCall[]
  /** Whatever the provider that wrote this reply needs back with it, such as signed reasoning. No one else reads it. */
  native?: unknown
}

export interface UserMessage {
  role: 'user'
  text: string
  /** JPEGs. A server that says it takes none makes the reply reject with the code `model-no-vision`. */
  pictures?: Uint8Array[]
}

export type Message = UserMessage | AssistantMessage | { role: 'tool'; call: ToolCall; text: string; failed: boolean }

export interface ModelRequest {
  system: string
  /** Each call of an assistant message is answered, in order, by the tool messages that follow it. */
  messages: readonly Message[]
  tools: readonly ToolSpec[]
  signal: AbortSignal
  onDelta: (part: 'text' | 'reasoning', text: string) => void
  /** Asked when the server turns the request away for now. After the wait, the reply begins afresh. */
  mayWait?: (milliseconds: number) => boolean
}

export interface Reply {
  message: AssistantMessage
  /** Missing when the server reports none. */
  usage?: Usage
  /** The reply hit the limit on output tokens. */
  cutOff: boolean
  /** The reply could not be understood, and has no calls. This tells the model what to send instead. */
  malformed?: string
}

/** Asked before each request, so a token may expire between two of them. */
export type TokenProvider = () => string | Promise<string>

export interface Model {
  /**
   * Keeps no history of its own. Must reject promptly once `signal` aborts, and with a `BotyardError` for anything
   * that a user can mend. A stream that ends early is a failure, never a short reply.
   */
  reply(request: ModelRequest): Promise<Reply>
  /** Only where the provider can be asked. */
  seesPictures?(signal: AbortSignal): Promise<boolean>
  /** How many tokens a request may hold, with room left for the reply. `undefined` when that is not known. */
  contextTokens?(signal: AbortSignal): Promise<number | undefined>
  /** In US dollars. `undefined` when the price is not known. */
  costOf?(usage: Usage): number | undefined
}
