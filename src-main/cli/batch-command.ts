import { Option, type Command } from 'commander'
import { describeCounts, headline, sandboxNote } from '../common/words.ts'
import {
  batchEachSchema,
  batchFormats,
  DEFAULT_CONCURRENCY,
  type BatchBudget,
  type BatchEach,
} from '../contract/batches.ts'
import type { Engine } from '../engine.ts'
import type { OutputFlags } from './batch-output.ts'
import { printDone, refuseToLose, reportSkipped } from './changes-command.ts'
import {
  broadFolderOption,
  jsonCommand,
  jsonOption,
  positiveNumber,
  repeated,
  requestFromFlags,
  subcommand,
  wholeNumber,
  withRunOptions,
  type RunFlags,
} from './options.ts'
import { print, printList, report } from './output.ts'

interface LimitFlags {
  concurrency?: number
  totalCost?: number
  totalTokens?: number
  totalIterations?: number
  totalTime?: number
}

type StartFlags = RunFlags & LimitFlags & OutputFlags & { each: BatchEach; match?: string[] }
type ContinueFlags = LimitFlags & OutputFlags & { allowBroadFolder?: boolean }

const loadOutput = () => import('./batch-output.ts')

export function addBatchCommand(program: Command, engine: Engine): void {
  const command = subcommand(program, 'batch', 'run a bot once for each file or subfolder').addHelpText(
    'after',
    '\n"start" may be left out: botyard batch TASK --bot NAME --folder DIR --each file',
  )

  const start = command
    .command('start', { isDefault: true })
    .description('start a batch')
    .argument('<task>', "what the bot should do with each item; {item} stands for the item's name")
    .addOption(new Option('--each <kind>', 'what an item is').choices(batchEachSchema.options).makeOptionMandatory())
    .option('--match <glob>', 'only the items whose names match, as in "*.pdf" (repeatable)', repeated(String))
  withRunOptions(start, new Option('--folder <dir>', 'the folder that holds the items').makeOptionMandatory())
  withOutput(withLimits(start)).action(async (task: string, flags: StartFlags) => {
    const { each, match, concurrency, totalCost, totalTokens, totalIterations, totalTime, ...rest } = flags
    const { json, format, out, ...runFlags } = rest
    const choices = { each, match, concurrency, budget: budgetFrom(flags) }
    const { runBatchInTerminal } = await loadOutput()
    await runBatchInTerminal(engine, flags, (batches, controls) =>
      batches.start(requestFromFlags(task, runFlags), choices, controls),
    )
  })

  jsonCommand(command, 'list', 'list the batches, newest first').action(async ({ json }: OutputFlags) => {
    const batches = await engine.batches()
    printList(json, {
      items: (await batches.list()).map(({ elsewhere, ...batch }) => batch),
      unreadable: await batches.unreadable(),
      row: ({ id, status, counts, task, sandbox }) => [
        id,
        status,
        describeCounts(counts),
        headline(task, 60) + sandboxNote(sandbox),
      ],
      whenEmpty: 'There are no batches yet. Start one with "botyard batch".',
    })
  })

  withOutput(subcommand(command, 'show <id>', 'give the combined result so far')).action(
    async (id: string, flags: OutputFlags) =>
      (await (await loadOutput()).outputFor(flags, engine))(await engine.batches(), id),
  )

  for (const [action, description] of [
    ['resume', 'run the items that are still waiting'],
    ['retry', 'run the items that failed, afresh'],
  ] as const) {
    withOutput(withLimits(subcommand(command, action, description).argument('<id>')))
      .addOption(broadFolderOption())
      .action(async (id: string, flags: ContinueFlags) => {
        const { concurrency, allowBroadFolder } = flags
        const { runBatchInTerminal } = await loadOutput()
        await runBatchInTerminal(engine, flags, (batches, controls) => {
          const budget = budgetFrom(flags, batches.read(id).budget)
          return batches.continue(id, action, { concurrency, budget }, { ...controls, allowBroadFolder })
        })
      })
  }

  for (const [action, done, description] of [
    ['apply', 'Applied', 'write the changes of all the items that are done'],
    ['undo', 'Undid', 'put back what applying replaced'],
  ] as const) {
    jsonCommand(command, `${action} <id>`, description).action(async (id: string, { json }: OutputFlags) => {
      const batches = await engine.batches()
      const before = await batches.tally(id, 'all')
      const outcome = await batches.review(id, action)
      printDone(done, outcome, json, Math.abs((await batches.tally(id, 'all')).applied - before.applied))
      const { counts, items } = batches.read(id)
      if (counts.done < items.length) report(`Items that are not done were left out: ${items.length - counts.done}.\n`)
      reportSkipped(outcome)
    })
  }

  subcommand(command, 'delete <id>', 'delete a batch and its runs, with their stored changes and outputs')
    .option('--force', 'even if it holds changes to apply or to undo')
    .action(async (id: string, { force }: { force?: boolean }) => {
      const batches = await engine.batches()
      if (!force) refuseToLose(await batches.tally(id, 'all'))
      await batches.delete(id)
      print(`Deleted batch ${id}.`)
    })
}

function withLimits(command: Command): Command {
  return command
    .option('--concurrency <n>', `how many items run at once (at first: ${DEFAULT_CONCURRENCY})`, wholeNumber)
    .option('--total-cost <usd>', 'the most that all items together may cost, in US dollars', positiveNumber)
    .option('--total-tokens <n>', 'the most tokens for all items together', wholeNumber)
    .option('--total-iterations <n>', 'the most replies for all items together', wholeNumber)
    .option('--total-time <seconds>', 'the longest that the batch may run', positiveNumber)
}

function withOutput(command: Command): Command {
  return command
    .option('--out <file>', 'write the result to a .md, .json or .csv file')
    .addOption(new Option('--format <format>', "default: by --out's extension, or markdown").choices(batchFormats))
    .addOption(jsonOption())
}

function budgetFrom(flags: LimitFlags, earlier: BatchBudget = {}): BatchBudget {
  return {
    cost: flags.totalCost ?? earlier.cost,
    tokens: flags.totalTokens ?? earlier.tokens,
    iterations: flags.totalIterations ?? earlier.iterations,
    seconds: flags.totalTime ?? earlier.seconds,
  }
}
