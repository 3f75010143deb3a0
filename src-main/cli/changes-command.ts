import type { Command } from 'commander'
import type { ChangeSet } from '../changes/change-set.ts'
import type { DocumentComparer } from '../changes/unified-diff.ts'
import { counted, gitAlertOf, leftOutInWords, lossesOf } from '../common/words.ts'
import {
  countOf,
  gitFolderOf,
  isCurrent,
  isMovedAway,
  leftOutFolders,
  type ApplyReport,
  type Change,
} from '../contract/changes.ts'
import { InputError, toProblem } from '../contract/errors.ts'
import type { ChangeTally } from '../contract/run-history.ts'
import { jsonCommand, jsonOption, subcommand, type JsonFlag } from './options.ts'
import { escaped, oneLine, print, printJson, printTable, report } from './output.ts'

const PATHS_HELP = 'files or folders, relative to the folder of the run (default: all)'

const ACTIONS = [
  { name: 'apply', done: 'Applied', description: 'write the changes of a run to its folder' },
  { name: 'undo', done: 'Undid', description: 'put back what applying replaced' },
  { name: 'discard', done: 'Discarded', description: 'set changes aside without applying them' },
] as const

export function addChangesCommands(
  runsCommand: Command,
  open: (runId: string) => Promise<ChangeSet>,
  comparer?: DocumentComparer,
): void {
  subcommand(runsCommand, 'changes <id>', 'list what a run changed')
    .option('--all', 'list each change, also discarded, carried and ignored ones, with every detail in JSON')
    .addOption(jsonOption())
    .action(async (id: string, { all, json }: { all?: boolean; json?: boolean }) => {
      const review = await open(id).catch(reportNoChanges)
      const every = review?.list() ?? []
      const shown = all ? every : every.filter(isCurrent)
      const brief = ({ path, change, movedFrom, movedTo }: Change) => ({ path, change, movedFrom, movedTo })
      if (json) return printJson(all ? shown : shown.map(brief))
      printTable(all ? shown.map(rowOf) : foldedRows(shown))
      reportAlerts(shown)
      if (review && every.length === 0) report('This run changed nothing.\n')
      if (every.length > shown.length) report(`${every.length - shown.length} discarded or carried: see --all.\n`)
    })

  subcommand(runsCommand, 'diff <id>', 'show the changes of a run as a unified diff')
    .argument('[path...]', PATHS_HELP)
    .action(async (id: string, paths: string[]) => {
      const text = await (await open(id)).diff(orAll(paths), comparer)
      // A patch must stay exact in a pipe. On a terminal, control characters could hide a part of it.
      process.stdout.write(process.stdout.isTTY ? text.replace(/(?!\r\n)[^\P{Cc}\t\n]/gu, escaped) : text)
    })

  for (const { name, done, description } of ACTIONS) {
    jsonCommand(runsCommand, `${name} <id>`, description)
      .argument('[path...]', PATHS_HELP)
      .action(async (id: string, paths: string[], { json }: JsonFlag) => {
        const review = await open(id)
        const outcome = await review[name](orAll(paths))
        const [changes, taken] = [review.list(), new Set(outcome.done)]
        const affected = changes.filter(({ path }) => taken.has(path))
        printDone(done, outcome, json, countOf(affected))
        if (name === 'apply') reportAlerts(affected)
        for (const folder of name === 'apply' && paths.length === 0 ? leftOutFolders(changes) : [])
          report(`${oneLine(leftOutInWords(folder))}\n`)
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

export function printDone(verb: string, outcome: ApplyReport, json: boolean | undefined, count: number): void {
  if (json) printJson(outcome)
  else print(`${verb} ${counted(count, 'change')}.`)
}

export function refuseToLose(held: ChangeTally): void {
  const losses = lossesOf(held)
  if (losses.length > 0) throw new InputError('holds-changes', losses.join(' '), 'To delete it anyway, add --force.')
}

export function reportSkipped({ skipped }: ApplyReport): void {
  for (const { path, reason } of skipped) report(`Skipped ${oneLine(path)}: ${oneLine(reason)}\n`)
  if (skipped.length > 0) process.exitCode = 1
}

function reportAlerts(changes: Change[]): void {
  for (const alert of changes.flatMap((change) => gitAlertOf(change) ?? [])) report(`Check this: ${oneLine(alert)}\n`)
}

/** One row for a move, for all in `.git`, and for all that is ignored. */
function foldedRows(changes: Change[]): string[][] {
  const groupOf = ({ path, ignored }: Change) => gitFolderOf(path) ?? (ignored ? '' : undefined)
  const listed = changes.filter((change) => !isMovedAway(change))
  const rows = listed.filter((change) => groupOf(change) === undefined).map(rowOf)
  for (const group of new Set(listed.flatMap((change) => groupOf(change) ?? []))) {
    const members = listed.filter((change) => groupOf(change) === group)
    const states = [...new Set(members.map(({ state }) => state))].join(', ')
    const count = counted(members.length, 'change')
    if (group) rows.push(['modified', states, `${oneLine(group)}/  (${count}, applied whole or not at all)`])
    else rows.push(['ignored', states, `${count} that .gitignore ignores: see --all`])
  }
  return rows
}

function rowOf(change: Change): string[] {
  const { path, kind, state, movedFrom, edited, newDate, conflict, pointsOutside } = change
  const name = oneLine(`${movedFrom === undefined ? '' : `${movedFrom} → `}${path}${kind === 'directory' ? '/' : ''}`)
  const remarks = [
    edited && 'and changed',
    movedFrom !== undefined && change.change === 'modified' && change.movedTo === undefined && 'replaces that file',
    newDate !== undefined && 'only its date',
    state === 'pending' && change.unseen && 'would replace a file that the bot never saw',
    state === 'pending' && conflict && !change.unseen && 'also changed in the folder during the run',
    pointsOutside && 'a link that leads out of the folder',
  ].filter(Boolean)
  const described = remarks.length > 0 ? `${name}  (${remarks.join('; ')})` : name
  return [movedFrom === undefined ? change.change : 'moved', state, described]
}

const orAll = (paths: string[]) => (paths.length > 0 ? paths : undefined)
