import type { Message } from '../agent/model.ts'
import type { RunEvent, ToolCall } from '../contract/run-events.ts'

/** A finished run as the model saw it. Every call gets an answer, since providers refuse a history without. */
export function conversationOf(events: readonly RunEvent[]): Message[] {
  const messages: Message[] = []
  let unanswered: ToolCall[] = []
  for (const event of events) {
    if (event.type === 'run.started') messages.push({ role: 'user', text: event.setup.request.task })
    if (event.type === 'reply.finished' && (event.text || event.calls.length > 0)) {
      messages.push({ role: 'assistant', text: event.text, calls: event.calls })
      unanswered = [...event.calls]
    }
    if (event.type === 'call.finished') {
      const { text, status } = event.observation
      const call = unanswered.shift()
      if (call) messages.push({ role: 'tool', call, text, failed: status !== 'ok' })
    }
  }
  const cutShort = (call: ToolCall): Message => ({
    role: 'tool',
    call,
    text: '[The run ended before this did]',
    failed: true,
  })
  return [...messages, ...unanswered.map(cutShort)]
}
