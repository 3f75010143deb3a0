import { setTimeout } from 'node:timers/promises'
import type { Model, ModelRequest, Reply } from '../agent/model.ts'
import { abortable } from '../platform/async.ts'
import type { BareModel, ModelSettings, ServerFacts } from './bare-model.ts'
import { explainFailure, refusesTools } from './failures.ts'
import { replyInJson } from './json-reply.ts'
import { hasPictures } from './messages.ts'
import { contextWindowOf, costOf } from './prices.ts'
import { rateLimitIn } from './rate-limits.ts'
import { holdsWrittenCall, sortingThinking, withoutThinking } from './reply-text.ts'
import { signedIn } from './tokens.ts'

const USUAL_REPLY_TOKENS = 16_000
/** Each doubles with every refusal. The first is for a server that names no wait, the second for one that names 0. */
const [FIRST_GUESS_MS, FIRST_FLOOR_MS] = [2000, 20]
/** Most limits are by the minute. */
const LONGEST_GUESS_MS = 60_000

const WRITTEN_CALL =
  'You wrote a call of a tool as text, so nothing was run. Send it as a real tool call. If you meant it as an example, put it in a code block within your answer.'

/** Adds to a protocol all that `Model` promises: a prompt stop, errors with a remedy, tools, a price and a size. */
export function completeModel(bare: BareModel, settings: ModelSettings): Model {
  let toolCalling = settings.overrides?.tool_calling ?? 'auto'
  let facts: ServerFacts = {}
  let writtenCalls = 0

  async function learnFacts(signal: AbortSignal): Promise<void> {
    facts = (await bare.facts?.(signal)) ?? {}
    if (toolCalling === 'auto' && facts.callsTools === false) toolCalling = 'json'
  }

  async function reply(request: ModelRequest): Promise<Reply> {
    await learnFacts(request.signal)
    if (toolCalling === 'json') return replyInJson(bare, request)
    const mayFallBack = toolCalling === 'auto' && request.tools.length > 0
    try {
      return await replyNatively(request)
    } catch (error) {
      if (!mayFallBack || !refusesTools(error)) throw error
      toolCalling = 'json'
      return replyInJson(bare, request)
    }
  }

  /** Text is never run. A model that writes its calls twice in a row is held to JSON from then on. */
  async function replyNatively(request: ModelRequest): Promise<Reply> {
    const { message, ...rest } = await bare.reply({ ...request, onDelta: sortingThinking(request.onDelta) })
    const text = withoutThinking(message.text)
    const isWritten = message.calls.length === 0 && holdsWrittenCall(text, request.tools)
    writtenCalls = isWritten ? writtenCalls + 1 : 0
    if (writtenCalls > 1 && toolCalling === 'auto') toolCalling = 'json'
    return { ...rest, message: { ...message, text }, ...(isWritten && { malformed: WRITTEN_CALL }) }
  }

  /** Outside a run no time limit ends the waiting, so the number of retries does. */
  async function waitingOutLimits(request: ModelRequest): Promise<Reply> {
    const { signal, mayWait } = request
    for (let refusals = 0; ; refusals++) {
      try {
        return await signedIn(settings.provider, signal, () => reply(request))
      } catch (error) {
        const limit = signal.aborted ? undefined : rateLimitIn(error)
        if (!limit || settings.retries === 0) throw error
        const least = (limit.askedMs === undefined ? FIRST_GUESS_MS : FIRST_FLOOR_MS) * 2 ** refusals
        const milliseconds = Math.ceil(Math.max(limit.askedMs ?? 0, Math.min(least, LONGEST_GUESS_MS)))
        if (!(mayWait?.(milliseconds) ?? refusals < settings.retries)) throw error
        await setTimeout(milliseconds, undefined, { signal })
      }
    }
  }

  const guarded = <Result>(signal: AbortSignal, work: (signal: AbortSignal) => Promise<Result>, pictures = false) =>
    abortable(signal, (own) =>
      work(own).catch((error: unknown) => {
        throw explainFailure(error, settings, pictures)
      }),
    )

  const asking = <Result>(signal: AbortSignal, work: (signal: AbortSignal) => Promise<Result>) =>
    guarded(signal, (own) => signedIn(settings.provider, own, () => work(own)))

  const seesPictures = bare.seesPictures?.bind(bare)
  return {
    reply: (request) =>
      guarded(request.signal, (signal) => waitingOutLimits({ ...request, signal }), hasPictures(request.messages)),
    seesPictures: seesPictures && ((signal) => asking(signal, seesPictures)),
    costOf: (usage) => costOf(usage, settings, facts),
    async contextTokens(signal) {
      if (bare.facts) await asking(signal, learnFacts)
      const window = facts.contextWindow ?? contextWindowOf(settings)
      if (!window) return undefined
      const forReply = settings.sampling.max_new_tokens ?? Math.min(USUAL_REPLY_TOKENS, window / 4)
      return Math.floor(window - Math.min(forReply, window / 2))
    },
  }
}
