import type { RunEvent, ToolCall } from '../contract/run-events.ts'
import type { Chat } from '../contract/run-request.ts'
import type { ExtensionContext, ExtensionEvent, ExtensionEvents } from '../extension-api.ts'

export const EVENT_TYPES = [
  'message.in',
  'turn.started',
  'reasoning',
  'tool.started',
  'tool.completed',
  'tool.failed',
  'approval.requested',
  'approval.resolved',
  'reply.out',
  'file.out',
  'turn.completed',
  'turn.failed',
] as const satisfies (keyof ExtensionEvents)[]

type OutputFile = ExtensionEvents['file.out']
type Body = { [Type in keyof ExtensionEvents]: { type: Type } & ExtensionEvents[Type] }[keyof ExtensionEvents]

interface Turn {
  chat?: Chat
  reasoning: string
  /** A child's calls lie within its parent's. */
  calls: ToolCall[]
}

/** Turns the run log's events, which may change, into those that extensions are promised. */
export class EventFeed {
  /** Resolves when all that was taken by now has been told. */
  told: Promise<void> = Promise.resolve()
  private readonly turns = new Map<string, Turn>()

  constructor(
    private readonly filesOf: (runId: string) => Promise<OutputFile[]>,
    private readonly tell: (event: ExtensionEvent) => void,
  ) {}

  take(runId: string, event: RunEvent): void {
    if (event.type === 'run.started') {
      this.turns.set(runId, { chat: event.setup.request.chat, reasoning: '', calls: [] })
    }
    const turn = this.turns.get(runId)
    if (!turn) return
    if (event.type === 'run.finished') this.turns.delete(runId)
    this.told = this.told.then(async () => {
      for (const body of await this.translate(runId, turn, event)) this.tell({ ...body, runId, chat: turn.chat })
    })
  }

  private async translate(runId: string, turn: Turn, event: RunEvent): Promise<Body[]> {
    const callOf = (call?: ToolCall) => ({
      callId: call?.id ?? '',
      tool: call?.name ?? '',
      arguments: call?.arguments ?? '',
    })
    const named = (id: string) => callOf(turn.calls.findLast((call) => call.id === id))
    switch (event.type) {
      case 'run.started': {
        const { request, botName, model } = event.setup
        return [
          { type: 'message.in', text: request.task },
          { type: 'turn.started', bot: botName, model },
        ]
      }
      case 'reply.delta':
        if (event.part === 'reasoning') turn.reasoning += event.text
        return []
      case 'reply.finished':
      case 'reply.failed': {
        const text = turn.reasoning
        turn.reasoning = ''
        return text ? [{ type: 'reasoning', text }] : []
      }
      case 'call.started':
        turn.calls.push(event.call)
        return [{ type: 'tool.started', ...callOf(event.call) }]
      case 'approval.requested':
        return [{ type: event.type, ...named(event.callId) }]
      case 'approval.resolved':
        return [{ type: event.type, ...named(event.callId), allowed: event.allowed }]
      case 'call.finished': {
        const { status, text: output } = event.observation
        return [{ type: status === 'ok' ? 'tool.completed' : 'tool.failed', ...named(event.callId), output }]
      }
      case 'run.finished': {
        const files = (await this.filesOf(runId).catch(() => [])).map((file): Body => ({ type: 'file.out', ...file }))
        const { outcome, result = '', problem } = event
        if (outcome !== 'done') return [...files, { type: 'turn.failed', error: problem?.message ?? outcome }]
        return [{ type: 'reply.out', text: result }, ...files, { type: 'turn.completed', result }]
      }
      default:
        return []
    }
  }
}

const CAPACITY = 128

/** A handler behind a queue, so that no run ever waits for it. */
export class Subscriber {
  /** Resolves when all that is queued by now has been handled. */
  drained: Promise<void> = Promise.resolve()
  private waiting = 0
  private isDropping = false

  constructor(
    private readonly type: ExtensionEvent['type'],
    private readonly handler: (event: ExtensionEvent) => unknown,
    private readonly logger: ExtensionContext['logger'],
  ) {}

  offer(event: ExtensionEvent): void {
    if (event.type !== this.type) return
    if (this.waiting >= CAPACITY) {
      if (!this.isDropping) this.logger.warn(`Its handler of ${this.type} is too slow, so events are dropped.`)
      this.isDropping = true
      return
    }
    this.waiting += 1
    this.drained = this.drained.then(async () => {
      if (--this.waiting === 0) this.isDropping = false
      try {
        await this.handler(structuredClone(event))
      } catch (error) {
        this.logger.error(`Its handler of ${this.type} failed:`, error)
      }
    })
  }
}
