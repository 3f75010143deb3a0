import { Option, type Command } from 'commander'
import { toProblem } from '../contract/errors.ts'
import type { RunRequest } from '../contract/run-request.ts'
import { accessSchema, networkSchema, sandboxChoiceSchema } from '../contract/settings.ts'
import type { Engine } from '../engine.ts'
import {
  imageOption,
  installNetworkOption,
  jsonOption,
  parseCopy,
  positiveNumber,
  repeated,
  wholeNumber,
} from './options.ts'
import { print, printJson } from './output.ts'
import { onInterrupt, showProgress } from './progress.ts'

type Flags = Omit<RunRequest, 'task' | 'tools' | 'timeoutSeconds'> & {
  tool?: string[]
  timeout?: number
  json?: boolean
}

export function addRunCommand(program: Command, engine: Engine): void {
  program
    .command('run')
    .description('give a bot a task')
    .argument('<task>', 'what the bot should do')
    .requiredOption('--bot <name|file>', 'reading, writing, one of your own, or the path of a bot file')
    .option('--model <provider/name>', "default: the bot's, then the config's")
    .option('--folder <dir>', 'the folder to work in')
    .addOption(new Option('--access <level>', 'what the bot can do to the folder').choices(accessSchema.options))
    .option('--copy <src:dest>', 'copy a file or folder into the sandbox (repeatable)', repeated(parseCopy))
    .option('--tool <name|file>', 'add a tool (repeatable)', repeated(String))
    .addOption(new Option('--sandbox <kind>', 'where commands run').choices(sandboxChoiceSchema.options))
    .addOption(imageOption())
    .addOption(new Option('--network <mode>', 'the network during the run').choices(networkSchema.options))
    .addOption(installNetworkOption())
    .option('--max-iterations <n>', 'the most replies that the model may give', wholeNumber)
    .option('--timeout <seconds>', 'the time limit, installing aside', positiveNumber)
    .addOption(jsonOption())
    .action(async (task: string, { tool, timeout, json, ...rest }: Flags) => {
      engine.runs.subscribe(showProgress)
      const run = await engine
        .startRun({ ...rest, task, tools: tool, timeoutSeconds: timeout })
        .catch((error: unknown) => {
          if (json) printJson({ status: false, result: null, error: toProblem(error).message, runId: null })
          throw error
        })
      onInterrupt(() => run.stop())

      const result = await run.finished
      if (json) printJson(result)
      else if (result.result !== null) print(result.result)
      process.exitCode = result.status ? 0 : 1
    })
}
