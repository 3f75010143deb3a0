import { resolve } from 'node:path'
import { text as readAll } from 'node:stream/consumers'
import type { Command } from 'commander'
import { toProblem } from '../contract/errors.ts'
import type { Engine } from '../engine.ts'
import type { RunControls } from '../runs/admission.ts'
import type { Run } from '../runs/run.ts'
import { Lines } from './lines.ts'
import {
  accessOption,
  allowHostOption,
  networkOption,
  broadFolderOption,
  imageOption,
  requestFromFlags,
  sandboxOption,
  subcommand,
  type RunFlags,
} from './options.ts'
import { print, report, reportProblem, showEvent } from './output.ts'
import { reportSavedWork, runInTerminal } from './run-command.ts'

export function addConsoleCommand(program: Command, engine: Engine): void {
  subcommand(program, 'console', 'talk with the Assistant in the terminal')
    .option('--once <text>', 'answer one message and end; - reads it from standard input')
    .option('--config <file>', 'another config.toml, with the prompts, skills and agents beside it')
    .option('--bot <name|file>', 'talk with another bot', 'assistant')
    .option('--model <provider/name>', "default: the bot's, then the config's")
    .option('--folder <dir>', 'the folder to work in')
    .addOption(accessOption())
    .addOption(broadFolderOption())
    .addOption(sandboxOption())
    .addOption(imageOption())
    .addOption(networkOption())
    .addOption(allowHostOption())
    .action((flags: ConsoleFlags) => openConsole(engine, flags))
}

type ConsoleFlags = RunFlags & { once?: string; config?: string }

const HELP =
  'Type a message, also while the bot works. /new starts a new conversation, /exit or Ctrl+D leaves, and Ctrl+C stops an answer.\n'

async function openConsole(engine: Engine, { once, config, ...settings }: ConsoleFlags): Promise<void> {
  if (config !== undefined) await engine.workspace.useConfig(config)
  const { extensions } = await engine.workspace.config()
  if (extensions.modules.length > 0) await (await engine.extensions()).start('console')
  if (once === undefined) return converse(engine, settings)
  const task = once === '-' ? (await readAll(process.stdin)).trim() : once
  await runInTerminal(engine, () => requestFromFlags(task, { ...settings, chat: { channel: 'console', id: 'once' } }))
}

async function converse(engine: Engine, settings: RunFlags): Promise<void> {
  const { workspace, runs } = engine
  const chats = await engine.chats()
  const place = [workspace.configFile, settings.bot, settings.folder && resolve(settings.folder)]
  const chat = { channel: 'console', id: place.filter(Boolean).join(' ') }
  const lines = new Lines(chats.typed())

  let run: Run | undefined
  lines.reader.on('history', (typed) => {
    // An answer to a question is not worth recalling.
    if (run && /^(y|yes|n|no)$/i.test(typed[0] ?? '')) typed.shift()
    else void chats.keepTyped(typed)
  })
  lines.onTyped = (line) => {
    const isTaken = /^\s*[^\s/]/.test(line) && (run?.dialogue.say(line.trim()) ?? false)
    if (isTaken) report('The bot gets this at its next step.\n')
    return isTaken
  }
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
  const controls: RunControls = {
    approve: (_, signal) => lines.allowsCall(signal),
    answer: (question, signal) => lines.answer(question, signal),
    keepsWarm: true,
    onOutput: report,
    onEvent(event) {
      if (event.type !== 'notice' || !said.has(event.text)) showEvent(event)
      if (event.type === 'notice') said.add(event.text)
    },
  }
  if (process.stdin.isTTY) report(HELP)

  while (!isLeaving) {
    const task = (await lines.next(process.stdin.isTTY ? '> ' : ''))?.trim()
    if (task === undefined && process.stdin.isTTY) report('\n')
    if (task === undefined || task === '/exit') break
    if (task === '/new') await chats.forget(chat)
    else if (task === '/help') report(HELP)
    else if (task) {
      try {
        run = await chats.say(chat, requestFromFlags(task, settings), controls)
        if (isLeaving) run.stop()
        const { result, status } = await run.finished
        reportSavedWork(runs, run)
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
