// What an extension sees. All of it is promised to keep working, so it stays small.
import type { z } from 'zod'
import type { CustomEnvironment } from './environments/custom/custom-environment.ts'
import type { AskModel } from './models/json-reply.ts'

/** The `mb` of `register(mb)`. Add things only until `register` has returned, or its promise has resolved. */
export interface ExtensionContext {
  readonly z: typeof z
  /** `[extensions.config.NAME]`, with its variables and secrets filled in. */
  readonly config: Record<string, unknown>
  /** Writes to standard error, with the config's secrets masked. */
  readonly logger: Record<'info' | 'warn' | 'error', (...parts: unknown[]) => void>
  /** For this extension's own files. It may not exist yet. */
  readonly dataFolder: string
  /** Honours the proxy variables and the company CA. */
  fetch(url: string | URL, init?: RequestInit): Promise<Response>

  tool<Input>(tool: ToolBasics<Input> & { input: z.ZodType<Input> }): void
  /** `parameters` is the JSON Schema of an object. */
  addTool<Input = Record<string, unknown>>(tool: ToolBasics<Input> & { parameters: Record<string, unknown> }): void
  /** A handler gets one event at a time. While 128 wait for it, newer ones are dropped. */
  on<Type extends keyof ExtensionEvents>(type: Type, handler: (event: ExtensionEvent<Type>) => unknown): void
  addService(service: Service): void
  addPromptFragment(text: string): void
  /** `open` is called while `[channels.NAME]` is there and not disabled, and afresh when that changes. */
  addChannel(name: string, open: (host: ChannelHost) => Channel): void
  /** Serves the models `NAME/…`. `create` gets what follows the slash, for each run. */
  addModelProvider(name: string, create: (model: string) => AskModel | Promise<AskModel>): void
  /** Serves `--sandbox NAME`. `create` is called for each run. */
  addEnvironment(name: string, create: () => CustomEnvironment | Promise<CustomEnvironment>): void
}

interface ToolBasics<Input> {
  name: string
  description: string
  /** Text reaches the model as it is, and anything else as JSON. A throw tells it that the call failed. */
  run(input: Input, context: ToolContext): unknown
}

interface Origin {
  runId: string
  /** Where the message came from, for a run of the console or a channel. */
  chat?: { channel: string; id: string }
}

export interface ToolContext extends Origin {
  /** Aborts when the run is stopped or out of time. */
  signal: AbortSignal
}

export interface Service {
  /** Should return once the service is up. */
  start(): unknown
  stop(): unknown
}

interface Call {
  callId: string
  tool: string
  /** JSON as the model wrote it. */
  arguments: string
}

interface OutputFile {
  /** Its path under `/outputs`. */
  name: string
  /** Where it is on this computer. */
  path: string
  size: number
}

/** A turn is one run: a message, the work on it, and the reply. */
export interface ExtensionEvents {
  'message.in': { text: string }
  'turn.started': { bot: string; model: string }
  reasoning: { text: string }
  'tool.started': Call
  'tool.completed': Call & { output: string }
  'tool.failed': Call & { output: string }
  'approval.requested': Call
  'approval.resolved': Call & { allowed: boolean }
  'reply.out': { text: string }
  'file.out': OutputFile
  'turn.completed': { result: string }
  'turn.failed': { error: string }
}

export type ExtensionEvent<Type extends keyof ExtensionEvents = keyof ExtensionEvents> = {
  [Each in Type]: { type: Each } & Origin & ExtensionEvents[Each]
}[Type]

export interface Channel extends Service {
  /** `text` is what a model wrote, or why the turn failed. */
  deliver(reply: { chatId: string; text: string; files: OutputFile[] }): unknown
  /** `signal` aborts when the question is settled elsewhere, or lapses. Without this method, such calls are denied. */
  approve?(request: Call & { chatId: string }, signal: AbortSignal): Promise<boolean>
  /** The bot's question. Resolves to a choice or other words, as `steer` may instead. Without it, no one is there. */
  ask?(question: { chatId: string; text: string; choices: string[] }, signal: AbortSignal): Promise<string | undefined>
}

export interface ChannelMessage {
  chatId: string
  text: string
  /** The bot gets copies, under names that are made safe. */
  files?: { name: string; data: Uint8Array }[]
  /** Default: the Assistant. */
  bot?: string
}

export interface ChannelHost {
  /** `[channels.NAME]`, with its variables and secrets filled in. */
  readonly config: Record<string, unknown>
  /** A chat's messages take turns. Resolves when this one's reply has been delivered, and never rejects. */
  publish(message: ChannelMessage): Promise<void>
  /** Hands a text to the chat's running bot, or answers its question. False when it should be published instead. */
  steer(chatId: string, text: string): boolean
  /** Stops the chat's turn and those that wait. False when there was none. */
  interrupt(chatId: string): boolean
  /** Messages that are published after this start a new conversation. */
  forget(chatId: string): Promise<void>
  /** For the window and the log. */
  setStatus(state: 'ready' | 'waiting' | 'failed', text: string): void
}
