import { totalOf, type BatchBudget, type ItemStatus } from '../contract/batches.ts'
import { gitFolderOf, isMovedAway, type BriefChange, type Change } from '../contract/changes.ts'
import type { ChangeTally } from '../contract/run-history.ts'
import { tokensOf, type Tally } from '../contract/spending.ts'
import { kindOf } from './sandbox-kinds.ts'

/** "1 change", "2,000 changes". */
export function counted(number: number, noun: string): string {
  return `${number.toLocaleString('en-US')} ${noun}${number === 1 ? '' : 's'}`
}

export function formatSize(bytes: number): string {
  if (bytes < 1000) return counted(bytes, 'byte')
  const power = Math.min(3, Math.floor(Math.log10(bytes) / 3))
  return `${Number((bytes / 1000 ** power).toPrecision(3)).toLocaleString()} ${['kB', 'MB', 'GB'][power - 1]}`
}

/** How a text begins, on one line. */
export function headline(text: string, length: number): string {
  return text.trim().replace(/\s+/g, ' ').slice(0, length)
}

/** Two digits that count, so that a small sum does not look like nothing. */
export function formatDollars(dollars: number): string {
  const digits = dollars > 0 && dollars < 0.1 ? { maximumSignificantDigits: 2 } : {}
  return dollars.toLocaleString('en-US', { style: 'currency', currency: 'USD', ...digits })
}

export function formatCost({ cost, unpriced, estimated }: Tally): string {
  if (cost === undefined || (unpriced && cost === 0)) return 'unknown'
  return `${unpriced ? 'at least ' : estimated && cost > 0 ? 'about ' : ''}${formatDollars(cost)}`
}

/** "3 steps, 1,200 tokens, cost $0.012" */
export function describeTally(tally: Tally): string {
  const steps = `${tally.iterations} step${tally.iterations === 1 ? '' : 's'}`
  if (tokensOf(tally) === 0) return steps
  return `${steps}, ${tally.estimated ? 'about ' : ''}${tokensOf(tally).toLocaleString('en-US')} tokens, cost ${formatCost(tally)}`
}

/** "12 of 20 done, 1 failed, 7 waiting" */
export function describeCounts(counts: Record<ItemStatus, number>): string {
  const others = (['failed', 'running', 'waiting'] as const).filter((status) => counts[status] > 0)
  const done = `${counts.done} of ${totalOf(counts)} done`
  return [done, ...others.map((status) => `${counts[status]} ${status}`)].join(', ')
}

/** "$5.00, 200 steps", or nothing when there is no limit. */
export function describeBudget({ cost, tokens, iterations, seconds }: BatchBudget): string {
  return [
    cost && formatDollars(cost),
    tokens && counted(tokens, 'token'),
    iterations && counted(iterations, 'step'),
    seconds && counted(seconds, 'second'),
  ]
    .filter(Boolean)
    .join(', ')
}

/** What deleting would take with it, besides the record. */
export function lossesOf({ pending, applied }: ChangeTally): string[] {
  return [
    ...(pending > 0 ? [`${counted(pending, 'change')} that you have not applied will be lost.`] : []),
    ...(applied > 0 ? [`You will no longer be able to undo ${counted(applied, 'applied change')}.`] : []),
  ]
}

/** For lists that people read, where a move is one line. `quote` is given each path. */
export function asLines(changes: BriefChange[], quote: (path: string) => string = String) {
  return changes
    .filter((change) => !isMovedAway(change))
    .map(({ path, change, state, movedFrom }) =>
      movedFrom === undefined
        ? { change, name: quote(path), state }
        : { change: 'moved', name: `${quote(movedFrom)} → ${quote(path)}`, state },
    )
}

/** Git runs what these name on the user's computer, outside any sandbox. */
export function gitAlertOf({ path, change, kind }: Change): string | undefined {
  const inside = path.slice(gitFolderOf(path)?.length ?? Infinity).toLowerCase()
  if (change === 'deleted' || kind === 'directory') return undefined
  if (/\/hooks(\/|$)/.test(inside) && !inside.endsWith('.sample'))
    return `${path} is a ${change === 'added' ? 'new' : 'changed'} git hook, which git will run on your computer.`
  const isConfig =
    path === gitFolderOf(path) || /^(\/(modules|worktrees)\/.*)?\/(config(\.worktree)?|commondir)$/.test(inside)
  return isConfig ? `${path} changes git's settings, which can name programs for git to run.` : undefined
}

export const leftOutInWords = (folder: string) =>
  `${folder} holds dependencies or caches that .gitignore ignores, so its changes are applied only if you choose them.`

/** Follows the name of what ran or will run there, in a list. */
export const sandboxNote = (name?: string) => (kindOf(name).hasNoSandbox ? ' (no sandbox)' : '')
