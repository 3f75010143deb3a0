import type { ModelRequest } from '../agent/model.ts'
import { orUndefined } from '../contract/errors.ts'
import type { ToolCall } from '../contract/run-events.ts'
import type { Usage } from '../contract/spending.ts'
import { FilteredReply, UnfinishedStream } from './failures.ts'
import { completeCall } from './messages.ts'

/** A chunk as compatible servers send it, which is looser than the SDK's type and has more fields. */
export interface ChatChunk {
  choices?: { delta?: ChatDelta | null; finish_reason?: string | null; error?: { message?: string } | null }[] | null
  usage?: ChatUsage | null
}

interface ChatUsage {
  prompt_tokens?: number
  completion_tokens?: number
  total_tokens?: number
  prompt_tokens_details?: { cached_tokens?: number | null; cache_write_tokens?: number | null } | null
  /** DeepSeek's name for the cached tokens. */
  prompt_cache_hit_tokens?: number
}

interface ChatDelta {
  content?: string | null
  refusal?: string | null
  reasoning?: string | null
  reasoning_content?: string | null
  reasoning_details?: ReasoningDetail[] | null
  extra_content?: unknown
  tool_calls?: CallFragment[] | null
}

interface CallFragment {
  index?: number | null
  id?: string | null
  function?: { name?: string | null; arguments?: string | object | null }
  extra_content?: unknown
}

interface ReasoningDetail {
  type?: string
  index?: number
  text?: string
  summary?: string
}

/** What a server wants back: DeepSeek its `reasoning_content`, OpenRouter its details, Gemini its `extra_content`. */
export interface ChatExtras {
  message: { reasoning_content?: string; reasoning_details?: ReasoningDetail[]; extra_content?: unknown }
  /** The `extra_content` of each call. */
  calls: unknown[]
}

interface DraftCall extends ToolCall {
  index?: number | null
  extra?: unknown
}

interface ChatReply {
  text: string
  calls: ToolCall[]
  extras: ChatExtras
  usage?: Usage
  cutOff: boolean
}

export async function readChatStream(
  stream: AsyncIterable<ChatChunk>,
  onDelta: ModelRequest['onDelta'],
): Promise<ChatReply> {
  const drafts: DraftCall[] = []
  const message: ChatExtras['message'] = {}
  let text = ''
  let usage: Usage | undefined
  let finish: string | undefined

  for await (const chunk of stream) {
    const choice = chunk.choices?.[0]
    if (typeof chunk.usage?.prompt_tokens === 'number') {
      usage = toUsage(chunk.usage)
      // The closing count also shows that the reply is whole, on servers that give no reason for finishing.
      if (!choice && (text || drafts.length > 0)) finish ??= 'stop'
    }
    if (choice?.error) throw new UnfinishedStream(choice.error.message)
    finish = choice?.finish_reason || finish
    const delta = choice?.delta ?? {}
    const reasoning = delta.reasoning_content || delta.reasoning
    if (reasoning) onDelta('reasoning', reasoning)
    const piece = delta.content || delta.refusal
    if (piece) {
      text += piece
      onDelta('text', piece)
    }
    keepExtras(message, delta)
    for (const fragment of delta.tool_calls ?? []) addFragment(drafts, fragment)
  }

  if (!finish || finish === 'error') throw new UnfinishedStream()
  if (finish === 'model_context_window_exceeded') throw new UnfinishedStream(finish)
  if (finish === 'content_filter') throw new FilteredReply()
  const calls = drafts.reduce<ToolCall[]>((earlier, draft) => [...earlier, completeCall(draft, earlier)], [])
  return {
    text,
    calls,
    extras: { message, calls: drafts.map(({ extra }) => extra) },
    usage,
    cutOff: finish === 'length' || finish === 'model_length',
  }
}

function toUsage(counts: ChatUsage): Usage {
  const { prompt_tokens: inputTokens = 0, prompt_tokens_details: details } = counts
  return {
    inputTokens,
    // Gemini and xAI charge for reasoning, yet count it only in the total.
    outputTokens: Math.max(counts.completion_tokens ?? 0, (counts.total_tokens ?? 0) - inputTokens),
    cacheReadTokens: details?.cached_tokens || counts.prompt_cache_hit_tokens || undefined,
    cacheWriteTokens: details?.cache_write_tokens || undefined,
  }
}

function addFragment(drafts: DraftCall[], fragment: CallFragment): void {
  const { name, arguments: piece } = fragment.function ?? {}
  let draft = continuedDraft(drafts, fragment)
  if (!draft) drafts.push((draft = { id: '', name: '', arguments: '', index: fragment.index }))
  draft.id ||= fragment.id ?? ''
  draft.name ||= name ?? ''
  draft.arguments += typeof piece === 'string' ? piece : piece ? JSON.stringify(piece) : ''
  draft.extra ??= fragment.extra_content
}

/** The index alone cannot be trusted: servers leave it out, or number every call 0. */
function continuedDraft(drafts: DraftCall[], { index, id, function: part }: CallFragment): DraftCall | undefined {
  const indexed = typeof index === 'number' ? drafts.filter((draft) => draft.index === index) : drafts
  const draft = indexed.findLast((candidate) => id && candidate.id === id) ?? indexed.at(-1)
  if (!draft?.name || !part?.name) return draft
  const isAnother = (id && draft.id && id !== draft.id) || part.name !== draft.name
  const onlyRepeatsName = !part.arguments && (id || typeof index === 'number')
  return isAnother || (isJson(draft.arguments) && !onlyRepeatsName) ? undefined : draft
}

const isJson = (text: string) => orUndefined((): unknown => JSON.parse(text)) !== undefined

function keepExtras(kept: ChatExtras['message'], delta: ChatDelta): void {
  if (delta.reasoning_content) kept.reasoning_content = (kept.reasoning_content ?? '') + delta.reasoning_content
  if (delta.extra_content) kept.extra_content = delta.extra_content
  for (const detail of delta.reasoning_details ?? []) addDetail((kept.reasoning_details ??= []), detail)
}

/** A signature covers a whole block, so the block's pieces are joined again. */
function addDetail(details: ReasoningDetail[], piece: ReasoningDetail): void {
  const last = details.at(-1)
  const field = piece.type === 'reasoning.text' ? 'text' : piece.type === 'reasoning.summary' ? 'summary' : undefined
  if (!field || !last || last.type !== piece.type || last.index !== piece.index) details.push({ ...piece })
  else Object.assign(last, piece, { [field]: (last[field] ?? '') + (piece[field] ?? '') })
}
