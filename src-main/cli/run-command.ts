import { Option, type Command } from 'commander'
import { toProblem } from '../contract/errors.ts'
import type { RunRequest } from '../contract/run-request.ts'
import { isResumable } from '../contract/run-state.ts'
import { networkSchema } from '../contract/settings.ts'
import { describeTally } from '../contract/spending.ts'
import type { Engine } from '../engine.ts'
import { askOnTerminal } from './approvals.ts'
import {
  accessOption,
  broadFolderOption,
  imageOption,
  installNetworkOption,
  jsonOption,
  parseCopy,
  positiveNumber,
  repeated,
  sandboxOption,
  wholeNumber,
} from './options.ts'
import { print, printJson, report } from './output.ts'
import { onInterrupt, showProgress } from './progress.ts'

export type RunFlags = Omit<RunRequest, 'task' | 'tools' | 'timeoutSeconds'> & { tool?: string[]; timeout?: number }

export function requestFrom(task: string, { tool, timeout, ...rest }: RunFlags): RunRequest {
  return { ...rest, task, tools: tool, timeoutSeconds: timeout }
}

/** All that describes one run, which a batch takes for each of its items. */
export function withRunOptions(command: Command, folder: Option): Command {
  return command
    .requiredOption(
      '--bot <name|file>',
      'reading, writing, log-analysis, browsing, boss, form-reader, your own, or a file',
    )
    .option('--model <provider/name>', "default: the bot's, then the config's")
    .addOption(folder)
    .addOption(accessOption())
    .option(
      '--allow-secrets-in <file>',
      'let the model read the keys in this file of the folder (repeatable)',
      repeated(String),
    )
    .option('--copy <src:dest>', 'copy a file or folder into the sandbox (repeatable)', repeated(parseCopy))
    .option('--log <file>', 'copy a log file to /var/log in the sandbox')
    .option('--tool <name|file>', 'add a tool (repeatable)', repeated(String))
    .addOption(sandboxOption())
    .addOption(imageOption())
    .addOption(new Option('--network <mode>', 'the network during the run').choices(networkSchema.options))
    .addOption(installNetworkOption())
    .option('--max-iterations <n>', 'the most replies that the model may give', wholeNumber)
    .option('--timeout <seconds>', 'the time limit, installing aside', positiveNumber)
    .option('--max-tokens <n>', 'the most tokens, read and written', wholeNumber)
    .option('--max-cost <usd>', 'the most that the model may cost, in US dollars', positiveNumber)
    .addOption(broadFolderOption())
    .option('--ask-before-commands', 'wait for a y on standard input before each command')
}

export function addRunCommand(program: Command, engine: Engine): void {
  const command = program.command('run').description('give a bot a task').argument('<task>', 'what the bot should do')
  withRunOptions(command, new Option('--folder <dir>', 'the folder to work in'))
    .option('--follows <id>', "carry on an earlier run's conversation, from its changes under review")
    .addOption(jsonOption())
    .action((task: string, { json, ...flags }: RunFlags & { json?: boolean }) =>
      runInTerminal(engine, () => requestFrom(task, flags), json),
    )
}

export async function runInTerminal(engine: Engine, request: () => RunRequest, json?: boolean): Promise<void> {
  engine.runs.subscribe(showProgress)
  askOnTerminal(engine)
  const run = await Promise.resolve()
    .then(() => engine.startRun(request()))
    .catch((error: unknown) => {
      if (json) printJson({ status: false, result: null, error: toProblem(error).message, runId: null })
      throw error
    })
  onInterrupt(() => run.stop())

  const result = await run.finished
  reportSpending(engine, run.id)
  reportSavedWork(engine, run.id)
  if (json) printJson(result)
  else if (result.result !== null) print(result.result)
  process.exitCode = result.status ? 0 : 1
}

function reportSpending({ runs }: Engine, id: string): void {
  const state = runs.state(id)
  if (state.iterations > 0) report(`Used ${describeTally(state)}.\n`)
  if (state.iterations > 0 && isResumable(state)) report(`To go on: botyard runs resume ${id}\n`)
}

export function reportSavedWork({ runs }: Engine, id: string): void {
  const { changes = 0, outputs = 0, applied = 0 } = runs.state(id).saved ?? {}
  if (applied > 0)
    report(`Changes applied: ${applied}. See "botyard runs changes ${id}", or "botyard runs undo ${id}".\n`)
  if (changes > 0)
    report(`Changes to review: ${changes}. See "botyard runs changes ${id}", then "botyard runs apply ${id}".\n`)
  if (outputs > 0) report(`Files left for you: ${outputs}, in ${runs.work.outputsFolder(id)}\n`)
}
