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
}

const sideSchema = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('file'),
    mode: z.number(),
    size: z.number(),
    /** Either this or `omitted` is given. */
    text: z.string().optional(),
    omitted: z.enum(['binary', 'too-large']).optional(),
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
  /** Where the bot's version of a file is stored. The name has no extension. */
  contentFile(path: string): string
}

/** Discarded and carried changes are no longer part of what the run offers. */
export function isCurrent({ state }: Pick<Change, 'state'>): boolean {
  return state === 'pending' || state === 'applied'
}
