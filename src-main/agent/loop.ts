import { setTimeout } from 'node:timers/promises'
import { BotyardError, toProblem } from '../contract/errors.ts'
import type { NewRunEvent } from '../contract/run-events.ts'
import type { Charge } from '../contract/spending.ts'
import type { Budget } from './budget.ts'
import { prepareCall, Repeats, specOf, type Caller, type PreparedCall } from './calls.ts'
import { Conversation, estimateTokens, sizeOf } from './conversation.ts'
import type { Message, Model, ModelRequest, Reply, ToolSpec } from './model.ts'
import { SUMMARY_INSTRUCTIONS, summaryFrom, summaryRequest } from './summary.ts'
import { WrapUp } from './wrap-up.ts'

/** All that the loop is handed. */
export interface Agent extends Caller {
  model: Model
  system: string
  /** Takes the place of the usual instructions for a summary. */
  summaryInstructions?: string
  budget: Budget
  emit: (event: NewRunEvent) => void
  /** Gives what the user has typed since it was last asked. */
  newMessages?: () => string[]
  /** Masks secrets in what goes to the model. */
  redact: (text: string) => string
}

/** In a row. Each one is an iteration too. */
const MAX_RETRIES = 3
const RETRY_DELAY_MS = 200
const LONG_WAIT_SECONDS = 10
const LONGEST_WAIT_MS = 24 * 3_600_000

const OTHER_MODEL = 'Run again, or choose a more capable model.'
const FLAWS = {
  'reply-cut-off': {
    message: 'The model ran out of room before it finished its answer.',
    hint: 'Raise max_new_tokens for this bot, or ask it to write a long answer to a file.',
  },
  'reply-empty': { message: 'The model keeps sending empty replies.', hint: OTHER_MODEL },
  'reply-malformed': { message: 'The model keeps sending replies that cannot be understood.', hint: OTHER_MODEL },
}
type Flaw = keyof typeof FLAWS

export interface Start {
  history?: readonly Message[]
  /** What the model is told in place of the task, when `history` holds that already. */
  opening?: string
}

/** Asks the model and runs its calls until it replies without one. Resolves to that reply, unless it is `Unfinished`. */
export function runAgent(agent: Agent, task: string, start: Start = {}): Promise<string> {
  return new Loop(agent, task, start).run()
}

class Loop {
  private readonly system: string
  private readonly tools: ToolSpec[]
  private readonly conversation: Conversation
  private readonly repeats = new Repeats()
  private readonly wrapUp: WrapUp
  private contextLimit = Infinity
  private retries = 0
  private overflows = 0
  private mustSummarize = false

  constructor(
    private readonly agent: Agent,
    task: string,
    { history = [], opening = task }: Start,
  ) {
    const { redact } = agent
    this.wrapUp = new WrapUp(agent.budget)
    this.system = redact(agent.system)
    this.tools = agent.tools.map(specOf)
    const fixedTokens = estimateTokens(this.system + JSON.stringify(this.tools))
    const messages: Message[] = [...history, { role: 'user', text: redact(opening) }]
    this.conversation = new Conversation(redact(task), messages, fixedTokens)
  }

  async run(): Promise<string> {
    const { agent, conversation } = this
    // A server that cannot be asked fails again at the first reply, where that is logged and counted.
    this.contextLimit = (await agent.model.contextTokens?.(agent.signal).catch(() => undefined)) ?? Infinity
    for (;;) {
      this.readMessages()
      const { reply, charge } = await this.nextReply()
      const { text, calls } = reply.message
      const prepared = calls.map((call) => prepareCall(agent, call, reply.cutOff))
      const flaw = flawOf(reply, prepared)
      const correction = flaw && calls.length === 0 ? correctionFor(flaw, reply) : undefined
      agent.emit({ type: 'reply.finished', text, calls, correction, ...charge })
      if (text.trim() || calls.length > 0) conversation.push(reply.message)
      if (!flaw && calls.length === 0 && !this.readMessages()) return this.wrapUp.accept(text)

      if (correction) conversation.push({ role: 'user', text: correction })
      await this.runCalls(prepared)
      if (flaw) this.allowRetry(new BotyardError(flaw, FLAWS[flaw].message, FLAWS[flaw].hint))
      else this.retries = 0
    }
  }

  /** Returns whether there were any. They wait for a follow-up when no reply could come of them. */
  private readMessages(): boolean {
    const { budget, newMessages, emit, redact } = this.agent
    const texts = budget.exhausted ? [] : (newMessages?.() ?? [])
    if (texts.length > 0) emit({ type: 'messages.read' })
    for (const text of texts) this.conversation.tell(redact(text))
    return texts.length > 0
  }

  private async nextReply(): Promise<{ reply: Reply; charge: Charge }> {
    const { agent, conversation, system, tools, wrapUp } = this
    const onDelta = (part: 'text' | 'reasoning', text: string) => agent.emit({ type: 'reply.delta', part, text })
    let hasSummarized = false
    for (;;) {
      try {
        const isFull = !hasSummarized && conversation.isNearlyFull(this.contextLimit) && !wrapUp.isLastStep
        if (this.mustSummarize || isFull) {
          await this.summarize()
          hasSummarized = true
        }
        const note = wrapUp.nextNote()
        if (note) conversation.remark(note)
        const { messages, tokens } = conversation
        const askedAt = performance.now()
        const answer = await this.ask('reply.started', { system, messages, tools, onDelta }, tokens)
        wrapUp.countReply(answer.charge, performance.now() - askedAt)
        if (answer.reply.usage) conversation.measured(answer.reply.usage)
        this.overflows = 0
        return answer
      } catch (error) {
        await this.recoverFrom(error)
      }
    }
  }

  private async summarize(): Promise<void> {
    const { conversation } = this
    const room = Math.min(this.contextLimit, conversation.tokens) / 2 ** Math.max(0, this.overflows - 1)
    const { older, keptReplies } = conversation.split(room)
    const messages: Message[] = [{ role: 'user', text: summaryRequest(older, room) }]
    const system = this.agent.summaryInstructions ?? SUMMARY_INSTRUCTIONS
    const request = { system, messages, tools: [], onDelta: () => {} }
    const { reply, charge } = await this.ask('summary.started', request, sizeOf(messages))
    const text = summaryFrom(reply.message.text, older, room)
    this.agent.emit({ type: 'summary.finished', text, keptReplies, ...charge })
    conversation.condense(text, keptReplies)
    this.mustSummarize = false
  }

  /** One iteration, whether or not a reply comes of it. */
  private async ask(type: 'reply.started' | 'summary.started', request: Omit<ModelRequest, 'signal'>, tokens: number) {
    const { model, budget, signal, emit } = this.agent
    signal.throwIfAborted()
    budget.spendIteration()
    emit({ type, ...sentIn(request) })
    let askedAt = performance.now()
    const mayWait = (milliseconds: number) => {
      if (milliseconds >= Math.min(budget.millisecondsLeft, LONGEST_WAIT_MS)) return false
      emit({ type: 'reply.delayed', until: Date.now() + milliseconds })
      askedAt = performance.now() + milliseconds
      return true
    }
    try {
      const reply = await model.reply({ ...request, signal, mayWait })
      const estimate = () => ({ inputTokens: tokens, outputTokens: sizeOf([reply.message]) })
      return { reply, charge: this.charge({ usage: reply.usage ?? estimate(), estimated: !reply.usage || undefined }) }
    } catch (error) {
      // A reply that had begun is billed, though its count never arrives.
      const hadBegun =
        (signal.aborted && askedAt <= performance.now()) || toProblem(error).code === 'model-stream-broken'
      const charge = hadBegun ? this.charge({ usage: { inputTokens: tokens, outputTokens: 0 }, estimated: true }) : {}
      emit({ type: 'reply.failed', ...charge })
      const seconds = Math.round((performance.now() - askedAt) / 1000)
      if (toProblem(signal.reason).code === 'timeout' && seconds >= LONG_WAIT_SECONDS) {
        const waited = `The time ran out after ${seconds} seconds of waiting for one reply.`
        emit({ type: 'notice', level: 'warning', text: `${waited} If the model is not that slow, check its server.` })
      }
      signal.throwIfAborted()
      throw error
    }
  }

  private charge(counted: Charge & Required<Pick<Charge, 'usage'>>): Charge {
    const charge = { ...counted, cost: this.agent.model.costOf?.(counted.usage) }
    this.agent.budget.charge(charge)
    return charge
  }

  /** Rejects when asking again would not help. Nothing of a failed reply has run. */
  private async recoverFrom(error: unknown): Promise<void> {
    const { conversation } = this
    const { signal, emit } = this.agent
    signal.throwIfAborted()
    const { code, message } = toProblem(error)
    const mayBePicture = code === 'model-no-vision' || code === 'model-request-rejected'
    const note = '[A picture was here, but the model could not take it. Go on without looking at it.]'
    let remedy: string
    if (code === 'model-stream-broken') remedy = 'Asking again.'
    else if (mayBePicture && conversation.dropPictures(note)) remedy = 'Going on without the picture.'
    else if (code === 'model-context-full' && conversation.canShrink) {
      this.overflows += 1
      this.mustSummarize = true
      remedy = 'Shortening the conversation.'
    } else throw error

    this.allowRetry(error)
    emit({ type: 'notice', level: 'warning', text: `${message.replace(/\.?$/, '.')} ${remedy}` })
    if (code === 'model-stream-broken') await setTimeout(RETRY_DELAY_MS * this.retries, undefined, { signal })
  }

  private allowRetry(error: unknown): void {
    if (++this.retries > MAX_RETRIES) throw error
  }

  private async runCalls(calls: PreparedCall[]): Promise<void> {
    const { signal, emit, redact } = this.agent
    const shown: Uint8Array[] = []
    for (const prepared of calls) {
      const { call, summary, outside } = prepared
      signal.throwIfAborted()
      emit({ type: 'call.started', call, summary, outside })
      const { pictures = [], ...result } = await prepared.run()
      const observation = this.repeats.remarkOn(prepared, result)
      emit({ type: 'call.finished', callId: call.id, observation })
      this.conversation.push({
        role: 'tool',
        call,
        text: redact(observation.text),
        failed: observation.status !== 'ok',
      })
      shown.push(...pictures)
    }
    // Not every API takes a picture inside a tool's result.
    if (shown.length > 0) this.conversation.push({ role: 'user', text: '[What you asked to see]', pictures: shown })
  }
}

function sentIn({ system, messages, tools }: Omit<ModelRequest, 'signal'>) {
  const pictures = messages.reduce((sum, message) => sum + picturesIn(message).length, 0)
  const bytes = messages.reduce(
    (sum, message) => sum + bytesOf(message),
    Buffer.byteLength(system + JSON.stringify(tools)),
  )
  return { bytes, pictures: pictures || undefined }
}

const picturesIn = (message: Message) => (message.role === 'user' && message.pictures) || []

/** The whole conversation is sent at every step, and counting it anew would slow the late ones. */
const measured = new WeakMap<Message, number>()

function bytesOf(message: Message): number {
  let bytes = measured.get(message)
  if (bytes !== undefined) return bytes
  const calls = message.role === 'assistant' ? message.calls.map((call) => call.arguments) : []
  bytes = [message.text, ...calls, ...picturesIn(message)].reduce((sum, part) => sum + Buffer.byteLength(part), 0)
  measured.set(message, bytes)
  return bytes
}

function flawOf({ message, cutOff, malformed }: Reply, calls: PreparedCall[]): Flaw | undefined {
  if (cutOff) return 'reply-cut-off'
  if (malformed || (calls.length > 0 && !calls.some(({ valid }) => valid))) return 'reply-malformed'
  return calls.length === 0 && !message.text.trim() ? 'reply-empty' : undefined
}

function correctionFor(flaw: Flaw, { malformed }: Reply): string {
  if (flaw === 'reply-cut-off')
    return 'Your reply was cut off at the length limit. Send a shorter one, complete in itself.'
  return malformed ?? 'Your reply was empty. Take the next step, or give your answer.'
}
