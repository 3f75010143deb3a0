import { toProblem, type Problem } from '../contract/errors.ts'
import type { Chat } from '../contract/run-request.ts'
import type { Channel, ChannelHost, ChannelMessage, ExtensionContext, ExtensionEvents } from '../extension-api.ts'
import type { ApprovalRequest, Approve } from '../runs/approvals.ts'
import type { Answer } from '../runs/dialogue.ts'
import type { Run } from '../runs/run.ts'
import type { Runs } from '../runs/runs.ts'
import type { Workspace } from '../workspace/workspace.ts'
import { Chats } from './chats.ts'
import { ReceivedFiles } from './received-files.ts'

export interface Line {
  channel: Channel
  /** Aborts when the channel is told to stop. */
  stopping: AbortSignal
  logger: ExtensionContext['logger']
}

const SHUTTING_DOWN = 'Botyard is shutting down. Send your message again when it is back.'

const keyOf = ({ channel, id }: Chat) => `${channel}\0${id}`
const inWords = ({ message, hint }: Problem) => [message, hint].filter(Boolean).join('\n')

/** Carries messages from channels to runs, and replies and approvals back. */
export class Switchboard {
  /** The window's, which may answer a chat's questions too. */
  approve?: Approve
  private readonly chats: Chats
  private readonly turns = new Map<string, Promise<void>>()
  /** Stops a message whose run is going or still to come, with its chat's key. */
  private readonly pending = new Map<AbortController, string>()
  private readonly running = new Map<string, Run>()
  private isClosed = false

  /** `lineTo` is asked each time, because a channel may be restarted during a turn. */
  constructor(
    private readonly workspace: Workspace,
    private readonly runs: Runs,
    private readonly lineTo: (channel: string) => Promise<Line | undefined>,
  ) {
    this.chats = new Chats(workspace, runs)
  }

  hostFor(channel: string): Omit<ChannelHost, 'config' | 'setStatus'> {
    const chatOf = (id: string): Chat => ({ channel, id: String(id) })
    return {
      publish: (message) => {
        const stopper = new AbortController()
        this.pending.set(stopper, keyOf(chatOf(message.chatId)))
        return this.inTurn(chatOf(message.chatId), async (chat) => {
          const outcome = await this.run(chat, message, stopper.signal).finally(() => this.pending.delete(stopper))
          return typeof outcome === 'string' ? this.send(chat, outcome) : this.deliver(chat, outcome.runId)
        })
      },
      steer: (chatId, text) => this.running.get(keyOf(chatOf(chatId)))?.dialogue.say(text) ?? false,
      interrupt: (chatId) => {
        const all = [...this.pending].filter(([, key]) => key === keyOf(chatOf(chatId)))
        for (const [stopper] of all) stopper.abort()
        return all.length > 0
      },
      forget: (chatId) =>
        this.inTurn(chatOf(chatId), async (chat) => {
          await this.chats.forget(chat)
          await new ReceivedFiles(this.workspace.home, chat).clear()
        }),
    }
  }

  async deliver(chat: Chat, runId: string): Promise<boolean> {
    if (!(await this.lineTo(chat.channel))) return false
    const last = this.runs.read(runId).events.at(-1)
    if (last?.type !== 'run.finished') return false
    const text = [last.result, last.problem && inWords(last.problem)].filter(Boolean).join('\n\n')
    return this.send(chat, text, await this.filesOf(runId))
  }

  async filesOf(runId: string): Promise<ExtensionEvents['file.out'][]> {
    return (await this.runs.work.outputFiles(runId)).map(({ path, file, size }) => ({ name: path, path: file, size }))
  }

  /** Stops its runs, and starts no more. Resolves when every chat has been told how its turn ended. */
  close(): Promise<unknown> {
    this.isClosed = true
    for (const stopper of this.pending.keys()) stopper.abort()
    return Promise.all(this.turns.values())
  }

  /** The first answer counts, from the chat or from the window. */
  private ask(chat: Chat, request: ApprovalRequest, signal: AbortSignal): ReturnType<Approve> {
    const { callId, tool, arguments: given } = request
    const inWindow = this.approve?.(request, signal)
    const inChat = this.onLine(chat, 'An approval could not be asked for:', async ({ channel, stopping }) => {
      const question = { chatId: chat.id, callId, tool, arguments: given }
      return !signal.aborted && (await channel.approve?.(question, AbortSignal.any([signal, stopping]))) === true
    })
    return Promise.race([inChat.then((allowed) => allowed ?? inWindow), ...(inWindow ? [inWindow] : [])])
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

  /** Resolves to the run's result, or to why there was no run. */
  private async run(chat: Chat, { text, files = [], bot }: ChannelMessage, signal: AbortSignal) {
    if (this.isClosed) return SHUTTING_DOWN
    const { paths, copy } = await new ReceivedFiles(this.workspace.home, chat).add(files)
    const task = [text, ...paths.map((path) => `[The user sent the file ${path}]`)].filter(Boolean).join('\n\n')
    if (signal.aborted) return 'Stopped'
    const approve: Approve = (request, open) => this.ask(chat, request, open)
    const answer: Answer = async ({ text, choices, host }, open) => {
      // A chat must not widen what a bot on this computer may reach.
      const line = host ? undefined : await this.lineTo(chat.channel)
      return line?.channel.ask?.({ chatId: chat.id, text, choices }, AbortSignal.any([open, line.stopping]))
    }
    const run = await this.chats.say(chat, { task, copy, bot }, { approve, answer, signal, keepsWarm: true })
    this.running.set(keyOf(chat), run)
    return run.finished.finally(() => this.running.delete(keyOf(chat)))
  }

  private async send(chat: Chat, text: string, files: ExtensionEvents['file.out'][] = []): Promise<boolean> {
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
