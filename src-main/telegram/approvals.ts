import { randomUUID } from 'node:crypto'
import { InlineKeyboard } from 'grammy'
import type { Client } from './client.ts'

/** Questions that wait for a button. */
export class Approvals {
  private readonly waiting = new Map<string, { chatId: number; answer: (allowed: boolean) => void }>()

  constructor(private readonly client: Client) {}

  /** Resolves to false when `signal` aborts. */
  async ask(chatId: number, text: string, signal: AbortSignal): Promise<boolean> {
    if (signal.aborted) return false
    const id = randomUUID()
    const answered = new Promise<boolean | undefined>((answer) => {
      this.waiting.set(id, { chatId, answer })
      signal.addEventListener('abort', () => answer(undefined))
    })
    try {
      const buttons = new InlineKeyboard().text('Allow', `allow ${id}`).text('Deny', `deny ${id}`)
      const messageId = await this.client.say(chatId, text, buttons)
      const allowed = await answered
      const outcome = allowed === undefined ? 'No longer waiting' : allowed ? 'Allowed' : 'Denied'
      const reply_markup = new InlineKeyboard().text(outcome, 'settled')
      // Only for show: a late press finds no question.
      void this.client.api.editMessageReplyMarkup(chatId, messageId ?? 0, { reply_markup }).catch(() => {})
      return allowed === true
    } finally {
      this.waiting.delete(id)
    }
  }

  /** Returns what to show to the one who pressed. */
  press(chatId: number, data: string): string {
    const [choice, id = ''] = data.split(' ')
    const question = this.waiting.get(id)
    if (question?.chatId !== chatId) return 'This question is no longer open.'
    this.waiting.delete(id)
    question.answer(choice === 'allow')
    return choice === 'allow' ? 'Allowed' : 'Denied'
  }
}
