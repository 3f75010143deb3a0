import { z } from 'zod'
import { messageOf } from '../contract/errors.ts'
import type { Observation, ToolCall } from '../contract/run-events.ts'
import { coerce } from './coerce.ts'
import type { ToolSpec } from './model.ts'
import type { Tool, ToolResult } from './tool.ts'

const DENIED: Observation = {
  status: 'denied',
  text: 'The user did not allow this. Do not try it again: find another way, or say what you would need.',
}

export interface Caller {
  tools: Tool[]
  signal: AbortSignal
  /** Asked before each call. Must reject promptly once `signal` aborts. */
  approve?: (call: ToolCall, summary: string) => Promise<boolean>
}

export interface PreparedCall {
  call: ToolCall
  summary: string
  outside?: string
  /** False when the model got the call itself wrong. */
  valid: boolean
  run: () => Promise<ToolResult>
}

export function specOf({ name, description, input, parameters: given }: Tool): ToolSpec {
  const { $schema, ...parameters } = given ?? z.toJSONSchema(input, { io: 'input' })
  return { name, description, parameters }
}

export function prepareCall({ tools, signal, approve }: Caller, call: ToolCall, cutOff: boolean): PreparedCall {
  const refuse = (text: string) => ({
    call,
    summary: `${call.name} ${call.arguments}`,
    valid: false,
    run: () => Promise.resolve<Observation>({ status: 'failed', text }),
  })
  // Half a command can be valid and still mean something else.
  if (cutOff) return refuse('Your reply was cut off at the length limit, so this call was not run. Send a shorter one.')

  const tool = tools.find(({ name }) => name === call.name)
  if (!tool) return refuse(`There is no tool "${call.name}". You have: ${tools.map(({ name }) => name).join(', ')}.`)

  try {
    const input = tool.input.parse(coerce(JSON.parse(call.arguments.trim() || '{}'), specOf(tool).parameters))
    const summary = tool.summarize(input)
    const run = async () => {
      const refusal = tool.refuse?.(input)
      if (refusal) return refusal
      return !approve || tool.onlySpeaks || (await approve(call, summary)) ? tool.run(input, signal) : DENIED
    }
    return { call, summary, outside: tool.outside, valid: true, run }
  } catch (error) {
    return refuse(`invalid_tool_arguments: ${error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error)}`)
  }
}

/** Notices a call that keeps failing: straight after itself, or in the very same words. */
export class Repeats {
  private readonly failures = new Map<string, { count: number; text: string }>()
  private previous?: string

  remarkOn({ call, summary }: PreparedCall, observation: Observation): Observation {
    const key = `${call.name} ${summary.trim()}`
    const earlier = this.failures.get(key)
    const isRepeat = earlier && (this.previous === key || earlier.text === observation.text)
    const count = isRepeat ? earlier.count + 1 : 1
    this.previous = key
    if (observation.status === 'ok') this.failures.delete(key)
    else this.failures.set(key, { count, text: observation.text })
    if (observation.status === 'ok' || count === 1) return observation
    const remark = `[You are repeating yourself: this same command has failed ${count} times. Try a different way, or say what blocks you.]`
    return { ...observation, text: `${observation.text}\n${remark}` }
  }
}
