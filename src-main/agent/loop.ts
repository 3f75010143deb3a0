import { z } from 'zod'
import { BotyardError, messageOf } from '../contract/errors.ts'
import type { NewRunEvent, Observation, ToolCall } from '../contract/run-events.ts'
import type { Budget } from './budget.ts'
import type { Message, Model, ToolSpec } from './model.ts'
import type { Tool } from './tool.ts'

export interface Agent {
  model: Model
  tools: Tool[]
  system: string
  budget: Budget
  signal: AbortSignal
  emit: (event: NewRunEvent) => void
  /** Masks secrets in what goes to the model. */
  redact: (text: string) => string
  /** Asked before each call. Must reject promptly once `signal` aborts. */
  approve?: (call: ToolCall) => Promise<boolean>
}

const DENIED: Observation = {
  status: 'denied',
  text: 'The user did not allow this. Do not try it again: find another way, or say what you would need.',
}

/** Asks the model and runs its calls until it replies without one. Resolves to that reply. */
export async function runAgent(agent: Agent, task: string, history: readonly Message[] = []): Promise<string> {
  const { model, budget, signal, emit, redact } = agent
  const system = redact(agent.system)
  const tools = agent.tools.map(specOf)
  const messages: Message[] = [...history, { role: 'user', text: redact(task) }]
  const onDelta = (part: 'text' | 'reasoning', text: string) => emit({ type: 'reply.delta', part, text })

  for (;;) {
    signal.throwIfAborted()
    budget.spendIteration()
    emit({ type: 'reply.started' })
    const { message, usage, cutOff } = await model.reply({ system, messages, tools, signal, onDelta })
    emit({ type: 'reply.finished', text: message.text, calls: message.calls, usage })
    messages.push(message)

    if (message.calls.length === 0) {
      if (!cutOff) return message.text
      const hint = 'Raise max_new_tokens for this bot, or ask it to write a long answer to a file.'
      throw new BotyardError('reply-cut-off', 'The model ran out of room before it finished its answer.', hint)
    }

    for (const call of message.calls) {
      signal.throwIfAborted()
      const { summary, run } = prepareCall(agent, call, cutOff)
      emit({ type: 'call.started', call, summary })
      const observation = await run()
      emit({ type: 'call.finished', callId: call.id, observation })
      messages.push({ role: 'tool', call, text: redact(observation.text), failed: observation.status !== 'ok' })
    }
  }
}

function specOf({ name, description, input }: Tool): ToolSpec {
  const parameters = z.toJSONSchema(input, { io: 'input' })
  delete parameters.$schema
  return { name, description, parameters: { ...parameters } }
}

function prepareCall(
  { tools, signal, approve }: Agent,
  call: ToolCall,
  cutOff: boolean,
): { summary: string; run: () => Promise<Observation> } {
  const refuse = (text: string) => ({
    summary: `${call.name} ${call.arguments}`,
    run: () => Promise.resolve<Observation>({ status: 'failed', text }),
  })
  // Half a command can be valid and still mean something else.
  if (cutOff) return refuse('Your reply was cut off at the length limit, so this call was not run. Send a shorter one.')

  const tool = tools.find(({ name }) => name === call.name)
  if (!tool) return refuse(`There is no tool "${call.name}". You have: ${tools.map(({ name }) => name).join(', ')}.`)

  try {
    const input = tool.input.parse(JSON.parse(call.arguments.trim() || '{}'))
    const run = async () => {
      const refusal = tool.refuse?.(input)
      if (refusal) return refusal
      return !approve || (await approve(call)) ? tool.run(input, signal) : DENIED
    }
    return { summary: tool.summarize(input), run }
  } catch (error) {
    return refuse(`invalid_tool_arguments: ${error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error)}`)
  }
}
