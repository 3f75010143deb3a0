import type { Script, ScriptedReply } from './model-server.ts'

/** The replies to each message of the user's, in turn. */
export const repliesTo =
  (replies: Record<string, (ScriptedReply | (() => Promise<ScriptedReply>))[]>): Script =>
  ({ messages }) => {
    const asked = messages.findLastIndex(({ role }) => role === 'user')
    const reply = replies[messages[asked].text][messages.slice(asked).filter(({ role }) => role === 'assistant').length]
    return typeof reply === 'function' ? reply() : reply
  }

export const delegate = (task: string, more = {}): ScriptedReply => ({
  calls: [{ name: 'delegate', arguments: { task, ...more } }],
})

/** What the bot with this task was last told, in order. */
export function observationsOf({ requests }, task: string): string[] {
  const { messages } = requests.findLast(({ messages }) => messages[0].text === task)
  return messages.filter(({ role }) => role === 'tool').map(({ text }) => text)
}
