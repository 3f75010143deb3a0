import type { Usage } from '../contract/spending.ts'
import type { Message } from './model.ts'

const BYTES_PER_TOKEN = 3.5
const TOKENS_PER_PICTURE = 1500
const NEARLY_FULL = 0.8
/** Below this share, a summary would free too little to pay for itself. */
const WORTH_SUMMARIZING = 0.3
const KEPT_SHARE = 0.15
/** The model has not seen the latest results yet, so they get more room. */
const LATEST_SHARE = 0.4

export function estimateTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN)
}

export function sizeOf(messages: readonly Message[]): number {
  return messages.reduce((sum, message) => {
    const calls = message.role === 'assistant' ? message.calls.map((call) => call.arguments).join('') : ''
    const pictures = message.role === 'user' ? (message.pictures?.length ?? 0) : 0
    return sum + estimateTokens(message.text + calls) + pictures * TOKENS_PER_PICTURE
  }, 0)
}

function replyStarts(messages: readonly Message[]): number[] {
  return messages.flatMap(({ role }, index) => (role === 'assistant' ? index : []))
}

/** Cutting only in front of a reply keeps each call with its result. */
function startOfLast(messages: readonly Message[], replies: number): number {
  return replies === 0 ? messages.length : (replyStarts(messages).at(-replies) ?? messages.length)
}

export function condensed(messages: readonly Message[], task: string, summary: string, keptReplies: number): Message[] {
  const text = `${task}\n\n[You have worked on this for a while. Your notes on it so far:]\n${summary}`
  return [{ role: 'user', text }, ...messages.slice(startOfLast(messages, keptReplies))]
}

/** What a summary keeps word for word. "Go on" means nothing without the task before it. */
export const taskWith = (task: string, message: string) => `${task}\n\n[The user then wrote:]\n${message}`

/** What one bot has said and been told, and how much of its model's context that takes. */
export class Conversation {
  private list: Message[] = []
  private estimate = 0
  /** By how much the server's last count was above the estimate. */
  private underestimate = 0

  constructor(
    private task: string,
    messages: Message[],
    /** Of the system prompt and the tools. */
    private readonly fixedTokens: number,
  ) {
    this.replace(messages)
  }

  get messages(): readonly Message[] {
    return this.list
  }

  get tokens(): number {
    return this.fixedTokens + this.estimate + this.underestimate
  }

  get canShrink(): boolean {
    return this.list.length > 1
  }

  push(message: Message): void {
    this.list.push(message)
    this.estimate += sizeOf([message])
  }

  /** From the user, while the bot works. */
  tell(text: string): void {
    this.push({ role: 'user', text })
    this.task = taskWith(this.task, text)
  }

  /** Adds to the last message, which the model has yet to see. Some servers take no other after a tool's result. */
  remark(note: string): void {
    const last = this.list.pop()
    if (last) this.list.push({ ...last, text: `${last.text}\n\n${note}` })
    this.estimate += estimateTokens(note)
  }

  /** Takes the server's count for the conversation as it now stands. */
  measured({ inputTokens }: Usage): void {
    this.underestimate = Math.max(0, inputTokens - this.fixedTokens - this.estimate)
  }

  isNearlyFull(limit: number): boolean {
    const removable = this.tokens - this.fixedTokens - estimateTokens(this.task)
    return this.canShrink && this.tokens > limit * NEARLY_FULL && removable > limit * WORTH_SUMMARIZING
  }

  /** What to summarise so that the rest fits well into `room` tokens. At least one reply is among it. */
  split(room: number): { older: Message[]; keptReplies: number } {
    let keptReplies = 0
    for (const start of replyStarts(this.list).slice(1).reverse()) {
      const allowed = keptReplies === 0 ? room * LATEST_SHARE : Math.min(room * KEPT_SHARE, this.estimate / 2)
      if (sizeOf(this.list.slice(start)) > allowed) break
      keptReplies += 1
    }
    return { older: this.list.slice(0, startOfLast(this.list, keptReplies)), keptReplies }
  }

  condense(summary: string, keptReplies: number): void {
    this.replace(condensed(this.list, this.task, summary, keptReplies))
  }

  /** Returns whether there were any. */
  dropPictures(note: string): boolean {
    const hasPictures = (message: Message) => message.role === 'user' && Boolean(message.pictures?.length)
    if (!this.list.some(hasPictures)) return false
    this.replace(this.list.map((message) => (hasPictures(message) ? { role: 'user', text: note } : message)))
    return true
  }

  private replace(messages: Message[]): void {
    this.list = messages
    this.estimate = sizeOf(messages)
    this.underestimate = 0
  }
}
