import { randomBytes } from 'node:crypto'
import type { AssistantMessage, Message } from '../agent/model.ts'
import { orUndefined } from '../contract/errors.ts'
import type { ToolCall } from '../contract/run-events.ts'
import type { ModelSettings } from './bare-model.ts'

export interface NativeContent<Content> {
  write(text: string, calls: ToolCall[], content: Content): AssistantMessage
  /** Undefined unless this very model wrote the message, and its calls are still the ones it made. */
  read(message: AssistantMessage): Content | undefined
}

/** Signed reasoning is valid only for the model that signed it, so it is kept under that model's name. */
export function nativeContent<Content>({ provider, name }: ModelSettings): NativeContent<Content> {
  const stampOf = (calls: ToolCall[]) =>
    [provider.protocol, provider.name, name, ...calls.map(({ id }) => id)].join(' ')
  return {
    write: (text, calls, content) => ({ role: 'assistant', text, calls, native: { stamp: stampOf(calls), content } }),
    read(message) {
      const native = message.native as { stamp?: string; content?: Content } | undefined
      return native?.stamp === stampOf(message.calls) ? native.content : undefined
    },
  }
}

export const hasPictures = (messages: readonly Message[]) =>
  messages.some((message) => message.role === 'user' && message.pictures?.length)

export const base64Of = (jpeg: Uint8Array) => Buffer.from(jpeg).toString('base64')
export const dataUrlOf = (jpeg: Uint8Array) => `data:image/jpeg;base64,${base64Of(jpeg)}`

/** Some servers give a call no id, or give all of a reply's calls the same one, and send nothing for no arguments. */
export function completeCall(call: Partial<ToolCall>, earlier: readonly ToolCall[]): ToolCall {
  const usableId = earlier.some(({ id }) => id === call.id) ? undefined : call.id
  return {
    id: usableId || `call_${randomBytes(12).toString('hex')}`,
    name: call.name ?? '',
    arguments: call.arguments?.trim() ? call.arguments : '{}',
  }
}

/** Servers parse the calls in the history, so one malformed call sent back as written would fail every later turn. */
export function argumentsObject(json: string): Record<string, unknown> {
  return parseObject(json) ?? {}
}

/** Well-formed arguments keep their spelling, which the server's prompt cache depends on. */
export function argumentsJson(json: string): string {
  return parseObject(json) ? json : '{}'
}

function parseObject(json: string): Record<string, unknown> | undefined {
  const value = orUndefined((): unknown => JSON.parse(json))
  return value && typeof value === 'object' && !Array.isArray(value) ? (value as Record<string, unknown>) : undefined
}
