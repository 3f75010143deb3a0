import { join } from 'node:path'
import { toProblem, type Problem } from './contract/errors.ts'
import type { Chat } from './contract/run-request.ts'
import type { Engine, StartedRun } from './engine.ts'
import type { Channel, ChannelHost, ChannelMessage, ExtensionContext, ExtensionEvent } from './extension-api.ts'
import type { OutputFile } from './extensions/events.ts'
import { ReceivedFiles } from './extensions/received-files.ts'

export interface Line {
  channel: Channel
  logger: ExtensionContext['logger']
}

const SHUTTING_DOWN = 'Botyard is shutting down. Send your message again when it is back.'

const keyOf = ({ channel, id }: Chat) => `${channel}\0${id}`
const inWords = ({ message, hint }: Problem) => [message, hint].filter(Boolean).join('\n')

/** Carries messages from channels to runs, and replies and approvals back. */
export class Switchboard {
  private readonly turns = new Map<string, Promise<void>>()
  private readonly going = new Map<string, StartedRun>()
  private readonly questions = new Map<string, AbortController>()
  private isClosed = false

  /** `lineTo` is asked each time, because a channel may be restarted during a turn. */
  constructor(
    private readonly engine: Engine,
    private readonly lineTo: (channel: string) => Line | undefined,
  ) {}

  hostFor(channel: string): Omit<ChannelHost, 'config' | 'setStatus'> {
    const chatOf = (id: string): Chat => ({ channel, id: String(id) })
    return {
      publish: (message) => this.inTurn(chatOf(message.chatId), (chat) => this.answer(chat, message)),
      interrupt: (chatId) => {
        const run = this.going.get(keyOf(chatOf(chatId)))
        run?.stop()
        return run !== undefined
      },
      forget: (chatId) =>
        this.inTurn(chatOf(chatId), async (chat) => {
          await (await this.engine.chats()).forget(chat)
          await new ReceivedFiles(this.engine.workspace.home, chat).clear()
        }),
    }
  }

  async deliver(chat: Chat, runId: string): Promise<boolean> {
    if (!this.lineTo(chat.channel)) return false
    const last = this.engine.runs.read(runId).events.at(-1)
    if (last?.type !== 'run.finished') return false
    const text = last.problem ? inWords(last.problem) : (last.result ?? '')
    return this.send(chat, text, await this.filesOf(runId))
  }

  async filesOf(runId: string): Promise<OutputFile[]> {
    const { work } = this.engine.runs
    const folder = work.outputsFolder(runId)
    return (await work.outputs(runId)).map(({ path, size }) => ({ name: path, path: join(folder, path), size }))
  }

  /** Puts a run's approvals to the chat that it came from. */
  take(event: ExtensionEvent): void {
    const { type, runId, chat } = event
    if (type === 'approval.resolved' || type === 'turn.completed' || type === 'turn.failed') {
      this.questions.get(runId)?.abort()
      this.questions.delete(runId)
    }
    const line = chat && this.lineTo(chat.channel)
    if (event.type !== 'approval.requested' || !chat || !line) return
    const question = new AbortController()
    this.questions.set(runId, question)
    const request = { chatId: chat.id, callId: event.callId, tool: event.tool, arguments: event.arguments }
    void Promise.resolve()
      .then(() => line.channel.approve?.(request, question.signal))
      .catch((error: unknown) => line.logger.error('An approval could not be asked for:', error))
      .then((allowed) => question.signal.aborted || this.engine.runs.answer(runId, event.callId, allowed === true))
  }

  /** Starts no more runs. Resolves when every chat has been told how its turn ended. */
  close(): Promise<unknown> {
    this.isClosed = true
    return Promise.all(this.turns.values())
  }

  private inTurn(chat: Chat, work: (chat: Chat) => Promise<unknown>): Promise<void> {
    const key = keyOf(chat)
    const over: Promise<void> = (this.turns.get(key) ?? Promise.resolve())
      .then(() => work(chat))
      .catch((error: unknown) => this.send(chat, inWords(toProblem(error))))
      .then(() => void (this.turns.get(key) === over && this.turns.delete(key)))
    this.turns.set(key, over)
    return over
  }

  private async answer(chat: Chat, { text, files = [], bot }: ChannelMessage): Promise<unknown> {
    if (this.isClosed) return this.send(chat, SHUTTING_DOWN)
    const { paths, copy } = await new ReceivedFiles(this.engine.workspace.home, chat).add(files)
    const task = [text, ...paths.map((path) => `[The user sent the file ${path}]`)].filter(Boolean).join('\n\n')
    const run = await (await this.engine.chats()).say(chat, { task, copy, bot })
    if (this.isClosed) run.stop()
    this.going.set(keyOf(chat), run)
    await run.finished
    this.going.delete(keyOf(chat))
    return this.deliver(chat, run.id)
  }

  private async send(chat: Chat, text: string, files: OutputFile[] = []): Promise<boolean> {
    const line = this.lineTo(chat.channel)
    try {
      await line?.channel.deliver({ chatId: chat.id, text, files })
      return line !== undefined
    } catch (error) {
      line?.logger.error(`A reply did not reach the chat ${chat.id}:`, toProblem(error).message)
      return false
    }
  }
}
