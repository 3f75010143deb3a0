import type { Problem } from './errors.ts'
import type { Observation, Outcome, Preparation, RunEvent, RunSetup, ToolCall, Usage } from './run-events.ts'
import type { Access, SandboxKind } from './settings.ts'

export type Step = { id: number; open: boolean } & (
  | { kind: 'notice'; level: 'info' | 'warning'; text: string }
  | { kind: 'preparation'; preparation: Preparation; status?: 'ok' | 'failed' | 'cached' }
  /** `final` marks the reply that is the run's result. */
  | { kind: 'reply'; text: string; reasoning: string; final: boolean }
  | { kind: 'call'; call: ToolCall; summary: string; observation?: Observation; waiting?: boolean }
)

export type RunStatus = 'preparing' | 'running' | Outcome

export interface RunState {
  /** The `seq` of the last event taken in. */
  seq: number
  status: RunStatus
  setup?: RunSetup
  sandbox?: SandboxKind
  steps: Step[]
  iterations: number
  usage: Usage
  startedAt?: number
  readyAt?: number
  finishedAt?: number
  /** Since when a call has waited for the user, and how long earlier ones did. */
  waitingSince?: number
  waitedMs: number
  saved?: { changes: number; outputs: number }
  result?: string
  problem?: Problem
}

export const emptyRun: RunState = {
  seq: 0,
  status: 'preparing',
  steps: [],
  iterations: 0,
  waitedMs: 0,
  usage: { inputTokens: 0, outputTokens: 0 },
}

export function isGoing(status: RunStatus): boolean {
  return status === 'preparing' || status === 'running'
}

/** An event that was seen before changes nothing, so a stored log and a live feed may overlap. */
export function reduceRun(state: RunState, event: RunEvent): RunState {
  return event.seq <= state.seq ? state : { ...state, ...effectOf(event, state), seq: event.seq }
}

function effectOf(event: RunEvent, state: RunState): Partial<RunState> {
  const { steps, iterations, usage } = state
  const opened = { id: event.seq, open: true }
  switch (event.type) {
    case 'run.started':
      return { setup: event.setup, startedAt: event.at }
    case 'notice':
      return { steps: [...steps, { id: event.seq, open: false, kind: 'notice', level: event.level, text: event.text }] }
    case 'sandbox.chosen':
      return { sandbox: event.kind }
    case 'preparation.started':
      return { steps: [...steps, { ...opened, kind: 'preparation', preparation: event.preparation }] }
    case 'preparation.finished':
      return { steps: amend(steps, 'preparation', () => ({ open: false, status: event.status })) }
    case 'sandbox.ready':
      return { status: 'running', readyAt: event.at }
    case 'reply.started':
      return {
        iterations: iterations + 1,
        steps: [...steps, { ...opened, kind: 'reply', text: '', reasoning: '', final: false }],
      }
    case 'reply.delta':
      return { steps: amend(steps, 'reply', (reply) => ({ [event.part]: reply[event.part] + event.text })) }
    case 'reply.finished':
      return {
        steps: amend(steps, 'reply', () => ({ open: false, text: event.text, final: event.calls.length === 0 })),
        usage: {
          inputTokens: usage.inputTokens + (event.usage?.inputTokens ?? 0),
          outputTokens: usage.outputTokens + (event.usage?.outputTokens ?? 0),
        },
      }
    case 'call.started':
      return { steps: [...steps, { ...opened, kind: 'call', call: event.call, summary: event.summary }] }
    case 'approval.requested':
      return { waitingSince: event.at, steps: amend(steps, 'call', () => ({ waiting: true })) }
    case 'approval.resolved':
      return { ...endOfWait(state, event.at), steps: amend(steps, 'call', () => ({ waiting: false })) }
    case 'work.saved':
      return { saved: { changes: event.changes, outputs: event.outputs } }
    case 'call.finished':
      return { steps: amend(steps, 'call', () => ({ open: false, observation: event.observation })) }
    case 'run.finished':
      return {
        ...endOfWait(state, event.at),
        status: event.outcome,
        result: event.result,
        problem: event.problem,
        finishedAt: event.at,
        steps: steps.map((step) => (step.open ? { ...step, open: false } : step)),
      }
  }
}

function endOfWait({ waitingSince, waitedMs }: RunState, at: number): Partial<RunState> {
  return { waitingSince: undefined, waitedMs: waitedMs + at - (waitingSince ?? at) }
}

type StepOf<Kind> = Extract<Step, { kind: Kind }>

function amend<Kind extends Step['kind']>(
  steps: Step[],
  kind: Kind,
  change: (step: StepOf<Kind>) => Partial<StepOf<Kind>>,
): Step[] {
  const step = steps.findLast((candidate): candidate is StepOf<Kind> => candidate.kind === kind)
  return step ? steps.with(steps.lastIndexOf(step), { ...step, ...change(step) }) : steps
}

/** What the history knows of a run without reading its log. */
export interface RunSummary {
  id: string
  status: RunStatus
  task: string
  botName: string
  model: string
  folder?: string
  access?: Access
  follows?: string
  waiting?: true
  startedAt: number
  finishedAt?: number
  /** How its result, or its error, begins. */
  ending?: string
}

const ENDING_LENGTH = 2000

export function summarize(id: string, state: RunState): RunSummary {
  const { status, setup, startedAt = 0, finishedAt, waitingSince, result, problem } = state
  const { request, botName = '', model = '', folder, access } = setup ?? {}
  return {
    id,
    status,
    task: request?.task ?? '',
    botName,
    model,
    folder,
    access,
    follows: request?.follows,
    waiting: waitingSince !== undefined || undefined,
    startedAt,
    finishedAt,
    ending: (result ?? problem?.message)?.slice(0, ENDING_LENGTH),
  }
}

/** The time that counts towards the limit: neither preparing nor waiting for the user does. */
export function timeWorked({ readyAt, finishedAt, waitingSince, waitedMs }: RunState, now: number): number {
  return readyAt === undefined ? 0 : Math.max(0, (finishedAt ?? waitingSince ?? now) - readyAt - waitedMs)
}
