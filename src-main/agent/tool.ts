import type { z } from 'zod'
import type { Observation } from '../contract/run-events.ts'

export interface ToolResult extends Observation {
  /** JPEGs, shown to the model after the text. They are not logged. */
  pictures?: Uint8Array[]
}

export interface Tool<Input = unknown> {
  name: string
  description: string
  /** Arguments that do not fit are answered by the loop and never reach `run`. */
  input: z.ZodType<Input>
  /** JSON Schema for the model, where that cannot be had from `input`. */
  parameters?: Record<string, unknown>
  /** For the receipt: what gets its calls, when that is outside the sandbox. */
  outside?: string
  /** It only speaks to the user, so it needs no approval. */
  onlySpeaks?: true
  /** The call in a line or so, for people. */
  summarize(input: Input): string
  /** Answers a call that must not run, before the user is asked about it. */
  refuse?(input: Input): Observation | undefined
  /**
   * What the model can mend is an observation; a rejection ends the run. Must settle promptly once `signal` aborts.
   */
  run(input: Input, signal: AbortSignal): Promise<ToolResult>
}
