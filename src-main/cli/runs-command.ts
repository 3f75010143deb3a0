import { join } from 'node:path'
import type { Command } from 'commander'
import type { RunState, Step } from '../contract/run-state.ts'
import { SANDBOX_LABELS } from '../contract/sandbox-kinds.ts'
import { describeTally } from '../contract/spending.ts'
import { headline } from '../contract/words.ts'
import type { Engine } from '../engine.ts'
import { addChangesCommands, refuseToLose } from './changes-command.ts'
import { broadFolderOption, jsonOption } from './options.ts'
import { asListed, print, printJson, printTable, printUnreadable, report } from './output.ts'
import { runInTerminal } from './run-command.ts'

export function addRunsCommand(program: Command, engine: Engine): void {
  const { runs } = engine
  const command = program.command('runs').description('look at earlier runs')

  command
    .command('list')
    .description('list the runs, newest first')
    .addOption(jsonOption())
    .action(async ({ json }: { json?: boolean }) => {
      const summaries = await runs.list()
      const unreadable = await runs.history.unreadable()
      if (json) return printJson([...summaries, ...unreadable.map(asListed)])
      if (summaries.length + unreadable.length === 0)
        return report('There are no runs yet. Start one with "botyard run".\n')
      printUnreadable(unreadable)
      printTable(
        summaries.map(({ id, status, botName, sandbox, task }) => [
          id,
          status,
          sandbox === 'local' ? `${botName} (no sandbox)` : botName,
          headline(task, 70),
        ]),
      )
    })

  command
    .command('show')
    .description('show each step of a run')
    .argument('<id>')
    .addOption(jsonOption())
    .action((id: string, { json }: { json?: boolean }) => {
      const { seq, openChildren, pausedSince, pausedMs, ...state } = runs.state(id)
      if (json) printJson({ id, ...state, cost: state.cost ?? null })
      else print(describeRun(id, runs.state(id)))
    })

  command
    .command('resume')
    .description('go on with a run that was interrupted, was stopped or failed')
    .argument('<id>')
    .addOption(broadFolderOption())
    .addOption(jsonOption())
    .action((id: string, { json, allowBroadFolder }: { json?: boolean; allowBroadFolder?: boolean }) =>
      runInTerminal(engine, () => ({ ...runs.requestToResume(id), allowBroadFolder }), json),
    )

  command
    .command('outputs')
    .description('list the files that a run left in /outputs')
    .argument('<id>')
    .addOption(jsonOption())
    .action(async (id: string, { json }: { json?: boolean }) => {
      const { saved } = runs.state(id)
      const outputs = (await runs.work.outputs(id)).map((output) => ({
        ...output,
        file: join(runs.work.outputsFolder(id), output.path),
      }))
      if (json) printJson(outputs)
      else if (outputs.length === 0) report(saved ? 'This run left no files.\n' : 'This run has saved no files.\n')
      else for (const { file } of outputs) print(file)
    })

  command
    .command('export')
    .description('print a run, and those that it follows, as a Markdown transcript')
    .argument('<id>')
    .addOption(jsonOption())
    .action(async (id: string, { json }: { json?: boolean }) => {
      if (json) process.stdout.write(await runs.export(id, 'json'))
      else print((await runs.export(id, 'markdown')).trimEnd())
    })

  command
    .command('delete')
    .description('delete a run, with its stored changes and outputs')
    .argument('<id>')
    .option('--force', 'even if it holds changes to apply or to undo')
    .action(async (id: string, { force }: { force?: boolean }) => {
      if (!force) refuseToLose(await runs.work.tally(id))
      await runs.history.delete(id)
      print(`Deleted run ${id}.`)
    })

  addChangesCommands(command, (id) => runs.changes(id))
}

function describeRun(id: string, state: RunState): string {
  const { setup, status, sandbox, steps, problem } = state
  const heading = [
    `Run ${id}: ${status}`,
    `${setup?.botName} on ${setup?.model}, ${describeTally(state)}`,
    setup?.folder && `Folder: ${setup.folder} (${setup.access})`,
    sandbox && `Where it ran: ${SANDBOX_LABELS[sandbox]}`,
    `Task: ${setup?.request.task}`,
  ]
  const blocks = [
    heading.filter(Boolean).join('\n'),
    ...steps.map((step) => describeStep(step).replace(/^(?=.)/gm, '    '.repeat(step.depth))),
    problem && `Error: ${problem.message}`,
  ]
  return blocks.filter(Boolean).join('\n\n')
}

function describeStep(step: Step): string {
  switch (step.kind) {
    case 'notice':
    case 'reply':
      return step.text.trim()
    case 'summary':
      return `[Summary of the conversation so far]\n${step.text}`
    case 'child':
      return `[${step.child.name} on ${step.child.model}: ${describeTally(step.tally)}]`
    case 'preparation':
      return `[${step.preparation.stage}: ${step.status ?? 'unfinished'}] ${step.preparation.label}`
    case 'call':
      return `$ ${step.summary}\n${step.observation?.text.trimEnd() ?? '[Unfinished]'}`
  }
}
