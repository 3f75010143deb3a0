import { join } from 'node:path'
import type { CallbackQuery, Message, Update } from 'grammy/types'
import type { Channel, ChannelHost, ChannelMessage, ExtensionContext } from '../../extension-api.ts'
import { Client, MAX_IN_MB, MAX_OUT_MB, MEGABYTE } from './client.ts'
import { pollInTurn } from './poller.ts'
import { Questions, type Choice } from './questions.ts'
import { admits, mayHear, readSettings, type Settings } from './settings.ts'

const MAX_FILES_OUT = 20
/** Telegram shows "typing" for five seconds. */
const TYPING_MS = 4500
/** A stranger must not be able to use up the bot's rate limit. */
const REFUSE_EVERY_MS = 60_000

const [ALLOW, DENY] = [
  { label: 'Allow', outcome: 'Allowed' },
  { label: 'Deny', outcome: 'Denied' },
]

const HELP = `Send a message, a document or a photo of up to ${MAX_IN_MB} MB.

/new starts a new conversation.
/stop stops the work on your messages.`

export class TelegramChannel implements Channel {
  private readonly settings: Settings
  private readonly stopping = new AbortController()
  private readonly client: Client
  private readonly questions: Questions
  private readonly refused = new Set<string>()
  private readonly typing = new Map<number, { turns: number; timer: NodeJS.Timeout }>()
  private polling?: Promise<void>

  constructor(
    private readonly mb: ExtensionContext,
    private readonly host: ChannelHost,
  ) {
    this.settings = readSettings(mb, host.config)
    this.client = new Client(mb, this.settings, this.stopping.signal)
    this.questions = new Questions(this.client)
  }

  start(): void {
    const { client, host, mb } = this
    const lockFolder = join(mb.dataFolder, `poller-${parseInt(this.settings.bot_token)}`)
    const handle = (update: Update, botName: string, rest: Message[]) => this.logged(this.handle(update, botName, rest))
    this.polling = pollInTurn({ client, host, lockFolder, handle }, this.stopping.signal).catch((error: unknown) =>
      host.setStatus('failed', `Messages cannot be received: ${client.explain(error)}`),
    )
  }

  async stop(): Promise<void> {
    this.stopping.abort()
    for (const { timer } of this.typing.values()) clearInterval(timer)
    await this.polling
  }

  deliver: Channel['deliver'] = async ({ chatId, text, files }) => {
    const { client } = this
    const chat = Number(chatId)
    if (!mayHear(this.settings, chat)) throw new Error('It is no longer admitted.')
    await this.plainly(client.say(chat, text.trim() || files.length > 0 ? text : 'Done.'))
    const missed = files.length > MAX_FILES_OUT ? [`${files.length - MAX_FILES_OUT} more files: too many`] : []
    for (const file of files.slice(0, MAX_FILES_OUT)) {
      if (file.size > MAX_OUT_MB * MEGABYTE) missed.push(`${file.name}: over ${MAX_OUT_MB} MB`)
      else await client.sendFile(chat, file).catch((error) => missed.push(`${file.name}: ${client.explain(error)}`))
    }
    const note = ['These were not sent. Find them on the Runs screen in Botyard.', ...missed].join('\n')
    if (missed.length > 0) await this.plainly(client.say(chat, note))
  }

  approve: Channel['approve'] = async ({ chatId, tool, arguments: given }, signal) =>
    (await this.choose(chatId, `The bot wants to use ${tool} with:\n\n${given}`, [[ALLOW, DENY]], signal)) === ALLOW

  ask: Channel['ask'] = async ({ chatId, text, choices }, signal) => {
    const rows = choices.map((label) => [{ label, outcome: label }])
    return (await this.choose(chatId, text, rows, signal))?.label
  }

  private async choose(chatId: string, text: string, rows: Choice[][], signal: AbortSignal) {
    if (!mayHear(this.settings, Number(chatId))) return undefined
    return this.plainly(this.questions.ask(Number(chatId), text, rows, AbortSignal.any([signal, this.stopping.signal])))
  }

  /** Waits for no reply, so that a busy chat holds up no other. */
  private async handle({ message, callback_query }: Update, botName: string, rest: Message[]): Promise<void> {
    if (callback_query) return this.onPress(callback_query)
    if (!message?.from) return
    const { chat, from } = message
    const parts = [message, ...rest]
    const text = parts.flatMap((part) => part.text ?? part.caption ?? []).join('\n\n')
    const [, command, addressee = botName] = /^\/(start|help|new|stop)(?:@(\w+))?(?:\s|$)/.exec(text) ?? []
    if (addressee.toLowerCase() !== botName.toLowerCase()) return
    const isUsable = Boolean(text || message.document || message.photo)
    // In a group, that is someone joining, a pinned message and the like.
    if (!isUsable && chat.type !== 'private') return
    if (!admits(this.settings, chat.id, from.id)) return this.refuse(chat.id, from.id)

    const chatId = String(chat.id)
    if (command === 'new') {
      this.host.interrupt(chatId)
      void this.host.forget(chatId).then(() => this.tell(chat.id, 'This is a new conversation.'))
    } else if (command === 'stop') {
      if (!this.host.interrupt(chatId)) this.tell(chat.id, 'Nothing is going on.')
    } else if (command || !isUsable) {
      this.tell(chat.id, HELP)
    } else {
      const isPlain = parts.every((part) => !part.document && !part.photo)
      if (isPlain && this.host.steer(chatId, text)) return
      const fetched = await Promise.all(parts.map((part) => this.filesOf(part)))
      if (this.stopping.signal.aborted) return
      const failure = fetched.find((result) => typeof result === 'string')
      if (failure) return this.tell(chat.id, rest.length > 0 ? `The album was not read. ${failure}` : failure)
      const files = fetched.flatMap((result) => (typeof result === 'object' ? result : []))
      this.typeDuring(chat.id, this.host.publish({ chatId, text, files, bot: this.settings.bot }))
    }
  }

  private onPress({ id, from, message, data = '' }: CallbackQuery): void {
    const text =
      message && admits(this.settings, message.chat.id, from.id)
        ? this.questions.press(message.chat.id, data)
        : `You may not answer this. Your user id is ${from.id}.`
    void this.logged(this.client.api.answerCallbackQuery(id, { text }))
  }

  private refuse(chatId: number, userId: number): void {
    const key = `${chatId} ${userId}`
    if (this.refused.has(key)) return
    this.refused.add(key)
    setTimeout(() => this.refused.delete(key), REFUSE_EVERY_MS).unref()
    this.mb.logger.info(`Refused the user ${userId} in the chat ${chatId}.`)
    const remedy = "The bot's owner can add them under Telegram in Botyard's Settings."
    this.tell(chatId, `You are not admitted. Your user id is ${userId}, and this chat's id is ${chatId}. ${remedy}`)
  }

  /** Resolves to text when the file cannot be had. */
  private async filesOf({ document, photo }: Message): Promise<ChannelMessage['files'] | string> {
    // The sizes of a photo come smallest first.
    const file = document ?? photo?.at(-1)
    if (!file) return []
    const tooLarge = `That file is over ${MAX_IN_MB} MB, which is all that a bot can receive. Send a smaller one.`
    if ((file.file_size ?? 0) > MAX_IN_MB * MEGABYTE) return tooLarge
    try {
      const data = await this.client.download(file.file_id, this.stopping.signal)
      return data ? [{ name: document ? (document.file_name ?? 'document') : 'photo.jpg', data }] : tooLarge
    } catch (error) {
      return `That file could not be fetched (${this.client.explain(error)}). Send it again.`
    }
  }

  private typeDuring(chatId: number, turn: Promise<void>): void {
    const show = () => void this.client.once.sendChatAction(chatId, 'typing').catch(() => {})
    const typing = this.typing.get(chatId) ?? { turns: 0, timer: setInterval(show, TYPING_MS).unref() }
    this.typing.set(chatId, typing)
    if (typing.turns++ === 0) show()
    void turn.then(() => {
      if (--typing.turns > 0) return
      clearInterval(typing.timer)
      this.typing.delete(chatId)
    })
  }

  private tell(chatId: number, text: string): void {
    void this.logged(this.client.say(chatId, text))
  }

  /** grammY's errors may hold the address of the request, and with that the token. */
  private plainly<Value>(work: Promise<Value>): Promise<Value> {
    return work.catch((error: unknown) => Promise.reject(new Error(this.client.explain(error))))
  }

  private async logged(work: Promise<unknown>): Promise<void> {
    await work.catch((error) => this.stopping.signal.aborted || this.mb.logger.error(this.client.explain(error)))
  }
}

export function register(mb: ExtensionContext): void {
  mb.addChannel('telegram', (host) => new TelegramChannel(mb, host))
}
