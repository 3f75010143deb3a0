import { condensed, taskWith } from '../agent/conversation.ts'
import type { Message } from '../agent/model.ts'
import { shorten } from '../agent/summary.ts'
import type { RunEvent, ToolCall } from '../contract/run-events.ts'
import type { RunRequest } from '../contract/run-request.ts'

const MAX_CHILD_NOTES = 4000

const RESUMING = [
  'Your work on the task was interrupted, and you are now in a new sandbox. Go on from where you were, and do not do',
  'again what is done. Whatever you had outside the folder is gone, and what you had put in /outputs has been handed over.',
].join(' ')

/** What the runs before this one come to. */
export interface Earlier {
  messages: readonly Message[]
  /** Of the last one, unless it was done. */
  openTask?: string
}

export const NOTHING_EARLIER: Earlier = { messages: [] }

export function taskOf(request: RunRequest, { openTask }: Earlier): string {
  if (openTask === undefined) return request.task
  return request.resume ? openTask : taskWith(openTask, request.task)
}

export function openingOf(request: RunRequest): string {
  return request.resume ? RESUMING : request.task
}

/** A finished run as its main bot saw it, after `earlier`. Every call gets an answer, as providers demand. */
export function conversationOf(events: readonly RunEvent[], earlier = NOTHING_EARLIER): Earlier {
  let messages = [...earlier.messages]
  let task = ''
  let unanswered: ToolCall[] = []
  let isCalling = false
  let childCalls: string[] = []
  let depth = 0
  const unread: string[] = []
  function read(): void {
    for (const text of unread.splice(0)) {
      messages.push({ role: 'user', text })
      task = taskWith(task, text)
    }
  }
  for (const event of events) {
    if (event.type === 'message.typed') unread.push(event.text)
    if (event.type === 'child.started') depth += 1
    if (event.type === 'child.finished') depth -= 1
    if (depth > 0) {
      if (event.type === 'call.started') childCalls.push(event.summary)
    } else if (event.type === 'run.started') {
      task = taskOf(event.setup.request, earlier)
      messages.push({ role: 'user', text: openingOf(event.setup.request) })
    } else if (event.type === 'folder.shown') {
      messages.push({ role: 'user', text: `${messages.pop()?.text}\n\n${event.text}` })
    } else if (event.type === 'messages.read') {
      read()
    } else if (event.type === 'summary.finished') {
      messages = condensed(messages, task, event.text, event.keptReplies)
    } else if (event.type === 'reply.finished') {
      const { text, calls, correction } = event
      if (text.trim() || calls.length > 0) messages.push({ role: 'assistant', text, calls })
      if (correction) messages.push({ role: 'user', text: correction })
      unanswered = [...calls]
    } else if (event.type === 'call.started') {
      isCalling = true
      childCalls = []
    } else if (event.type === 'call.finished') {
      const { text, status } = event.observation
      const call = unanswered.shift()
      if (call) messages.push({ role: 'tool', call, text, failed: status !== 'ok' })
      isCalling = false
    }
  }
  const answers = unanswered.map((call, index): Message => {
    const text = index === 0 && isCalling ? cutShort(childCalls) : '[The run ended before this began]'
    return { role: 'tool', call, text, failed: true }
  })
  messages.push(...answers)
  read()
  const last = events.at(-1)
  const isDone = last?.type === 'run.finished' && last.outcome === 'done'
  return { messages, openTask: isDone ? undefined : task }
}

function cutShort(childCalls: string[]): string {
  const note = '[The run ended before this did. It may have had some or all of its effect: check before you repeat it]'
  if (childCalls.length === 0) return note
  return `${note}\nThe helper had begun these:\n${shorten(childCalls.join('\n'), MAX_CHILD_NOTES)}`
}
