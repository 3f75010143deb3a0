import type { AssistantMessage } from '../agent/model.ts'
import type { ToolCall } from '../contract/run-events.ts'
import type { ModelSettings } from './model-settings.ts'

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
