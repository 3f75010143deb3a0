import { hash } from 'node:crypto'
import { mkdir, rm } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { z } from 'zod'
import { toProblem } from '../contract/errors.ts'
import type { Chat, RunRequest } from '../contract/run-request.ts'
import type { Engine, StartedRun } from '../engine.ts'
import { writeFileAtomic } from '../platform/atomic-write.ts'
import { holdsNewer, readStored, recall, storedJson } from '../platform/stored-format.ts'

/** The earlier run is deleted, still going in another process, or was on another folder. */
const CANNOT_FOLLOW = ['unknown-run', 'run-going', 'bad-follow-up']

const typedSchema = z.object({ typed: z.array(z.string()) })
const chatSchema = z.object({ lastRun: z.string() })
const lastRunIn = (file: string) => chatSchema.safeParse(readStored('chat', file)).data?.lastRun

/** The conversations of the console and the channels. Each message is a run that follows its chat's last one. */
export class Chats {
  private readonly turns = new Map<string, Promise<unknown>>()

  constructor(private readonly engine: Engine) {}

  /** Starts once the chat's earlier messages are answered. The bot is the Assistant unless `message` names another. */
  say(chat: Chat, message: Omit<RunRequest, 'chat' | 'follows'>): Promise<StartedRun> {
    const file = this.fileOf(chat)
    const started = (this.turns.get(file) ?? Promise.resolve()).then(async () => {
      const request = { ...message, bot: message.bot ?? 'assistant', chat }
      const follows = lastRunIn(file)
      const run = await this.engine.startRun({ ...request, follows }).catch((error: unknown) => {
        if (!follows || !CANNOT_FOLLOW.includes(toProblem(error).code)) throw error
        return this.engine.startRun(request)
      })
      await mkdir(dirname(file), { recursive: true })
      await writeFileAtomic(file, storedJson('chat', { lastRun: run.id }))
      return run
    })
    const over = started.then(({ finished }) => finished).catch(() => {})
    this.turns.set(file, over)
    void over.then(() => this.turns.get(file) === over && this.turns.delete(file))
    return started
  }

  /** Its next message starts a new conversation. The runs stay in the history. */
  async forget(chat: Chat): Promise<void> {
    if (lastRunIn(this.fileOf(chat))) await rm(this.fileOf(chat), { force: true })
  }

  /** The lines that were typed in the console, newest first. */
  typed(): string[] {
    return recall('consoleHistory', this.typedFile, typedSchema)?.typed ?? []
  }

  /** Never rejects. */
  async keepTyped(typed: string[]): Promise<void> {
    if (holdsNewer('consoleHistory', this.typedFile)) return
    await this.engine.workspace.files.save(this.typedFile, storedJson('consoleHistory', { typed })).catch(() => {})
  }

  private get typedFile(): string {
    return join(this.engine.workspace.home, 'chats', 'console-history.json')
  }

  private fileOf({ channel, id }: Chat): string {
    const name = hash('sha256', `${channel}\0${id}`).slice(0, 32)
    return join(this.engine.workspace.home, 'chats', `${name}.json`)
  }
}
