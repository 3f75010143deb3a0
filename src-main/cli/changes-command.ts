import type { Command } from 'commander'
import { isCurrent, type ApplyReport, type Change, type Review } from '../contract/changes.ts'
import { InputError, toProblem } from '../contract/errors.ts'
import { lossesOf, type ChangeTally } from '../contract/run-history.ts'
import { jsonOption } from './options.ts'
import { escaped, oneLine, print, printJson, printTable, report } from './output.ts'

const PATHS_HELP = 'files or folders, relative to the folder of the run (default: all)'

const ACTIONS = [
  { name: 'apply', done: 'Applied', description: 'write the changes of a run to its folder' },
  { name: 'undo', done: 'Undid', description: 'put back what applying replaced' },
  { name: 'discard', done: 'Discarded', description: 'set changes aside without applying them' },
] as const

export function addChangesCommands(runsCommand: Command, open: (runId: string) => Promise<Review>): void {
  runsCommand
    .command('changes')
    .description('list what a run under review changed')
    .argument('<id>')
    .option('--all', 'include discarded and carried changes, and every detail in JSON')
    .addOption(jsonOption())
    .action(async (id: string, { all, json }: { all?: boolean; json?: boolean }) => {
      const review = await open(id).catch(reportNoChanges)
      const every = (await review?.list()) ?? []
      const shown = all ? every : every.filter(isCurrent)
      if (json) return printJson(all ? shown : shown.map(({ path, change }) => ({ path, change })))
      printTable(shown.map((change) => [change.change, change.state, describe(change)]))
      if (review && every.length === 0) report('This run changed nothing.\n')
      if (every.length > shown.length) report(`${every.length - shown.length} discarded or carried: see --all.\n`)
    })

  runsCommand
    .command('diff')
    .description('show the changes of a run as a unified diff')
    .argument('<id>')
    .argument('[path...]', PATHS_HELP)
    .action(async (id: string, paths: string[]) => {
      const text = await (await open(id)).diff(orAll(paths))
      // A patch must stay exact in a pipe. On a terminal, control characters could hide a part of it.
      process.stdout.write(process.stdout.isTTY ? text.replace(/(?!\r\n)[^\P{Cc}\t\n]/gu, escaped) : text)
    })

  for (const { name, done, description } of ACTIONS) {
    runsCommand
      .command(name)
      .description(description)
      .argument('<id>')
      .argument('[path...]', PATHS_HELP)
      .addOption(jsonOption())
      .action(async (id: string, paths: string[], { json }: { json?: boolean }) => {
        const outcome = await (await open(id))[name](orAll(paths))
        printDone(done, outcome, json)
        reportSkipped(outcome)
      })
  }
}

/** Listing the changes of a run that kept none is no mistake. */
function reportNoChanges(error: unknown): undefined {
  const { code, message, hint } = toProblem(error)
  if (code !== 'no-changes') throw error
  report(`${message} ${hint}\n`)
}

export function printDone(verb: string, outcome: ApplyReport, json?: boolean): void {
  if (json) printJson(outcome)
  else print(`${verb} ${outcome.done.length} ${outcome.done.length === 1 ? 'change' : 'changes'}.`)
}

export function refuseToLose(held: ChangeTally): void {
  const losses = lossesOf(held)
  if (losses.length > 0) throw new InputError('holds-changes', losses.join(' '), 'To delete it anyway, add --force.')
}

export function reportSkipped({ skipped }: ApplyReport): void {
  for (const { path, reason } of skipped) report(`Skipped ${oneLine(path)}: ${oneLine(reason)}\n`)
  if (skipped.length > 0) process.exitCode = 1
}

function describe({ path, kind, state, conflict, unseen, pointsOutside }: Change): string {
  const name = oneLine(kind === 'directory' ? `${path}/` : path)
  if (unseen && state === 'pending') return `${name}  (would replace a file that the bot never saw)`
  if (conflict && state === 'pending') return `${name}  (also changed in the folder during the run)`
  return pointsOutside ? `${name}  (a link that leads out of the folder)` : name
}

const orAll = (paths: string[]) => (paths.length > 0 ? paths : undefined)
