import type { Progress } from '../agent/environment.ts'
import type { Model } from '../agent/model.ts'
import type { Tool } from '../agent/tool.ts'
import type { OpenSandbox } from '../environments/sandboxes.ts'
import type { Plan } from './plan.ts'

/** One bot of a run, as it is about to begin. */
export interface SupplyContext {
  runId: string
  /** Its settings are this bot's, and its request is the run's. */
  plan: Plan
  isChild: boolean
  progress: Progress
  signal: AbortSignal
  /** Masks these values in the run's log, and in what the model is sent. */
  hide: (secrets: string[]) => void
}

/** What a feature above runs adds to them. The run filters its tools by name, and asks for approvals. */
export interface Supplier {
  /** No time counts meanwhile. What is out of order is a warning through `progress`; a rejection fails the run. */
  tools(context: SupplyContext): Promise<Tool[]>
  /** For the system prompt. Must start nothing, since the window shows that without a run. */
  prompt?(): Promise<string[]>
  /** Rejects a run that must not start. */
  admit?(plan: Plan): Promise<void> | void
  /** Unset unless this is the model's provider. */
  model?(id: string): Promise<RunModel | undefined>
  /** Places for `--sandbox`, by name. Valid after `admit`. */
  environments?(): Map<string, OpenSandbox>
}

export interface RunModel {
  /** `provider/name` */
  id: string
  /** Its host, where that is known. */
  service?: string
  secrets: string[]
  load(): Promise<Model>
}
