import { hash } from 'node:crypto'
import { mkdir, rm } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { z } from 'zod'
import { toProblem } from '../contract/errors.ts'
import type { Chat, RunRequest } from '../contract/run-request.ts'
import { writeFileAtomic } from '../platform/atomic-write.ts'
import { holdsNewer, readStored, recall, storedJson } from '../platform/stored-format.ts'
import type { RunControls } from '../runs/admission.ts'
import type { Run } from '../runs/run.ts'
import type { Runs } from '../runs/runs.ts'
import type { Workspace } from '../workspace/workspace.ts'

/** The earlier run is deleted, still going in another process, or was on another folder. */
const CANNOT_FOLLOW = ['unknown-run', 'run-going', 'bad-follow-up']

const typedSchema = z.object({ typed: z.array(z.string()) })
const chatSchema = z.object({ lastRun: z.string() })
const lastRunIn = (file: string) => chatSchema.safeParse(readStored('chat', file)).data?.lastRun

/** The conversations of the console and the channels. Each message is a run that follows its chat's last one. */
export class Chats {
  constructor(
    private readonly workspace: Workspace,
    private readonly runs: Runs,
  ) {}

  /** Call it once the chat's last message is answered. The bot is the Assistant unless `message` names another. */
  async say(chat: Chat, message: RunRequest, controls?: RunControls): Promise<Run> {
    const file = this.fileOf(chat)
    const request = { ...message, bot: message.bot ?? 'assistant', chat }
    const follows = lastRunIn(file)
    const run = await this.runs.start({ ...request, follows }, controls).catch((error: unknown) => {
      if (!follows || !CANNOT_FOLLOW.includes(toProblem(error).code)) throw error
      return this.runs.start(request, controls)
    })
    await mkdir(dirname(file), { recursive: true })
    await writeFileAtomic(file, storedJson('chat', { lastRun: run.id }))
    return run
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
    await this.workspace.files.save(this.typedFile, storedJson('consoleHistory', { typed })).catch(() => {})
  }

  private get typedFile(): string {
    return join(this.workspace.home, 'chats', 'console-history.json')
  }

  private fileOf(chat: Chat): string {
    return `${chatPath(this.workspace.home, chat)}.json`
  }
}

/** How the names of a chat's files begin. */
export const chatPath = (home: string, { channel, id }: Chat) =>
  join(home, 'chats', hash('sha256', `${channel}\0${id}`).slice(0, 32))
