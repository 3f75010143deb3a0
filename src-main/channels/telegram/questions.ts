import { randomUUID } from 'node:crypto'
import { InlineKeyboard } from 'grammy'
import type { Client } from './client.ts'

export interface Choice {
  label: string
  /** Shown once it is chosen. */
  outcome: string
}

/** Questions that wait for a button. */
export class Questions {
  private readonly waiting = new Map<string, { chatId: number; choices: Choice[]; answer: (choice: Choice) => void }>()

  constructor(private readonly client: Client) {}

  /** Resolves to nothing when `signal` aborts. `rows` are the buttons as they are laid out. */
  async ask(chatId: number, text: string, rows: Choice[][], signal: AbortSignal): Promise<Choice | undefined> {
    if (signal.aborted) return undefined
    const [id, choices] = [randomUUID(), rows.flat()]
    const answered = new Promise<Choice | undefined>((answer) => {
      this.waiting.set(id, { chatId, choices, answer })
      signal.addEventListener('abort', () => answer(undefined))
    })
    try {
      const buttonOf = (choice: Choice) => InlineKeyboard.text(choice.label, `${choices.indexOf(choice)} ${id}`)
      const buttons = rows.length > 0 ? new InlineKeyboard(rows.map((row) => row.map(buttonOf))) : undefined
      const messageId = await this.client.say(chatId, text, buttons)
      const choice = await answered
      const reply_markup = new InlineKeyboard().text(choice?.outcome ?? 'No longer waiting', 'settled')
      // Only for show: a late press finds no question.
      if (buttons) void this.client.api.editMessageReplyMarkup(chatId, messageId ?? 0, { reply_markup }).catch(() => {})
      return choice
    } finally {
      this.waiting.delete(id)
    }
  }

  /** Returns what to show to the one who pressed. */
  press(chatId: number, data: string): string {
    const [index, id = ''] = data.split(' ')
    const question = this.waiting.get(id)
    const choice = question?.choices[Number(index)]
    if (question?.chatId !== chatId || !choice) return 'This question is no longer open.'
    this.waiting.delete(id)
    question.answer(choice)
    return choice.outcome
  }
}
