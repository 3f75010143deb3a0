import type { Bot } from '../contract/bot.ts'
import type { RunSetup } from '../contract/run-events.ts'
import type { Progress } from './environment.ts'
import type { Tool } from './tool.ts'

/** One bot of a run, as it is about to begin. */
export interface Order {
  runId: string
  bot: Bot
  /** Its access and network are this bot's. Its request is the run's. */
  setup: RunSetup
  isChild: boolean
  progress: Progress
  signal: AbortSignal
  /** Masks these values in the run's log, and in what the model is sent. */
  hide(secrets: string[]): void
}

/** Gives bots tools that live outside their sandbox. The run filters them by name, and asks for approvals. */
export interface Supplier {
  /** No time counts meanwhile. What is out of order is a warning through `progress`; a rejection fails the run. */
  tools(order: Order): Promise<Tool[]>
  /** For the system prompt. Must start nothing, since the window shows that without a run. */
  prompt?(bot: Bot): Promise<string[]>
}
