import { Option, type Command } from 'commander'
import { describeTally } from '../common/words.ts'
import { toProblem } from '../contract/errors.ts'
import type { RunRequest } from '../contract/run-request.ts'
import { isResumable } from '../contract/run-summary.ts'
import type { Engine } from '../engine.ts'
import { onAbort } from '../platform/async.ts'
import type { Approve } from '../runs/approvals.ts'
import type { Answer } from '../runs/dialogue.ts'
import type { Run } from '../runs/run.ts'
import type { Runs } from '../runs/runs.ts'
import { Lines } from './lines.ts'
import { jsonOption, requestFromFlags, subcommand, withRunOptions, type RunFlags } from './options.ts'
import { interruption, print, printJson, report, showEvent } from './output.ts'

const LIMIT_FLAGS: Record<string, string | undefined> = {
  ...{ 'max-iterations': '--max-iterations', 'max-tokens': '--max-tokens', 'max-cost': '--max-cost' },
  timeout: '--timeout',
}

export function addRunCommand(program: Command, engine: Engine): void {
  const command = subcommand(program, 'run', 'give a bot a task').argument('<task>', 'what the bot should do')
  withRunOptions(command, new Option('--folder <dir>', 'the folder to work in'))
    .option('--follows <id>', "carry on an earlier run's conversation, from its changes under review")
    .addOption(jsonOption())
    .action((task: string, { json, ...flags }: RunFlags & { json?: boolean }) =>
      runInTerminal(engine, () => requestFromFlags(task, flags), json),
    )
}

export async function runInTerminal({ runs }: Engine, request: () => RunRequest, json?: boolean): Promise<void> {
  // Opened only for a question, since it holds standard input.
  let lines: Lines | undefined
  const approve: Approve = (_, signal) => (lines ??= new Lines()).allowsCall(signal)
  // A script's input may stay open and silent for ever.
  const answer: Answer | undefined = process.stdin.isTTY
    ? (...asked) => (lines ??= new Lines()).answer(...asked)
    : undefined
  const start = async () => runs.start(request(), { approve, answer, onEvent: showEvent, onOutput: report })
  const run = await start().catch((error: unknown) => {
    if (json) printJson({ status: false, result: null, error: toProblem(error).message, runId: null })
    throw error
  })
  onAbort(interruption(), () => run.stop())
  const result = await run.finished
  lines?.reader.close()
  if (run.state.iterations > 0) report(`Used ${describeTally(run.state)}.\n`)
  if (run.state.iterations > 0 && isResumable(run.state)) report(`To go on: botyard runs resume ${run.id}\n`)
  const flag = LIMIT_FLAGS[run.state.problem?.code ?? '']
  if (flag) report(`To go on, run it again with --follows ${run.id}. To allow more, use ${flag}.\n`)
  reportSavedWork(runs, run)
  if (json) printJson(result)
  else if (result.result !== null) print(result.result)
  process.exitCode = result.status ? 0 : 1
}

export function reportSavedWork(runs: Runs, { id, state }: Run): void {
  const { changes = 0, outputs = 0, applied = 0 } = state.saved ?? {}
  if (applied > 0)
    report(`Changes applied: ${applied}. See "botyard runs changes ${id}", or "botyard runs undo ${id}".\n`)
  if (changes > 0)
    report(`Changes to review: ${changes}. See "botyard runs changes ${id}", then "botyard runs apply ${id}".\n`)
  if (outputs > 0) report(`Files left for you: ${outputs}, in ${runs.work.outputsFolder(id)}\n`)
}
