import type { z } from 'zod'
import { shorten } from '../agent/summary.ts'
import type { Tool } from '../agent/tool.ts'
import { messageOf } from '../contract/errors.ts'
import type { ToolContext } from '../extension-api.ts'
import { unlessAborted } from '../platform/unless-aborted.ts'

const MAX_RESULT = 32_000
const MAX_SUMMARY = 200

export interface AddedTool {
  name: string
  description: string
  input: z.ZodType
  parameters: Record<string, unknown>
  run(input: unknown, context: ToolContext): unknown
}

/** `mask` comes before the cut, which could leave half of a secret. */
export function toolFor(added: AddedTool, origin: Omit<ToolContext, 'signal'>, mask: (text: string) => string): Tool {
  const fit = (text: string) => shorten(mask(text), MAX_RESULT)
  return {
    ...added,
    summarize: (input) => `${added.name} ${mask(asText(input))}`.slice(0, MAX_SUMMARY),
    async run(input, signal) {
      try {
        signal.throwIfAborted()
        const result = await unlessAborted(Promise.resolve(added.run(input, { ...origin, signal })), signal)
        return { status: 'ok', text: fit(asText(result)) || 'Done.' }
      } catch (error) {
        signal.throwIfAborted()
        return { status: 'failed', text: fit(`${added.name} failed: ${messageOf(error)}`) }
      }
    },
  }
}

function asText(value: unknown): string {
  if (typeof value === 'string') return value
  return JSON.stringify(value, (_key, item: unknown) => (typeof item === 'bigint' ? String(item) : item)) ?? ''
}
