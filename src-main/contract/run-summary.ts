import { isGoing, type RunState, type RunStatus } from './run-state.ts'
import type { Access, SandboxInUse } from './settings.ts'

/** Why a run that met no error is still not done. */
export type Shortfall = 'at-limit' | 'gave-up' | 'needs-answer'

export const LIMIT_CODES = ['max-iterations', 'max-tokens', 'max-cost', 'timeout']
/** Not finding something is often the answer. */
const GIVES_UP =
  /^\W*((sorry|unfortunately)\W+(but )?)?I( am|['’]m| was| have)? ?(giv(e|ing|en) up|gave up|(could ?n[o'’]t|can ?n[o'’]t|can['’]t|(unable|not able|n['’]t able) to) (?!find|see|spot|detect))/i

export function shortfallOf({ status, problem, result = '', steps, saved }: RunState): Shortfall | undefined {
  if (status === 'failed' && LIMIT_CODES.includes(problem?.code ?? '')) return 'at-limit'
  if (status !== 'done' && problem?.code !== 'gave-up') return undefined
  const wentUnanswered = steps.some((step) => step.kind === 'question' && !step.question.host && !step.answer)
  // After work that left something, a question only offers more.
  const hasWorked = steps.some(({ kind }) => kind === 'call') && (saved?.changes || saved?.applied || saved?.outputs)
  const onlyAsks = /[?？][\s*_]*$/.test(result.slice(-20)) && !hasWorked
  if (wentUnanswered || onlyAsks) return 'needs-answer'
  return problem || GIVES_UP.test(result) ? 'gave-up' : undefined
}

/** It ended before its task did, with some of its budget left. */
export function isResumable({ status, problem }: RunState): boolean {
  return !isGoing(status) && status !== 'done' && ![...LIMIT_CODES, 'gave-up'].includes(problem?.code ?? '')
}

/** What the history knows of a run without reading its log. */
export interface RunSummary {
  id: string
  status: RunStatus
  /** Set when it ended short of its task. */
  shortfall?: Shortfall
  task: string
  botName: string
  model: string
  folder?: string
  access?: Access
  sandbox?: SandboxInUse
  follows?: string
  batch?: string
  waiting?: true
  startedAt: number
  finishedAt?: number
  /** How its result, or its error, begins. */
  ending?: string
  /** The names of files in its calls, for searching. */
  named?: string
}

const ENDING_LENGTH = 2000
const MOST_NAMES = 500

export function summarize(id: string, state: RunState): RunSummary {
  const { status, setup, sandbox, startedAt = 0, finishedAt, waitingSince, result, problem } = state
  const { request, botName = '', model = '', folder, access } = setup ?? {}
  return {
    id,
    status,
    shortfall: shortfallOf(state),
    task: request?.task ?? '',
    botName,
    model,
    folder,
    access,
    sandbox,
    follows: request?.follows,
    batch: request?.batch,
    waiting: waitingSince !== undefined || undefined,
    startedAt,
    finishedAt,
    ending: (result ?? problem?.message)?.slice(0, ENDING_LENGTH),
    named: isGoing(status) ? undefined : filesNamedIn(state),
  }
}

function filesNamedIn({ steps }: RunState): string {
  const lines = steps.flatMap((step) => (step.kind === 'call' ? step.summary.slice(0, ENDING_LENGTH) : []))
  const words = lines.join(' ').split(/[^\p{L}\p{N}\p{M}_./-]+/u)
  return [...new Set(words.filter((word) => /.\.[a-z]\w{0,5}$/i.test(word)))].slice(0, MOST_NAMES).join(' ')
}
