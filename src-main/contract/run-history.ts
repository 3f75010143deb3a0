import { countOf, type Change } from './changes.ts'
import type { RunEvent } from './run-events.ts'
import type { RunStatus } from './run-state.ts'
import type { Shortfall } from './run-summary.ts'
import type { SandboxInUse } from './settings.ts'

export interface ChangeTally {
  pending: number
  applied: number
}

/** What "apply all" leaves out does not wait for anyone. */
export function tallyOf(changes: Change[]): ChangeTally {
  return {
    pending: countOf(changes.filter(({ state, leftOut }) => state === 'pending' && leftOut === undefined)),
    applied: countOf(changes.filter(({ state }) => state === 'applied')),
  }
}

/** A run and its follow-ups. The task is the first run's, and the rest is the last one's. */
export interface Conversation extends ChangeTally {
  /** Oldest first. */
  runIds: string[]
  lastId: string
  task: string
  status: RunStatus
  shortfall?: Shortfall
  /** A command or a question waits for the user's answer. */
  waiting: boolean
  botName: string
  folder?: string
  sandbox?: SandboxInUse
  startedAt: number
}

export const statusFilters = ['going', 'done', 'unfinished', 'failed', 'stopped', 'interrupted'] as const

export interface HistoryFilter {
  text?: string
  status?: (typeof statusFilters)[number]
  botName?: string
  changesWaiting?: boolean
}

export interface HistoryPage {
  conversations: Conversation[]
  more: boolean
}

export interface StoredRun {
  events: RunEvent[]
  terminal: string
  /** How much of the terminal's text comes before this piece. */
  terminalOffset: number
  /** Another process has it going, so no updates will be published here. */
  elsewhere: boolean
}

export type RunChange = Change & { runId: string }

export const filePlaces = ['outputs', 'review', 'folder'] as const

export interface ProducedFile {
  runId: string
  place: (typeof filePlaces)[number]
  path: string
  size?: number
  applied?: boolean
}

export interface ProducedFiles {
  files: ProducedFile[]
  /** There were too many to look through or to list. */
  incomplete: boolean
}

export type Preview =
  | { kind: 'text'; text: string; cut: boolean }
  | { kind: 'image'; dataUrl: string }
  /** `dataUrl` shows a PDF's first page. */
  | { kind: 'document'; markdown: string; cut: boolean; dataUrl?: string }
  | { kind: 'none'; why: 'binary' | 'too-large' }
