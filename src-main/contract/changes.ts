import { z } from 'zod'

export const changeStateSchema = z.enum(['pending', 'applied', 'discarded', 'carried'])
export type ChangeState = z.infer<typeof changeStateSchema>

export interface Change {
  /** Relative to the folder, with `/` between its parts. */
  path: string
  change: 'added' | 'modified' | 'deleted'
  /** `carried`: a follow-up run took the change over. */
  state: ChangeState
  /** What the bot left, or what it deleted. So is `size`. */
  kind: 'file' | 'symlink' | 'directory'
  size?: number
  modeBefore?: number
  modeAfter?: number
  /** The user changed this path while the bot worked, so it will not be applied. */
  conflict: boolean
  /** The conflict is with a file that the bot was never shown. */
  unseen?: boolean
  /** A link that may lead out of the folder. It is applied only when named. */
  pointsOutside: boolean
  /** A move is two entries, which are applied, discarded and undone together. */
  movedFrom?: string
  movedTo?: string
  /** With `movedFrom`: more than its name changes. */
  edited?: boolean
  /** Only its date changes, to this. */
  newDate?: number
  /** By the folder's `.gitignore`. */
  ignored?: boolean
  /** The ignored dependency or cache folder that it is in. It is applied only when that is named. */
  leftOut?: string
}

const sideSchema = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('file'),
    mode: z.number(),
    size: z.number(),
    /** Either this or `omitted` is given. */
    text: z.string().optional(),
    omitted: z.enum(['binary', 'too-large', 'not-stored']).optional(),
  }),
  z.object({ kind: z.literal('symlink'), target: z.string() }),
  z.object({ kind: z.literal('directory'), mode: z.number() }),
])
export type ComparisonSide = z.infer<typeof sideSchema>

/** A side is `null` where the path does not exist. */
export const comparisonSchema = z.object({
  path: z.string(),
  before: sideSchema.nullable(),
  after: sideSchema.nullable(),
})
export type Comparison = z.infer<typeof comparisonSchema>

export const skippedSchema = z.object({ path: z.string(), reason: z.string() })
export type Skipped = z.infer<typeof skippedSchema>

export const applyReportSchema = z.object({ done: z.array(z.string()), skipped: z.array(skippedSchema) })
export type ApplyReport = z.infer<typeof applyReportSchema>

export interface OutputFile {
  path: string
  size: number
}

/** What one run changed. No `paths` means every change, and a folder means all below it. */
export interface Review {
  readonly folder: string
  list(): Promise<Change[]>
  compare(path: string): Promise<Comparison>
  diff(paths?: string[]): Promise<string>
  apply(paths?: string[]): Promise<ApplyReport>
  undo(paths?: string[]): Promise<ApplyReport>
  discard(paths?: string[]): Promise<ApplyReport>
  /** Where the bot's version of a file can be read. The name may have no extension. */
  contentFile(path: string): Promise<string>
}

/** Discarded and carried changes are no longer part of what the run offers. */
export function isCurrent({ state }: Pick<Change, 'state'>): boolean {
  return state === 'pending' || state === 'applied'
}

/** The old name of a move, which is shown and counted with the new one. */
export const isMovedAway = ({ change, movedTo }: BriefChange) => change === 'deleted' && movedTo !== undefined

export type BriefChange = Pick<Change, 'path' | 'change' | 'state' | 'movedFrom' | 'movedTo'>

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

/** As a person counts them: a move is one, and so is all in `.git`. */
export function countOf(changes: Change[]): number {
  return new Set(changes.filter((change) => !isMovedAway(change)).map(({ path }) => gitFolderOf(path) ?? path)).size
}

/** The `.git` that a path is, or is in. */
export function gitFolderOf(path: string): string | undefined {
  return /^(?:.*?\/)??\.git(?=\/|$)/is.exec(path)?.[0]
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

const CACHE_FOLDERS = new Set([
  ...['node_modules', 'bower_components', '.npm', '.pnpm-store', '.parcel-cache', '.turbo', '.gradle', '.cache'],
  ...['.venv', 'venv', 'site-packages', '__pycache__', '.pytest_cache', '.mypy_cache', '.ruff_cache', '.tox', '.nox'],
])

/** The outermost folder of dependencies or caches that a path is in. A program can make those again. */
export function cacheFolderOf(path: string): string | undefined {
  const folders = path.split('/').slice(0, -1)
  const depth = folders.findIndex((name) => CACHE_FOLDERS.has(name))
  return depth < 0 ? undefined : folders.slice(0, depth + 1).join('/')
}

export function leftOutFolders(changes: Change[]): string[] {
  return [...new Set(changes.flatMap(({ leftOut, state }) => (state === 'pending' && leftOut) || []))]
}

export const leftOutInWords = (folder: string) =>
  `${folder} holds dependencies or caches that .gitignore ignores, so its changes are applied only if you choose them.`
