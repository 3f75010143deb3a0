import { z } from 'zod'
import type { BriefChange } from './changes.ts'
import type { Problem } from './errors.ts'
import { storedRequestSchema } from './run-request.ts'
import {
  accessSchema,
  dollarsSchema,
  iterationsSchema,
  networkSchema,
  secondsSchema,
  tokensSchema,
  type SandboxInUse,
} from './settings.ts'
import type { Spent } from './spending.ts'

export const MAX_ITEMS = 5000
export const MAX_CONCURRENCY = 64
export const DEFAULT_CONCURRENCY = 4

/** For all the items together, from the batch's first start. */
export const batchBudgetSchema = z.strictObject({
  /** In US dollars. */
  cost: dollarsSchema.optional(),
  tokens: tokensSchema.optional(),
  iterations: iterationsSchema.optional(),
  /** By the clock, while the batch runs. */
  seconds: secondsSchema.optional(),
})
export type BatchBudget = z.infer<typeof batchBudgetSchema>

/** What may be changed whenever a batch goes on. */
export const batchLimitsSchema = z.strictObject({
  concurrency: z.int().positive().max(MAX_CONCURRENCY).optional(),
  budget: batchBudgetSchema.optional(),
})
export type BatchLimits = z.infer<typeof batchLimitsSchema>

export const batchEachSchema = z.enum(['file', 'folder'])
export type BatchEach = z.infer<typeof batchEachSchema>

export const batchChoicesSchema = batchLimitsSchema.extend({
  each: batchEachSchema,
  /** An item's name must match one of these globs. */
  match: z.array(z.string().regex(/^[^/]+$/, 'give a pattern for names, such as *.pdf, with no folder')).optional(),
})
export type BatchChoices = z.infer<typeof batchChoicesSchema>

/** What is settled when a batch is made. */
export const batchSetupSchema = z.object({
  request: storedRequestSchema,
  each: batchEachSchema,
  folder: z.string(),
  botName: z.string(),
  model: z.string(),
  access: accessSchema,
  network: networkSchema,
  createdAt: z.number(),
})
export type BatchSetup = z.infer<typeof batchSetupSchema>

export type ItemStatus = 'waiting' | 'running' | 'done' | 'failed'
export type BatchStatus = 'running' | 'done' | 'failed' | 'stopped' | 'out-of-budget' | 'interrupted'

export interface BatchItem {
  name: string
  status: ItemStatus
  /** Its latest run. */
  runId?: string
  /** A command waits for the user's answer. */
  asking?: boolean
  /** By all its runs. */
  spent: Spent
  result?: string
  error?: string
}

export interface BatchSummary extends Omit<BatchSetup, 'request'> {
  id: string
  task: string
  status: BatchStatus
  /** What ended it before its items had. */
  problem?: Problem
  /** Another process has it going. */
  elsewhere: boolean
  sandbox?: SandboxInUse
  concurrency: number
  budget: BatchBudget
  /** Its time is by the clock, not the sum of the items'. */
  spent: Spent
  counts: Record<ItemStatus, number>
}

export interface Batch extends BatchSummary {
  items: BatchItem[]
}

export interface BatchSpending {
  iterations: number
  tokens: number
  /** In US dollars, and `null` when some price is unknown. */
  cost: number | null
  seconds: number
}

export interface BatchItemResult {
  item: string
  status: ItemStatus
  result: string | null
  error: string | null
  runId: string | null
  spent: BatchSpending
  /** Paths are relative to the batch's folder. */
  changes: BriefChange[]
  /** Where the files that the bot left in `/outputs` are kept. */
  outputs: string[]
}

/** The combined result, as scripts get it. */
export interface BatchResult {
  version: 1
  batchId: string
  status: BatchStatus
  error: string | null
  task: string
  bot: string
  model: string
  folder: string
  each: BatchEach
  sandbox: SandboxInUse | null
  budget: BatchBudget
  spent: BatchSpending
  counts: Record<ItemStatus, number>
  items: BatchItemResult[]
}

export const batchFormats = ['markdown', 'json', 'csv'] as const
export type BatchFormat = (typeof batchFormats)[number]

export function totalOf(counts: Record<ItemStatus, number>): number {
  return counts.done + counts.failed + counts.running + counts.waiting
}
