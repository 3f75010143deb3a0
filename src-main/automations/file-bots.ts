import { stat } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import type { Watch } from '../contract/automations.ts'
import type { AskConsent } from '../contract/consent.ts'
import { toProblem, type Problem } from '../contract/errors.ts'
import type { RunRequest } from '../contract/run-request.ts'
import type { Approve } from '../runs/approvals.ts'
import { withAbsolutePaths } from '../runs/requests.ts'
import type { Runs } from '../runs/runs.ts'
import { grantsOf, requireGrants } from './grants.ts'

export const NO_BOT = 'bot-not-started'

type Bot = NonNullable<Watch['bot']>

/** Read-only, since a bot that changed its file would be started again by that change. */
const requestFor = ({ name, task }: Pick<Bot, 'name' | 'task'>, folder: string): RunRequest =>
  withAbsolutePaths({ bot: name, task, overrides: { folder, access: 'read-only' } })

export interface FileRun {
  finished?: Promise<unknown>
  /** Why it did not start. */
  problem?: Problem
}

/** The bots that watched folders start, one for each new file. */
export class FileBots {
  constructor(private readonly runs: Runs) {}

  /** Every consent that its runs need is asked for now. */
  async admit(folder: string, bot: Pick<Bot, 'name' | 'task'>, ask?: AskConsent): Promise<Bot> {
    const request = requestFor(bot, folder)
    const allowed = grantsOf(await this.runs.admit(request, { ask }))
    return { name: request.bot ?? bot.name, task: bot.task, since: Date.now(), allowed }
  }

  /** Resolves when the run has begun. The bot sees only that file. */
  async start(
    { folder, bot }: Watch,
    file: string,
    controls: { approve?: Approve; log?: (line: string) => void; signal: AbortSignal },
  ): Promise<FileRun> {
    const { approve, log, signal } = controls
    const path = join(folder, file)
    // A copy keeps the time at which it was last modified, but not this one.
    if (!bot || ((await stat(path).catch(() => undefined))?.ctimeMs ?? 0) < bot.since) return {}
    try {
      const task = `${bot.task}\n\nThe file: ${basename(path)}`
      const admitted = await this.runs.admit({
        ...requestFor({ ...bot, task }, dirname(path)),
        onlyFile: basename(path),
      })
      const own = grantsOf(admitted).filter(({ kind }) => kind === 'folder')
      requireGrants([...bot.allowed, ...own], admitted)
      const { id, finished } = await this.runs.begin(admitted, { approve, signal })
      log?.(`${file} started run ${id}.`)
      return { finished }
    } catch (error) {
      signal.throwIfAborted()
      const { message, hint } = toProblem(error)
      const problem = { code: NO_BOT, message: `No bot was started for ${file}. ${message}`, hint }
      log?.(`Error: ${problem.message}`)
      return { problem }
    }
  }
}
