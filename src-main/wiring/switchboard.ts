import { join } from 'node:path'
import { toProblem, type Problem } from '../contract/errors.ts'
import type { Chat } from '../contract/run-request.ts'
import type { Engine, StartedRun } from '../engine.ts'
import type { Channel, ChannelHost, ChannelMessage, ExtensionContext, ExtensionEvent } from '../extension-api.ts'
import type { OutputFile } from '../extensions/events.ts'
import { ReceivedFiles } from '../extensions/received-files.ts'

export interface Line {
  channel: Channel
  /** Aborts when the channel is told to stop. */
  stopping: AbortSignal
  logger: ExtensionContext['logger']
}

/** A message whose run is going, or still to come. */
interface Pending {
  key: string
  isStopped?: boolean
  run?: StartedRun
}

const SHUTTING_DOWN = 'Botyard is shutting down. Send your message again when it is back.'

const keyOf = ({ channel, id }: Chat) => `${channel}\0${id}`
const inWords = ({ message, hint }: Problem) => [message, hint].filter(Boolean).join('\n')

/** Carries messages from channels to runs, and replies and approvals back. */
export class Switchboard {
  private readonly turns = new Map<string, Promise<void>>()
  private readonly pending = new Set<Pending>()
  private readonly questions = new Map<string, AbortController>()
  private isClosed = false

  /** `lineTo` is asked each time, because a channel may be restarted during a turn. */
  constructor(
    private readonly engine: Engine,
    private readonly lineTo: (channel: string) => Promise<Line | undefined>,
  ) {}

  hostFor(channel: string): Omit<ChannelHost, 'config' | 'setStatus'> {
    const chatOf = (id: string): Chat => ({ channel, id: String(id) })
    return {
      publish: (message) => {
        const pending = { key: keyOf(chatOf(message.chatId)) }
        this.pending.add(pending)
        return this.inTurn(chatOf(message.chatId), async (chat) => {
          const outcome = await this.run(chat, message, pending).finally(() => this.pending.delete(pending))
          return typeof outcome === 'string' ? this.send(chat, outcome) : this.deliver(chat, outcome.id)
        })
      },
      interrupt: (chatId) => {
        const all = [...this.pending].filter(({ key }) => key === keyOf(chatOf(chatId)))
        for (const pending of all) {
          pending.isStopped = true
          pending.run?.stop()
        }
        return all.length > 0
      },
      forget: (chatId) =>
        this.inTurn(chatOf(chatId), async (chat) => {
          await (await this.engine.chats()).forget(chat)
          await new ReceivedFiles(this.engine.workspace.home, chat).clear()
        }),
    }
  }

  async deliver(chat: Chat, runId: string): Promise<boolean> {
    if (!(await this.lineTo(chat.channel))) return false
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
    if (event.type !== 'approval.requested' || !chat) return
    const question = new AbortController()
    this.questions.set(runId, question)
    const request = { chatId: chat.id, callId: event.callId, tool: event.tool, arguments: event.arguments }
    void this.onLine(chat, 'An approval could not be asked for:', async ({ channel, stopping }) => {
      if (question.signal.aborted) return false
      return (await channel.approve?.(request, AbortSignal.any([question.signal, stopping]))) === true
    }).then((allowed) => {
      if (allowed !== undefined && !question.signal.aborted) this.engine.runs.answer(runId, event.callId, allowed)
    })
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

  /** Resolves to the finished run, or to why there was none. */
  private async run(chat: Chat, { text, files = [], bot }: ChannelMessage, pending: Pending) {
    if (this.isClosed) return SHUTTING_DOWN
    const { paths, copy } = await new ReceivedFiles(this.engine.workspace.home, chat).add(files)
    const task = [text, ...paths.map((path) => `[The user sent the file ${path}]`)].filter(Boolean).join('\n\n')
    const chats = await this.engine.chats()
    if (pending.isStopped) return 'Stopped'
    const run = (pending.run = await chats.say(chat, { task, copy, bot }))
    if (this.isClosed || pending.isStopped) run.stop()
    await run.finished
    return run
  }

  private async send(chat: Chat, text: string, files: OutputFile[] = []): Promise<boolean> {
    const sent = await this.onLine(chat, `A reply did not reach the chat ${chat.id}:`, async ({ channel }) => {
      await channel.deliver({ chatId: chat.id, text, files })
      return true
    })
    return sent === true
  }

  /** An attempt that the channel's stop cut short is repeated on its successor. Unset when there is no such channel. */
  private async onLine(chat: Chat, failure: string, attempt: (line: Line) => Promise<boolean>) {
    let line = await this.lineTo(chat.channel)
    while (line) {
      const outcome = await attempt(line).catch(toProblem)
      if (outcome === true) return true
      const successor = line.stopping.aborted ? await this.lineTo(chat.channel) : undefined
      if (!successor) {
        if (outcome) line.logger.error(failure, outcome.message)
        return false
      }
      line = successor
    }
    return undefined
  }
}
