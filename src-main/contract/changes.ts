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

export type ComparisonSide =
  /** It has either `text` or `omitted`. */
  | { kind: 'file'; mode: number; size: number; text?: string; omitted?: 'binary' | 'too-large' | 'not-stored' }
  | { kind: 'symlink'; target: string }
  | { kind: 'directory'; mode: number }

export interface Picture {
  dataUrl: string
  width: number
  height: number
}

/** What changed in a file that is not text, as far as it can be shown. */
export type DocumentChange =
  /** `more` is the number of those that are not listed. */
  | { kind: 'cells'; cells: { sheet: string; cell: string; before: string; after: string }[]; more: number }
  | { kind: 'text'; before: string; after: string; cut: boolean }
  | { kind: 'pictures'; before?: Picture; after?: Picture }
  | { kind: 'unreadable'; reason: string }

/** A side is `null` where the path does not exist. */
export interface Comparison {
  path: string
  before: ComparisonSide | null
  after: ComparisonSide | null
  document?: DocumentChange
}

export const skippedSchema = z.object({ path: z.string(), reason: z.string() })
export type Skipped = z.infer<typeof skippedSchema>

export interface ApplyReport {
  done: string[]
  skipped: Skipped[]
}

export interface OutputFile {
  path: string
  size: number
}

/** Discarded and carried changes are no longer part of what the run offers. */
export function isCurrent({ state }: Pick<Change, 'state'>): boolean {
  return state === 'pending' || state === 'applied'
}

/** The old name of a move, which is shown and counted with the new one. */
export const isMovedAway = ({ change, movedTo }: BriefChange) => change === 'deleted' && movedTo !== undefined

export type BriefChange = Pick<Change, 'path' | 'change' | 'state' | 'movedFrom' | 'movedTo'>

/** As a person counts them: a move is one, and so is all in `.git`. */
export function countOf(changes: Change[]): number {
  return new Set(changes.filter((change) => !isMovedAway(change)).map(({ path }) => gitFolderOf(path) ?? path)).size
}

/** The `.git` that a path is, or is in. */
export function gitFolderOf(path: string): string | undefined {
  return /^(?:.*?\/)??\.git(?=\/|$)/is.exec(path)?.[0]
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
