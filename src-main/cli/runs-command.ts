import type { Command } from 'commander'
import { receiptOf } from '../common/receipt-words.ts'
import { kindOf } from '../common/sandbox-kinds.ts'
import { describeTally, headline, sandboxNote } from '../common/words.ts'
import type { RunState, Step } from '../contract/run-state.ts'
import { shortfallOf, type RunSummary } from '../contract/run-summary.ts'
import { documentComparer } from '../documents/review.ts'
import type { Engine } from '../engine.ts'
import { addChangesCommands, refuseToLose } from './changes-command.ts'
import { broadFolderOption, jsonCommand, jsonOption, subcommand, type JsonFlag } from './options.ts'
import { print, printJson, printList, report } from './output.ts'
import { runInTerminal } from './run-command.ts'

export function addRunsCommand(program: Command, engine: Engine): void {
  const { runs } = engine
  const command = subcommand(program, 'runs', 'look at earlier runs')

  jsonCommand(command, 'list', 'list the runs, newest first').action(async ({ json }: JsonFlag) => {
    printList(json, {
      items: (await runs.history.summaries()).map(({ named, ...summary }) => summary),
      unreadable: await runs.history.unreadable(),
      row: (run) => [run.id, statusInWords(run), run.botName + sandboxNote(run.sandbox), headline(run.task, 70)],
      whenEmpty: 'There are no runs yet. Start one with "botyard run".',
    })
  })

  jsonCommand(command, 'show <id>', 'show each step of a run').action((id: string, { json }: JsonFlag) => {
    const { seq, openChildren, pausedSince, pausedMs, ...state } = runs.state(id)
    if (json) printJson({ id, ...state, shortfall: shortfallOf(runs.state(id)), cost: state.cost ?? null })
    else print(describeRun(id, runs.state(id)))
  })

  subcommand(command, 'resume <id>', 'go on with a run that was interrupted, was stopped or failed')
    .addOption(broadFolderOption())
    .addOption(jsonOption())
    .action((id: string, { json, allowBroadFolder }: { json?: boolean; allowBroadFolder?: boolean }) =>
      runInTerminal(engine, () => ({ ...runs.requestToResume(id), allowBroadFolder }), json),
    )

  jsonCommand(command, 'outputs <id>', 'list the files that a run left in /outputs').action(
    async (id: string, { json }: JsonFlag) => {
      const { saved } = runs.state(id)
      const outputs = await runs.work.outputFiles(id)
      if (json) printJson(outputs)
      else if (outputs.length === 0) report(saved ? 'This run left no files.\n' : 'This run has saved no files.\n')
      else for (const { file } of outputs) print(file)
    },
  )

  jsonCommand(command, 'export <id>', 'print a run, and those that it follows, as a Markdown transcript').action(
    async (id: string, { json }: JsonFlag) => {
      if (json) process.stdout.write(await runs.export(id, 'json'))
      else print((await runs.export(id, 'markdown')).trimEnd())
    },
  )

  subcommand(command, 'delete <id>', 'delete a run, with its stored changes and outputs')
    .option('--force', 'even if it holds changes to apply or to undo')
    .action(async (id: string, { force }: { force?: boolean }) => {
      if (!force) refuseToLose(await runs.work.tally(id))
      await runs.history.delete(id)
      print(`Deleted run ${id}.`)
    })

  addChangesCommands(command, (id) => runs.changes(id), documentComparer(engine.documents))
}

const statusInWords = ({ status, shortfall }: Pick<RunSummary, 'status' | 'shortfall'>) =>
  shortfall ? `${status} (${shortfall.replace('-', ' ')})` : status

function describeRun(id: string, state: RunState): string {
  const { setup, status, sandbox, steps, problem } = state
  const heading = [
    `Run ${id}: ${statusInWords({ status, shortfall: shortfallOf(state) })}`,
    `${setup?.botName} on ${setup?.model}, ${describeTally(state)}`,
    setup?.folder && `Folder: ${setup.folder} (${setup.access})`,
    sandbox && `Where it ran: ${kindOf(sandbox).label}`,
    `Task: ${setup?.request.task}`,
  ]
  const blocks = [
    heading.filter(Boolean).join('\n'),
    ...steps.map((step) => describeStep(step).replace(/^(?=.)/gm, '    '.repeat(step.depth))),
    problem && `Error: ${problem.message}`,
    [
      'Receipt',
      ...receiptOf(state).flatMap(({ title, lines }) => [`  ${title}:`, ...lines.map((line) => `    ${line}`)]),
    ].join('\n'),
  ]
  return blocks.filter(Boolean).join('\n\n')
}

function describeStep(step: Step): string {
  switch (step.kind) {
    case 'notice':
    case 'reply':
      return step.text.trim()
    case 'message':
      return `[You wrote] ${step.text}`
    case 'question':
      return `[Question] ${step.question.text}\n${step.answer ? `[Answer] ${step.answer}` : '[No answer]'}`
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
