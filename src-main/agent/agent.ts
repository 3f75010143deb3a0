import type { NewRunEvent, ToolCall } from '../contract/run-events.ts'
import type { Budget } from './budget.ts'
import type { Model } from './model.ts'
import type { Tool } from './tool.ts'

/** All that the loop is handed. */
export interface Agent {
  model: Model
  tools: Tool[]
  system: string
  /** Takes the place of the usual instructions for a summary. */
  summaryInstructions?: string
  budget: Budget
  signal: AbortSignal
  emit: (event: NewRunEvent) => void
  /** Masks secrets in what goes to the model. */
  redact: (text: string) => string
  /** Asked before each call. Must reject promptly once `signal` aborts. */
  approve?: (call: ToolCall) => Promise<boolean>
}
