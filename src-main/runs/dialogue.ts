import { randomUUID } from 'node:crypto'
import pLimit from 'p-limit'
import { z } from 'zod'
import type { Budget } from '../agent/budget.ts'
import type { Tool } from '../agent/tool.ts'
import type { NewRunEvent, Question } from '../contract/run-events.ts'
import { deferred, unlessAborted } from '../platform/async.ts'

/** Gives a choice or other words, or nothing when no one answers. `signal` aborts when the question is over. */
export type Answer = (question: Question, signal: AbortSignal) => string | undefined | Promise<string | undefined>

/** What passes between a run and its user while it goes: questions one way, and messages the other. */
export class Dialogue {
  /** A user is asked one thing at a time. */
  readonly inTurn = pLimit(1)
  /** That of the bot at work, which the user's time to think does not count against. */
  budget?: Budget
  private readonly messages: string[] = []
  private open?: { question: Question; settle: (text?: string) => void }
  private isOver = false

  constructor(
    private readonly emit: (event: NewRunEvent) => void,
    private readonly mask: (text: string) => string,
    private readonly answer?: Answer,
  ) {}

  get isAttended(): boolean {
    return this.answer !== undefined
  }

  /** It answers the bot's question, if one is open. False when the bot will take no further step. */
  say(text: string): boolean {
    if (this.isOver) return false
    if (this.open && !this.open.question.host) this.settle(this.open.question.id, text)
    else {
      this.messages.push(text)
      this.emit({ type: 'message.typed', text })
    }
    return true
  }

  /** By its id, so that a double click cannot answer the next question unseen. */
  settle(id: string, text?: string): void {
    if (this.open?.question.id !== id) return
    this.open.settle(text)
    this.open = undefined
  }

  /** For one bot: gives the messages that it has not had. A child gets only those typed while it works. */
  reader(isChild: boolean): () => string[] {
    let read = isChild ? this.messages.length : 0
    return () => this.messages.slice(read, (read = this.messages.length))
  }

  end(): void {
    this.isOver = true
  }

  ask({ text, choices, host }: Omit<Question, 'id'>, signal: AbortSignal): Promise<string | undefined> {
    return this.inTurn(async () => {
      signal.throwIfAborted()
      const question = { id: randomUUID(), text: this.mask(text), choices: choices.map(this.mask), host }
      const { promise, resolve: settle } = deferred<string | undefined>()
      const over = new AbortController()
      const resume = this.budget?.pause()
      this.open = { question, settle }
      this.emit({ type: 'question.asked', question })
      const inFront = async () => this.answer?.(question, AbortSignal.any([signal, over.signal]))
      void inFront().then(settle, () => settle(undefined))
      const answer = (await unlessAborted(promise, signal).catch(() => undefined))?.trim() || undefined
      this.open = undefined
      over.abort()
      this.emit({ type: 'question.answered', text: answer })
      resume?.()
      signal.throwIfAborted()
      return answer
    })
  }
}

const input = z.object({
  question: z.string().regex(/\S/).max(2000),
  choices: z
    .array(z.string().regex(/\S/).max(200))
    .max(8)
    .nullish()
    .describe('Likely answers. The user may give another.'),
})

const NO_ONE =
  'No one is there to answer. Go on with the safest choice and say which you took, or stop and say what you need to know.'

export function askUserTool(dialogue: Dialogue): Tool<z.infer<typeof input>> {
  return {
    name: 'ask_user',
    description:
      'Asks the user one question, and waits for the answer. Use it when only they can know and a wrong guess would be costly, and never end your work with a question instead.',
    input,
    onlySpeaks: true,
    summarize: ({ question }) => `ask_user ${question}`,
    async run({ question, choices }, signal) {
      const answer = await dialogue.ask({ text: question, choices: [...new Set(choices ?? [])] }, signal)
      return { status: 'ok', text: answer === undefined ? NO_ONE : `The user answered: ${answer}` }
    },
  }
}
