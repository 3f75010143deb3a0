import Anthropic from '@anthropic-ai/sdk'
import type { AssistantMessage, Message, ModelRequest, Reply, ToolSpec } from '../agent/model.ts'
import type { Sampling } from '../contract/config.ts'
import type { ToolCall } from '../contract/run-events.ts'
import type { Usage } from '../contract/spending.ts'
import type { BareModel, ModelSettings } from './bare-model.ts'
import { FilteredReply, rejectsParameter, UnfinishedStream } from './failures.ts'
import { argumentsObject, base64Of, completeCall, nativeContent, type NativeContent } from './messages.ts'
import { contextWindowOf } from './prices.ts'
import { concessions, providerFetch, requestHeaders } from './requests.ts'
import { notTaken } from './server-wording.ts'

type Block = Anthropic.ContentBlockParam
type Native = NativeContent<Block[]>
type Turn = { role: 'user' | 'assistant'; content: Block[] }
type SignedBlocks = (message: AssistantMessage) => Block[] | undefined

/** The API has no default, and thinking counts against the limit. */
const DEFAULT_MAX_TOKENS = 16_000
const FACTS_PATIENCE_MS = 10_000

/** A history from a log has lost its thinking, and a summary may void the signatures of what follows it. */
const REFUSED_THINKING =
  /expected `thinking`|start with a thinking block|signature.*thinking|thinking.*(signature|modified)/i

export function anthropicClient(settings: ModelSettings): Anthropic {
  const { provider } = settings
  const { apiKey = null } = provider
  // The SDK sends the key as a bearer token, while many gateways read only x-api-key.
  const signIn = { authorization: apiKey && `Bearer ${apiKey}`, 'x-api-key': apiKey }
  return new Anthropic({
    baseURL: provider.endpoint,
    // Given no key, the SDK looks for Anthropic credentials in variables and files. `signIn` decides what is sent.
    apiKey: apiKey ?? 'unused',
    authToken: null,
    defaultHeaders: requestHeaders(provider, 'anthropic', signIn),
    defaultQuery: provider.query,
    maxRetries: settings.retries,
    timeout: settings.timeoutMs,
    fetch: providerFetch(provider),
    logLevel: 'off',
  })
}

export function createModel(settings: ModelSettings): BareModel {
  const client = anthropicClient(settings)
  const native: Native = nativeContent(settings)
  const attempt = concessions({
    caching: /cache_control/,
    effort: notTaken(/effort|output_config/),
    thinking: notTaken(/thinking/),
  })
  const refused = new WeakSet<Message>()
  const signedBlocks: SignedBlocks = (message) => (refused.has(message) ? undefined : native.read(message))

  function send({ system, messages, tools, signal }: ModelRequest, sampling: Sampling) {
    const prompt: Prompt = {
      system: system ? [{ type: 'text', text: system }] : undefined,
      tools: tools.length > 0 ? tools.map(toTool) : undefined,
      messages: toTurns(messages, signedBlocks),
    }
    return attempt((without) =>
      client.messages.create(
        {
          model: settings.name,
          // Writing to the cache costs extra, and a request with no tools has no sequel to read it.
          ...(tools.length > 0 && !without.has('caching') ? withCacheMarks(prompt) : prompt),
          ...samplingParams(sampling),
          ...(without.has('effort') && { output_config: undefined }),
          ...(without.has('thinking') && { thinking: undefined }),
          stream: true,
        },
        { signal },
      ),
    )
  }

  let described: Anthropic.ModelInfo | null | undefined

  return {
    // The price list lags behind new models.
    async facts(signal) {
      const options = { signal, maxRetries: 0, timeout: Math.min(settings.timeoutMs, FACTS_PATIENCE_MS) }
      if (described === undefined && !contextWindowOf(settings))
        described = await client.models.retrieve(settings.name, {}, options).catch(() => null)
      return { contextWindow: described?.max_input_tokens ?? undefined }
    },

    async reply(request) {
      const stream = await send(request, settings.sampling).catch((error: unknown) => {
        if (!rejectsParameter(error, REFUSED_THINKING)) throw error
        for (const message of request.messages) refused.add(message)
        return send(request, { ...settings.sampling, reasoning_effort: undefined })
      })
      return readReply(stream, request.onDelta, native)
    },
  }
}

function toTool({ parameters, ...tool }: ToolSpec): Anthropic.Tool {
  return { ...tool, input_schema: { ...parameters, type: 'object' } }
}

interface Prompt {
  system?: Anthropic.TextBlockParam[]
  tools?: Anthropic.Tool[]
  messages: Turn[]
}

/**
 * The API takes four marks. One is where the previous request ended, because the search for a cached prefix
 * goes back only 20 blocks from a mark, and a reply with many calls adds more.
 */
function withCacheMarks({ system, tools, messages }: Prompt): Prompt {
  const markLast = <Item>(items: Item[]) =>
    items.map((item, index) => (index === items.length - 1 ? { ...item, cache_control: { type: 'ephemeral' } } : item))
  const ends = messages.filter(({ role }) => role === 'user').slice(-2)
  return {
    system: system && markLast(system),
    tools: tools && markLast(tools),
    messages: messages.map((turn) => (ends.includes(turn) ? { ...turn, content: markLast(turn.content) } : turn)),
  }
}

/** Temperature is left out: the SDK has no such parameter. */
function samplingParams({
  max_new_tokens = DEFAULT_MAX_TOKENS,
  reasoning_effort,
}: Sampling): Pick<Anthropic.MessageCreateParams, 'max_tokens' | 'thinking' | 'output_config'> {
  if (!reasoning_effort || reasoning_effort === 'none') return { max_tokens: max_new_tokens }
  const effort = (reasoning_effort === 'minimal' ? 'low' : reasoning_effort) as Anthropic.OutputConfig['effort']
  return {
    max_tokens: max_new_tokens,
    thinking: { type: 'adaptive', display: 'summarized' },
    output_config: { effort },
  }
}

/** All the results of one reply must share a turn, and no turn may be empty. */
function toTurns(messages: readonly Message[], signedBlocks: SignedBlocks): Turn[] {
  const turns: Turn[] = []
  for (const message of messages) {
    const role = message.role === 'assistant' ? 'assistant' : 'user'
    const content = toBlocks(message, signedBlocks).filter((block) => block.type !== 'text' || block.text.trim())
    const last = turns.at(-1)
    if (last?.role === role) last.content.push(...content)
    else if (content.length > 0) turns.push({ role, content })
  }
  return turns
}

function toBlocks(message: Message, signedBlocks: SignedBlocks): Block[] {
  if (message.role === 'user') return [...(message.pictures ?? []).map(toImage), { type: 'text', text: message.text }]
  if (message.role === 'assistant') return signedBlocks(message) ?? plainBlocks(message)
  const content = message.text || '(no output)'
  return [{ type: 'tool_result', tool_use_id: acceptedId(message.call), content, is_error: message.failed }]
}

function toImage(jpeg: Uint8Array): Block {
  return { type: 'image', source: { type: 'base64', media_type: 'image/jpeg', data: base64Of(jpeg) } }
}

function plainBlocks({ text, calls }: AssistantMessage): Block[] {
  return [{ type: 'text', text }, ...calls.map(toToolUse)]
}

function toToolUse(call: ToolCall): Block {
  return { type: 'tool_use', id: acceptedId(call), name: call.name, input: argumentsObject(call.arguments) }
}

/** Ids from other providers may hold characters that this API refuses. */
function acceptedId({ id }: ToolCall): string {
  return id.replace(/[^\w-]/g, '_')
}

/** The SDK's own accumulator repairs cut-off JSON, which would turn half of a command into one that runs. */
async function readReply(
  stream: AsyncIterable<Anthropic.RawMessageStreamEvent>,
  onDelta: ModelRequest['onDelta'],
  native: Native,
): Promise<Reply> {
  const drafts = new Map<number, DraftBlock>()
  let counts: TokenCounts = {}
  let stopReason: Anthropic.StopReason | null = null
  let finished = false
  for await (const event of stream) {
    if (event.type === 'message_start') counts = { ...event.message.usage }
    if (event.type === 'content_block_start') drafts.set(event.index, { block: event.content_block, json: '' })
    if (event.type === 'content_block_delta') addDelta(drafts.get(event.index), event.delta, onDelta)
    if (event.type === 'message_delta') {
      stopReason = event.delta.stop_reason
      const reported = Object.entries(event.usage ?? {}).filter(([, count]) => count !== null)
      counts = { ...counts, ...Object.fromEntries(reported) }
    }
    if (event.type === 'message_stop') finished = true
  }
  if (!finished) throw new UnfinishedStream()
  if (stopReason === 'refusal') throw new FilteredReply()
  if (stopReason === 'model_context_window_exceeded') throw new UnfinishedStream(stopReason)
  const cutOff = stopReason === 'max_tokens'
  return { message: toMessage([...drafts.values()], native), usage: toUsage(counts), cutOff }
}

interface DraftBlock {
  block: Anthropic.ContentBlock
  json: string
}

function addDelta(
  draft: DraftBlock | undefined,
  delta: Anthropic.RawContentBlockDelta,
  onDelta: ModelRequest['onDelta'],
): void {
  if (!draft) return
  const { block } = draft
  if (delta.type === 'input_json_delta') draft.json += delta.partial_json
  if (delta.type === 'signature_delta' && block.type === 'thinking') block.signature = delta.signature
  if (delta.type === 'thinking_delta' && block.type === 'thinking') {
    block.thinking = (block.thinking ?? '') + delta.thinking
    onDelta('reasoning', delta.thinking)
  }
  if (delta.type === 'text_delta' && block.type === 'text') {
    block.text = (block.text ?? '') + delta.text
    onDelta('text', delta.text)
  }
}

function toMessage(drafts: DraftBlock[], native: Native): AssistantMessage {
  const calls: ToolCall[] = []
  const blocks: Block[] = []
  let text = ''
  for (const { block, json } of drafts) {
    if (block.type === 'redacted_thinking' || (block.type === 'thinking' && block.signature)) blocks.push(block)
    if (block.type === 'text' && block.text) {
      text += block.text
      blocks.push({ type: 'text', text: block.text })
    }
    if (block.type === 'tool_use') {
      const call = completeCall({ ...block, arguments: json || JSON.stringify(block.input) }, calls)
      calls.push(call)
      blocks.push(toToolUse(call))
    }
  }
  // A turn may not end in thinking.
  return native.write(text, calls, text.trim() || calls.length > 0 ? blocks : [])
}

type TokenCounts = Partial<Anthropic.Usage>

/** This API counts cached input apart from the rest; the others include it. */
function toUsage(counts: TokenCounts): Usage | undefined {
  if (counts.input_tokens === undefined) return undefined
  const cached = (counts.cache_read_input_tokens ?? 0) + (counts.cache_creation_input_tokens ?? 0)
  return {
    inputTokens: counts.input_tokens + cached,
    outputTokens: counts.output_tokens ?? 0,
    cacheReadTokens: counts.cache_read_input_tokens || undefined,
    cacheWriteTokens: counts.cache_creation_input_tokens || undefined,
  }
}
