import type { Problem } from './errors.ts'
import { addToReceipt, emptyReceipt, type Receipt } from './receipt.ts'
import type {
  BotPlan,
  Question,
  Child,
  Observation,
  Outcome,
  Preparation,
  RunEvent,
  RunSetup,
  Saved,
  ToolCall,
} from './run-events.ts'
import type { SandboxInUse } from './settings.ts'
import { addCharge, emptyTally, type Spent, type Tally } from './spending.ts'

/** `depth` is 0 for the main bot, 1 for its children, and so on. */
export type Step = { id: number; open: boolean; depth: number } & (
  | { kind: 'notice'; level: 'info' | 'warning'; text: string }
  | { kind: 'preparation'; preparation: Preparation; status?: 'ok' | 'failed' | 'cached' }
  /** `final` marks the reply that is the run's result. */
  | { kind: 'reply'; text: string; reasoning: string; final: boolean; correction?: string; waitsUntil?: number }
  | { kind: 'summary'; text: string; waitsUntil?: number }
  /** The user typed it during the run. */
  | { kind: 'message'; text: string; isRead: boolean }
  | { kind: 'question'; question: Question; answer?: string }
  | { kind: 'call'; call: ToolCall; summary: string; observation?: Observation; waiting?: boolean }
  /** Its own steps follow it. `tally` includes its children's. */
  | { kind: 'child'; child: Child; tally: Tally; problem?: Problem }
)

export type RunStatus = 'preparing' | 'running' | Outcome

/** The tally is that of the whole tree of bots. */
export interface RunState extends Tally {
  /** The `seq` of the last event taken in. */
  seq: number
  status: RunStatus
  setup?: RunSetup
  sandbox?: SandboxInUse
  steps: Step[]
  /** Where in `steps` the children at work are, the outermost first. */
  openChildren: number[]
  startedAt?: number
  readyAt?: number
  finishedAt?: number
  /** Since when a call or a question has waited for the user. */
  waitingSince?: number
  /** Since when the time limit has not counted, and how long earlier pauses were. */
  pausedSince?: number
  pausedMs: number
  plan?: BotPlan
  receipt: Receipt
  saved?: Saved
  result?: string
  problem?: Problem
}

export const emptyRun: RunState = {
  seq: 0,
  status: 'preparing',
  steps: [],
  openChildren: [],
  pausedMs: 0,
  receipt: emptyReceipt,
  ...emptyTally,
}

export function isGoing(status: RunStatus): boolean {
  return status === 'preparing' || status === 'running'
}

/** An event that was seen before changes nothing, so a stored log and a live feed may overlap. */
export function reduceRun(state: RunState, event: RunEvent): RunState {
  if (event.seq <= state.seq) return state
  const counted = count(state, event)
  const child = state.steps[state.openChildren.at(-1) ?? -1]
  const receipt = addToReceipt(state.receipt, event, child?.kind === 'child' ? child.child : state.setup)
  return { ...counted, ...effectOf(event, counted), receipt, seq: event.seq }
}

function count(state: RunState, event: RunEvent): RunState {
  let add: (tally: Tally) => Tally
  if (event.type === 'reply.started' || event.type === 'summary.started') {
    add = (tally) => ({ ...tally, iterations: tally.iterations + 1 })
  } else if (event.type === 'reply.finished' || event.type === 'reply.failed' || event.type === 'summary.finished') {
    add = (tally) => addCharge(tally, event)
  } else return state

  let { steps } = state
  for (const index of state.openChildren) {
    const step = steps[index]
    if (step?.kind === 'child') steps = steps.with(index, { ...step, tally: add(step.tally) })
  }
  return { ...state, ...add(state), steps }
}

function effectOf(event: RunEvent, state: RunState): Partial<RunState> {
  const { steps, openChildren } = state
  const depth = openChildren.length
  const opened = { id: event.seq, open: true, depth }
  switch (event.type) {
    case 'run.started': {
      const { milliseconds, ...tally } = event.setup.spent ?? { ...emptyTally, milliseconds: 0 }
      return { setup: event.setup, startedAt: event.at, ...tally }
    }
    case 'notice':
      return { steps: [...steps, { ...opened, open: false, kind: 'notice', level: event.level, text: event.text }] }
    case 'sandbox.chosen':
      return { sandbox: event.kind }
    case 'preparation.started':
      return { steps: [...steps, { ...opened, kind: 'preparation', preparation: event.preparation }] }
    case 'preparation.finished':
      return { steps: amend(steps, 'preparation', () => ({ open: false, status: event.status })) }
    case 'sandbox.ready':
      return { status: 'running', readyAt: event.at }
    case 'message.typed':
      return { steps: [...steps, { ...opened, open: false, kind: 'message', text: event.text, isRead: false }] }
    case 'messages.read':
      return { steps: steps.map(afterReading) }
    case 'question.asked': {
      const step: Step = { ...opened, kind: 'question', question: event.question }
      return { waitingSince: event.at, pausedSince: state.pausedSince ?? event.at, steps: [...steps, step] }
    }
    case 'question.answered':
      return {
        ...endOfPause(state, event.at),
        steps: amend(steps, 'question', () => ({ open: false, answer: event.text })),
      }
    case 'plan.updated':
      return { plan: event.steps }
    case 'host.refused': {
      const text = `The bot was not let through to ${event.host}. ${event.text}`
      return { steps: [...steps, { ...opened, open: false, kind: 'notice', level: 'warning', text }] }
    }
    case 'reply.started':
      return { steps: [...steps, { ...opened, kind: 'reply', text: '', reasoning: '', final: false }] }
    case 'reply.delta':
      return { steps: amend(steps, 'reply', (reply) => ({ [event.part]: reply[event.part] + event.text })) }
    case 'reply.delayed': {
      const afresh = amend(steps, 'reply', () => ({ text: '', reasoning: '', waitsUntil: event.until }))
      return { steps: amend(afresh, 'summary', () => ({ waitsUntil: event.until })) }
    }
    case 'reply.finished': {
      const { text, calls, correction } = event
      const final = depth === 0 && calls.length === 0 && !correction
      return { steps: amend(steps, 'reply', () => ({ open: false, text, final, correction })) }
    }
    case 'reply.failed':
      return {
        steps: amend(steps, 'reply', () => ({ open: false })).filter(({ open, kind }) => !open || kind !== 'summary'),
      }
    case 'summary.started':
      return { steps: [...steps, { ...opened, kind: 'summary', text: '' }] }
    case 'summary.finished':
      return { steps: amend(steps, 'summary', () => ({ open: false, text: event.text })) }
    case 'call.started':
      return { steps: [...steps, { ...opened, kind: 'call', call: event.call, summary: event.summary }] }
    case 'approval.requested':
      return { waitingSince: event.at, pausedSince: event.at, steps: amend(steps, 'call', () => ({ waiting: true })) }
    case 'approval.resolved':
      return { ...endOfPause(state, event.at), steps: amend(steps, 'call', () => ({ waiting: false })) }
    case 'call.finished':
      return { steps: amend(steps, 'call', () => ({ open: false, observation: event.observation })) }
    case 'child.started':
      return {
        pausedSince: event.at,
        openChildren: [...openChildren, steps.length],
        steps: [...steps, { ...opened, kind: 'child', child: event.child, tally: emptyTally }],
      }
    case 'child.ready':
      return endOfPause(state, event.at)
    case 'child.finished':
      return {
        ...endOfPause(state, event.at),
        openChildren: openChildren.slice(0, -1),
        steps: closeFrom(
          amend(steps, 'child', () => ({ problem: event.problem })),
          openChildren.at(-1) ?? steps.length,
        ),
      }
    case 'changes.held':
    case 'folder.shown':
    case 'host.contacted':
      return {}
    case 'work.saved': {
      const { type, seq, at, ...saved } = event
      return { saved }
    }
    case 'run.finished':
      return {
        ...endOfPause(state, event.at),
        status: event.outcome,
        result: event.result,
        problem: event.problem,
        finishedAt: event.at,
        openChildren: [],
        steps: closeFrom(
          steps.map((step) => (step.open && step.kind === 'child' ? { ...step, problem: event.problem } : step)),
          0,
        ),
      }
  }
}

/** An answer that a message crossed was not the last word after all. */
function afterReading(step: Step): Step {
  if (step.kind === 'reply' && step.final) return { ...step, final: false }
  return step.kind === 'message' && !step.isRead ? { ...step, isRead: true } : step
}

function endOfPause({ pausedSince, pausedMs }: RunState, at: number): Partial<RunState> {
  return { waitingSince: undefined, pausedSince: undefined, pausedMs: pausedMs + at - (pausedSince ?? at) }
}

function closeFrom(steps: Step[], first: number): Step[] {
  return steps.map((step, index) => (step.open && index >= first ? { ...step, open: false } : step))
}

export type StepOf<Kind> = Extract<Step, { kind: Kind }>

/** Changes the innermost open step of a kind. */
function amend<Kind extends Step['kind']>(
  steps: Step[],
  kind: Kind,
  change: (step: StepOf<Kind>) => Partial<StepOf<Kind>>,
): Step[] {
  const step = steps.findLast((candidate): candidate is StepOf<Kind> => candidate.kind === kind && candidate.open)
  return step ? steps.with(steps.lastIndexOf(step), { ...step, ...change(step) }) : steps
}

/** The time that counts towards the limit: neither preparing nor waiting for the user does. */
export function timeWorked({ setup, readyAt, finishedAt, pausedSince, pausedMs }: RunState, now: number): number {
  const own = readyAt === undefined ? 0 : Math.max(0, (finishedAt ?? pausedSince ?? now) - readyAt - pausedMs)
  return own + (setup?.spent?.milliseconds ?? 0)
}

export function spentBy(state: RunState, now: number): Spent {
  const { iterations, usage, cost, unpriced, estimated } = state
  return { iterations, usage, cost, unpriced, estimated, milliseconds: timeWorked(state, now) }
}

/** It grows with each call that ends, which is when there may be new changes to show. */
export const progressOf = ({ steps, readyAt }: RunState) =>
  steps.filter((step) => step.kind === 'call' && step.observation).length + (readyAt ? 1 : 0)

export function openQuestionOf({ steps, waitingSince }: RunState): Question | undefined {
  const step = waitingSince === undefined ? undefined : steps.findLast(({ kind, open }) => open && kind === 'question')
  return step?.kind === 'question' ? step.question : undefined
}
