import type { Model, ModelRequest, Reply } from '../agent/model.ts'
import { abortable } from '../platform/async.ts'
import type { BareModel, ModelSettings, ServerFacts } from './bare-model.ts'
import { explainFailure, refusesTools } from './failures.ts'
import { replyInJson } from './json-reply.ts'
import { hasPictures } from './messages.ts'
import { contextWindowOf, costOf } from './prices.ts'
import { signedIn } from './tokens.ts'

const USUAL_REPLY_TOKENS = 16_000

/** Adds to a protocol all that `Model` promises: a prompt stop, errors with a remedy, tools, a price and a size. */
export function completeModel(bare: BareModel, settings: ModelSettings): Model {
  let toolCalling = settings.overrides?.tool_calling ?? 'auto'
  let facts: ServerFacts = {}

  async function learnFacts(signal: AbortSignal): Promise<void> {
    facts = (await bare.facts?.(signal)) ?? {}
    if (toolCalling === 'auto' && facts.callsTools === false) toolCalling = 'json'
  }

  async function reply(request: ModelRequest): Promise<Reply> {
    await learnFacts(request.signal)
    if (toolCalling === 'json') return replyInJson(bare, request)
    const mayFallBack = toolCalling === 'auto' && request.tools.length > 0
    try {
      return await bare.reply(request)
    } catch (error) {
      if (!mayFallBack || !refusesTools(error)) throw error
      toolCalling = 'json'
      return replyInJson(bare, request)
    }
  }

  const guarded = <Result>(signal: AbortSignal, work: (signal: AbortSignal) => Promise<Result>, pictures = false) =>
    abortable(signal, (own) =>
      signedIn(settings.provider, own, () => work(own)).catch((error: unknown) => {
        throw explainFailure(error, settings, pictures)
      }),
    )

  const seesPictures = bare.seesPictures?.bind(bare)
  return {
    reply: (request) =>
      guarded(request.signal, (signal) => reply({ ...request, signal }), hasPictures(request.messages)),
    seesPictures: seesPictures && ((signal) => guarded(signal, seesPictures)),
    costOf: (usage) => costOf(usage, settings, facts),
    async contextTokens(signal) {
      if (bare.facts) await guarded(signal, learnFacts)
      const window = facts.contextWindow ?? contextWindowOf(settings)
      if (!window) return undefined
      const forReply = settings.sampling.max_new_tokens ?? Math.min(USUAL_REPLY_TOKENS, window / 4)
      return Math.floor(window - Math.min(forReply, window / 2))
    },
  }
}
