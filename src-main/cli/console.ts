import { resolve } from 'node:path'
import { text as readAll } from 'node:stream/consumers'
import { toProblem } from '../contract/errors.ts'
import type { RunRequest } from '../contract/run-request.ts'
import type { Engine, StartedRun } from '../engine.ts'
import { askOnTerminal } from './approvals.ts'
import { Lines } from './lines.ts'
import { print, report, reportProblem } from './output.ts'
import { showProgress } from './progress.ts'
import { reportSavedWork, runInTerminal } from './run-command.ts'

type Settings = Pick<RunRequest, 'bot' | 'model' | 'folder' | 'access' | 'sandbox' | 'image' | 'allowBroadFolder'>
export type ConsoleFlags = Settings & { once?: string; config?: string }

const HELP = 'Type a message. /new starts a new conversation, /exit or Ctrl+D leaves, and Ctrl+C stops an answer.\n'

export async function openConsole(engine: Engine, { once, config, ...settings }: ConsoleFlags): Promise<void> {
  if (config !== undefined) await engine.workspace.useConfig(config)
  const { extensions } = await engine.workspace.config()
  if (extensions.modules.length > 0) await (await engine.extensions()).start('console')
  if (once === undefined) return converse(engine, settings)
  const task = once === '-' ? (await readAll(process.stdin)).trim() : once
  await runInTerminal(engine, () => ({ ...settings, task, chat: { channel: 'console', id: 'once' } }))
}

async function converse(engine: Engine, settings: Settings): Promise<void> {
  const { workspace, runs } = engine
  const chats = await engine.chats()
  const place = [workspace.configFile, settings.bot, settings.folder && resolve(settings.folder)]
  const chat = { channel: 'console', id: place.filter(Boolean).join(' ') }
  const lines = new Lines(chats.typed())

  let run: StartedRun | undefined
  lines.reader.on('history', (typed) => {
    // An answer to a question is not worth recalling.
    if (run && /^(y|yes|n|no)$/i.test(typed[0] ?? '')) typed.shift()
    else void chats.keepTyped(typed)
  })
  let isLeaving = false
  const leave = () => {
    isLeaving = true
    run?.stop()
    lines.reader.close()
  }
  const interrupt = () => (run ? run.stop() : leave())
  lines.reader.on('SIGINT', interrupt)
  process.on('SIGINT', interrupt).on('SIGTERM', leave).on('SIGHUP', leave)

  // Each message is a run, and each run repeats what is amiss in the workspace.
  const said = new Set<string>()
  runs.subscribe((update) => {
    const notice = update.kind === 'event' && update.event.type === 'notice' ? update.event.text : undefined
    if (!notice || !said.has(notice)) showProgress(update)
    if (notice) said.add(notice)
  })
  askOnTerminal(engine, lines)
  if (process.stdin.isTTY) report(HELP)

  while (!isLeaving) {
    const task = (await lines.next(process.stdin.isTTY ? '> ' : ''))?.trim()
    if (task === undefined && process.stdin.isTTY) report('\n')
    if (task === undefined || task === '/exit') break
    if (task === '/new') await chats.forget(chat)
    else if (task === '/help') report(HELP)
    else if (task) {
      try {
        run = await chats.say(chat, { ...settings, task })
        if (isLeaving) run.stop()
        const { result, status } = await run.finished
        reportSavedWork(engine, run.id)
        if (result !== null) print(result)
        process.exitCode = status ? 0 : 1
      } catch (error) {
        reportProblem(toProblem(error))
        process.exitCode = 1
      } finally {
        run = undefined
      }
    }
  }
  lines.reader.close()
}
