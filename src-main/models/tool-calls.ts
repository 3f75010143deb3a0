import { randomBytes } from 'node:crypto'
import type { ToolCall } from '../contract/run-events.ts'

/** Some servers give a call no id, or give all of a reply's calls the same one, and send nothing for no arguments. */
export function completeCall(call: Partial<ToolCall>, earlier: readonly ToolCall[]): ToolCall {
  const usableId = earlier.some(({ id }) => id === call.id) ? undefined : call.id
  return {
    id: usableId || `call_${randomBytes(12).toString('hex')}`,
    name: call.name ?? '',
    arguments: call.arguments?.trim() ? call.arguments : '{}',
  }
}

/** Servers parse the calls in the history, so one malformed call sent back as written would fail every later turn. */
export function argumentsObject(json: string): Record<string, unknown> {
  return parseObject(json) ?? {}
}

/** Well-formed arguments keep their spelling, which the server's prompt cache depends on. */
export function argumentsJson(json: string): string {
  return parseObject(json) ? json : '{}'
}

function parseObject(json: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(json)
    return value && typeof value === 'object' && !Array.isArray(value) ? (value as Record<string, unknown>) : undefined
  } catch {
    return undefined
  }
}
