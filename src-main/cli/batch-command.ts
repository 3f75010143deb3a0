import { Option, type Command } from 'commander'
import {
  batchEachSchema,
  batchFormats,
  DEFAULT_CONCURRENCY,
  describeCounts,
  type BatchBudget,
  type BatchEach,
} from '../contract/batches.ts'
import { headline } from '../contract/words.ts'
import type { Engine } from '../engine.ts'
import type { OutputFlags } from './batch-output.ts'
import { printDone, refuseToLose, reportSkipped } from './changes-command.ts'
import { broadFolderOption, jsonOption, positiveNumber, repeated, wholeNumber } from './options.ts'
import { asListed, print, printJson, printTable, printUnreadable, report } from './output.ts'
import { requestFrom, withRunOptions, type RunFlags } from './run-command.ts'

interface LimitFlags {
  concurrency?: number
  totalCost?: number
  totalTokens?: number
  totalIterations?: number
  totalTime?: number
}

type StartFlags = RunFlags & LimitFlags & OutputFlags & { each: BatchEach; match?: string[] }
type GoOnFlags = LimitFlags & OutputFlags & { allowBroadFolder?: boolean }

const loadOutput = () => import('./batch-output.ts')

export function addBatchCommand(program: Command, engine: Engine): void {
  const command = program
    .command('batch')
    .description('run a bot once for each file or subfolder')
    .addHelpText('after', '\n"start" may be left out: botyard batch TASK --bot NAME --folder DIR --each file')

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
    const request = { ...requestFrom(task, runFlags), each, match, concurrency, budget: budgetFrom(flags) }
    await (await loadOutput()).runInTerminal(engine, flags, (batches, signal) => batches.start(request, { signal }))
  })

  command
    .command('list')
    .description('list the batches, newest first')
    .addOption(jsonOption())
    .action(async ({ json }: OutputFlags) => {
      const batches = await (await engine.batches()).list()
      const unreadable = await (await engine.batches()).unreadable()
      if (json) return printJson([...batches.map(({ elsewhere, ...batch }) => batch), ...unreadable.map(asListed)])
      if (batches.length + unreadable.length === 0)
        return report('There are no batches yet. Start one with "botyard batch".\n')
      printUnreadable(unreadable)
      printTable(
        batches.map(({ id, status, counts, task, sandbox }) => [
          id,
          status,
          describeCounts(counts),
          headline(task, 60) + (sandbox === 'local' ? ' (no sandbox)' : ''),
        ]),
      )
    })

  withOutput(command.command('show').description('give the combined result so far').argument('<id>')).action(
    async (id: string, flags: OutputFlags) =>
      (await (await loadOutput()).outputFor(flags, engine))(await engine.batches(), id),
  )

  for (const [action, description] of [
    ['resume', 'run the items that are still waiting'],
    ['retry', 'run the items that failed, afresh'],
  ] as const) {
    withOutput(withLimits(command.command(action).description(description).argument('<id>')))
      .addOption(broadFolderOption())
      .action(async (id: string, flags: GoOnFlags) => {
        const { concurrency, allowBroadFolder } = flags
        await (
          await loadOutput()
        ).runInTerminal(engine, flags, (batches, signal) => {
          const budget = budgetFrom(flags, batches.read(id).budget)
          return batches.goOn(id, action, { concurrency, budget }, { allowBroadFolder, signal })
        })
      })
  }

  for (const [action, done, description] of [
    ['apply', 'Applied', 'write the changes of all the items that are done'],
    ['undo', 'Undid', 'put back what applying replaced'],
  ] as const) {
    command
      .command(action)
      .description(description)
      .argument('<id>')
      .addOption(jsonOption())
      .action(async (id: string, { json }: OutputFlags) => {
        const batches = await engine.batches()
        const before = await batches.tally(id, 'all')
        const outcome = await batches.review(id, action)
        printDone(done, outcome, json, Math.abs((await batches.tally(id, 'all')).applied - before.applied))
        const { counts, items } = batches.read(id)
        if (counts.done < items.length)
          report(`Items that are not done were left out: ${items.length - counts.done}.\n`)
        reportSkipped(outcome)
      })
  }

  command
    .command('delete')
    .description('delete a batch and its runs, with their stored changes and outputs')
    .argument('<id>')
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
